"""The server's side. It has the requests' bytes, the number of keys and a labelled sample."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.metrics import pairwise_distances_argmin

from profiler.audit.requests import read
from profiler.audit.transposition import Matcher, restore
from protocol.elm.network import Scaler
from protocol.wire import Array


class Findings(NamedTuple):
    """What the server makes of the requests."""

    labels: dict[str, Array]
    """Each method's guess at each request's label."""
    sent: Array
    orders: Array
    recovered: Array
    """Its guess at each row, in the sample's units."""


class CuriousServer:
    """Follows the protocol, and learns what it can from the requests."""

    def __init__(self, sample: Array, labels: Array, keys: int, seed: int) -> None:
        self._keys = keys
        self._seed = seed
        self._scaler = Scaler.fit(sample)
        scaled = self._scaler(sample).astype(np.float64)
        self._matcher = Matcher(scaled)
        self._by_place = ExtraTreesClassifier(random_state=seed).fit(scaled, labels)
        self._by_rank = ExtraTreesClassifier(random_state=seed).fit(np.sort(scaled), labels)

    def label_plain(self, rows: Array) -> Array:
        """What it would make of the rows themselves: the yardstick for the methods."""
        return np.asarray(self._by_place.predict(self._scaler(rows)))

    def study(self, requests: Sequence[bytes]) -> Findings:
        """Guess each request's label, the order of its features, and its row."""
        sent, alone, together = read(requests)
        orders = self._matcher.orders(together, self._keys, self._seed)
        restored = restore(together, orders)
        labels = {
            "as_sent": self._by_place.predict(alone),
            "sorted": self._by_rank.predict(np.sort(alone)),
            "matched": self._by_place.predict(restored),
        }
        half_range = self._scaler.high / 2 - self._scaler.low / 2
        recovered = self._scaler.low + (restored + 1) * half_range
        return Findings(labels, sent, orders, recovered)


def link(earlier: Sequence[bytes], later: Sequence[bytes]) -> Array:
    """For each later request, the earlier one that it most likely repeats. This needs no sample.

    That is one with the same values, or else the nearest in sorted values, which no
    transposition changes.
    """
    first, second = np.split(read([*earlier, *later]).together, [len(earlier)])
    same = {row.tobytes(): index for index, row in enumerate(first)}
    nearest = pairwise_distances_argmin(np.sort(second), np.sort(first))
    return np.array(
        [same.get(row.tobytes(), index) for row, index in zip(second, nearest, strict=True)]
    )
