"""The pieces of Markdown that the generated pages share."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from pathlib import Path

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


def link_to_heading(text: str, heading: str) -> str:
    anchor = re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
    return f"[{text}](#{anchor})"


def see_also(pages: Sequence[str]) -> str:
    """Point to pages, which are given by their paths under docs/."""
    links = [f"[{Path(page).name}](../{page})" for page in pages]
    return f"See also {listed(links, 'and')}." if links else ""


def table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [_row(headers), "|---" * len(headers) + "|", *map(_row, rows)]
    return "\n".join(lines)


def _row(cells: Sequence[str]) -> str:
    escaped = [one_line(cell).replace("|", "\\|") for cell in cells]
    return f"| {' | '.join(escaped)} |"
