"""Names the settings that a scenario gives, but that cannot change its results.

A rule here is a claim about the engine, which the tests check both ways on random scenarios.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from devices.specs.link import BLUETOOTH_KEYS, CELL_KEYS, SET_BY_EVENTS
from profiler.analysis.quick_rows import is_noisy
from profiler.base.notes import Note, warning
from profiler.datasets.dataset import listing
from profiler.models.kinds import models_of
from profiler.models.layered.measurements import is_named
from profiler.models.model import Model
from profiler.results.metrics import limits_of
from profiler.scenario.cases import cases
from profiler.scenario.kinds.llm import LlmModel
from profiler.scenario.kinds.pipeline import parts_of
from profiler.scenario.overlay import ENTRIES, covers, leaf_paths
from profiler.scenario.schema import Scenario
from profiler.scenario.segments import segments_of
from profiler.scenario.sessions import has_history

_PIPE = (
    "rtt",
    "rtt_by_distance",
    "up",
    "down",
    "jitter",
    "delays",
    "loss",
    "queue",
    "trace",
    "outages",
    "places",
    "upload_wait",
)
_OF_TRAFFIC = (*_PIPE, "vary", "spread", "standard", "width", "streams", "phones_per_cell")
_OF_SERVERS = ("distance", "workers", "queue", "price", "max_batch", "batch_tokens", "api")
_OF_CACHED_TOKENS = ("cached_price", "cache_discount", "least_cached", "cache_lifetime")
_OF_CONNECTIONS = ("idle_timeout", "dns_ttl", "tls_work")
_OF_PHONES = ("battery", "wifi", "heat", "idle", "awake", "loading")
_FOR_A_MODEL = ("unit", "threads", "gpu", "npu", "language", "loading", "storage")


class _Unused(NamedTuple):
    """Why nothing at or below these keys matters."""

    owner: str
    keys: Iterable[str]
    """Under the owner. With none, all of it is unused."""
    reason: str

    def covers(self, path: str) -> bool:
        """Whether it speaks of this dotted path."""
        outer = [f"{self.owner}.{key}" for key in self.keys] or [self.owner]
        return any(covers(one, path) for one in outer)


def unused_settings(scenario: Scenario, command: str) -> list[Note]:
    """One note for each reason. A setting is unused if it is so in every case and segment."""
    reasons = dict.fromkeys(_given(scenario, command), "")
    for one in _studied(scenario, command):
        rules = list(_rules(one, command))
        for path in list(reasons):
            own = _in_segment(path, one) if command == "decide" else path
            rule = own and next((rule for rule in rules if rule.covers(own)), None)
            if rule:
                reasons[path] = rule.reason
            elif own:
                del reasons[path]
        if not reasons:
            break
    notes = []
    for reason in dict.fromkeys(filter(None, reasons.values())):
        paths = [path for path in reasons if reasons[path] == reason]
        verb = "has" if len(paths) == 1 else "have"
        notes.append(warning(f"{listing(paths)} {verb} no effect, since {reason}."))
    return notes


def is_unused(scenario: Scenario, path: str) -> bool:
    """Whether the setting at this path can change nothing in one segment of a decision."""
    return any(rule.covers(path) for rule in _rules(scenario, "decide"))


def _given(scenario: Scenario, command: str) -> Iterator[str]:
    """The paths that are off their defaults. A machine's own constants do not count."""
    apart = {*ENTRIES, "sweep", "scope"}
    yield from leaf_paths(scenario.model_dump(by_alias=True, exclude_defaults=True, exclude=apart))
    for key, scope in scenario.scope.items():
        yield from (f"{key}.{path}" for path in scope.settings if not covers("sources", path))
    if command == "decide":  # elsewhere, the rows show whether a swept setting matters
        yield from (path for grid in scenario.sweep for path in grid)


