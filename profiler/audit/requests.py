"""From requests' bytes to numbers on the scale of inputs, by what is public of the protocol."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from protocol import wire
from protocol.elm.network import Scaler
from protocol.elm.ring import input_scale
from protocol.wire import Array


class Reading(NamedTuple):
    """A row for each request. The three differ only for requests in the ring of whole numbers."""

    sent: Array
    alone: Array
    """What each request says by itself."""
    together: Array
    """What it says beside the others."""


def read(requests: Sequence[bytes]) -> Reading:
    """Decode the requests, whichever strategy sent them."""
    sent = np.stack([wire.decode(request).values for request in requests]).astype(np.float64)
    # Inputs lie in [-1, 1]. JSON does not say whether its numbers are real or whole.
    if np.abs(sent).max() < 2:
        return Reading(sent, sent, sent)
    ring = sent.astype(np.uint32)
    alone = np.clip(ring.view(np.int32) / input_scale(ring.shape[1]), -1, 1)
    # A pad that requests share cancels in their differences from each column's mean, which is
    # taken around the ring.
    turns = np.angle(np.exp(2j * np.pi * sent / 2**32).mean(axis=0)) / (2 * np.pi)
    means = np.rint(turns * 2**32).astype(np.int64).astype(np.uint32)
    differences = (ring - means).view(np.int32)
    return Reading(sent, alone, Scaler.fit(differences)(differences).astype(np.float64))
