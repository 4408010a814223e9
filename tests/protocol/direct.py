"""A host with no network in between."""

import asyncio

from protocol import wire


class DirectHost:
    """Hands each request straight to the server's half, once it has raised each of `faults`."""

    def __init__(self, strategy, faults=()):
        self.strategy, self.faults = strategy, list(faults)
        self.steps, self.sleeps, self.requests = [], [], []

    async def step(self, name, work, do):
        self.steps.append((name, work))
        return do()

    async def sleep(self, seconds):
        self.sleeps.append(seconds)

    async def exchange(self, request, timeout_s):
        self.requests.append(wire.decode(request.data))
        if self.faults:
            raise self.faults.pop(0)
        return await self.strategy.call.answer(self, request, self.strategy.serve)

    def infer(self, rows):
        async def each():
            return [await self.strategy.infer(self, x) for x in rows]

        return asyncio.run(each())
