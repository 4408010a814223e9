"""Puts rates from llama-bench on a new machine or on a scenario's, and says what is not known."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypedDict

from devices.language import passes_s
from devices.specs.base import Source
from devices.specs.kernels import Unit
from devices.specs.language import Language
from devices.specs.machine import Machine
from devices.specs.units import POWER, SIZE
from profiler.base.errors import InputError
from profiler.calibration.changes import swept
from profiler.calibration.language.configurations import configurations_of
from profiler.calibration.language.models import USUAL_MODEL, TokenTest
from profiler.calibration.language.rates import RateFit, fit_rates
from profiler.calibration.lenders import LENT_RADIO, RADIO_LENDER, machine_named
from profiler.logs.records import TokenRate
from profiler.models.checks import check_case
from profiler.models.layered.measurements import is_named
from profiler.models.llm.benchmark import benchmark_for
from profiler.models.llm.shapes import shape_of
from profiler.scenario.cases import cases
from profiler.scenario.kinds.llm import LlmModel
from profiler.scenario.overlay import MODELS, covers
from profiler.scenario.problems import SettingError
from profiler.scenario.schema import Scenario
from profiler.scenario.sessions import has_history
from protocol.language.shape import Chunk, Shape

_UNKNOWN_POWERS: dict[Unit, tuple[float, tuple[float, float]]] = {
    "cpu": (15, (0.15, 10)),
    "gpu": (30, (0.07, 15)),
    "npu": (4, (0.25, 5)),
}
"""Assumed watts, and a range in multiples that runs from a phone's to a workstation's."""
_OTHER_WORK_RANGE = (0.4, 3.0)
_USUAL_THREADS = 4
_ASSUMED_RANGE = (0.25, 4.0)
_POOR_FIT = 1.25
_USUAL_REQUEST = (512, 128)


class FittedTest(TypedDict):
    """One test, and its speed by the fitted rates."""

    model: str
    test: str
    tokens_per_s: float
    fitted_tokens_per_s: float


class FittedUnit(TypedDict):
    """One unit's rates, and the tests behind them."""

    unit: str
    ran_as: str
    memory_rate_bytes_per_s: float | None
    mac_s: float
    wide_mac_s: float | None
    attention_s: float
    pass_s: float
    power_w: float
    error: float
    assumed: list[str]
    tests: list[FittedTest]
    notes: list[str]


class LanguageSummary(TypedDict):
    """What was taken from llama-bench's output, as --json gives it."""

    units: list[FittedUnit]
    notes: list[str]


class _Power(NamedTuple):
    watts: float
    source: Source | None
    words: str
    heat_share: float = 1


def machine_from(rates: Sequence[TokenRate], like: str | None) -> tuple[Machine, LanguageSummary]:
    """A machine with these speeds. `like` names the one that lends all else."""
    try:
        lender = machine_named(like) if like else _plain_machine()
    except InputError as error:
        raise InputError(f"--like: {error}") from None
    machine, summary = _measured(lender, rates, [], has_powers=bool(like))
    assert machine.language
    measured = [one["unit"] for one in summary["units"]]
    unmeasured = [unit for unit in machine.language.rates() if unit not in measured]
    files = ", ".join(dict.fromkeys(rate.file.name for rate in rates))
    changes = {
        "name": "",
        "aliases": (),
        "description": f"The machine of {files}{f', otherwise like {like}' if like else ''}.",
        "language": machine.language.model_copy(update=dict.fromkeys(unmeasured)),
        "sources": _without(machine, [f"language.{unit}" for unit in unmeasured]),
    }
    if like:
        rest = f"Memory, heat, battery, radio and all other speeds are those of {like}."
    else:
        rest = (
            "It has no memory limit, no heat and no battery, and its other speeds and powers are "
            "assumed. `--like NAME` copies those of a catalogue machine."
        )
    summary["notes"].append(rest)
    return machine.model_copy(update=changes), summary


def scenario_with(
    scenario: Scenario, rates: Sequence[TokenRate], on: str | None
) -> tuple[Scenario, LanguageSummary]:
    """The scenario, with these speeds on its device or on the machine that `on` names."""
    side = _side(scenario, on)
    before: Machine = getattr(scenario, side)
    try:
        specs = [getattr(scenario, key, None) for key in MODELS]
        known = [shape_of(spec) for spec in specs if isinstance(spec, LlmModel)]
        machine, summary = with_rates(before, rates, known)
        scenario = scenario.model_copy(update={side: machine})
        for case in cases(scenario):
            check_case(case.scenario)
    except SettingError as error:
        raise InputError(f"with {rates[0].file} on the scenario's {side}, {error}") from None
    hint = "" if on else " `--on server` puts them on the server."
    notes = [f"The rates are now those of the scenario's {side}, {before.title}.{hint}"]
    if machine.unit != before.unit:
        notes.append(f"{side}.unit is now {machine.unit}, as in the log.")
    if before.api:
        notes.append(f"{side}.api was removed, as it would hide these rates.")
    summary["notes"][:0] = notes + unlike_turns(scenario, rates)
    return scenario, summary