def _in_segment(path: str, segment: Scenario) -> str | None:
    """A setting of the population's own entry is one of `device` or `link`, but only for its users."""
    for key in ("device", "link"):
        if path.startswith(f"population.{key}s."):
            _, is_own, inner = path.partition(f"population.{key}s.{getattr(segment, key).name}.")
            return f"{key}.{inner}" if is_own else None
    return path


def _studied(scenario: Scenario, command: str) -> Iterator[Scenario]:
    for _, case in cases(scenario):
        if command == "decide":
            yield from (segment.scenario for segment in segments_of(case))
        else:
            yield case


def _rules(scenario: Scenario, command: str) -> Iterator[_Unused]:
    """Where two speak of one setting, the first gives the reason."""
    models = models_of(scenario)
    yield _Unused("device", _OF_SERVERS, "only a server has such a setting")
    yield from _of_server(scenario)
    yield from _of_strategies(scenario)
    yield from _of_budget(scenario)
    yield from _of_bluetooth(scenario)
    yield from _of_traffic(scenario)
    if command == "measure":
        yield _Unused("transport", _OF_CONNECTIONS, "`measure` takes that from the real server")
    yield from _of_link(scenario)
    yield from _of_machine("device", models.local)
    yield from _of_machine("server", models.remote)
    for model in models.each:
        yield from _of_model(model, command)
    kinds = {model.spec.kind for model in models.each}
    if "llm" not in kinds:
        yield _Unused("transport", ["tokens_per_message"], "there is no language model")
    if kinds <= {"exchange", "llm"}:
        yield _Unused("datasets", [], "this kind of model takes no dataset")
    if kinds <= {"exchange", "llm", "blackbox"} and set(models.strategies) <= {"device", "server"}:
        yield _Unused("transport", ["encoding"], "the model's messages are given in bytes")
    if not any(model.needs_dataset for model in models.each) and not scenario.datasets:
        yield _Unused("dataset", [], "there is no dataset")


def _of_server(scenario: Scenario) -> Iterator[_Unused]:
    yield _Unused("server", ["flash"], "only the device's flash is checked")
    if not scenario.server.is_personal:
        yield _Unused("server", _OF_PHONES, "only a phone has such a setting")
        return
    reason = "the server is each user's own phone"
    yield _Unused("server", ["price"], reason)
    yield _Unused("population", ["users", "peak"], reason)
    reason = "a phone that serves is charged only for its work"
    yield _Unused("server", ["wifi", "heat", "idle", "loading"], reason)


def _of_strategies(scenario: Scenario) -> Iterator[_Unused]:
    models = models_of(scenario)
    strategies = set(models.strategies)
    for name in type(scenario.options).model_fields:
        if name not in strategies:
            yield _Unused("options", [name], f"{name} is not among the strategies")
    if strategies == {"device"}:
        reason = "the strategy device sends nothing"
        yield _Unused("transport", [], reason)
        yield _Unused("link", [*_OF_TRAFFIC, "sleep_after", "beacon"], reason)
        if scenario.link.background != "awake":
            yield _Unused("link", BLUETOOTH_KEYS, reason)
        yield _Unused("device.wifi", ["transmit", "receive"], reason)
        yield _Unused("model", ["compressed", "server_weights", "token_size", "envelope"], reason)
        yield _Unused("link.radio", ["promotion", "up", "down", "drx"], reason)
        if scenario.link.power_save and scenario.link.background != "awake":
            yield _Unused("link", ["power_factor"], reason)
        yield _Unused("server", _OF_SERVERS if _is_yardstick(scenario, "server") else [], reason)
    if strategies == {"server"} and scenario.transport.fallback == "none":
        reason = f"the strategy server runs no model on the {scenario.device.noun}"
        yield _Unused("model", ["weights", "format", "memory"], reason)
        if not _is_yardstick(scenario, "device"):
            yield _Unused("device", _FOR_A_MODEL, reason)
    if strategies <= {"device", "split", "masked"} and not getattr(scenario.model, "distil", False):
        yield _Unused("server_model", [], "none of the strategies runs it")
    if strategies <= {"device", "split"} and getattr(scenario.model, "cut", 0) not in (0, "best"):
        reason = f"the {scenario.device.noun} never sends the input itself"
        yield _Unused("model", ["compressed"], reason)
    if strategies <= set(models.built_in) - {"split", "masked"}:
        yield _Unused("model", ["cut", "keys"], "split is not among the strategies")
        # A scenario that was written out in full may say `latency` without being asked to.
        if (
            scenario.device.unit != "best"
            and all(getattr(one, "unit", None) != "best" for one in parts_of(scenario.model))
            and getattr(scenario.model, "objective", None) == "energy"
        ):
            yield _Unused("model", ["objective"], "there is no cut or unit to pick")


