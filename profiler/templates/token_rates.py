"""A scenario for the language model in llama-bench's output, with the rates that it measured."""

import re
from collections.abc import Iterator, Sequence

from devices.specs.machine import Machine
from profiler.calibration.language.configurations import configurations_of
from profiler.calibration.language.machines import LanguageSummary, unlike_turns, with_rates
from profiler.calibration.language.models import model_keys
from profiler.logs.answers import of_model
from profiler.logs.records import TokenRate
from profiler.models.llm.shapes import shape_of
from profiler.models.loader import load_unchecked
from profiler.scenario.documents import Tree
from profiler.scenario.kinds.llm import LlmModel
from profiler.templates import examples, language
from profiler.templates.records import Draft, InitRequest
from profiler.templates.text import counted

_NO_PHONE_HAS = re.compile(r"CUDA|ROCm|HIP|MUSA|SYCL|CANN", re.IGNORECASE)


def of_token_rates(rates: Sequence[TokenRate], request: InitRequest) -> Draft:
    """The rates go on the phone, unless it was not named and no phone has the log's backend."""
    rates = of_model(rates, request.model)
    runs, _ = configurations_of(rates, [])
    test = runs[0].tests[0]
    is_foreign = any(_NO_PHONE_HAS.search(rate.backend) for rate in rates)
    side = "server" if is_foreign and not request.device else "device"
    model = model_keys(test.rate)
    assert model
    phone = examples.timed_phone(request) if side == "device" else examples.PHONE
    settings = language.settings_for(model, test.shape, request)
    blank = load_unchecked(
        {"device": phone} | {key: settings[key] for key in ("server", "model", "workload")}
    )
    assert isinstance(blank.model, LlmModel)
    machine, summary = with_rates(getattr(blank, side), rates, [shape_of(blank.model)])
    base = settings["server"] if side == "server" else {"base": settings["device"]}
    settings[side] = base | _rates(machine, summary)
    assumed = [
        *_machines_assumed(side, is_foreign),
        f"The log does not list the model's layers, so they are those of {test.cache_of}.",
    ]
    if len({rate.model for rate in rates}) > 1:
        assumed.append("The scenario has the first of the log's models. --model names another.")
    assumed += [note for unit in summary["units"] for note in unit["notes"]]
    assumed += [*summary["notes"], language.LENGTHS_ASSUMED, *unlike_turns(blank, rates)]
    read = (
        f"In {rates[0].file.name}, llama-bench ran {counted(len(rates), 'test')}. "
        f"{test.rate.model} has {language.size_of(test.shape)}."
    )
    return Draft(read, assumed, settings, "predict")


def _machines_assumed(side: str, is_foreign: bool) -> Iterator[str]:
    if side == "server":
        moved = "No phone has the log's backend, so its rates were put on the server"
        yield f"{moved}, which is otherwise an {language.SERVER}."
        yield f"The phone was not timed, so it has the catalogue's rates for {examples.PHONE}."
        return
    if is_foreign:
        yield "Warning: no phone has the log's backend. Did it run on a server?"
    yield f"The server was not timed, so it has the rates of an {language.SERVER}."


def _rates(machine: Machine, summary: LanguageSummary) -> Tree:
    """Each rate is written with its source, since a changed value is otherwise taken as exact."""
    written = machine.model_dump(mode="json", by_alias=True)["language"]
    rates = {one["unit"]: written[one["unit"]] for one in summary["units"]}
    sources = {}
    for unit, keys in rates.items():
        for key, value in keys.items():
            path = f"language.{unit}.{key}"
            source = machine.source_of(path)
            # A range is in multiples, so it means nothing for an absent cost or for the error.
            if source and key != "error" and value not in (None, "0 ms", "100 %"):
                sources[path] = source.model_dump(mode="json", exclude_none=True)
    return {"unit": machine.unit, "language": rates, "sources": sources}
