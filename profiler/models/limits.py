"""The limits that keep a run from going on for ever. docs/explanation/validation.md lists them.

They are checked on a user's cases, and are no part of the file format. So stored results open
whatever they hold, and a study may try values beyond them.
"""

import math
from typing import NamedTuple

from devices.network.pipes import read_trace
from devices.specs.link import Link
from devices.specs.units import BIT_RATE, SIZE, TIME
from profiler.models.data import data_of
from profiler.models.exchange import BareExchange
from profiler.models.kinds import models_of
from profiler.models.layered.blackbox import Blackbox
from profiler.models.layered.graph import GraphFile
from profiler.models.layered.network import NeuralNetwork
from profiler.models.layered.pipeline import Pipeline
from profiler.models.llm.model import LanguageModel
from profiler.models.model import Model
from profiler.scenario.kinds.sklearn import Estimator
from profiler.scenario.problems import SettingError
from profiler.scenario.schema import (
    MAX_INFERENCES,
    MAX_MESSAGE_BYTES,
    Scenario,
    Workload,
)
from profiler.scenario.sessions import in_whole_sessions
from protocol.layered.model import Layered
from protocol.layered.strategies import crossing_at

MIN_INTERVAL_S = 1e-6
MIN_PING_S = 0.01
MAX_PINGS = 50_000_000
MIN_RATE_BPS = 100
MIN_OUTAGE_PERIOD_S = 1e-3
MAX_LISTED_OUTAGES = 10_000
MAX_OUTAGES = 50_000_000
MAX_WIFI_MESSAGE_BYTES = 1e9
"""Each turn on the air is kept, which takes about as much memory as the message has bytes."""
MAX_LOSSY_BYTES = 100e9
MAX_UNSTEADY_BYTES = 2e12
MAX_TOKEN_MESSAGES = 100_000_000
MAX_ESTIMATORS = 100_000
MAX_MEASURED_DAYS = 30

_LONGEST_BACKOFF = 64
"""In multiples of `transport.backoff`."""
_LONG_ANSWER = 100_000
"""In messages. Slow tokens are sent singly even on a steady link, which tells in such an answer."""
_FLOAT_BYTES = 4
_FEWER = "use fewer workload.inferences, phones or replications"


class _Payload(NamedTuple):
    """The size of a request or a reply, and the setting that decides it."""

    path: str
    size_bytes: float


class _Messages(NamedTuple):
    """What one inference sends."""

    up: _Payload
    down: _Payload
    parts: float = 1
    """The reply comes in so many messages."""


def check_pace(workload: Workload) -> None:
    """Raise `SettingError` if the inputs come too fast."""
    if workload.loop == "open" and workload.interval_s < MIN_INTERVAL_S:
        raise SettingError(
            "workload.interval",
            f"an open loop needs an interval of at least {TIME.show(MIN_INTERVAL_S)}; "
            "for inputs that follow one another at once, set `loop: closed`",
        )


def check_inferences(scenario: Scenario) -> None:
    """Raise `SettingError` if there are too many inferences."""
    count = _inferences(scenario)
    if count > MAX_INFERENCES:
        raise SettingError(
            "workload.inferences",
            f"{count:,} inferences over all phones and replications, "
            f"but the limit is {MAX_INFERENCES:,}; use fewer, or shorter sessions",
        )


def check_effort(scenario: Scenario) -> None:
    """Raise `SettingError` if a case that is otherwise sound would take too long to simulate."""
    _check_link(scenario.link)
    _check_pings(scenario)
    for model in models_of(scenario).each:
        _check_model(model)


def check_duration(scenario: Scenario) -> None:
    """Raise `SettingError` if a row would take too long at the scenario's real pace."""
    workload = scenario.workload
    days = _inferences(scenario) / workload.phones * workload.interval_s / 86_400
    if days > MAX_MEASURED_DAYS:
        raise SettingError(
            "workload.interval",
            f"at this pace a row takes {days:,.0f} days to measure, but the limit is "
            f"{MAX_MEASURED_DAYS}; shorten the interval, or use fewer workload.inferences",
        )


def _inferences(scenario: Scenario) -> int:
    workload = in_whole_sessions(scenario).workload
    return (workload.inferences + workload.warmup) * workload.phones * workload.replications


