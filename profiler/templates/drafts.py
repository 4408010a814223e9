"""From a request to the text of a scenario that is known to load."""

import shlex
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from profiler.base.errors import InputError
from profiler.logs.formats import read_log
from profiler.logs.records import Benchmark, TokenRate
from profiler.models.kinds import models_of
from profiler.models.loading import load_scenario
from profiler.scenario.documents import Tree, parse
from profiler.templates import examples
from profiler.templates.benchmarks import of_benchmarks
from profiler.templates.datasets import of_dataset
from profiler.templates.language import of_language_model
from profiler.templates.networks import of_onnx, of_table
from profiler.templates.paths import as_argument
from profiler.templates.records import Draft, Request, Source
from profiler.templates.sources import TAKES
from profiler.templates.text import comment
from profiler.templates.token_rates import of_token_rates

_CALLED = {
    "onnx": "an ONNX model",
    "layers": "a table of layers",
    "llm": "a language model",
    "log": "a benchmark's log",
    "dataset": "a dataset",
}
_IN_A_REGION = "The server is in a cloud region (see server.distance)."
_COMMENTS = {
    "device": "Change the phone, the link and the server to yours: see `profiler devices list`.",
    "link": "If you know the round trip to your server, write `link: {base: NAME, rtt: 60 ms}`.",
    "server": "Its `distance` is `region`, `edge` (in the carrier's network) or `local`.",
    "workload": "The pace and the budget are examples. With no `session`, the app runs all day.",
    "population": (
        "These users and the server's price are examples too. "
        "`decide` answers for these users, and `predict` for the one phone and link above."
    ),
}
"""Each goes above its key."""


class Start(NamedTuple):
    """A checked scenario, and what its user should be told."""

    text: str
    read: str
    assumed: list[str]
    next_command: str
    """Quoted for a shell."""


def start_from(source: Source, request: Request, to_yaml: Callable[[Tree], str]) -> Start:
    """Nothing is written, but the folder of `request.out` must be there."""
    _check_flags(source, request)
    # A mistyped name is reported before a large model is read.
    examples.phone_of(request)
    examples.link_of(request)
    draft = _draft(source, request)
    assumed = [*draft.assumed, _IN_A_REGION]
    lines = [*comment(draft.read), *comment("Assumed:", *assumed)]
    for line in to_yaml({"version": 1, **draft.settings}).splitlines():
        lines += [*comment(_COMMENTS.get(line.partition(":")[0], "")), line]
    text = "".join(f"{line}\n" for line in lines)
    name = f"the scenario for {request.source}"
    scenario = load_scenario(parse(text, name, request.out.parent, lines=False))
    _check_not_among(request.out, models_of(scenario).files)
    command = shlex.join(["profiler", draft.command, as_argument(request.out)])
    return Start(text, draft.read, assumed, command)


def check_inputs_are_spared(source: Source, request: Request) -> None:
    """The scenario may not take the place of a file that it is made from, under any name."""
    named = (source.path, request.device, request.link)
    _check_not_among(request.out, [Path(name) for name in named if name])


def _check_not_among(out: Path, inputs: list[Path]) -> None:
    for path in inputs:
        try:
            is_same = out.samefile(path)
        except OSError:  # one of them is not there
            is_same = False
        if is_same:
            raise InputError(f"{out}: this is an input, so it is never replaced; use another --out")


def _check_flags(source: Source, request: Request) -> None:
    flags = (
        ("--label", request.label, "dataset"),
        ("--model", request.model, "log"),
        ("--dim", request.binding.dims, "onnx"),
        ("--fix", request.binding.fixed, "onnx"),
        ("--output", request.binding.outputs, "onnx"),
    )
    for flag, value, kind in flags:
        if value and source.kind != kind:
            hint = " The scenario is named with --out." if flag == "--output" else ""
            raise InputError(
                f"{request.source}: this is {_CALLED[source.kind]}, and {flag} is for "
                f"{_CALLED[kind]}; leave it out.{hint}"
            )


def _draft(source: Source, request: Request) -> Draft:
    if source.kind == "dataset":
        return of_dataset(source, request)
    if source.kind == "llm":
        return of_language_model(source, request)
    assert source.path
    if source.kind == "onnx":
        return of_onnx(source.path, request)
    if source.kind == "layers":
        return of_table(source.path, request)
    return _of_log(source.path, request)


def _of_log(path: Path, request: Request) -> Draft:
    readings = read_log(path) or ()
    benchmarks = [reading for reading in readings if isinstance(reading, Benchmark)]
    if benchmarks:
        return of_benchmarks(benchmarks, request)
    rates = [reading for reading in readings if isinstance(reading, TokenRate)]
    if rates:
        return of_token_rates(rates, request)
    raise InputError(f"{path}: no benchmark tool's output was found in it. {TAKES}.")
