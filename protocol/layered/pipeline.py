"""Layered models that run in turn, each any number of times, and the strategy that cuts them."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal, NamedTuple

import numpy as np
from typing_extensions import override

from protocol.host import Host, Work
from protocol.layered.model import Boundary, Layered, Tensor, Tensors, repeated, total
from protocol.layered.strategies import Crossing, crossing_at, element_of
from protocol.strategy import Call, Footprint, Strategy, Transport, Vector
from protocol.weights import BYTES_PER_VALUE
from protocol.wire import Array, Encoding

Takes = Literal["output", "crop", "tokens"]
_MOST_STOPS = 100


class PlacedStage(NamedTuple):
    """One model of a pipeline."""

    name: str
    model: Layered
    """Its `input` is what it needs from the other side, and its `reply` what one run answers."""
    takes: Takes
    is_divisible: bool
    """Whether it may be cut inside."""
    weights_id: object
    """The same for stages that share their weights."""
    largest_bytes: Sequence[int]
    """At each of its cuts: of all that passes between the layers before it, with any cache."""
    loading: Callable[[float], Work]
    """Gives the phone's work to load so many bytes of it."""
    stops: Callable[[int], Sequence[float]]
    """Gives the shares of one run's time at which the layers before a cut end."""
    device_unit: str | None = None
    server_unit: str | None = None
    """These are None for the machine's usual unit."""
    sample: Tensors = ()
    """A made-up input, if it is really run."""


class StageLayer(NamedTuple):
    """A cut, before this layer of this stage. The last is at the start of a stage past the end."""

    stage: int
    layer: int


class Copies(NamedTuple):
    """The tensors at one place, as so many of them go to the server."""

    place: StageLayer
    copies: int


class Demand(NamedTuple):
    """What one input asks of each stage."""

    runs: tuple[int, ...]
    device_paces: tuple[float, ...]
    server_paces: tuple[float, ...]
    """These are how many times as long as its price each stage takes."""


class StageSlice(NamedTuple):
    """The layers of one stage that run on one side."""

    stage: int
    start: int
    stop: int


@dataclass(frozen=True, eq=False)
class Staged:
    """A pipeline as strategies see it."""

    id: str
    stages: tuple[PlacedStage, ...]
    possible_runs: tuple[tuple[int, ...], ...]
    """Each `Demand.runs` that there can be, in rising order."""

    @cached_property
    def places(self) -> list[StageLayer]:
        """One for each cut. None parts two decoders, as the second uses the cache of the first."""
        places = []
        for number, stage in enumerate(self.stages):
            if not (number and stage.takes == self.stages[number - 1].takes == "tokens"):
                layers = len(stage.model.layers) if stage.is_divisible else 1
                places += [StageLayer(number, layer) for layer in range(layers)]
        return [*places, StageLayer(len(self.stages), 0)]

    def parts(self, cut: int) -> tuple[list[StageSlice], list[StageSlice]]:
        """Those on the device, and those on the server."""
        number, layer = self.places[cut]
        whole = [
            StageSlice(place, 0, len(one.model.layers)) for place, one in enumerate(self.stages)
        ]
        if not layer:
            return whole[:number], whole[number:]
        head = whole[number]._replace(stop=layer)
        tail = whole[number]._replace(start=layer)
        return [*whole[:number], head], [tail, *whole[number + 1 :]]

    def work(self, part: StageSlice, *, on_server: bool) -> Work:
        """Of one run."""
        model = self.stages[part.stage].model
        return model.tails[part.start] if on_server else model.heads[part.stop].work

    def sent(self, cut: int, runs: Sequence[int]) -> list[Copies]:
        """The places whose tensors cross the cut, and how many times each does.

        The server needs the pipeline's input too if it is to make crops.
        """
        later = [part for part in self.parts(cut)[1] if runs[part.stage]]
        if not later:
            return []
        first = StageLayer(later[0].stage, later[0].start)
        whole_input = Copies(StageLayer(0, 0), max(self._copies(0, runs), 1))
        if not cut:
            return [whole_input]
        needs_input = any(self.stages[part.stage].takes == "crop" for part in later[1:])
        own = Copies(first, self._copies(first.stage, runs))
        return [own, whole_input] if needs_input else [own]

    def _copies(self, stage: int, runs: Sequence[int]) -> int:
        return runs[stage] if self.stages[stage].takes == "crop" else 1

    def crossing(self, cut: int, runs: Sequence[int], encoding: Encoding) -> Crossing:
        """What goes to the server in one inference."""
        pack = unpack = Work()
        for place, copies in self.sent(cut, runs):
            one = crossing_at(self.stages[place.stage].model, place.layer, encoding)
            pack = total([pack, repeated(one.pack, copies)])
            unpack = total([unpack, repeated(one.unpack, copies)])
        return Crossing(self.size(cut, runs, encoding), pack, unpack)

    def size(self, cut: int, runs: Sequence[int], encoding: Encoding) -> int:
        """The bytes of `crossing`."""
        return sum(
            copies * crossing_at(self.stages[place.stage].model, place.layer, encoding).size
            for place, copies in self.sent(cut, runs)
        )

    def reply(self, runs: Sequence[int]) -> Boundary:
        """What the last stage gives: a token or an answer for each run, or else its last output."""
        stage = self.stages[-1]
        size = (stage.model.reply or stage.model.output).size("float32")
        copies = 1 if stage.takes == "output" else runs[-1]
        return Boundary.of_bytes(copies * size)