def _check_link(link: Link) -> None:
    for way in ("up", "down"):
        if _rate_bps(link, way) < MIN_RATE_BPS:
            path = f"link.trace.{way}" if getattr(link.trace, way, None) else f"link.{way}"
            raise SettingError(
                path,
                f"the rate must average at least {BIT_RATE.show(MIN_RATE_BPS)}; "
                "for a link that carries nothing, set loss: 100 %",
            )
    if len(link.outages) > MAX_LISTED_OUTAGES:
        raise SettingError(
            "link.outages",
            f"{len(link.outages):,} are listed, but the limit is {MAX_LISTED_OUTAGES:,}; "
            "repeat one with `every`, or use link.trace",
        )
    for index, outage in enumerate(link.outages):
        if outage.every_s and outage.every_s < MIN_OUTAGE_PERIOD_S:
            raise SettingError(
                f"link.outages.{index}.every",
                f"must be at least {TIME.show(MIN_OUTAGE_PERIOD_S)}; "
                "describe quicker drop-outs with link.loss",
            )


def _rate_bps(link: Link, way: str) -> float:
    trace = getattr(link.trace, way, None)
    if trace:
        return read_trace(trace, link.trace).mean_bps
    return link.up_bps if way == "up" else link.down_bps


def _check_pings(scenario: Scenario) -> None:
    transport = scenario.transport
    if not (transport.pings and transport.ping_s):
        return
    if transport.ping_s < MIN_PING_S:
        raise SettingError(
            "transport.ping", f"must be at least {TIME.show(MIN_PING_S)}; 20 s is usual"
        )
    waiting_s = (1 + transport.retries) * transport.timeout_s
    waiting_s += transport.retries * _LONGEST_BACKOFF * transport.backoff_s
    each_s = max(scenario.workload.interval_s, waiting_s)
    pings = _inferences(scenario) * each_s / transport.ping_s
    if pings > MAX_PINGS:
        raise SettingError(
            "transport.ping",
            f"the run has up to {pings:,.0f} pings, but the limit is {MAX_PINGS:,}; ping less "
            "often, use fewer workload.inferences, or shorten transport.timeout and backoff",
        )


def _check_model(model: Model) -> None:
    if isinstance(model.spec, Estimator) and _estimators(model.spec) > MAX_ESTIMATORS:
        raise model.mistake(
            "params",
            f"the ensemble has more than the limit of {MAX_ESTIMATORS:,} estimators; "
            "lower n_estimators",
        )
    for index in range(model.count if model.runs_on_server else 0):
        _check_traffic(model.scenario, _traffic_of(model, index))


def _estimators(estimator: Estimator) -> float:
    copies = estimator.params.get("n_estimators")
    each = sum(map(_estimators, estimator.members)) or 1
    return copies * each if isinstance(copies, int) else each


def _traffic_of(model: Model, index: int) -> _Messages:
    if isinstance(model, BareExchange):
        request = _Payload(f"{model.which}.request", model.spec.request_bytes)
        return _Messages(request, _Payload(f"{model.which}.reply", model.spec.reply_bytes))
    if isinstance(model, LanguageModel):
        return _text_traffic(model)
    if isinstance(model, NeuralNetwork):
        return _tensor_traffic(model, model.counted(index))
    if isinstance(model, Pipeline):
        return _staged_traffic(model)
    data = data_of(model.scenario, index)
    features = _Payload("dataset.features", _FLOAT_BYTES * data.features)
    scores = getattr(model.spec, "hidden", data.dataset.classes)
    return _Messages(features, _Payload(f"{model.which}.hidden", _FLOAT_BYTES * scores))


def _text_traffic(model: LanguageModel) -> _Messages:
    spec = model.spec
    usual = model.usual
    asked = usual.tokens
    answered = usual.answer_tokens
    parts = math.ceil(answered / model.scenario.transport.tokens_per_message)
    is_wrapping = spec.envelope_bytes > asked * spec.token_size_bytes
    path = f"{model.which}.envelope" if is_wrapping else f"{model.which}.token_size"
    request = _Payload(path, spec.envelope_bytes + asked * spec.token_size_bytes)
    reply_bytes = parts * spec.envelope_bytes + answered * spec.token_size_bytes
    return _Messages(request, _Payload(path, reply_bytes), parts)


