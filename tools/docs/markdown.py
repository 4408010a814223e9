"""The pieces of Markdown that the generated pages share."""

import textwrap
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

_TEMPLATES = Path(__file__).with_name("templates")
_WIDTH = 120


def filled(template: str, **parts: Iterable[str]) -> str:
    """Return a page from its template, with blocks of Markdown in place of each `{{name}}`."""
    text = (_TEMPLATES / template).read_text(encoding="utf-8")
    for name, blocks in parts.items():
        text = text.replace("{{" + name + "}}", "\n\n".join(filter(None, blocks)))
    notice = f"`make docs` writes this page from the code and tools/docs/templates/{template}."
    return f"{text}\n<!-- {notice} -->\n"


def one_line(text: str) -> str:
    return " ".join(text.split())


def paragraph(text: str) -> str:
    return textwrap.fill(one_line(text), _WIDTH, break_long_words=False, break_on_hyphens=False)


def code(text: object) -> str:
    return f"`{text}`"


def fenced(language: str, lines: Iterable[str]) -> str:
    return "\n".join([f"```{language}", *lines, "```"])


def listed(items: Sequence[str], last: str) -> str:
    """Join items as in "a, b or c", where `last` is "or"."""
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} {last} {items[-1]}"


def choices_of(annotation: Any) -> list[str]:
    """List the literal values that a type allows."""
    if get_origin(annotation) is Literal:
        return [str(choice) for choice in get_args(annotation)]
    return [choice for inner in get_args(annotation) for choice in choices_of(inner)]


def definitions(entries: Iterable[tuple[str, str]]) -> str:
    """List terms, each with its meaning."""
    return "\n".join(f"- {term}: {one_line(meaning)}" for term, meaning in entries)
