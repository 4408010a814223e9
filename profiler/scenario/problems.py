"""Turns the schema's complaints into messages that name the key and the cure."""

import difflib
import re
from collections.abc import Iterable, Iterator
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from profiler.errors import InputError


class SettingError(InputError):
    """A mistake at a dotted path. Whoever knows where that path was written adds the place."""

    def __init__(self, path: str, text: str) -> None:
        super().__init__(path, text)
        self.path, self.text = path, text

    def __str__(self) -> str:
        return f"{self.path}: {self.text}" if self.path else self.text


def suggestion(word: object, choices: Iterable[str]) -> str:
    choices = list(choices)
    close = difflib.get_close_matches(str(word).lower(), choices, 1)
    return f"did you mean {close[0]!r}?" if close else f"use one of: {', '.join(choices)}"


def from_value_error(path: str, error: Exception) -> SettingError:
    """A check's message may start with the key that it is about."""
    if found := re.fullmatch(r"([a-z_.]+): (.*)", str(error), re.DOTALL):
        return SettingError(f"{path}.{found[1]}".lstrip("."), found[2])
    return SettingError(path, str(error))


def from_validation(error: ValidationError, root: Any, prefix: str = "") -> SettingError:
    """The first complaint. An unknown key goes ahead of the missing one that it was probably meant to be."""
    first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
    parts, keys = _follow(root, first["loc"])
    path, given, context = ".".join(filter(None, [prefix, *parts])), first["input"], first.get("ctx", {})
    match first["type"]:
        case "extra_forbidden":
            if "." in parts[-1] and parts[-1].split(".")[0] in keys:
                return SettingError(path, "unknown key; outside `sweep`, nest the keys, as in `link: {rtt: 20 ms}`")
            return SettingError(path, f"unknown key; {suggestion(parts[-1], keys)}")
        case "missing":
            return SettingError(path, "missing; give it, or start from a catalogue entry with `base: NAME`")
        case "value_error":
            return from_value_error(path, context["error"])
        case "literal_error":
            return SettingError(path, f"{given!r} is not allowed; {_among(given, context['expected'])}")
        case "union_tag_invalid":
            tag = context["tag"]
            return SettingError(f"{path}.kind", f"{tag!r} is not a kind; {_among(tag, context['expected_tags'])}")
        case "tuple_type":
            return SettingError(path, f"expected a list, as in [{given}]")
        case "model_type" | "model_attributes_type" | "dict_type":
            return SettingError(path, f"expected keys and values, as in {{key: value}}, not {given!r:.60}")
    return SettingError(path, f"{first['msg'].replace('Input should', 'must').split(', unable')[0]}, not {given!r:.60}")


def _among(given: object, quoted: str) -> str:
    return suggestion(given, re.findall(r"'([^']*)'", quoted))


def models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from models_in(argument)


def _follow(root: Any, location: tuple[int | str, ...]) -> tuple[list[str], list[str]]:
    """A complaint's path without the tags of unions, and the keys that are allowed at its last part."""
    models, parts, keys = list(models_in(root)), [], []
    for part in location:
        if len(models) > 1:
            models = [model for model in models if part in get_args(model.model_fields["kind"].annotation)]
            continue
        parts.append(str(part))
        if models and isinstance(part, str):
            models[0].model_rebuild()
            fields = {field.alias or name: field for name, field in models[0].model_fields.items()}
            keys = list(fields)
            if part in fields:
                models = list(models_in(fields[part].annotation))
    return parts, keys
