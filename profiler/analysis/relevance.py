"""Names the settings that a scenario gives, but that cannot change its results."""

from collections.abc import Iterator

from devices.specs.link import CELL_KEYS
from devices.specs.machine import Machine
from profiler.base.notes import Note, warning
from profiler.datasets.dataset import listing
from profiler.scenario.cases import cases
from profiler.scenario.overlay import ENTRIES, covers, leaf_paths
from profiler.scenario.schema import Scenario
from profiler.scenario.segments import segments_of

Idle = Iterator[tuple[str, str]]
"""Dotted paths with spaces between them, and why nothing at or below those paths matters."""
_LAYERED = ("layers", "onnx", "blackbox")


def idle_settings(scenario: Scenario, command: str) -> list[Note]:
    """One note for each reason. A setting is idle if it is so in every case and segment."""
    reasons = dict.fromkeys(_given(scenario), "")
    for one in _studied(scenario, command):
        idle = [(path, why) for paths, why in _idle(one, command) for path in paths.split()]
        for given in list(reasons):
            why = next((why for path, why in idle if covers(path, given)), None)
            if why:
                reasons[given] = why
            else:
                del reasons[given]
        if not reasons:
            break
    notes = []
    for why in dict.fromkeys(reasons.values()):
        paths = [path for path in reasons if reasons[path] == why]
        verb = "has" if len(paths) == 1 else "have"
        notes.append(warning(f"{listing(paths)} {verb} no effect, since {why}."))
    return notes


def _given(scenario: Scenario) -> Iterator[str]:
    rest = scenario.model_dump(
        by_alias=True, exclude_defaults=True, exclude={*ENTRIES, "sweep", "scope"}
    )
    yield from leaf_paths(rest)
    for key, scope in scenario.scope.items():
        yield from (f"{key}.{path}" for path in scope.settings if not covers("sources", path))
    for grid in scenario.sweep:
        yield from grid


def _studied(scenario: Scenario, command: str) -> Iterator[Scenario]:
    for _, case in cases(scenario):
        if command == "decide":
            yield from (segment.scenario for segment in segments_of(case))
        else:
            yield case


def _idle(scenario: Scenario, command: str) -> Idle:
    yield from _by_strategies(scenario)
    yield from _by_budget(scenario, command)
    yield from _by_model(scenario, command)
    yield from _by_traffic(scenario)
    yield from _by_link(scenario)
    yield from _by_machine(scenario, "device", scenario.device)
    yield from _by_machine(scenario, "server", scenario.server)


def _by_strategies(scenario: Scenario) -> Idle:
    strategies = set(scenario.strategies)
    for name in type(scenario.options).model_fields.keys() - strategies:
        yield f"options.{name}", f"{name} is not among the strategies"
    if strategies == {"device"}:
        yield "transport link server device.wifi", "only the strategy device is run"
        yield "model.compressed model.server_weights", "only the strategy device is run"


def _by_budget(scenario: Scenario, command: str) -> Idle:
    population = scenario.population
    if not scenario.require.is_budget:
        yield "prefer require.confidence require.users", "there is no budget under require"
    if not (population and (population.names("device") or population.names("link"))):
        yield "require.users", "the population has only one phone and one link"
    if not (population and population.users):
        yield "population.peak server.price", "population.users is not given"


def _by_model(scenario: Scenario, command: str) -> Idle:
    kind = scenario.model.kind
    strategies = set(scenario.strategies)
    if kind != "llm":
        paths = "transport.tokens_per_message device.language server.language"
        yield f"{paths} server.api server.gpus server.max_batch", "the model is no language model"
    elif command != "measure":
        yield "model.served_as", "it is for `measure`"
    if kind not in _LAYERED:
        yield "device.gpu device.npu server.gpu server.npu", "the model is no neural network"
    if kind in ("exchange", "llm", "blackbox") and not scenario.server_model:
        yield "transport.encoding", "the sizes of this model's messages are given in bytes"
    if strategies <= {"device", "split", "masked"} and not getattr(scenario.model, "distil", False):
        yield "server_model", "none of the strategies runs it"


def _by_traffic(scenario: Scenario) -> Idle:
    transport = scenario.transport
    workload = scenario.workload
    if not transport.pings:
        yield "transport.ping", "only a websocket that is kept open is pinged"
    if not transport.retries:
        yield "transport.backoff", "transport.retries is 0"
    if workload.session:
        yield "workload.warmup", "a session starts afresh, with no warm-up"
    if workload.loop == "closed":
        yield "workload.when_busy", "no input of a closed loop finds the phone busy"


def _by_link(scenario: Scenario) -> Idle:
    link = scenario.link
    if link.mcs is None:
        cell = " ".join(f"link.{key}" for key in CELL_KEYS)
        yield f"{cell} device.wifi", "the link has no Wi-Fi cell"
    if not link.power_save:
        yield "link.sleep_after link.beacon", "link.power_save is false"
    if link.mcs is None and link.radio is None:
        yield "link.background", "the link has no radio"
    if not link.vary:
        yield "link.spread", "link.vary is false"
    if not link.spread:
        yield "link.vary", "the link has no spread to vary by"


def _by_machine(scenario: Scenario, key: str, machine: Machine) -> Idle:
    if key == "device":
        paths = "workers queue price gpus max_batch api"
        yield " ".join(f"device.{path}" for path in paths.split()), "that is a key of servers"
    else:
        yield "server.battery server.wifi server.heat server.idle server.awake", "that is a key of phones"
    for unit in ("gpu", "npu"):
        if machine.unit not in (unit, "best"):
            yield f"{key}.{unit}", f"{key}.unit is {machine.unit}"
