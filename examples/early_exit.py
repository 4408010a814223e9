"""An early exit: answer on the phone when a cheap test is sure, and ask the server only when it is not.

The cheap test is the distance to each class's mean input, which the phone learns from the server's own answers.

    profiler run examples/early-exit.yaml --plugin examples/early_exit.py
"""

import numpy as np

from protocol import Call, Plugin, Vector, Work

SURE = 0.6
"""Exit if the nearest mean's squared distance is under this share of the next one's."""
LEARNING = 3
"""Answers of a class to see before its mean counts."""


class EarlyExit(Plugin):
    """Answers on the phone if the input is near one class's mean, and otherwise asks the server."""

    name = "early-exit"

    def __init__(self, model, transport):
        super().__init__(model, transport)
        self.call = Call(
            model.id, self.name, Vector(model.features), Vector(1, "uint32"), transport
        )
        self.sums = np.zeros((model.classes, model.features))
        self.seen = np.zeros(model.classes)
        self.memory_bytes = self.sums.nbytes

    async def infer(self, host, x):
        """The phone's half."""
        guess = await host.step("guess", Work(macs=self.sums.size), lambda: self.guess(x))
        if guess is not None:
            return guess
        label = int((await self.call.ask(host, x))[0])
        await host.step("learn", Work(values=self.model.features), lambda: self.learn(x, label))
        return label

    async def serve(self, host, values):
        """The server's half."""
        return np.array([await self.model.classify(host, values, on_server=True)])

    def guess(self, x):
        """Return the class whose mean is clearly the nearest, or None if the test is not sure."""
        if self.seen.min() < LEARNING:
            return None
        distances = ((self.sums / self.seen[:, None] - x) ** 2).sum(axis=1)
        nearest, second = np.argsort(distances)[:2]
        return int(nearest) if distances[nearest] < SURE * distances[second] else None

    def learn(self, x, label):
        """Add an input that the server has labelled to the mean of its class."""
        self.sums[label] += x
        self.seen[label] += 1
