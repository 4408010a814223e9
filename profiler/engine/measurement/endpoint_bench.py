"""A row of results from an OpenAI-compatible endpoint."""

from functools import cached_property

from profiler.base.errors import RunError
from profiler.engine.hosts.endpoint import EndpointHost
from profiler.engine.hosts.measured import MeasuredHost, RunClock
from profiler.engine.measurement.bench import Bench, LiveFleet
from profiler.engine.measurement.prompts import Prompter
from profiler.engine.measurement.readings import Spent
from profiler.engine.tally import Tally
from profiler.models.llm.model import served_name
from profiler.models.llm.prompts import prompts_of
from profiler.models.setup import Setup
from profiler.results.rows import Row
from profiler.scenario.kinds.llm import LlmModel
from profiler.scenario.schema import Scenario, Workload
from protocol.errors import LinkDown, Timeout
from protocol.live.access import Access
from protocol.live.endpoint import EndpointConnection
from protocol.strategy import Strategy


class EndpointBench(Bench):
    """Its cases are those that `at_endpoint` gives."""

    _prompter: Prompter
    """That of the row that is being measured."""

    @cached_property
    def _prompters(self) -> dict[tuple[str, str | None], Prompter]:
        """Those that have been tried out, by their model and its reasoning effort."""
        return {}

    def _reach(self, access: Access) -> None:
        """Each model is tried out before its first row."""

    async def _row(self, setup: Setup, strategy: str, access: Access | None) -> Row:
        assert access
        try:
            await self._prepare(setup.scenario, access)
        except (Timeout, LinkDown) as error:
            raise RunError(str(error)) from None
        row = await super()._row(setup, strategy, access)
        keeps = setup.scenario.transport.connection == "keep"
        self.notes += self._prompter.notes(keeps_connection=keeps)
        return row

    async def _prepare(self, scenario: Scenario, access: Access) -> None:
        timeout_s = scenario.transport.timeout_s
        spec = scenario.model
        served = scenario.server_model or spec
        assert isinstance(spec, LlmModel) and isinstance(served, LlmModel)
        key = served_name(served), served.reasoning_effort
        if key not in self._prompters:
            self._prompters[key] = Prompter(access, *key)
            longest = max(prompt.answer_tokens for prompt in prompts_of(scenario, spec))
            await self._prompters[key].try_out(timeout_s, longest)
        self._prompter = self._prompters[key]
        await self._prompter.start_row(spec, timeout_s)

    def _host(
        self, setup: Setup, access: Access | None, tally: Tally, strategy: Strategy, clock: RunClock
    ) -> MeasuredHost:
        assert access
        connection = EndpointConnection(access, keep=setup.scenario.transport.connection == "keep")
        return EndpointHost(setup.scenario, tally, connection, clock, self._prompter)

    async def _measure(
        self, fleet: LiveFleet, workload: Workload, access: Access | None, spent: Spent
    ) -> None:
        await super()._measure(fleet, workload, access, spent)
        errors = (run.last_error for run in fleet.runs if run.last_error)
        self.notes += [f"A request failed: {error}." for error in errors]
