"""The share of labels on which `masked` agrees with its float model, as docs/guide/deploying.md gives it.

Run: python -m tests.profiler.audit.agreement iris australian satimage usps
"""

import asyncio
import sys

import numpy as np

from profiler.audit.tap import Tap
from profiler.datasets.encoder import Encoder
from profiler.datasets.loader import load_dataset
from protocol.elm.model import Elm
from protocol.elm.ring import SEED_BYTES
from protocol.elm.strategies import Masked, Unsplit
from protocol.elm.trainer import train
from protocol.strategy import Transport


class Loop(Tap):
    """Hands each request to the strategy's own server half."""

    def __init__(self, strategy):
        self.strategy = strategy

    async def exchange(self, request, timeout_s):
        return await self.strategy.call.answer(self, request, self.strategy.serve)


def agreement(name, hidden=1000):
    """How many rows get the same label, and how many there are. The model is trained on every other row."""
    data, rng = load_dataset(name), np.random.default_rng(1)
    x = Encoder.fit(data).transform(data)
    layer, part = train(
        x[::2], data.labels[::2], hidden=hidden, keys=2, seed=np.random.SeedSequence(1)
    )
    elm = Elm(x.shape[1], hidden, data.classes, 2, layer, part)
    masked = Masked(
        elm, Transport(), iter(elm.ring.pads([rng.bytes(SEED_BYTES) for _ in x])).__next__
    )
    plain, host = Unsplit(elm), Loop(masked)

    async def same():
        return sum(
            [
                await masked.infer(host, row) == await plain.infer(host, row)
                for row in part.scaler(x)
            ]
        )

    return asyncio.run(same()), len(x)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        print("{}: {:,} of {:,}".format(name, *agreement(name)))
