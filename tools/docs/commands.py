"""Makes the page of commands from what `--help` knows of them."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple, get_type_hints

import typer

from profiler.cli import app
from profiler.cli.groups import GROUPS, CommandGroup
from tools.docs import markdown
from tools.docs.markdown import choices_of, code

EXAMPLE = "Example: "
_SHARED_FROM = 3
"""An option that so many commands have is explained once, above them all."""


class Command(NamedTuple):
    """A command that does something, by all the words that follow `profiler`."""

    name: str
    help: str
    parameters: list[Any]
    """These are Click's, without the hidden ones."""
    types: dict[str, Any]
    """These are the annotations of the parameters, by name."""


def commands_of(group: CommandGroup) -> Iterator[Command]:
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


class Option(NamedTuple):
    """An option or an argument, as the page shows it."""

    usage: str
    meaning: str


def page() -> str:
    commands = [command for group in GROUPS for command in commands_of(group)]
    uses = Counter(option for command in commands for option in _options(command))
    shared = [option for option, count in uses.items() if count >= _SHARED_FROM]
    blocks = [block for command in commands for block in _blocks(command, shared)]
    return markdown.filled("commands.md", shared=[markdown.definitions(shared)], commands=blocks)


def _blocks(command: Command, shared: list[Option]) -> Iterator[str]:
    paragraphs = [markdown.one_line(text) for text in command.help.split("\n\n")]
    prose = [text for text in paragraphs if not text.startswith(EXAMPLE)]
    examples = [text.removeprefix(EXAMPLE) for text in paragraphs if text.startswith(EXAMPLE)]
    options = _options(command)
    common = [code(one.usage.strip("`").split()[0]) for one in options if one in shared]
    if common:
        prose.append(f"It takes {markdown.listed(common, 'and')}.")
    yield f"## `{command.name}`"
    yield markdown.paragraph(" ".join(prose))
    yield markdown.fenced("console", [f"$ {examples[0]}"])
    yield markdown.definitions(one for one in options if one not in shared)


def _options(command: Command) -> list[Option]:
    return [_option(one, command.types[one.name]) for one in command.parameters]


def _option(parameter: Any, annotation: Any) -> Option:
    is_option = parameter.param_type_name == "option"
    is_flag = is_option and parameter.is_flag
    choices = [code(choice) for choice in choices_of(annotation)]
    sentences = [parameter.help or ""]
    if choices:
        sentences.append(f"Choose {markdown.listed(choices, 'or')}.")
    if parameter.required and is_option:
        sentences.append("It is required.")
    if not (is_flag or parameter.required or parameter.default is None):
        sentences.append(f"The default is {code(parameter.default)}.")
    placeholder = parameter.metavar or parameter.name.upper()
    words = [", ".join(parameter.opts)] if is_option else []
    if not is_flag:
        words.append(placeholder)
    usage = " ".join(words) + "..." * parameter.multiple
    return Option(code(usage), " ".join(sentences))
