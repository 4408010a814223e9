"""Says in words which values a type allows, and writes a value as a file would hold it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin

from pydantic.fields import FieldInfo

from devices.specs.base import Spec
from devices.specs.units import Quantity
from tools.docs.markdown import code, listed

LinkToGroup = Callable[[str, type[Spec]], str]
"""Makes some words into a link to a nested group of keys."""


class Noun(NamedTuple):
    """What one value of a type is called, and what several are."""

    one: str
    several: str


_NOUNS = {
    bool: Noun("`true` or `false`", "booleans"),
    int: Noun("a whole number", "whole numbers"),
    float: Noun("a number", "numbers"),
    str: Noun("text", "strings"),
    Path: Noun("a path", "paths"),
}
_QUANTITIES = {
    "energy": Noun("an energy", "energies"),
    "money": Noun("an amount in `USD`", "amounts in `USD`"),
    "price for a time": Noun("a price in `USD/h`", "prices in `USD/h`"),
}
"""The quantities whose own noun does not read well after "a"."""
_AS_GOOD_AS_ENDLESS = 10**9


def allowed(annotation: Any, link: LinkToGroup, metadata: Sequence[Any] = ()) -> Noun:
    """Describe a type, as in "a whole number from 1 to 100"."""
    origin = get_origin(annotation)
    arguments = get_args(annotation)
    if origin is Annotated:
        return allowed(arguments[0], link, [*metadata, *_unpacked(arguments[1:])])
    if origin in (Union, UnionType):
        options = [allowed(one, link, metadata) for one in arguments if one is not NoneType]
        return Noun(*(listed(forms, "or") for forms in zip(*options, strict=True)))
    if origin is Literal:
        choices = listed([code(choice) for choice in arguments], "or")
        return Noun(choices, choices)
    if origin is tuple:
        count = "" if arguments[-1] is ... else f"{len(arguments)} "
        items = count + allowed(arguments[0], link).several
        return Noun(f"a list of {items}", f"lists of {items}")
    if origin is dict:
        items = allowed(arguments[1], link).several
        return Noun(f"a mapping from names to {items}", f"mappings from names to {items}")
    if annotation in (int, float):
        return _number(annotation, metadata)
    if isinstance(annotation, type) and issubclass(annotation, Spec):
        return Noun(link("a group of keys", annotation), link("groups of keys", annotation))
    return _NOUNS.get(annotation, Noun("any value", "any values"))


def written(value: Any, metadata: Sequence[Any]) -> str:
    """Write a default, with its unit if its field's metadata has one."""
    quantity = _quantity(metadata)
    if quantity:
        return quantity.write(value)
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:g}" if isinstance(value, float) else str(value)


def _unpacked(metadata: Iterable[Any]) -> Iterator[Any]:
    for item in metadata:
        yield from item.metadata if isinstance(item, FieldInfo) else [item]


def _quantity(metadata: Sequence[Any]) -> Quantity | None:
    return next((item for item in metadata if isinstance(item, Quantity)), None)


def _bound(metadata: Sequence[Any], name: str) -> float | None:
    return next((getattr(item, name) for item in metadata if hasattr(item, name)), None)


def _number(kind: type, metadata: Sequence[Any]) -> Noun:
    quantity = _quantity(metadata)
    if quantity:
        noun = _QUANTITIES.get(quantity.noun, Noun(f"a {quantity.noun}", f"{quantity.noun}s"))
        bounds = " above 0" if quantity.positive else ""
    else:
        noun = _NOUNS[kind]
        bounds = _bounds(metadata)
    return Noun(noun.one + bounds, noun.several + bounds)


def _bounds(metadata: Sequence[Any]) -> str:
    least = _bound(metadata, "ge")
    floor = _bound(metadata, "gt")
    most = _bound(metadata, "le")
    has_top = most is not None and most < _AS_GOOD_AS_ENDLESS
    if least is not None and has_top:
        return f" from {_figure(least)} to {_figure(most)}"
    if least is not None:
        return f" of at least {_figure(least)}"
    if floor is not None and has_top:
        return f" above {_figure(floor)}, up to {_figure(most)}"
    return "" if floor is None else f" above {_figure(floor)}"


def _figure(number: float) -> str:
    return f"{number:,}".removesuffix(".0")
