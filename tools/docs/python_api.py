"""Makes the page of the public Python names from their source and their docstrings."""

import ast
import inspect
import re
import textwrap
from collections.abc import Iterator
from types import ModuleType
from typing import Any, NamedTuple

import profiler
import protocol
from profiler.base.docstrings import attribute_docstrings
from tools.docs import markdown
from tools.docs.markdown import code

_OPAQUE = {"profiler.Scenario": ["to_dict"]}
"""Classes whose other members the manual calls private."""
_PLUMBING = {"start_cold", "ask_once", "next_id", "read_reply", "write_reply"}
"""Members that only the hosts and the built-in strategies call."""
_SPECIALIST = re.compile(r"pass(es|_)|kernel_(?!macs|weights|outputs)")
"""The counts of `Work` that only language models and graphs of operators fill in."""
_LISTS = {"Args:": "", "Attributes:": "", "Raises:": "Raises "}
_UNTELLING_BASES = {"`Strategy`", "`Protocol`", "`NamedTuple`"}
_FIRST = (
    *("load_scenario", "simulate", "predict", "measure", "decide", "find_crossovers"),
    *("load_results", "Results", "Scenario"),
    *("Plugin", "Host", "Work", "Call", "CallInParts", "Vector", "Transport", "Winner", "Message"),
    *("ELMClassifier", "ProtocolError"),
)
"""The names in the order in which a reader needs them. Any others follow."""


class Member(NamedTuple):
    """A public method or attribute of a class."""

    name: str
    docstring: str
    source: ast.AST


def members_of(package: ModuleType, name: str) -> list[Member]:
    """List a class's public members, without those that it has from another public class."""
    kind = getattr(package, name)
    shown = _OPAQUE.get(f"{package.__name__}.{name}")
    elsewhere = [getattr(package, other) for other in package.__all__ if other != name]
    found: dict[str, Member] = {}
    for base in kind.__mro__:
        if base in elsewhere or not base.__module__.startswith(package.__name__):
            continue
        for member in _own_members(base):
            is_public = member.name in shown if shown else not member.name.startswith("_")
            if is_public and member.name not in _PLUMBING:
                found.setdefault(member.name, member)
    return list(found.values())


def _own_members(kind: type) -> Iterator[Member]:
    docstrings = attribute_docstrings(kind)
    for node in _source(kind).body:
        if isinstance(node, ast.AnnAssign):
            yield Member(node.target.id, docstrings.get(node.target.id, ""), node)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            yield Member(node.name, ast.get_docstring(node) or "", node)


def _source(value: Any) -> Any:
    (definition,) = ast.parse(textwrap.dedent(inspect.getsource(value))).body
    return definition


def page() -> str:
    return markdown.filled(
        "python-api.md", profiler=_package(profiler), protocol=_package(protocol)
    )


def _package(package: ModuleType) -> Iterator[str]:
    said: set[str] = set()
    for name in dict.fromkeys([*_FIRST, *package.__all__]):
        if name not in package.__all__:
            continue
        value = getattr(package, name)
        yield f"### `{name}`"
        if inspect.isclass(value):
            yield from _class(package, name)
        else:
            yield _signature(_source(value), name)
            yield from _prose(inspect.getdoc(value), said)


def _class(package: ModuleType, name: str) -> Iterator[str]:
    kind = getattr(package, name)
    yield _declaration(kind, is_opaque=f"{package.__name__}.{name}" in _OPAQUE)
    yield from _prose(inspect.getdoc(kind), set())
    found = members_of(package, name)
    methods = [member for member in found if _is_method(member.source)]
    attributes = [member for member in found if member not in methods]
    yield markdown.definitions(
        _attribute(one) for one in attributes if not _SPECIALIST.match(one.name)
    )
    if any(_SPECIALIST.match(one.name) for one in attributes):
        yield "Its source explains further counts, for language models and for kinds of kernel."
    for method in methods:
        yield _signature(method.source, f"{name}.{method.name}")
        yield from _prose(method.docstring, set())


def _declaration(kind: type, *, is_opaque: bool) -> str:
    """Name the class's bases, and give its constructor if it defines one."""
    source = _source(kind)
    constructors = [node for node in source.body if getattr(node, "name", "") == "__init__"]
    if constructors:
        return _signature(constructors[0], kind.__name__)
    bases = [code(ast.unparse(base)) for base in source.bases]
    shown = [base for base in bases if base not in _UNTELLING_BASES and not is_opaque]
    return f"It extends {markdown.listed(shown, 'and')}." if shown else ""


def _is_method(node: ast.AST) -> bool:
    if isinstance(node, ast.AnnAssign):
        return False
    return {"property", "cached_property"}.isdisjoint(map(ast.unparse, node.decorator_list))


def _attribute(member: Member) -> tuple[str, str]:
    default = getattr(member.source, "value", None)
    term = code(member.name)
    if isinstance(default, ast.Constant) and default.value:
        term += f" ({ast.unparse(default)})"
    return term, member.docstring


def _signature(function: Any, name: str) -> str:
    """Show a call with its defaults. The types are in the source, where editors find them."""
    arguments = function.args
    arguments.args = [one for one in arguments.args if one.arg != "self"]
    for argument in (*arguments.args, *arguments.kwonlyargs):
        argument.annotation = None
    for defaults in (arguments.defaults, arguments.kw_defaults):
        # A default that is a name would mean nothing to a reader.
        defaults[:] = [ast.Constant(...) if isinstance(one, ast.Name) else one for one in defaults]
    keyword = "await " if isinstance(function, ast.AsyncFunctionDef) else ""
    return f"**{code(f'{keyword}{name}({ast.unparse(arguments)})')}**"


def _prose(docstring: str, said: set[str]) -> Iterator[str]:
    """Turn a docstring in Google's style into Markdown, without the items in `said`, which grows."""
    for text in docstring.split("\n\n"):
        title, _, body = text.partition("\n")
        if title in _LISTS:
            items = map(markdown.one_line, re.split(r"\n(?=\S)", textwrap.dedent(body)))
            fresh = [item for item in items if item not in said]
            said.update(fresh)
            parts = [item.partition(": ") for item in fresh]
            yield markdown.definitions(
                (_LISTS[title] + code(name), meaning) for name, _, meaning in parts
            )
        else:
            yield markdown.paragraph(text)
