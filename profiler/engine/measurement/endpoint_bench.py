"""A row of results from an OpenAI-compatible endpoint."""

from functools import cached_property
from typing import NamedTuple

from profiler.base.errors import RunError
from profiler.engine.hosts.endpoint import EndpointHost
from profiler.engine.hosts.measured import MeasuredHost, RunClock
from profiler.engine.measurement.bench import Bench, LiveFleet
from profiler.engine.measurement.prompts import Prompter
from profiler.engine.measurement.readings import Readings
from profiler.engine.tally import Tally
from profiler.models.llm.model import served_name
from profiler.models.llm.prompts import prompts_of
from profiler.models.setup import Setup
from profiler.results.rows import Row
from profiler.scenario.kinds.llm import LlmModel
from profiler.scenario.schema import Scenario
from protocol.errors import LinkDown, Timeout
from protocol.live.access import Access
from protocol.live.endpoint import EndpointConnection
from protocol.strategy import Strategy


class _Asked(NamedTuple):
    model: str
    reasoning_effort: str | None


class EndpointBench(Bench):
    """Its cases are those that `at_endpoint` gives."""

    @cached_property
    def _askings(self) -> dict[_Asked, Prompter]:
        """For the models that have been tried out."""
        return {}

    def _reach(self, access: Access) -> None:
        """Each model is tried out before its first row."""

    async def _row(self, setup: Setup, strategy: str, access: Access | None) -> Row:
        assert access
        transport = setup.scenario.transport
        asked = _asked_in(setup.scenario)
        try:
            asking = await self._ready(setup.scenario, asked, access)
        except (Timeout, LinkDown) as error:
            raise RunError(str(error)) from None
        row = await super()._row(setup, strategy, access)
        self.notes += asking.notes(asked.model, keeps_connection=transport.connection == "keep")
        return row

    async def _ready(self, scenario: Scenario, asked: _Asked, access: Access) -> Prompter:
        timeout_s = scenario.transport.timeout_s
        if asked not in self._askings:
            self._askings[asked] = Prompter(access, asked.reasoning_effort)
            await self._askings[asked].try_out(asked.model, timeout_s, _longest_answer(scenario))
        spec = scenario.model
        assert isinstance(spec, LlmModel)
        await self._askings[asked].start_row(
            asked.model,
            timeout_s,
            history=spec.history,
            system_tokens=spec.system_tokens,
            cache=spec.prompt_cache,
        )
        return self._askings[asked]

    def _host(
        self, setup: Setup, access: Access | None, tally: Tally, strategy: Strategy, pace: RunClock
    ) -> MeasuredHost:
        assert access
        scenario = setup.scenario
        connection = EndpointConnection(access, keep=scenario.transport.connection == "keep")
        return EndpointHost(scenario, tally, connection, pace, self._askings[_asked_in(scenario)])

    async def _measure(
        self, fleet: LiveFleet, scenario: Scenario, access: Access | None
    ) -> Readings:
        spent = await super()._measure(fleet, scenario, access)
        errors = (run.last_error for run in fleet.runs if run.last_error)
        self.notes += [f"A request failed: {error}." for error in errors]
        return spent


def _asked_in(scenario: Scenario) -> _Asked:
    spec = scenario.server_model or scenario.model
    assert isinstance(spec, LlmModel)
    return _Asked(served_name(spec), spec.reasoning_effort)


def _longest_answer(scenario: Scenario) -> int:
    assert isinstance(scenario.model, LlmModel)
    return max(prompt.answer_tokens for prompt in prompts_of(scenario, scenario.model))
