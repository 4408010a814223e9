"""A document in Markdown, for a pull request."""

import re
from pathlib import Path

from profiler.base.escapes import printable
from profiler.report.document import Block, Bullets, Document, TextTable
from profiler.report.exports.folder import writing

MARK = "<!-- Splitwatt -->"
"""It starts every summary, so that one may replace another."""
_MARKUP = re.compile(r"[\\`*_\[\]<>|&#~$!]")


def write_summary(path: Path, document: Document) -> None:
    """Write the advice, and then the sentences and tables of each section."""
    advice = document.advice
    blocks = [MARK, f"**{_text(advice.headline)}**", *map(_text, advice.paragraphs)]
    blocks.append(_text(document.about))
    for section in document.sections:
        blocks += [f"#### {_text(section.title)}", *map(_block, section.blocks)]
    with writing(path) as file:
        file.write("\n\n".join(filter(None, blocks)) + "\n")


def _block(block: Block) -> str:
    if isinstance(block, TextTable):
        columns = block.columns()
        lines = [
            [_text(column.heading) for column in columns],
            ["--:" if column.part == "figures" else "---" for column in columns],
            *zip(*(map(_text, column.cells) for column in columns), strict=True),
        ]
        return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
    if isinstance(block, Bullets):
        items = [f"- {_text(sentence)}" for sentence in block.sentences]
        return "\n".join([_text(block.subject), *items]).strip()
    return _text(block) if isinstance(block, str) else ""


def _text(text: str) -> str:
    """Users' names stay text, and mention nobody."""
    escaped = _MARKUP.sub(r"\\\g<0>", " ".join(printable(text).split()))
    return escaped.replace("@", "@\u200b").replace("://", ":\u200b//")
