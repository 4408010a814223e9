"""YAML as plain dicts and lists, whose keys and strings remember where they were written."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Self

import yaml

from profiler.base.errors import InputError
from profiler.base.files import read_text

Tree = dict[str, Any]
"""A mapping in a YAML or JSON document, whose keys are not fixed."""

_MAX_NODES = 1_000_000
_MAX_DEPTH = 30
_NULLS = ("", "~", "null", "Null", "NULL")
_NUMBER = re.compile(r"[-+]?(\d+(_\d{3})*|(?P<real>(\d+\.\d*|\.\d+|\d+)([eE][-+]?\d+)?))")
_THOUSANDS_POINT = re.compile(r"[1-9]\d{0,2}\.000")
_THOUSANDS_COMMA = re.compile(r"[1-9]\d?,\d{3}")
_COMMA_CURE = (
    "write numbers with a decimal point and no thousands separator, "
    "and put a space after each comma"
)


class Text(str):
    """A string with its `place`, for messages, and the `folder` that a path would start from."""

    place: str
    folder: Path

    @classmethod
    def at(cls, text: str, place: str, folder: Path = Path()) -> Self:
        """Give a string its place and folder."""
        made = cls(text)
        made.place = place
        made.folder = folder
        return made


def read_document(path: Path) -> Tree:
    """Read a YAML file that holds a mapping."""
    tree = parse(read_text(path), str(path), path.parent)
    if tree is None:
        raise InputError(
            f"{path}: the file is empty, or has only comments; write lines of the form "
            "`key: value`, and save it. `profiler init` writes a scenario to start from"
        )
    if not isinstance(tree, dict):
        raise InputError(f"{path}, line 1: expected lines of the form `key: value`")
    return tree


def read_shipped(path: Path) -> Tree:
    """Read a file of the catalogue, with libyaml if PyYAML has it, which is ten times as fast.

    A user's file goes to `read_document`: libyaml says less about a mistake, and a file that is
    nested deeply enough overflows its stack.
    """
    loader = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
    root = yaml.compose(read_text(path), loader)
    assert root is not None
    tree: Tree = _Converter(str(path), path.parent, lines=False).convert(root, 0)
    return tree


def parse(text: str, name: str, folder: Path = Path(), *, lines: bool = True) -> Any:
    """Only numbers and null are converted.

    YAML's other guesses (`no`, `1:30`, `010` as octal) are not made.
    """
    reader = _Converter(name, folder, lines)
    try:
        root = _composed(str(text))
    except yaml.MarkedYAMLError as error:
        place = reader.place(error.problem_mark)
        problem = str(error.problem).removeprefix("but ")
        raise InputError(f"{place}: not valid YAML ({problem}); {_cure(error, text)}") from None
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        raise InputError(
            f"{name}: not valid YAML: it has control characters, or is nested too deeply"
        ) from None
    return root and reader.convert(root, 0)


@lru_cache(maxsize=32)
def _composed(text: str) -> Any:
    """A machine or link file is read for each of its uses."""
    return yaml.compose(text, yaml.SafeLoader)


@dataclass
class _Converter:
    """Turns the nodes of one document into values."""

    name: str
    folder: Path
    lines: bool
    nodes_left: int = _MAX_NODES

    def place(self, mark: Any) -> str:
        return f"{self.name}, line {mark.line + 1}" if self.lines and mark else self.name

    def convert(self, node: yaml.Node, depth: int) -> Any:
        place = self.place(node.start_mark)
        self.nodes_left -= 1
        if self.nodes_left < 0 or depth > _MAX_DEPTH:
            raise InputError(f"{place}: nested too deeply, or an alias refers to itself")
        if isinstance(node, yaml.SequenceNode):
            split = _split_number(node)
            if split:
                raise InputError(f"{place}: {split} may be one number or two; {_COMMA_CURE}")
            return [self.convert(item, depth + 1) for item in node.value]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, depth)
        assert isinstance(node, yaml.ScalarNode)
        return self._scalar(node, place)

    def _scalar(self, node: yaml.ScalarNode, place: str) -> Text | float | None:
        text = node.value
        bare = not node.style
        if bare and text in _NULLS:
            return None
        number = _NUMBER.fullmatch(text) if bare and len(text) < 100 else None
        if not number:
            return Text.at(_joined(text), place, self.folder)
        if _THOUSANDS_POINT.fullmatch(text):
            whole = text.removesuffix(".000")
            raise InputError(f"{place}: {text} is ambiguous; write {whole} or {whole}000")
        return float(text) if number["real"] else int(text)

    def _mapping(self, node: yaml.MappingNode, depth: int) -> Tree:
        merged: Tree | None = None
        own: Tree = {}
        for key_node, value_node in node.value:
            place = self.place(key_node.start_mark)
            value = self.convert(value_node, depth + 1)
            if not isinstance(key_node, yaml.ScalarNode):
                raise InputError(f"{place}: a key must be a plain name")
            key = key_node.value
            if node.flow_style and own and value is None and key[:1].isdigit():
                raise InputError(f"{place}: {[*own][-1]}: a comma ends its value; {_COMMA_CURE}")
            if key == "<<" and isinstance(value, dict) and merged is None:
                merged = value
            elif key in own:
                first = place_of(own, [key])
                raise InputError(
                    f"{place}: {key}: repeated key (first at {first}); keep one of them"
                )
            else:
                own[Text.at(key, place, self.folder)] = value
        return own | {key: value for key, value in (merged or {}).items() if key not in own}


def _cure(error: yaml.MarkedYAMLError, text: str) -> str:
    if "\\t" in str(error.problem):
        return "indent with spaces, not tabs"
    if "`" in str(error.problem):
        return "remove the Markdown fence"
    no_break = re.search(r"(^ *|:)\u00a0", text, re.MULTILINE)
    if no_break:
        line = text.count("\n", 0, no_break.end()) + 1
        return (
            f"line {line} has a no-break space, as text copied from a web page may; "
            "type a plain one"
        )
    start = error.context_mark
    end = error.problem_mark
    since = f", from line {start.line + 1} on" if start and end and start.line < end.line else ""
    return f"check the indentation and brackets{since}"


def _joined(text: str) -> str:
    """JSON writes a character beyond U+FFFF as two escapes, which YAML reads as two halves."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _split_number(node: yaml.SequenceNode) -> str | None:
    """The 1,500 of [100, 1,500], where other commas have spaces, or the 1,000 of [1,000]."""
    pairs = [(a, b, b.start_mark.index - a.end_mark.index > 1) for a, b in pairwise(node.value)]
    mixed = any(spaced for _, _, spaced in pairs)
    for left, right, spaced in pairs:
        scalars = isinstance(left, yaml.ScalarNode) and isinstance(right, yaml.ScalarNode)
        text = f"{left.value},{right.value}" if scalars and not spaced else ""
        if _THOUSANDS_COMMA.fullmatch(text) and (mixed or ",0" in text):
            return text
    return None


def plain(value: Any, depth: int = 0) -> Any:
    """A caller's Python value as a document would hold it."""
    import numpy as np

    if depth > _MAX_DEPTH:
        raise InputError("scenario: nested too deeply, or it holds itself")
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {
            key if isinstance(key, str) else str(key): plain(item, depth + 1)
            for key, item in value.items()
        }
    if isinstance(value, list | tuple | range):
        return [plain(item, depth + 1) for item in value]
    return fspath(value) if isinstance(value, PathLike) else value


def place_of(tree: Any, path: list[Any]) -> str | None:
    """Where the deepest part of a path that has a place was written. A key may be dotted."""
    parts = [str(part) for part in path]
    if isinstance(tree, dict):
        for count in range(len(parts), 0, -1):
            name = ".".join(parts[:count])
            if name in tree:
                key = next(key for key in tree if key == name)
                return place_of(tree[key], parts[count:]) or getattr(key, "place", None)
    elif isinstance(tree, list) and parts and parts[0] in map(str, range(len(tree))):
        item = tree[int(parts[0])]
        first = next(iter(item), None) if isinstance(item, dict) else item
        return place_of(item, parts[1:]) or getattr(first, "place", None)
    return None