class _StageRuns(NamedTuple):
    part: StageSlice
    runs: int
    work: Work


class _Plan(NamedTuple):
    """How one demand is done at one cut."""

    heads: list[_StageRuns]
    tails: list[_StageRuns]
    sent: list[Copies]
    crossing: Crossing
    reply: Boundary


class StagedCut(Strategy):
    """The stages before a cut on the device, and the rest on the server, in one request.

    An input is a number, for which `demand_of` gives the demand. If that leaves the server nothing to
    run, it is not asked. Stages that really run do so on made-up inputs, so there is no answer.
    """

    def __init__(
        self,
        model: Staged,
        cut: int,
        transport: Transport,
        demand_of: Callable[[int], Demand],
        *,
        is_stoppable: bool = False,
    ) -> None:
        self.model = model
        self.cut = cut
        self._transport = transport
        self._element = element_of(transport.encoding)
        self._demand_of = demand_of
        self._is_stoppable = is_stoppable
        self._heads, self._tails = model.parts(cut)
        self._plans: dict[Demand, _Plan] = {}
        self._calls: dict[Demand, Call | None] = {}
        most = model.possible_runs[-1]
        self.call = self.call_for(demand_of(0)._replace(runs=most))
        used = [part for part in self._heads if most[part.stage]]
        held = list(self._held(used))
        largest = [model.stages[part.stage].largest_bytes[part.stop] for part in used]
        input_bytes = model.stages[0].model.input.size("float32")
        weight_bytes = sum(size for _, size in held)
        self.memory_bytes = weight_bytes + max([input_bytes, *largest])
        peaks = [model.stages[part.stage].model.heads[part.stop].peak_bytes for part in used]
        self.footprint = Footprint(weight_bytes, max(peaks, default=input_bytes))
        loads = [stage.loading(size) for stage, size in held if not stage.model.reloads]
        self.load_work = total([Work(), *loads])

    def _held(self, parts: Sequence[StageSlice]) -> Iterator[tuple[PlacedStage, float]]:
        """The bytes of weights on the device. Of stages that share theirs, the largest counts."""
        sharing: dict[object, list[StageSlice]] = {}
        for part in parts:
            sharing.setdefault(self.model.stages[part.stage].weights_id, []).append(part)
        for alike in sharing.values():
            yield self.model.stages[alike[0].stage], max(map(self._weight_bytes, alike))

    def _weight_bytes(self, part: StageSlice) -> float:
        return self.model.stages[part.stage].model.heads[part.stop].weights * BYTES_PER_VALUE

    def _plan(self, demand: Demand) -> _Plan:
        if demand not in self._plans:
            self._plans[demand] = _Plan(
                list(self._steps(demand, on_server=False)),
                list(self._steps(demand, on_server=True)),
                self.model.sent(self.cut, demand.runs),
                self.model.crossing(self.cut, demand.runs, self._transport.encoding),
                self.model.reply(demand.runs),
            )
        return self._plans[demand]

    def _steps(self, demand: Demand, *, on_server: bool) -> Iterator[_StageRuns]:
        paces = demand.server_paces if on_server else demand.device_paces
        for part in self._tails if on_server else self._heads:
            if runs := demand.runs[part.stage]:
                work = self.model.work(part, on_server=on_server)
                yield _StageRuns(part, runs, repeated(work, runs * paces[part.stage]))

    def call_for(self, demand: Demand) -> Call | None:
        """Each number of runs has a call of its own, whose name tells the server what to do."""
        if demand not in self._calls:
            plan = self._plan(demand)
            self._calls[demand] = None
            if plan.sent:
                op = (
                    f"tail-{self.cut}-{self._element}-{self.model.possible_runs.index(demand.runs)}"
                )
                request = Vector(plan.crossing.size, "bytes")
                reply = Vector(plan.reply.size("float32"), "bytes")
                transport = self._transport._replace(encoding="float32")
                serve = partial(self._serve, plan)
                self._calls[demand] = Call(self.model.id, op, request, reply, transport, serve)
        return self._calls[demand]

    @override
    async def infer(self, host: Host, x: int | None) -> None:
        demand = self._demand_of(x or 0)
        plan = self._plan(demand)
        for stage, size in self._held([step.part for step in plan.heads if self._reloads(step)]):
            await host.step("load", stage.loading(size), lambda: None)
        tensors: Tensors = ()
        for step in plan.heads:
            stage = self.model.stages[step.part.stage]
            run = partial(self._run, step, ())
            tensors = await host.step("head", step.work, run, stage.device_unit, self._stops(step))
        call = self.call_for(demand)
        if call:
            data = await host.step("pack", plan.crossing.pack, lambda: self._pack(plan, tensors))
            await call.ask(host, data)
            await host.step("unpack", plan.reply.work("float32"), lambda: None)

    async def _serve(self, plan: _Plan, host: Host, values: Array) -> Array:
        tensors = await host.step(
            "unpack",
            plan.crossing.unpack,
            lambda: self._boundary(plan).unpack(values, self._element),
        )
        for step in plan.tails:
            unit = self.model.stages[step.part.stage].server_unit
            await host.step("tail", step.work, partial(self._run, step, tensors), unit)
        answer = partial(np.zeros, plan.reply.size("float32"), np.uint8)
        return await host.step("pack", plan.reply.work("float32"), answer)

    def _reloads(self, step: _StageRuns) -> bool:
        return self.model.stages[step.part.stage].model.reloads

    def _stops(self, step: _StageRuns) -> Sequence[float]:
        """A race can stop a stage between two of its runs, or between the layers of its only one."""
        if not self._is_stoppable:
            return ()
        if step.runs == 1:
            return self.model.stages[step.part.stage].stops(step.part.stop)
        every = math.ceil(step.runs / _MOST_STOPS)
        return [done / step.runs for done in range(every, step.runs, every)]

    def _run(self, step: _StageRuns, received: Tensors) -> Tensors:
        """A stage that was cut goes on from what was sent. This gives the last run's output."""
        number, start, stop = step.part
        stage = self.model.stages[number]
        tensors = received[: len(stage.model.boundary(start))] if start else stage.sample
        for _ in range(step.runs):
            output = stage.model.run(start, stop, tensors)
        return output

    def _boundary(self, plan: _Plan) -> Boundary:
        forms: list[Tensor] = []
        for place, copies in plan.sent:
            forms += self.model.stages[place.stage].model.boundary(place.layer) * copies
        return Boundary(forms)

    def _pack(self, plan: _Plan, latest: Tensors) -> Array:
        tensors: list[Array] = []
        for place, copies in plan.sent:
            forms = self.model.stages[place.stage].model.input
            own = latest if place.layer else [np.ones(one.shape, one.dtype) for one in forms]
            tensors += list(own) * copies
        return self._boundary(plan).pack(tensors, self._element)
