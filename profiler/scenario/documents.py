"""YAML read into plain dicts and lists whose keys and strings remember where they were written."""

import re
from pathlib import Path
from typing import Any, Self

import yaml

from profiler.errors import InputError

MAX_FILE_BYTES = 20_000_000
_MAX_NODES, _MAX_DEPTH = 1_000_000, 30
_NUMBER = re.compile(r"[-+]?(\d+(_\d{3})*|(?P<real>(\d+\.\d*|\.\d+|\d+)([eE][-+]?\d+)?))")


class Text(str):
    """A string with its `place`, for messages, and the `folder` that it is relative to if it is a path."""

    place: str
    folder: Path

    @classmethod
    def at(cls, text: str, place: str, folder: Path = Path()) -> Self:
        made = cls(text)
        made.place, made.folder = place, folder
        return made


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_FILE_BYTES // 10**6} MB")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: not UTF-8 text; save the file as UTF-8") from None


def read_document(path: Path) -> dict[str, Any]:
    tree = parse(read_text(path), str(path), path.parent)
    if not isinstance(tree, dict | None):
        raise InputError(f"{path}, line 1: expected lines of the form `key: value`")
    return tree or {}


def parse(text: str, name: str, folder: Path = Path(), *, lines: bool = True) -> Any:
    """Only numbers and null are converted. YAML's other guesses (`no`, `1:30`, `010` as octal) are not made."""
    budget = _MAX_NODES

    def place(mark: Any) -> str:
        return f"{name}, line {mark.line + 1}" if lines and mark else name

    def convert(node: yaml.Node, depth: int) -> Any:
        nonlocal budget
        if (budget := budget - 1) < 0 or depth > _MAX_DEPTH:
            raise InputError(f"{place(node.start_mark)}: nested too deeply, or an alias refers to itself")
        if isinstance(node, yaml.SequenceNode):
            return [convert(item, depth + 1) for item in node.value]
        if isinstance(node, yaml.MappingNode):
            return mapping(node, depth)
        assert isinstance(node, yaml.ScalarNode)
        if not node.style and node.value in ("", "~", "null", "Null", "NULL"):
            return None
        if not node.style and len(node.value) < 100 and (number := _NUMBER.fullmatch(node.value)):
            return float(node.value) if number["real"] else int(node.value)
        return Text.at(node.value, place(node.start_mark), folder)

    def mapping(node: yaml.MappingNode, depth: int) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key_node, value_node in node.value:
            where, value = place(key_node.start_mark), convert(value_node, depth + 1)
            if not isinstance(key_node, yaml.ScalarNode):
                raise InputError(f"{where}: a key must be a plain name")
            if key_node.value == "<<" and isinstance(value, dict):
                merged = value
            elif key_node.value in own:
                first = place_of(own, [key_node.value])
                raise InputError(f"{where}: {key_node.value}: repeated key (first at {first}); keep one of them")
            else:
                own[Text.at(key_node.value, where, folder)] = value
        return own | {key: value for key, value in merged.items() if key not in own}

    try:
        root = yaml.compose(text, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        cure = "indent with spaces, not tabs" if "\\t" in str(error.problem) else "check the indentation and brackets"
        raise InputError(f"{place(error.problem_mark)}: not valid YAML ({error.problem}); {cure}") from None
    except (yaml.YAMLError, RecursionError):
        raise InputError(f"{name}: not valid YAML: it has control characters, or is nested too deeply") from None
    return root and convert(root, 0)


def place_of(tree: Any, path: list[Any]) -> str | None:
    """Where the deepest part of a path that is in the tree was written. Parts that are not in it are passed over."""
    place = None
    for part in path:
        if isinstance(tree, dict) and part in tree:
            place = getattr(next(key for key in tree if key == part), "place", place)
            tree = tree[part]
        elif isinstance(tree, list) and str(part).isdigit() and int(part) < len(tree):
            tree = tree[int(part)]
            place = getattr(next(iter(tree), None) if isinstance(tree, dict) else tree, "place", place)
    return place


def to_yaml(tree: Any) -> str:
    return yaml.safe_dump(tree, sort_keys=False, default_flow_style=None, allow_unicode=True, width=120)
