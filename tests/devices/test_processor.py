import inspect
import math

import pytest

from devices.processor import Processor
from profiler import load_scenario
from protocol.host import Work


def test_work_and_its_price_list_their_counts_in_the_same_order():
    """The packages cannot import each other, so nothing else holds the two together."""
    assert tuple(inspect.signature(Processor.price).parameters)[1:] == Work._fields


@pytest.mark.parametrize("seconds", [-1, math.nan, math.inf])
def test_work_that_cannot_be_is_refused(seconds):
    with pytest.raises(ValueError, match="finite, and zero or more"):
        Processor(load_scenario({"model": {"kind": "exchange"}}).device)[Work(seconds=seconds)]
