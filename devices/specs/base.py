"""What all specifications share: strict keys with no unit suffix, and the sources of constants."""

import os
import re
from functools import cache
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveFloat,
    model_validator,
)
from pydantic.functional_validators import ModelWrapValidatorHandler

FORMAT_VERSION = 1


def key_of(field: str) -> str:
    """A field's name in files: `rtt_s` is `rtt`."""
    if field == "tokens_per_s":
        return field
    return re.sub(r"_(usd|usd_per_h|s|w|j|v|c|hz|ohm|bps|bytes|bytes_per_s|j_per_bit)$", "", field)


def _known_version(value: object) -> int:
    if str(value).removesuffix(".0") == str(FORMAT_VERSION):
        return FORMAT_VERSION
    newer = isinstance(value, int) and value > FORMAT_VERSION
    cure = "upgrade Splitwatt" if newer else "correct it"
    raise ValueError(
        f"this release reads version {FORMAT_VERSION} of the format, not {value}; {cure}"
    )


def path_of(text: str | Path) -> Path:
    """Text that knows the `folder` of the file it was read from is a path from there."""
    folder: Path = getattr(text, "folder", Path())
    # Path.expanduser raises for an unknown user.
    return folder / os.path.expanduser(text)  # noqa: PTH111


def _beside_its_file(value: object) -> Path:
    if not isinstance(value, str | Path) or not value or "\0" in str(value):
        raise ValueError("write the path of a file")
    path = path_of(value).absolute()
    try:
        path.exists()
    except OSError as error:
        raise ValueError(f"{path} cannot be read: {error.strerror}") from None
    return path


Count = Annotated[int, Field(ge=1, le=10**9)]
Version = Annotated[int, BeforeValidator(_known_version)]
File = Annotated[Path, BeforeValidator(_beside_its_file)]


class BadKey(ValueError):
    """A mistake at one key of a group of settings."""

    def __init__(self, key: str, text: str) -> None:
        super().__init__(key, text)
        self.key = key
        self.text = text

    def __str__(self) -> str:
        return f"{self.key}: {self.text}"


class Spec(BaseModel):
    """A frozen group of settings, in which an unknown key is an error.

    The docstring under each field is what the manual and the editors' schema say of that key.
    """

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        alias_generator=key_of,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    def check(self) -> None:
        """Raise ValueError if the fields disagree, or `BadKey` if one of them is to blame."""

    def with_field(self, name: str, value: object) -> Self:
        """A copy with one field changed, and with whatever follows from that. It is not checked."""
        return self.model_copy(update={name: value})

    @model_validator(mode="after")
    def _checked(self) -> Self:
        self.check()
        return self


class Source(Spec):
    """A source says where a constant, or a group of constants, comes from and how sure it is."""

    basis: Literal["measured", "published", "assumed"] = "assumed"
    """This says how the value is known. Results name the `assumed` constants that they rest on."""
    source: str = "Your own value"
    """This text cites the measurement, the publication or the reasoning behind the value."""
    range: tuple[PositiveFloat, PositiveFloat] | None = None
    """The true value plausibly lies between these two multiples of the given one, as in `[0.5, 2]`.
    They must enclose 1. Beside a `basis`, a range that does not is widened until it does.
    """

    @model_validator(mode="wrap")
    @classmethod
    def _encloses_the_value(cls, value: object, parse: ModelWrapValidatorHandler[Self]) -> Self:
        """Stored files always name a basis, and may hold any range. Theirs is widened to 1."""
        source = parse(value)
        if source.range is None or source.range[0] <= 1 <= source.range[1]:
            return source
        if "basis" not in source.model_fields_set:
            raise BadKey("range", "write multiples of the value that enclose 1, such as [0.5, 2]")
        return source.model_copy(
            update={"range": (min(*source.range, 1.0), max(*source.range, 1.0))}
        )


class Entry(Spec):
    """A catalogue entry, or a user's file of the same kind."""

    version: Version = FORMAT_VERSION
    """The file is written in this version of the format. An entry that has a `version` and no
    `base` must be complete, as it inherits nothing.
    """
    name: str = ""
    """Results and messages call the entry by this name. An entry from the catalogue or a file is
    named after it.
    """
    description: str = ""
    """This line of text says what the entry is."""
    sources: dict[str, Source | None] = Field(default_factory=dict)
    """This maps the dotted path of a constant to its source. A path also covers all the constants
    below it that have no source of their own, and `null` marks a value as exact.
    """

    @property
    def base_name(self) -> str:
        """Without the changes that a sweep adds to a name, as in "pixel4, unit gpu"."""
        file = re.match(r".*?\.ya?ml(?=, |$)", self.name)
        return file[0] if file else self._change().split(self.name)[0]

    @classmethod
    @cache
    def _change(cls) -> re.Pattern[str]:
        """How a change begins. A comma alone may belong to a folder, or to a user's own name."""
        keys = "|".join(map(key_of, cls.model_fields))
        return re.compile(f", (?:{keys})[ .]")

    def source_of(self, path: str) -> Source | None:
        """The source of the constant at a dotted path, or None if its value is a user's own."""
        return self.sources.get(self.sourced_path(path))

    def sourced_path(self, path: str) -> str:
        """The nearest path, at or above this one, that `sources` lists. It is empty if none is."""
        while path and path not in self.sources:
            path = path.rpartition(".")[0]
        return path