def _is_yardstick(scenario: Scenario, side: str) -> bool:
    """Whether a time was measured on that machine, whose rates then scale it to the other."""
    specs = (*parts_of(scenario.model), *parts_of(scenario.server_model))
    measured = [one for spec in specs for one in getattr(spec, "measured", ())]
    return any(is_named(getattr(scenario, side), one.device) for one in measured)


def _of_budget(scenario: Scenario) -> Iterator[_Unused]:
    population = scenario.population
    if not limits_of(scenario.require):
        yield _Unused("prefer", [], "there is no budget under require")
        yield _Unused("require", ["confidence"], "there is no budget under require")
    if not (population and population.users):
        yield _Unused("population", ["peak"], "population.users is not given")
        yield _Unused("server", ["price"], "population.users is not given")


def _of_bluetooth(scenario: Scenario) -> Iterator[_Unused]:
    if not scenario.link.events:
        yield _Unused("link", BLUETOOTH_KEYS, "the link is not Bluetooth")
        return
    reason = "Bluetooth's delay and rate follow from link.interval and link.packets_per_event"
    yield _Unused("link", [*SET_BY_EVENTS, "queue"], reason)
    reason = "Bluetooth carries messages on one open connection, with no TCP, TLS or HTTP"
    of_tcp = ["kind", "connection", "tls", "idle_restart", "ping", *_OF_CONNECTIONS]
    yield _Unused("transport", of_tcp, reason)
    yield _Unused("server", ["distance"], "a server that is reached over Bluetooth is at hand")


def _of_traffic(scenario: Scenario) -> Iterator[_Unused]:
    transport = scenario.transport
    workload = scenario.workload
    if not transport.pings:
        yield _Unused("transport", ["ping"], "only a websocket that is kept open is pinged")
    if not scenario.has_tls:
        yield _Unused("transport", ["tls_work"], "the connection has no TLS")
    if transport.connection == "new":
        yield _Unused("transport", ["idle_timeout"], "each request opens its own connection")
    if scenario.distance == "local":
        yield _Unused("transport", ["dns_ttl"], "the name of a local server is not looked up")
    if not transport.retries:
        yield _Unused("transport", ["backoff"], "transport.retries is 0")
    if workload.session:
        yield _Unused("workload", ["warmup"], "a session starts afresh, with no warm-up")
    if has_history(scenario):
        yield _Unused("workload", ["warmup"], "a conversation starts afresh, with no warm-up")
    models = models_of(scenario)
    is_alike = not (is_noisy(scenario) or (scenario.device.heat and models.has_kernels))
    is_lone = models.strategies == ("device",) and workload.in_flight == 1
    if workload.loop == "closed" and is_lone and is_alike and not scenario.device.cold:
        yield _Unused("workload", ["warmup"], "each inference on the device is like the first")
    if workload.loop == "closed":
        reason = f"no input of a closed loop finds the {scenario.device.noun} busy"
        yield _Unused("workload", ["when_busy"], reason)


