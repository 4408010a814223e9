"""From a request to the text of a scenario that is known to load."""

import shlex
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from profiler.base.errors import InputError
from profiler.logs import llama_bench
from profiler.logs.formats import format_of, read_log
from profiler.logs.records import Benchmark, TokenRate
from profiler.models.kinds import models_of
from profiler.models.loader import load_scenario
from profiler.scenario.documents import Tree, parse
from profiler.templates import examples
from profiler.templates.benchmarks import of_benchmarks, of_timed_network
from profiler.templates.datasets import of_dataset
from profiler.templates.graph_files import members_of
from profiler.templates.language import of_language_model
from profiler.templates.networks import of_graph, of_table
from profiler.templates.paths import as_argument
from profiler.templates.pipelines import of_bundle, of_pipeline
from profiler.templates.records import CALLED, GRAPHS, Draft, InitRequest, InitSource
from profiler.templates.sources import TAKES
from profiler.templates.text import comment
from profiler.templates.token_rates import of_token_rates

_Reading = TypeVar("_Reading", Benchmark, TokenRate)
_IN_A_REGION = "The server is in a cloud region (see server.distance)."
_PAIRED = f"The server is the wearer's own phone, taken to be a {examples.PHONE} (see server)."
_OVER_BLUETOOTH = {
    "device": "Change the wearable and its phone to yours: see `profiler devices list`.",
    "link": "If you know what the phone grants, write `link: {base: ble, interval: 15 ms}`.",
    "server": "The phone's energy is shown beside the wearable's. The budget is the wearable's.",
}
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


def start_from(
    sources: Sequence[InitSource], request: InitRequest, to_yaml: Callable[[Tree], str]
) -> Start:
    """Nothing is written, but the folder of `request.out` must be there."""
    _check_flags(sources, request)
    # A mistyped name is reported before a large model is read.
    examples.phone_of(request)
    examples.link_of(request)
    is_bluetooth = examples.is_paired(request)
    draft = _draft(sources, request)
    assumed = [*draft.assumed, _PAIRED if is_bluetooth else _IN_A_REGION]
    comments = _COMMENTS | _OVER_BLUETOOTH if is_bluetooth else _COMMENTS
    lines = [*comment(draft.read), *comment("Assumed:", *assumed)]
    for line in to_yaml({"version": 1, **draft.settings}).splitlines():
        lines += [*comment(comments.get(line.partition(":")[0], "")), line]
    text = "".join(f"{line}\n" for line in lines)
    name = f"the scenario for {request.source}"
    scenario = load_scenario(parse(text, name, request.out.parent, lines=False))
    _check_not_among(request.out, models_of(scenario).files)
    command = shlex.join(["profiler", draft.command, as_argument(request.out)])
    return Start(text, draft.read, assumed, command)


def check_inputs_are_spared(sources: Sequence[InitSource], request: InitRequest) -> None:
    """The scenario may not take the place of a file that it is made from, under any name."""
    named = (*(source.path for source in sources if source.is_file), request.device, request.link)
    _check_not_among(request.out, [Path(name) for name in named if name])


def _check_not_among(out: Path, inputs: list[Path]) -> None:
    for path in inputs:
        with suppress(OSError):  # one of them is not there
            if out.samefile(path):
                raise InputError(
                    f"{out}: this is an input, so it is never replaced; use another --out"
                )


def _check_flags(sources: Sequence[InitSource], request: InitRequest) -> None:
    flags = (
        ("--label", request.label, ["dataset"]),
        ("--model", request.model, ["log"]),
        ("--dim", request.binding.dims, GRAPHS),
        ("--fix", request.binding.fixed, GRAPHS),
        ("--output", request.binding.outputs, GRAPHS),
        ("--repeat", request.repeat, GRAPHS),
        ("--member", request.binding.member, ["tflite"]),
        ("--signature", request.binding.signature, ["tflite"]),
    )
    for flag, value, kinds in flags:
        if value and not any(source.kind in kinds for source in sources):
            hint = " The scenario is named with --out." if flag == "--output" else ""
            raise InputError(
                f"{request.source}: this is {CALLED[sources[0].kind]}, and {flag} is for "
                f"{' or '.join(CALLED[kind] for kind in kinds)}; leave it out.{hint}"
            )


def _draft(sources: Sequence[InitSource], request: InitRequest) -> Draft:
    logs = [source.path for source in sources if source.kind == "log"]
    models = [source for source in sources if source.kind != "log"]
    if not models and format_of(logs[0]) is llama_bench:
        return of_token_rates(_readings(logs, TokenRate), request)
    if not models:
        return of_benchmarks(_readings(logs, Benchmark), request)
    for source in models:
        if source.kind not in GRAPHS and len(sources) > 1:
            raise InputError(
                f"{source.name}: this is {CALLED[source.kind]}; give it to `init` alone"
            )
    source = models[0]
    is_pipeline = len(models) > 1 or request.repeat
    if logs and is_pipeline:
        cure = "leave the log out, and put its time under a stage's `measured`"
        raise InputError(f"{logs[0]}: {cure}")
    if logs:
        return of_timed_network(source, _readings(logs, Benchmark), request)
    if len(models) == 1 and not request.binding.member and len(members_of(source)) > 1:
        return of_bundle(source, request)
    if is_pipeline:
        return of_pipeline(models, request)
    others = {"dataset": of_dataset, "llm": of_language_model, "layers": of_table}
    return others.get(source.kind, of_graph)(source, request)


def _readings(paths: Sequence[Path], kind: type[_Reading]) -> list[_Reading]:
    readings = []
    for path in paths:
        own = [reading for reading in read_log(path) or () if isinstance(reading, kind)]
        if not own:
            raise InputError(f"{path}: no benchmark tool's output was found in it. {TAKES}.")
        readings += own
    return readings
