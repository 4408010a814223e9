"""`profiler init` and `profiler scenarios`."""

import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from profiler.base.errors import InputError
from profiler.base.escapes import printable
from profiler.base.outputs import together, writable, write_file
from profiler.cli import flags
from profiler.cli.console import answer, emit

if TYPE_CHECKING:
    from profiler.templates.drafts import Start
    from profiler.templates.records import InitRequest

app = Typer()
_WIDTH = 80


@app.command()
@flags.grouped
def init(
    files: Annotated[
        list[str] | None,
        Argument(
            metavar="[FILE]...",
            help="A model, a benchmark's log or a dataset; or a .yaml name for the starter.",
        ),
    ] = None,
    out: Annotated[
        Path | None,
        Option(
            metavar="SCENARIO",
            help="Write the scenario to this file. By default it is named after FILE.",
        ),
    ] = None,
    device: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="Use this phone or wearable. A log needs it, to name what it ran on.",
        ),
    ] = None,
    link: Annotated[str | None, Option(metavar="NAME", help="Use this link, such as lte.")] = None,
    label: flags.Label = None,
    model: Annotated[
        str | None,
        Option(metavar="NAME", help="Take this model from a log that has several."),
    ] = None,
    *,
    graph: flags.GraphFlags,
    repeat: Annotated[
        str | None,
        Option(
            metavar="N", help="Run the last model this many times for each input, as in 40 or 0-6."
        ),
    ] = None,
    force: flags.Force = False,
    as_json: flags.Json = False,
) -> None:
    """Write a scenario for your model, benchmark log or dataset.

    FILE is an ONNX, TFLite or GGUF file, a .task bundle, a Hugging Face config.json or its folder, a
    CSV table of layers, a benchmark tool's log, or a dataset. A network may be followed by its logs.
    Several networks make a pipeline. With no FILE, a commented starter is written, with a JSON
    Schema beside it for your editor.

    Example: profiler init model.onnx

    Example: profiler init model.tflite benchmark.log --device pixel6

    Example: profiler init encoder.onnx decoder.onnx --repeat 40

    Example: profiler init mine.yaml
    """
    from profiler.templates.paths import (
        SCENARIO_SUFFIXES,
        is_scenario,
        is_starter_name,
        scenario_for,
    )

    file = files[0] if files else None
    more = tuple(files[1:]) if files else ()
    for name in filter(is_scenario, more):
        raise InputError(f"{name}: to name the scenario, write --out {name}")
    binding = graph.binding()
    has_flags = any([device, link, label, model, *binding, more, repeat, file and out])
    if file is None or (is_scenario(file) if has_flags else is_starter_name(file)):
        if has_flags:
            raise InputError(
                f"{file or 'the starter'}: these flags need a model, a log or a dataset to start "
                "from, as in `profiler init model.onnx --device pixel6 --out mine.yaml`"
            )
        if out is None or is_scenario(out):
            _write_starter(out or Path(file or "scenario.yaml"), force, as_json)
            return
    if out and not is_scenario(out):
        raise InputError(
            f"--out {out}: a scenario's name ends in {' or '.join(SCENARIO_SUFFIXES)}; "
            "no other file is ever replaced"
        )
    from profiler.templates.records import InitRequest

    assert file is not None
    request = InitRequest(
        file, out or scenario_for(file), device, link, label, model, binding, more, repeat
    )
    _show(_write_scenario(request, force), request.out, as_json)


def _write_starter(file: Path, force: bool, as_json: bool) -> None:
    from profiler.scenario.editor import SCHEMA_NAME
    from profiler.scenario.overlay import shipped_folder
    from profiler.templates.paths import STARTER_MARK, as_argument

    starter = Path(__file__).with_name("starter.yaml").read_text(encoding="utf-8")
    text = f"{STARTER_MARK} $schema={SCHEMA_NAME}\n{starter}"
    schema = file.with_name(SCHEMA_NAME)
    with _place_for(file, force), together():
        write_file(file, text)
        if force or not schema.exists():
            write_file(schema, (shipped_folder() / SCHEMA_NAME).read_bytes())
    if as_json:
        emit({"file": str(file)})
    else:
        command = shlex.join(["profiler", "run", as_argument(file)])
        print(printable(f"Wrote a starter scenario, {file}. Edit it, then: {command}"))


def _write_scenario(request: "InitRequest", force: bool) -> "Start":
    from profiler.report.exports.yaml_files import to_yaml
    from profiler.templates.drafts import check_inputs_are_spared, start_from
    from profiler.templates.sources import recognised

    names = (request.source, *request.more)
    sources = [recognised(name, has_label=bool(request.label)) for name in names]
    check_inputs_are_spared(sources, request)
    with _place_for(request.out, force):
        start = start_from(sources, request, to_yaml)
        write_file(request.out, start.text)
    return start


@contextmanager
def _place_for(file: Path, force: bool) -> Iterator[None]:
    """Make the file's folder, and take it away again if nothing was written there."""
    missing = [folder for folder in file.parents if not os.path.lexists(folder)]
    try:
        writable(file, force=force)
        yield
    finally:
        for folder in [] if os.path.lexists(file) else missing:
            with suppress(OSError):
                folder.rmdir()


def _show(start: "Start", out: Path, as_json: bool) -> None:
    from profiler.templates.text import wrapped

    if as_json:
        told = {"read": start.read, "assumed": start.assumed, "next": start.next_command}
        emit({"file": str(out), **told})
        return
    lines = [*wrapped(f"Wrote {out}. {start.read}", _WIDTH), "Assumed:"]
    for sentence in start.assumed:
        lines += wrapped(sentence, _WIDTH, "  - ", "    ")
    lines.append("The budget and the pace are examples. The file says what else to change.")
    lines.append(f"Next: {printable(start.next_command)}")
    print("\n".join(lines))


@app.command()
def scenarios(as_json: flags.Json = False) -> None:
    """List the shipped scenarios, which run by name.

    Example: profiler scenarios
    """
    from profiler.report.terminal import table
    from profiler.scenario.overlay import shipped_folder, shipped_scenarios

    found = {
        name: path.read_text(encoding="utf-8").splitlines()[0].lstrip("# ")
        for name, path in shipped_scenarios().items()
    }
    listed = [{"name": name, "description": text} for name, text in found.items()]
    shown = table(["name", "description"], found.items(), left=2)
    answer(as_json, {"scenarios": listed}, [shown])
    if not as_json:
        print(printable(f"Their files are in {shipped_folder()}"))
