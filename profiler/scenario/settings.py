"""Reads and changes settings by dotted path, such as `link.rtt` or `device.cpu.steps.0.power`."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Annotated, Any, NamedTuple, TypeVar, get_args, get_origin

from pydantic import TypeAdapter, ValidationError

from devices.specs.base import Spec, key_of
from devices.specs.units import Quantity
from profiler.scenario.problems import (
    SettingError,
    from_validation,
    from_value_error,
    models_in,
    unknown_key,
)

S = TypeVar("S", bound=Spec)


class Setting(NamedTuple):
    """The type of what stands at a path."""

    path: str
    annotation: Any
    adapter: TypeAdapter[Any]
    quantity: Quantity | None
    number: type | None
    """int or float, if it is numeric."""

    def parse(self, raw: object) -> Any:
        """Check a value that is written as in a file, and convert it to SI units."""
        try:
            return self.adapter.validate_python(raw)
        except ValidationError as error:
            raise from_validation(error, self.annotation, self.path) from None

    def write(self, value: Any) -> Any:
        """The value as a file would hold it."""
        return self.adapter.dump_python(value, mode="json", by_alias=True)

    def show(self, value: Any) -> str:
        """The value, rounded for a reader."""
        if isinstance(value, bool):
            return str(value).lower()
        if not isinstance(value, int | float):
            return str(value)
        if self.quantity:
            return self.quantity.show(value)
        return f"{value:,}" if self.number is int else f"{value:.3g}"


@cache
def _names(kind: type[Spec]) -> dict[str, str]:
    return {key_of(name): name for name in kind.model_fields}


def _name(kind: type[Spec], key: str, path: str) -> str:
    try:
        return _names(kind)[key]
    except KeyError:
        raise SettingError(path, unknown_key(key, kind)) from None


def _flatten(annotation: Any) -> Iterator[Any]:
    yield annotation
    for argument in get_args(annotation):
        yield from _flatten(argument)


@cache
def _setting(kind: type[Spec], name: str, path: str, item: bool) -> Setting:
    field = kind.model_fields[name]
    annotation: Any = (
        Annotated[field.annotation, *field.metadata] if field.metadata else field.annotation
    )
    if item:
        arguments = get_args(field.annotation)
        annotation = arguments[1] if get_origin(field.annotation) is dict else arguments[0]
    inner = list(_flatten(annotation))
    if any(getattr(part, "__origin__", None) in (tuple, dict) for part in inner):
        return Setting(path, annotation, TypeAdapter(annotation), quantity=None, number=None)
    quantity = next((part for part in inner if isinstance(part, Quantity)), None)
    number = next((kind for kind in (float, int) if kind in inner), None)
    return Setting(path, annotation, TypeAdapter(annotation), quantity, number)


def _blank(annotation: Any) -> Any:
    """What stands in for an absent group of settings, if they all have defaults."""
    kind = next(models_in(annotation), None)
    if kind is None or any(field.is_required() for field in kind.model_fields.values()):
        return None
    try:
        return kind()
    except ValidationError:  # such as a GPU, which needs the rates of some precision
        return None


def _child(node: Any, key: str, path: str) -> Any:
    if isinstance(node, Spec):
        name = _name(type(node), key, path)
        child = getattr(node, name)
        return _blank(type(node).model_fields[name].annotation) if child is None else child
    if isinstance(node, dict):
        return node.get(key)
    if isinstance(node, tuple) and key in map(str, range(len(node))):
        return node[int(key)]
    if node is None:
        raise SettingError(path, f"this scenario has nothing there to hold {key!r}")
    positions = f"; use 0 to {len(node) - 1}" if isinstance(node, tuple) and node else ""
    raise SettingError(path, f"there is no {key!r} there{positions}")


def value_at(spec: Spec, path: str) -> Any:
    """The parsed value at a path."""
    node: Any = spec
    for key in path.split("."):
        node = _child(node, key, path)
    return node


def setting_at(spec: Spec, path: str) -> Setting:
    """The type at a path. An item of a list has it from the field that holds the list."""
    node: Any = spec
    kind: type
    for key in path.split("."):
        item = not isinstance(node, Spec)
        if not item:
            kind = type(node)
            name = _name(kind, key, path)
        node = _child(node, key, path)
    return _setting(kind, name, path, item)


def with_value(spec: S, path: str, value: Any, *, check: bool = True) -> S:
    """A copy with a parsed value at a path. With `check`, what holds it is checked again."""

    def replaced(node: Any, keys: list[str], depth: int) -> Any:
        key = keys[depth]
        child = _child(node, key, path)
        child = value if depth == len(keys) - 1 else replaced(child, keys, depth + 1)
        if isinstance(node, dict):
            return node | {key: child}
        if isinstance(node, tuple):
            return (*node[: int(key)], child, *node[int(key) + 1 :])
        copy = node.with_field(_name(type(node), key, path), child)
        try:
            if check:
                copy.check()
        except ValueError as error:
            raise from_value_error(".".join(keys[:depth]), error) from None
        return copy

    return replaced(spec, path.split("."), 0)  # type: ignore[no-any-return]


def with_values(spec: S, values: Mapping[str, Any]) -> S:
    """As `with_value`, for each path in turn."""
    for path, value in values.items():
        spec = with_value(spec, path, value)
    return spec


def numbers_under(spec: Spec, path: str) -> Iterator[tuple[str, float]]:
    """Each numeric setting at or below a path, with its value."""
    node = value_at(spec, path)
    if isinstance(node, Spec | tuple):
        for key in _names(type(node)) if isinstance(node, Spec) else range(len(node)):
            yield from numbers_under(spec, f"{path}.{key}")
    elif isinstance(node, int | float) and not isinstance(node, bool):
        yield path, node
