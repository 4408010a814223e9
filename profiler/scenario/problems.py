"""Turns the schema's complaints into messages that name the key and the cure."""

import difflib
import re
from collections.abc import Iterable, Iterator
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from devices.specs.base import BadKey
from profiler.base.errors import InputError
from profiler.base.typos import closest

_MAPPING = "expected keys and values, as in {key: value}"
_EXPECTED = {
    "union_tag_not_found": "expected keys and values, as in {kind: elm, hidden: 1000}",
    **dict.fromkeys(("model_type", "model_attributes_type", "dict_type"), _MAPPING),
    **dict.fromkeys(("bool_parsing", "bool_type"), "expected true or false"),
    **dict.fromkeys(
        ("int_parsing", "int_from_float", "int_type"), "expected a whole number in plain digits"
    ),
}
"""By the type of a complaint, what to say in place of pydantic's words."""


class SettingError(InputError):
    """A mistake at a dotted path. Whoever knows where that path was written adds the place."""

    def __init__(self, path: str, text: str) -> None:
        super().__init__(path, text)
        self.path = path
        self.text = text

    def __str__(self) -> str:
        return f"{self.path}: {self.text}" if self.path else self.text


def suggestion(word: object, choices: Iterable[str]) -> str:
    """Name the choice that was probably meant, or else list them all."""
    choices = list(choices)
    close = closest(word, choices)
    return f"did you mean {close!r}?" if close else f"use one of: {', '.join(choices)}"


def unknown_key(key: str, model: type[BaseModel]) -> str:
    """What to say of a key that a model lacks. It may be misspelt, or belong one level down."""
    fields = _fields(model)
    if "." in key and key.split(".")[0] in fields:
        return "unknown key; outside `sweep`, nest the keys, as in `link: {rtt: 20 ms}`"
    if ":" in key:
        return "unknown key; put a space after the colon"
    misspelt = difflib.get_close_matches(key, fields, cutoff=0.8)
    for name, annotation in fields.items():
        if not misspelt and any(key in _fields(inner) for inner in models_in(annotation)):
            return f"unknown key; did you mean `{name}: {{{key}: ...}}`?"
    return f"unknown key; {suggestion(key, fields)}"


def _fields(model: type[BaseModel]) -> dict[str, object]:
    """The annotation of each key."""
    model.model_rebuild()
    return {field.alias or name: field.annotation for name, field in model.model_fields.items()}


def from_value_error(path: str, error: Exception) -> SettingError:
    """Lay a check's complaint at the key that it blames, if any, under this path."""
    if isinstance(error, BadKey):
        return SettingError(f"{path}.{error.key}".strip("."), error.text)
    return SettingError(path, str(error))


def from_validation(error: ValidationError, root: Any, prefix: str = "") -> SettingError:
    """The first complaint. An unknown key goes ahead of the missing one that it may stand for."""
    first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
    parts, holder = _follow(root, first["loc"])
    path = ".".join(filter(None, [prefix, *parts]))
    given = first["input"]
    context = first.get("ctx", {})
    kind = first["type"]
    match kind:
        case "extra_forbidden":
            text = unknown_key(parts[-1], holder)
        case _ if given is None:
            text = "has no value; give one, or remove the key"
        case "missing":
            text = "missing; give it, or start from a catalogue entry with `base: NAME`"
        case "value_error":
            return from_value_error(path, context["error"])
        case "literal_error":
            text = f"{given!r} is not allowed; {_among(given, context['expected'])}"
        case "union_tag_invalid":
            path += ".kind"
            tag = context["tag"]
            text = f"{tag!r} is not a kind; {_among(tag, context['expected_tags'])}"
        case "too_short" | "too_long":
            text = first["msg"].replace("Tuple should", "must").replace(" after validation", "")
        case "tuple_type" if isinstance(given, dict):
            text = "expected a list, or positions that the list has, counted from 0"
        case "tuple_type":
            text = f"expected a list, as in [{given}]"
        case "model_type" if path == "dataset":
            text = f"expected {{features: N, classes: N}}; did you mean `datasets: [{given}]`?"
        case _:
            demand = first["msg"].replace("Input should", "must").split(", unable")[0]
            text = f"{_EXPECTED.get(kind, demand)}, not {given!r:.60}"
    return SettingError(path, text)


def _among(given: object, quoted: str) -> str:
    return suggestion(given, re.findall(r"'([^']*)'", quoted))


def models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    """The models that an annotation names, at any depth."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from models_in(argument)


def _follow(root: Any, location: tuple[int | str, ...]) -> tuple[list[str], type[BaseModel]]:
    """A complaint's path without the tags of unions, and the model that holds its last part."""
    models = list(models_in(root))
    parts = []
    holder = BaseModel
    for part in location:
        if len(models) > 1 and isinstance(part, str):
            models = [
                model for model in models if part in get_args(model.model_fields["kind"].annotation)
            ]
            continue
        parts.append(str(part))
        if models and isinstance(part, str):
            holder = models[0]
            fields = _fields(holder)
            if part in fields:
                models = list(models_in(fields[part]))
    return parts, holder