def _tensor_traffic(network: NeuralNetwork, model: Layered) -> _Messages:
    """The best cut is taken to send as much as the input. But every cut may be tried."""
    last = len(model.layers)
    encoding = network.scenario.transport.encoding
    sent = [
        _Payload(_path_at(network, cut), crossing_at(model, cut, encoding).size)
        for cut in range(last)
    ]
    for message in sent:
        _check_size(network.scenario.link, message)
    cut = network.spec.cut
    chosen = sent[cut] if isinstance(cut, int) and cut < last else sent[0]
    path = f"{network.which}.reply" if model.reply else _path_at(network, last)
    reply = _Payload(path, (model.reply or model.output).size("float32"))
    return _Messages(max(sent[0], chosen, key=_size), reply)


def _staged_traffic(pipeline: Pipeline) -> _Messages:
    """Every cut may be tried with the most runs. The usual inference is taken to send its input."""
    model = pipeline.priced.model
    encoding = pipeline.scenario.transport.encoding
    most = model.possible_runs[-1]
    for cut, place in enumerate(model.places[:-1]):
        path = f"{pipeline.which}.stages.{place.stage}"
        _check_size(pipeline.scenario.link, _Payload(path, model.size(cut, most, encoding)))
    request = _Payload(f"{pipeline.which}.stages.0", model.size(0, most, encoding))
    last = f"{pipeline.which}.stages.{len(model.stages) - 1}"
    return _Messages(request, _Payload(last, model.reply(most).size("float32")))


def _path_at(network: NeuralNetwork, cut: int) -> str:
    """The setting that decides the size of what crosses this cut."""
    if network.spec.compressed and not cut:
        key = "compressed.size"
    elif isinstance(network, GraphFile):
        key = "dims"
    elif not cut:
        key = "input"
    else:
        key = "output" if isinstance(network, Blackbox) else f"layers.{cut - 1}"
    return f"{network.which}.{key}"


def _size(message: _Payload) -> float:
    return message.size_bytes


def _check_size(link: Link, message: _Payload) -> None:
    most_bytes = MAX_MESSAGE_BYTES if link.mcs is None else MAX_WIFI_MESSAGE_BYTES
    if message.size_bytes > most_bytes:
        raise SettingError(
            message.path,
            f"this makes a message of {SIZE.show(message.size_bytes)}, but the limit on this "
            f"link is {SIZE.show(most_bytes)}; make it smaller, and check its unit",
        )


def _check_traffic(scenario: Scenario, traffic: _Messages) -> None:
    link = scenario.link
    _check_size(link, traffic.up)
    _check_size(link, traffic.down._replace(size_bytes=traffic.down.size_bytes / traffic.parts))
    is_shared = scenario.workload.phones > 1
    attempts = _inferences(scenario) * (1 + scenario.transport.retries)
    # A lone phone on a steady link repeats its transfers, so each is worked out only once.
    if link.steady and not is_shared and traffic.parts <= _LONG_ANSWER:
        return
    if attempts * traffic.parts > MAX_TOKEN_MESSAGES and traffic.parts > 1:
        raise SettingError(
            "model.answer_tokens",
            f"the answers come in {attempts * traffic.parts:,.0f} messages, but the limit is "
            f"{MAX_TOKEN_MESSAGES:,}; raise transport.tokens_per_message, or {_FEWER}",
        )
    if link.steady and link.mcs is None:
        return
    total_bytes = attempts * (traffic.up.size_bytes + traffic.down.size_bytes)
    most_bytes = MAX_LOSSY_BYTES if link.loss or link.outages else MAX_UNSTEADY_BYTES
    if total_bytes > most_bytes:
        raise SettingError(
            max(traffic.up, traffic.down, key=_size).path,
            f"the run sends up to {SIZE.show(total_bytes)}, but the limit on this link is "
            f"{SIZE.show(most_bytes)}; send less, or {_FEWER}",
        )
    _check_outages(link, traffic, attempts)


def _check_outages(link: Link, traffic: _Messages, attempts: int) -> None:
    """Each outage that falls within a transfer is worked out."""
    up_s = 8 * traffic.up.size_bytes / _rate_bps(link, "up")
    down_s = 8 * traffic.down.size_bytes / _rate_bps(link, "down")
    per_s = sum(1 / outage.every_s for outage in link.outages if outage.every_s)
    outages = attempts * (up_s + down_s) * per_s
    if outages > MAX_OUTAGES:
        raise SettingError(
            "link.outages",
            f"the run's transfers meet {outages:,.0f} outages, but the limit is {MAX_OUTAGES:,}; "
            f"make them rarer, or {_FEWER}",
        )
