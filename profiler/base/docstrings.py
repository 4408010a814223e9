"""Reads the docstrings under a class's attributes, which Python itself does not keep."""

import ast
import inspect
import textwrap
from functools import cache
from itertools import pairwise

_PACKAGES = ("devices", "profiler", "protocol")


def attribute_docstrings(kind: type) -> dict[str, str]:
    """Return the docstring of each annotated attribute, by name, with those that are inherited.

    This parses source code, which is too slow to do whenever a module is imported.
    """
    found: dict[str, str] = {}
    for base in reversed(kind.__mro__):
        if base.__module__.partition(".")[0] in _PACKAGES:
            found |= _own_docstrings(base)
    return found


@cache
def _own_docstrings(kind: type) -> dict[str, str]:
    (definition,) = ast.parse(textwrap.dedent(inspect.getsource(kind))).body
    assert isinstance(definition, ast.ClassDef)
    found = {}
    for statement, following in pairwise(definition.body):
        match statement, following:
            case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                found[name] = inspect.cleandoc(text)
    return found
