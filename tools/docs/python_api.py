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

_WIDTH = 100
_OPAQUE = {"profiler.Scenario": ["to_dict"]}
"""Classes whose other members the manual calls private."""
_PLUMBING = {"start_cold", "ask_once", "next_id", "read_reply", "write_reply"}
"""Members that only the hosts and the built-in strategies call."""
_COLUMNS = {"Args:": "Argument", "Attributes:": "Attribute", "Raises:": "Raises"}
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
    ordered = dict.fromkeys([*_FIRST, *package.__all__])
    names = [name for name in ordered if name in package.__all__]
    links = [markdown.link_to_heading(code(name), name) for name in names]
    yield markdown.paragraph(f"Its public names are {markdown.listed(links, 'and')}.")
    for name in names:
        value = getattr(package, name)
        yield f"### `{name}`"
        if inspect.isclass(value):
            yield from _class(package, name)
        else:
            yield _signature(_source(value), name)
            yield from _prose(inspect.getdoc(value))


def _class(package: ModuleType, name: str) -> Iterator[str]:
    kind = getattr(package, name)
    yield _declaration(kind, is_opaque=f"{package.__name__}.{name}" in _OPAQUE)
    yield from _prose(inspect.getdoc(kind))
    found = members_of(package, name)
    methods = [member for member in found if _is_method(member.source)]
    attributes = [_attribute(member) for member in found if member not in methods]
    if attributes:
        yield markdown.table(("Attribute", "Type and default", "Meaning"), attributes)
    for method in methods:
        yield f"#### `{name}.{method.name}`"
        yield _signature(method.source, method.name)
        yield from _prose(method.docstring)


def _declaration(kind: type, *, is_opaque: bool) -> str:
    """The class with its bases, and its constructor if it defines one."""
    source = _source(kind)
    bases = ", ".join(map(ast.unparse, [] if is_opaque else source.bases))
    bases = bases.replace("Strategy", "")  # it is not public, so its members are listed here
    head = f"class {kind.__name__}({bases})" if bases else f"class {kind.__name__}"
    constructors = [node for node in source.body if getattr(node, "name", "") == "__init__"]
    calls = [_call(node, kind.__name__) for node in constructors]
    return markdown.fenced("py", [head, *calls])


def _is_method(node: ast.AST) -> bool:
    if isinstance(node, ast.AnnAssign):
        return False
    return {"property", "cached_property"}.isdisjoint(map(ast.unparse, node.decorator_list))


def _attribute(member: Member) -> list[str]:
    node = member.source
    if not isinstance(node, ast.AnnAssign):
        return [code(member.name), code(ast.unparse(node.returns)), member.docstring]
    declared = ast.unparse(node.annotation)
    if node.value and not isinstance(node.value, ast.Call):
        declared += f" = {ast.unparse(node.value)}"
    return [code(member.name), code(declared), member.docstring]


def _signature(function: Any, name: str) -> str:
    keyword = "async def" if isinstance(function, ast.AsyncFunctionDef) else "def"
    result = ast.unparse(function.returns).strip("'")
    return markdown.fenced("py", [_call(function, f"{keyword} {name}", f" -> {result}")])


def _call(function: Any, start: str, end: str = "") -> str:
    """The parameters on one line if they fit, and otherwise each on its own."""
    parameters = list(_parameters(function.args))
    line = f"{start}({', '.join(parameters)}){end}"
    if len(line) <= _WIDTH:
        return line
    return "\n".join([f"{start}(", *(f"    {one}," for one in parameters), f"){end}"])


def _parameters(arguments: ast.arguments) -> Iterator[str]:
    required = [None] * (len(arguments.args) - len(arguments.defaults))
    for argument, default in zip(arguments.args, required + arguments.defaults, strict=True):
        if argument.arg != "self":
            yield _parameter(argument, default)
    if arguments.kwonlyargs:
        yield "*"
        yield from map(_parameter, arguments.kwonlyargs, arguments.kw_defaults)


def _parameter(argument: ast.arg, default: ast.expr | None) -> str:
    if default is None:
        return ast.unparse(argument)
    # A default that is a name would mean nothing to a reader.
    value = "..." if isinstance(default, ast.Name) else ast.unparse(default)
    return f"{ast.unparse(argument)} = {value}"


def _prose(docstring: str) -> Iterator[str]:
    """Turn a docstring into Markdown. Its sections, such as `Args:`, are in Google's style."""
    for text in docstring.split("\n\n"):
        title, _, body = text.partition("\n")
        if title in _COLUMNS:
            items = re.split(r"\n(?=\S)", textwrap.dedent(body))
            parts = [item.partition(": ") for item in items]
            rows = [[code(name), meaning] for name, _, meaning in parts]
            second = "When" if title == "Raises:" else "Meaning"
            yield markdown.table((_COLUMNS[title], second), rows)
        elif title == "Returns:":
            yield markdown.paragraph(f"**Returns:** {body}")
        else:
            yield markdown.paragraph(text)
