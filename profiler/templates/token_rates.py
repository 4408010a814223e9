"""A scenario for the language model in llama-bench's output, with the rates that it measured."""

import re
from collections.abc import Sequence

from devices.specs.machine import Machine
from devices.specs.units import SIZE
from profiler.calibration.language.machines import LanguageSummary, scenario_with
from profiler.calibration.language.runs import Timed, runs_of
from profiler.logs.answers import of_model
from profiler.logs.records import TokenRate
from profiler.models.loading import load_unchecked
from profiler.templates import examples, language
from profiler.templates.benchmarks import phone_assumed
from profiler.templates.records import Draft, Request
from profiler.templates.text import comment, counted, inline

_NO_PHONE_HAS = re.compile(r"CUDA|ROCm|HIP|MUSA|SYCL|CANN", re.IGNORECASE)


def of_token_rates(rates: Sequence[TokenRate], request: Request) -> Draft:
    """The rates go on the phone, unless it was not named and no phone has the log's backend."""
    rates = of_model(rates, request.model)
    runs, _ = runs_of(rates, [])
    test = runs[0].tests[0]
    is_foreign = any(_NO_PHONE_HAS.search(rate.backend) for rate in rates)
    side = "server" if is_foreign and not request.device else "device"
    model = _model(test)
    server = language.server_for(test.shape)
    phone = request.device or examples.PHONE
    blank = load_unchecked({"device": phone, "server": server, "model": {"kind": "llm", **model}})
    scenario, summary = scenario_with(blank, rates, side)
    assumed = [*_machines_assumed(side, is_foreign, request), *_model_assumed(test, rates, summary)]
    device: dict[str, object] = {"base": examples.phone_of(request)}
    entries = {"device": device, "server": server}
    lines = [
        *language.model_lines(model),
        *language.pace_and_budget(request),
        *comment("Change the link and the other machine to yours: see `profiler devices list`."),
        f"link: {inline(examples.link_of(request))}",
        *(f"{key}: {inline(entry)}" for key, entry in entries.items() if key != side),
        *comment("Assumed:", *assumed),
        f"{side}:",
        *(f"  {key}: {inline(value)}" for key, value in entries[side].items()),
        *_rate_lines(getattr(scenario, side), summary),
    ]
    read = (
        f"In {rates[0].file.name}, llama-bench ran {counted(len(rates), 'test')}. "
        f"{test.rate.model} has {language.size_of(test.shape)}."
    )
    return Draft(read, assumed, lines, "predict")


def _model(test: Timed) -> dict[str, object]:
    shape = test.shape
    keys: dict[str, object] = {
        "name": test.rate.model,
        "parameters": round(shape.parameters),
        "size": SIZE.write(round(shape.size_bytes)),
        "kv_per_token": SIZE.write(round(shape.kv_bytes)),
    }
    if shape.active_parameters:
        keys["active_parameters"] = round(shape.active_parameters)
    return keys


def _machines_assumed(side: str, is_foreign: bool, request: Request) -> list[str]:
    if side == "server":
        return [
            "No phone has the log's backend, so its rates were put on the server, which is "
            f"otherwise an {language.SERVER}.",
            f"The phone was not timed, so it has the catalogue's rates for {examples.PHONE}.",
        ]
    sentences = [phone_assumed(request)]
    if is_foreign:
        sentences.append("Warning: no phone has the log's backend. Did it run on a server?")
    return [*sentences, f"The server was not timed, so it has the rates of an {language.SERVER}."]


def _model_assumed(test: Timed, rates: Sequence[TokenRate], summary: LanguageSummary) -> list[str]:
    sentences = [f"The log gives no cache size, so it is that of {test.cache_of}."]
    if len({rate.model for rate in rates}) > 1:
        sentences.append("The scenario has the first of the log's models. --model names another.")
    sentences += [note for unit in summary["units"] for note in unit["notes"]]
    # The first notes say which machine has the rates and on which unit, as the scenario does.
    return [*sentences, *(note for note in summary["notes"] if not _is_about_placing(note))]


def _is_about_placing(note: str) -> bool:
    return note.startswith(("The rates are now", "device.unit is now", "server.unit is now"))


def _rate_lines(machine: Machine, summary: LanguageSummary) -> list[str]:
    """Each rate is written with its source, since a changed value is otherwise taken as exact."""
    written = machine.model_dump(mode="json", by_alias=True)["language"]
    rates = {one["unit"]: written[one["unit"]] for one in summary["units"]}
    lines = [f"  unit: {machine.unit}", f"  language: {inline(rates)}", "  sources:"]
    for unit, keys in rates.items():
        for key, value in keys.items():
            path = f"language.{unit}.{key}"
            source = machine.source_of(path)
            if source and _can_be_off(key, value):
                lines.append(f"    {path}: {inline(source.model_dump(exclude_none=True))}")
    return lines


def _can_be_off(key: str, value: object) -> bool:
    """A range is in multiples, so it means nothing for a cost that is absent or for the error."""
    return key != "error" and value not in (None, "0 ms", "100 %")
