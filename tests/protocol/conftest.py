from typing import NamedTuple

import numpy as np
import pytest
from sklearn.datasets import load_wine

from protocol.elm.network import HiddenLayer
from protocol.elm.trainer import DevicePart, train
from protocol.wire import Array


class Trained(NamedTuple):
    layer: HiddenLayer
    part: DevicePart
    x: Array
    """Scaled."""
    y: Array


@pytest.fixture(scope="session")
def trained():
    """13 features, 20 neurons, 3 classes and 4 keys."""
    x, y = load_wine(return_X_y=True)
    names = np.array(["barolo", "grignolino", "barbera"])[y]
    layer, part = train(x, names, hidden=20, keys=4, seed=np.random.SeedSequence(20160101))
    return Trained(layer, part, part.scaler(x), names)