def unlike_turns(scenario: Scenario, rates: Sequence[TokenRate]) -> list[str]:
    """A note, if the log has no test like a turn of the scenario's conversations."""
    if not has_history(scenario):
        return []
    wanted = benchmark_for(scenario)
    if any(rate.prompt_tokens == wanted.prompt_tokens and rate.depth_tokens for rate in rates):
        return []
    return [
        "No test is like a turn of this conversation, whose first tokens may be several times "
        f"slower than the log suggests. `{wanted.command}` times them."
    ]


def _side(scenario: Scenario, on: str | None) -> str:
    sides = [
        side
        for side in ("device", "server")
        if (on or "device") == side or (on and is_named(getattr(scenario, side), on))
    ]
    if not sides:
        fault = f"--on: {on} is neither the scenario's device nor its server"
    elif any(path == sides[0] or covers(f"{sides[0]}.language", path) for path in swept(scenario)):
        fault = f"the scenario sweeps its {sides[0]}, which would replace the rates"
    else:
        return sides[0]
    raise InputError(
        f"{fault}. Write a machine file with `profiler calibrate --from LOG --like NAME "
        "--out FILE`, and name that file in the scenario"
    )


def with_rates(
    before: Machine, rates: Sequence[TokenRate], known: Sequence[Shape]
) -> tuple[Machine, LanguageSummary]:
    """A machine with these speeds. It stays on its unit, if that was timed."""
    machine, summary = _measured(before, rates, known, has_powers=True)
    if before.unit == "best" or before.unit in (one["unit"] for one in summary["units"]):
        machine = machine.model_copy(update={"unit": before.unit})
    return machine, summary


def _plain_machine() -> Machine:
    """What a language model's passes hardly depend on, with nothing that passes for known."""
    desktop = machine_named("desktop")
    guess = Source(basis="assumed", source="A typical desktop's", range=(0.2, 5))
    unknown = Source(basis="assumed", source="From a phone's to a desktop's", range=(0.01, 10))
    return Machine.model_construct(
        cpu=desktop.cpu,
        compute=desktop.compute,
        storage=desktop.storage,
        idle_w=5.0,
        wifi=machine_named(RADIO_LENDER).wifi,
        sources={
            "cpu": guess.model_copy(update={"range": (0.05, 2)}),
            "compute": guess,
            "storage": guess,
            "idle": unknown,
            "wifi": LENT_RADIO,
        },
    )


def _measured(
    machine: Machine, rates: Sequence[TokenRate], known: Sequence[Shape], *, has_powers: bool
) -> tuple[Machine, LanguageSummary]:
    """Each unit gets the rates of its quickest run, and the quickest unit is the default."""
    runs, notes = configurations_of(rates, known)
    fitted = [fit_rates(run, machine.gpus) for run in runs]
    shape = runs[0].tests[0].shape
    fitted.sort(key=lambda one: (not one.has_both_phases, _request_s(one, shape)))
    chosen: dict[Unit, RateFit] = {}
    for one in sorted(fitted, key=lambda one: one.run.is_in_doubt):
        best = chosen.setdefault(one.run.unit, one)
        if best is not one:
            notes.append(_left_out(one, best, shape))
    language = machine.language or Language()
    sources = _without(machine, ["unit", *(f"language.{unit}" for unit in chosen)])
    units = []
    for unit, one in chosen.items():
        power = _lent_power(machine, unit) if has_powers else None
        power = power or _unknown_power(unit)
        found = one.rates.model_copy(update={"power_w": power.watts})
        if power.heat_share != 1:
            found = found.model_copy(update={"heat_share": power.heat_share})
            path = f"language.{unit}.heat_share"
            sources[path] = machine.source_of(path)
        language = language.model_copy(update={unit: found})
        sources |= _sources(one) | {f"language.{unit}.power": power.source}
        units.append(_summary(one, power))
    notes += _shape_notes([test for one in chosen.values() for test in one.run.tests])
    if machine.max_batch > 1:
        notes.append(
            f"llama-bench makes one answer at a time, so batches of up to {machine.max_batch} are "
            "timed by their reading and arithmetic alone, which flatters a busy server."
        )
    if machine.gpus > 1:
        notes.append(f"The tests are taken to have run on all {machine.gpus} of its `gpus`.")
    changes: dict[str, object] = {
        "language": language,
        "unit": next(one.run.unit for one in fitted if chosen[one.run.unit] is one),
        "sources": sources,
    }
    changes |= {"api": None} if machine.api else {}
    return machine.model_copy(update=changes), {"units": units, "notes": notes}


def _request_s(fit: RateFit, shape: Shape) -> float:
    prompt, answer = _USUAL_REQUEST
    works = shape.one_pass(0, 0, [Chunk(prompt)]), shape.decoding(prompt, answer)
    return sum(passes_s(fit.rates, work) for work in works)


