"""Makes the page of commands from what `--help` knows of them."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple, get_args, get_origin, get_type_hints

import typer

from profiler.cli import app
from profiler.cli.groups import GROUPS, Group, summary
from tools.docs import markdown
from tools.docs.markdown import code

EXAMPLE = "Example: "
_GUIDES = {
    "init": ("how-to/start-from-a-file.md",),
    "run": ("how-to/read-the-answer.md", "how-to/fleets-and-sweeps.md"),
    "predict": ("explanation/simulator.md",),
    "crossover": ("explanation/verdicts.md",),
    "decide": ("how-to/what-to-ship.md",),
    "report": ("how-to/read-the-answer.md", "how-to/ci-gate.md"),
    "measure": ("how-to/measuring.md", "how-to/llm-endpoints.md"),
    "calibrate": (
        "how-to/calibration.md",
        "how-to/benchmark-logs.md",
        "how-to/power-meters.md",
        "how-to/llama-bench.md",
    ),
    "devices list": ("reference/machines.md",),
    "devices import": ("how-to/android-phone.md",),
    "datasets list": ("how-to/datasets.md",),
    "accuracy": ("explanation/paper.md",),
    "audit": ("how-to/privacy.md",),
    "train": ("reference/protocol.md",),
    "serve": ("how-to/deploying.md",),
    "pads": ("how-to/privacy.md",),
    "seal": ("how-to/deploying.md",),
}


class Command(NamedTuple):
    """A command that does something, by all the words that follow `profiler`."""

    name: str
    help: str
    parameters: list[Any]
    """These are Click's, without the hidden ones."""
    types: dict[str, Any]
    """These are the annotations of the parameters, by name."""


def commands_of(group: Group) -> Iterator[Command]:
    root = typer.main.get_command(app)
    for name in group.commands:
        yield from _commands(name, root.commands[name])


def _commands(name: str, command: Any) -> Iterator[Command]:
    if hasattr(command, "commands"):
        for word, inner in command.commands.items():
            yield from _commands(f"{name} {word}", inner)
        return
    shown = [parameter for parameter in command.params if not parameter.hidden]
    yield Command(name, command.help, shown, get_type_hints(command.callback))


def page() -> str:
    contents = []
    blocks = []
    for group in GROUPS:
        blocks.append(f"## {group.title}")
        job = group.title
        for command in commands_of(group):
            link = markdown.link_to_heading(code(command.name), command.name)
            contents.append([job, link, summary(command.help)])
            job = ""
            blocks += _blocks(command)
    overview = markdown.table(("Job", "Command", "What it does"), contents)
    return markdown.filled("commands.md", contents=[overview], commands=blocks)


def _blocks(command: Command) -> Iterator[str]:
    paragraphs = [markdown.one_line(text) for text in command.help.split("\n\n")]
    prose = [text for text in paragraphs if not text.startswith(EXAMPLE)]
    examples = [text.removeprefix(EXAMPLE) for text in paragraphs if text.startswith(EXAMPLE)]
    yield f"### `{command.name}`"
    yield markdown.paragraph(" ".join([*prose, markdown.see_also(_GUIDES.get(command.name, ()))]))
    yield markdown.fenced("console", [f"$ {example}" for example in examples])
    rows = [_row(one, command.types[one.name]) for one in command.parameters]
    yield markdown.table(("Argument or option", "Meaning"), rows)


def _row(parameter: Any, annotation: Any) -> list[str]:
    is_option = parameter.param_type_name == "option"
    is_flag = is_option and parameter.is_flag
    choices = [code(choice) for choice in _choices(annotation)]
    sentences = [parameter.help or ""]
    if choices:
        sentences.append(f"Choose {markdown.listed(choices, 'or')}.")
    if parameter.required and is_option:
        sentences.append("It is required.")
    if parameter.multiple:
        sentences.append("You can repeat it.")
    if not (is_flag or parameter.required or parameter.default is None):
        sentences.append(f"The default is {code(parameter.default)}.")
    placeholder = parameter.metavar or parameter.name.upper()
    words = [", ".join(parameter.opts)] if is_option else []
    if not is_flag:
        words.append(placeholder)
    return [code(" ".join(words)), " ".join(sentences)]


def _choices(annotation: Any) -> list[str]:
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [choice for inner in get_args(annotation) for choice in _choices(inner)]
