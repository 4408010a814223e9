"""Strategies that use all that a host offers. Each step really takes the time that it states."""

import time
from contextlib import suppress

import numpy as np

from protocol import Call, CallInParts, Plugin, Timeout, Vector, Work

QUICK_S = 0.002
SLOW_S = 0.25
PARTS = 5
LARGE = 100_000


async def busy(host, name, seconds, unit=None):
    await host.step(name, Work(seconds=seconds), lambda: time.sleep(seconds), unit=unit)


async def expect(host, values, wanted):
    """Within a step, since a host that only prices has no values."""
    await host.step("check", Work(), lambda: np.testing.assert_array_equal(values, wanted))


class Base(Plugin):
    depends_on_values = False
    repeats = True

    def make(self, op, serve, length=1, kind=Call, **changes):
        transport = self.transport._replace(**changes)
        return kind(self.model.id, f"{self.name}-{op}", Vector(1), Vector(length), transport, serve)

    async def doubled(self, host, values):
        return await host.step("double", Work(), lambda: 2 * values)

    async def slowly(self, host, values):
        await busy(host, "slowly", SLOW_S)
        return values

    async def counting(self, host, values):
        for number in range(PARTS):
            await host.sleep(QUICK_S)
            yield np.array([number], np.float32)


class TwoCalls(Base):
    name = "two-calls"

    def __init__(self, model, transport):
        super().__init__(model, transport)
        self.call = self.make("small", None)
        self.others = [self.make("large", self.large, LARGE)]

    async def infer(self, host, x):
        await expect(host, await self.call.ask(host, np.array([3])), [6])
        await expect(host, await self.others[0].ask(host, np.array([3])), np.full(LARGE, 3))
        return 0

    async def serve(self, host, values):
        return await self.doubled(host, values)

    async def large(self, host, values):
        return await host.step("fill", Work(), lambda: np.repeat(values, LARGE))


class InParts(Base):
    name = "in-parts"

    def __init__(self, model, transport):
        super().__init__(model, transport)
        self.counter = self.make("count", self.counting, kind=CallInParts)

    async def infer(self, host, x):
        times_s = [host.now_s]
        async for part in self.counter.parts(host, np.array([0])):
            await expect(host, part, [len(times_s) - 1])
            times_s.append(host.now_s)
        assert len(times_s) == 1 + PARTS
        assert times_s == sorted(times_s)
        return 0


class Showing(InParts):
    name = "showing"
    shows_parts = True

    async def infer(self, host, x):
        async for _ in self.counter.parts(host, np.array([0])):
            host.show()
        await host.sleep(SLOW_S)
        return 0


class FirstPart(InParts):
    name = "first-part"

    def __init__(self, model, transport):
        super().__init__(model, transport)
        self.next = self.make("next", self.doubled)

    async def infer(self, host, x):
        await expect(host, await anext(self.counter.parts(host, np.array([0]))), [0])
        await expect(host, await self.next.ask(host, np.array([4])), [8])
        await host.sleep(SLOW_S)
        return 0


class Stalling(Base):
    name = "stalling"

    def __init__(self, model, transport):
        super().__init__(model, transport)
        self.call = self.make("stall", self.stalling, kind=CallInParts, timeout_s=SLOW_S)

    async def infer(self, host, x):
        parts = self.call.parts(host, np.array([0]))
        await anext(parts)
        with suppress(Timeout):
            await anext(parts)
        await host.sleep(2 * SLOW_S)
        return 0

    async def stalling(self, host, values):
        yield np.zeros(1, np.float32)
        await host.sleep(2 * SLOW_S)
        yield np.zeros(1, np.float32)


class Racing(Base):
    def __init__(self, model, transport):
        super().__init__(model, transport)
        self.quick = self.make("quick", self.doubled)
        self.slow = self.make("slow", self.slowly)
        self.hasty = self.make("hasty", self.slowly, timeout_s=QUICK_S)


class DeviceWins(Racing):
    name = "device-wins"

    async def infer(self, host, x):
        winner = await host.race(self.slow.ask(host, np.array([1])), busy(host, "local", 0.02))
        assert winner.place == 1
        return 0


class ServerWins(Racing):
    name = "server-wins"

    async def infer(self, host, x):
        self.seen = []
        winner = await host.race(self.local(host), self.quick.ask(host, np.array([5])))
        assert (winner.place, self.seen) == (1, [GeneratorExit])
        await expect(host, winner.value, [10])
        return 0

    async def local(self, host):
        try:
            await busy(host, "local", SLOW_S)
            await busy(host, "never", 20 * SLOW_S)
        except BaseException as error:
            self.seen.append(type(error))
            raise


class OneFails(Racing):
    name = "one-fails"

    async def infer(self, host, x):
        winner = await host.race(self.hasty.ask(host, np.array([1])), busy(host, "local", SLOW_S))
        assert winner.place == 1
        return 0


class BothFail(Racing):
    name = "both-fail"

    async def infer(self, host, x):
        await host.race(self.hasty.ask(host, np.array([1])), self.hasty.ask(host, np.array([2])))


class RaceInRace(Base):
    name = "race-in-race"

    async def infer(self, host, x):
        inner = host.race(host.sleep(40 * SLOW_S), self.named(host, "inner", QUICK_S))
        winner = await host.race(self.named(host, "outer", 40 * SLOW_S), inner)
        assert winner == (1, (1, "inner"))
        return 0

    async def named(self, host, name, seconds):
        await host.sleep(seconds)
        return name


class Timing(Base):
    name = "timing"

    async def infer(self, host, x):
        start_s = host.now_s
        await host.sleep(QUICK_S)
        await busy(host, "work", QUICK_S, unit="cpu")
        assert host.now_s - start_s > 1.99 * QUICK_S
        return 0


class NoSuchUnit(Base):
    name = "no-such-unit"

    async def infer(self, host, x):
        await busy(host, "work", QUICK_S, unit="abacus")
        return 0


class EveryTenth(Base):
    name = "every-tenth"
    repeats = False

    def __init__(self, model, transport):
        super().__init__(model, transport)
        self.call = self.make("ask", self.doubled)
        self.count = 0

    async def infer(self, host, x):
        self.count += 1
        if self.count % 10 == 0:
            await self.call.ask(host, np.array([1]))
        return 0


class Hedging(Base):
    name = "hedging"

    async def infer(self, host, x):
        self.seen = []
        await host.race(self.after(host.sleep(SLOW_S)), host.sleep(QUICK_S))
        await host.race(self.after(busy(host, "local", SLOW_S)), host.sleep(QUICK_S))
        assert not self.seen
        return 0

    async def after(self, waiting):
        await waiting
        self.seen.append(waiting)


class CallOnTheSpot(Base):
    name = "call-on-the-spot"

    async def infer(self, host, x):
        await self.make("ask", self.slowly).ask(host, np.array([1]))
        return 0
