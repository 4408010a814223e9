"""Scenarios, machines and links as YAML files that people go on to edit."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from devices.specs.base import Entry
from profiler.base.escapes import printable
from profiler.base.outputs import write_file
from profiler.results.document import JsonObject

_MOST_INLINE = 4
_LIKE_A_NUMBER = re.compile(r"[\d.eE_+-]+")
_ABOUT_SOURCES = (
    "# When you change a constant, change or delete its source. "
    "A range is in multiples of the value.\n"
)


class _Dumper(yaml.SafeDumper):
    """Puts a few plain values, or a source, on one line, and all else on a line each."""

    def represent_dict(self, data: Any) -> yaml.MappingNode:
        plain = not any(isinstance(value, dict | list) for value in data.values())
        inline = "basis" in data or (plain and len(data) <= _MOST_INLINE and "version" not in data)
        return self.represent_mapping("tag:yaml.org,2002:map", data, inline)

    def represent_str(self, data: str) -> yaml.ScalarNode:
        is_quoted = "'" in data or _LIKE_A_NUMBER.fullmatch(data) or not data.isprintable()
        return self.represent_scalar("tag:yaml.org,2002:str", data, '"' if is_quoted else None)

    def write_plain(self, text: str, split: bool = True) -> None:
        super().write_plain(text, False)  # a number stays on the line of its unit

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)


_Dumper.add_representer(dict, _Dumper.represent_dict)
_Dumper.add_representer(str, _Dumper.represent_str)


def to_yaml(tree: JsonObject, width: int = 10**6) -> str:
    """Write YAML that keeps the order of the keys."""
    return yaml.dump(
        tree,
        None,
        _Dumper,
        default_flow_style=None,
        sort_keys=False,
        allow_unicode=True,
        width=width,
    )


def write_yaml(path: Path, tree: JsonObject) -> None:
    """Write a YAML file whole, or not at all."""
    write_file(path, to_yaml(tree))


def entry_yaml(entry: Entry, comments: Iterable[str] = ()) -> str:
    """Write a file that needs no other, and loads to the same entry."""
    tree = entry.model_dump(
        mode="json", by_alias=True, exclude_unset=True, exclude={"version", "name"}
    )
    sources = tree.pop("sources", None)
    lines = [line for comment in comments for line in printable(comment).splitlines()]
    text = "".join(f"# {line}\n" for line in lines)
    text += to_yaml({"version": entry.version} | tree, 110)
    if sources:
        text += _ABOUT_SOURCES
        text += to_yaml({"sources": sources})
    return text
