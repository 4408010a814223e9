"""What must hold across the parts of one case."""

from devices.network.pipes import TraceError
from devices.network.trace_units import check_trace
from profiler.models.kinds import models_of
from profiler.models.limits import check_effort, check_inferences, check_pace
from profiler.scenario import plugins
from profiler.scenario.problems import SettingError, suggestion
from profiler.scenario.schema import Scenario, Workload
from profiler.scenario.sessions import has_history


def check_case(scenario: Scenario) -> None:
    """Raise `SettingError` at the first setting that does not agree with the others."""
    transport = scenario.transport
    models = models_of(scenario)
    _check_workload(scenario)
    if transport.kind == "tcp" and transport.encoding == "json":
        raise SettingError(
            "transport.encoding",
            "bare TCP cannot delimit JSON; use a binary encoding, or websocket",
        )
    for index, name in enumerate(scenario.strategies):
        if name not in models.built_in:
            _check_plugin(scenario, name, f"strategies.{index}")
        if name in scenario.strategies[:index]:
            raise SettingError(f"strategies.{index}", f"{name!r} is listed twice")
    if transport.fallback == "device" and "device" not in models.built_in:
        raise SettingError(
            "transport.fallback", f"the kind {scenario.model.kind} has nothing to run on the device"
        )
    if scenario.require.battery_per_day is not None and scenario.device.battery is None:
        raise SettingError(
            "require.battery_per_day", "this device has no battery; give it one, or drop the budget"
        )
    _check_traces(scenario)
    all_built_in = set(scenario.strategies) <= set(models.built_in)
    if scenario.device.unit in ("gpu", "npu") and all_built_in and not models.has_kernels:
        raise SettingError(
            "device.unit",
            f"the kind {scenario.model.kind} runs on the CPU alone; "
            "other units are for the kinds layers, onnx, tflite, blackbox and llm",
        )
    models.check()
    if scenario.require.first_token_p95_s and scenario.model.kind != "llm":
        raise SettingError("require.first_token_p95", "only the kind llm has a first token")
    if scenario.require.accuracy is not None and not models.has_rows:
        raise SettingError(
            "require.accuracy",
            "accuracy is known only for models that can be run, on datasets with rows",
        )
    if models.needs_values and not models.has_rows:
        raise SettingError(
            "strategies",
            "one of these depends on the values that it sees, "
            "so it needs a trained model and datasets with rows",
        )
    check_effort(scenario)


def _check_workload(scenario: Scenario) -> None:
    workload = scenario.workload
    check_pace(workload)
    _check_session(workload)
    if workload.in_flight > 1 and has_history(scenario):
        raise SettingError(
            "workload.in_flight",
            "with model.history each prompt follows the last answer, so turns cannot overlap; "
            "set it to 1, or turn model.history off",
        )
    check_inferences(scenario)


def _check_session(workload: Workload) -> None:
    session = workload.session
    if session is None:
        return
    if session.length_s and workload.loop == "closed":
        cure = "give the session's `inferences` in its place"
        raise SettingError("workload.session.length", f"a closed loop has no set pace; {cure}")
    hours = session.per_day * session.inputs(workload.interval_s) * workload.interval_s / 3600
    if hours > 24:
        text = f"these sessions take {hours:,.3g} hours a day; make them fewer or shorter"
        raise SettingError("workload.session.per_day", text)


def _check_traces(scenario: Scenario) -> None:
    for way in ("up", "down"):
        try:
            check_trace(scenario.link, way)
        except TraceError as error:
            raise SettingError(f"link.trace.{way}", str(error)) from None


def _check_plugin(scenario: Scenario, name: str, path: str) -> None:
    kind = scenario.model.kind
    own = plugins.names(scenario.plugins)
    if name not in own:
        built_in = models_of(scenario).built_in
        hint = suggestion(name, [*built_in, *own])
        cure = f"{hint} (your own is loaded with --plugin FILE)"
        raise SettingError(path, f"{name!r} is not a strategy of the kind {kind}; {cure}")
    kinds = plugins.find(scenario.plugins, name).kinds
    if kind not in kinds:
        raise SettingError(
            path, f"{name!r} is for models of the kind {' or '.join(kinds)}, not {kind}"
        )