def _left_out(one: RateFit, best: RateFit, shape: Shape) -> str:
    why = "they do not time both prefill and decoding"
    if one.run.is_in_doubt and not best.run.is_in_doubt:
        why = f"they may not be of the {one.run.unit} alone"
    elif one.has_both_phases == best.has_both_phases:
        ratio = _request_s(one, shape) / _request_s(best, shape)
        why = f"a usual request takes {ratio:.2f} times as long that way"
    cure = "To use them, give their rows alone."
    return f"The tests run as {one.run.how} were left out, as {why}. {cure}"


def _without(machine: Machine, paths: Sequence[str]) -> dict[str, Source | None]:
    sources = machine.sources.items()
    return {path: one for path, one in sources if not any(covers(outer, path) for outer in paths)}


def _unknown_power(unit: Unit) -> _Power:
    watts, (low, high) = _UNKNOWN_POWERS[unit]
    source = Source(basis="assumed", source="From a phone's to a workstation's", range=(low, high))
    words = (
        f"{POWER.show(watts)} was assumed, and it may be anything from {POWER.show(watts * low)} to "
        f"{POWER.show(watts * high)}. Do not rely on its energy until you set language.{unit}.power"
    )
    return _Power(watts, source, words)


def _lent_power(machine: Machine, unit: Unit) -> _Power | None:
    """The unit's own for language models, or else that for other work. Zero is not a power."""
    own = getattr(machine.language, unit, None)
    if own and own.power_w:
        words = f"it is the {POWER.show(own.power_w)} of {machine.title}"
        source = machine.source_of(f"language.{unit}.power")
        return _Power(own.power_w, source, words, own.heat_share)
    if unit == "cpu":
        cores = min(machine.cpu.cores, _USUAL_THREADS)
        watts = machine.cpu.active_w + cores * machine.cpu.steps[-1].power_w
    else:
        watts = max((one.power_w or 0 for one in machine.rates_on(unit).values()), default=0)
    if not watts:
        return None
    origin = f"what the {unit} of {machine.title} draws for other work"
    source = Source(basis="assumed", source=f"As {origin}", range=_OTHER_WORK_RANGE)
    return _Power(watts, source, f"{POWER.show(watts)} was assumed, which is {origin}")


def _sources(one: RateFit) -> dict[str, Source]:
    path = f"language.{one.run.unit}"
    files = ", ".join(dict.fromkeys(test.rate.file.name for test in one.run.tests))
    error = one.rates.error
    origin = f"Fitted to llama-bench's tests in {files}, run as {one.run.how}"
    sources = {path: Source(basis="measured", source=origin, range=(round(1 / error, 2), error))}
    for key, words in one.assumed.items():
        sources[f"{path}.{key}"] = Source(basis="assumed", source=words, range=_ASSUMED_RANGE)
    return sources


def _shape_notes(tests: Sequence[TokenTest]) -> Iterator[str]:
    caches: dict[str, None] = {}
    outputs: dict[str, None] = {}
    for rate, shape, cache_of in tests:
        if cache_of:
            caches[f"{SIZE.show(shape.kv_bytes)} in {rate.model}, as in {cache_of}"] = None
        if cache_of == USUAL_MODEL:
            outputs[f"{shape.output.parameters:.0f} in {rate.model}"] = None
    if caches:
        yield f"The log gives no cache sizes, so a token was taken to add {'; '.join(caches)}."
    if outputs:
        yield (
            f"The `output_parameters` were taken to be {'; '.join(outputs)}. Give them too in a "
            "scenario that has only the model's counts."
        )


def _summary(one: RateFit, power: _Power) -> FittedUnit:
    rates = one.rates
    notes = [*one.run.notes, *(f"{words}." for words in one.assumed.values())]
    if rates.wide_mac_s is None:
        notes.append("Quantised and 16-bit weights were taken to be as quick to multiply.")
    notes.append(f"Power is not in the log: {power.words}.")
    worst = max(max(miss, 1 / miss) for miss in one.misses)
    if worst > _POOR_FIT:
        notes.append(
            f"One set of rates misses a test by a factor of {worst:.2f}, as when quantisations "
            "differ in speed or a model does not fit in memory. Keep the rows most like your model."
        )
    tests: list[FittedTest] = []
    for (rate, _, _), miss in zip(one.run.tests, one.misses, strict=True):
        speed = rate.tokens / rate.seconds
        test = FittedTest(
            model=rate.model, test=rate.test, tokens_per_s=speed, fitted_tokens_per_s=speed / miss
        )
        tests.append(test)
    return {
        "unit": one.run.unit,
        "ran_as": one.run.how,
        "memory_rate_bytes_per_s": rates.memory_rate_bytes_per_s,
        "mac_s": rates.mac_s,
        "wide_mac_s": rates.wide_mac_s,
        "attention_s": rates.attention_s,
        "pass_s": rates.pass_s,
        "power_w": power.watts,
        "error": rates.error,
        "assumed": list(one.assumed),
        "tests": tests,
        "notes": notes,
    }