def _of_link(scenario: Scenario) -> Iterator[_Unused]:
    link = scenario.link
    if link.mcs is None:
        yield _Unused("link", CELL_KEYS, "the link has no Wi-Fi cell")
        yield _Unused("device", ["wifi"], "the link has no Wi-Fi cell")
    if link.mcs is None and link.radio is None and not link.events:
        yield _Unused("link", ["background"], "the link has no radio")
    usual = scenario.with_field("server", scenario.server.with_field("distance", None))
    if (scenario.distance, usual.distance) == ("edge", "region") and not link.follows_distance:
        yield _Unused("server", ["distance"], "link.rtt gives the whole round trip")
    if not link.power_save:
        yield _Unused("link", ["sleep_after", "beacon"], "link.power_save is false")
    if not link.spread:
        yield _Unused("link", ["vary"], "the link has no spread to vary by")
    if not link.vary:
        yield _Unused("link", ["spread"], "link.vary is false")


def _of_machine(side: str, model: Model) -> Iterator[_Unused]:
    unit = getattr(model.scenario, side).unit
    kind = model.spec.kind
    of_stages = [getattr(one, "unit", None) for one in parts_of(model.spec) if side == "device"]
    used = {one or unit for one in of_stages} or {unit}
    others = [one for one in ("gpu", "npu") if used.isdisjoint((one, "best"))]
    if kind == "llm":
        reason = f"a language model runs at the rates under {side}.language"
        yield _Unused(side, ["gpu", "npu"], reason)
        yield _Unused(
            side, ["loading"], "loading a language model costs only the read from storage"
        )
        if side == "server":
            yield _Unused(side, ["workers"], "server.max_batch counts a language model's answers")
    else:
        of_language = ["language", "gpus", "max_batch", "batch_tokens", "api"]
        yield _Unused(side, of_language, "there is no language model")
    if side == "device" and kind == "blackbox":
        loads = [one for one in getattr(model.spec, "measured", ()) if one.load_s is not None]
        if any(one.unit == unit and is_named(model.scenario.device, one.device) for one in loads):
            yield _Unused(side, ["loading"], "model.measured gives the time of the load")
    if side == "server" and getattr(model.spec, "server_weights", None) != "reload":
        yield _Unused(side, ["storage"], "the server keeps its weights in memory")
        if kind != "llm":
            yield _Unused(side, ["memory"], "only a language model is checked against it")
    if kind == "exchange":
        yield _Unused(side, ["threads", "storage", "spread"], "an exchange has no model")
    if not model.has_kernels:
        yield _Unused(side, ["gpu", "npu", "loading"], f"the kind {kind} is no neural network")
        if not model.scenario.server.is_personal:
            yield _Unused("server", ["cpu.active"], "the server's energy is not counted")
        if kind != "llm":
            yield _Unused(side, ["unit"], f"the kind {kind} runs on the CPU alone")
    elif others and not _is_yardstick(model.scenario, side):
        yield _Unused(side, others, f"{side}.unit is {unit}")


def _of_requests(model: Model) -> Iterator[_Unused]:
    asking = model.scenario.model
    assert isinstance(asking, LlmModel)
    if model.which == "server_model":
        keys = ["prompt_tokens", "answer_tokens", "requests", "history", "system_tokens"]
        yield _Unused(model.which, keys, "the server gets the requests of `model`")
    if not (asking.history or asking.system_tokens):
        reason = "prompts share nothing without model.history or model.system_tokens"
        yield _Unused(model.which, ["prompt_cache"], reason)
        yield _Unused("server.api", _OF_CACHED_TOKENS, reason)
    elif not asking.prompt_cache:
        yield _Unused("server.api", _OF_CACHED_TOKENS, "model.prompt_cache is false")


def _of_model(model: Model, command: str) -> Iterator[_Unused]:
    spec = model.spec
    if command != "measure":
        yield _Unused(model.which, ["served_as", "reasoning_effort"], "it is for `measure`")
    if getattr(spec, "requests", None):
        yield _Unused(model.which, ["prompt_tokens", "answer_tokens"], "the requests are in a file")
    if isinstance(spec, LlmModel):
        yield from _of_requests(model)
    has_only_shapes = all(entry.features for entry in model.scenario.datasets)
    if spec.kind == "elm" and (has_only_shapes or not spec.train):
        yield _Unused(model.which, ["solver", "steepness"], "the model is not trained")
