"""The flags that several commands share, and the means to take a record of them as one parameter."""

import json
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from profiler.base.errors import InputError

if TYPE_CHECKING:
    from devices.specs.units import Quantity
    from protocol.layered.model import Binding

Scenario = Annotated[
    str, Argument(metavar="SCENARIO", help="A YAML file, or the name of a shipped scenario.")
]
Dataset = Annotated[
    str, Argument(metavar="DATASET", help="A name from `datasets list`, or a file.")
]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="PATH=VALUE", help="Change a setting, as in link.rtt=50ms."),
]
Json = Annotated[bool, Option("--json", help="Write one JSON document to standard output.")]
Label = Annotated[
    str | None, Option(help="The label column of a file: its name, or its number from 1.")
]
Ca = Annotated[
    str | None, Option(metavar="FILE", help="Certificates to trust for wss:// and https://.")
]
Insecure = Annotated[
    bool,
    Option(
        "--insecure", help="Allow a token or unmasked inputs to go to another machine with no TLS."
    ),
]
Plugins = Annotated[
    list[Path] | None,
    Option("--plugin", metavar="FILE", help="A Python file of your own strategies."),
]
Force = Annotated[bool, Option("--force", help="Replace existing output files.")]
Summary = Annotated[
    Path | None, Option(metavar="FILE", help="Also write a short summary in Markdown.")
]
Solver = Annotated[
    Literal["ridge", "pinv"],
    Option(help="How the output layer is fitted. pinv is the paper's method."),
]
Encoding = Annotated[
    Literal["float32", "float16", "uint8", "json"],
    Option(help="How the numbers in a message are written."),
]


def token() -> str | None:
    """Read the bearer token from the environment. On a command line others could read it."""
    text = os.environ.get("SPLITWATT_TOKEN", "").strip()
    if text and not re.fullmatch(r"[!-~]+", text):
        raise InputError("SPLITWATT_TOKEN may hold only printable ASCII characters, with no spaces")
    return text or None


def amount(flag: str, quantity: "Quantity", text: str) -> float:
    """Read the value of a flag that takes a unit."""
    try:
        return quantity.parse(text)
    except ValueError as error:
        raise InputError(f"{flag}: {error}") from None


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each field of a dataclass among the command's parameters as a flag of its own."""
    groups: dict[str, Any] = {}
    flat: list[Parameter] = []
    for name, parameter in signature(command).parameters.items():
        if is_dataclass(parameter.annotation):
            groups[name] = parameter.annotation
        flat += signature(groups[name]).parameters.values() if name in groups else [parameter]

    @wraps(command)
    def call(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{one.name: values.pop(one.name) for one in fields(group)})
        command(**values)

    call.__signature__ = Signature([one.replace(kind=one.KEYWORD_ONLY) for one in flat])  # type: ignore[attr-defined]
    call.__annotations__ = {one.name: one.annotation for one in flat}
    return call


@dataclass(frozen=True)
class GraphFlags:
    """What a user settles about an ONNX or TFLite file."""

    dims: Annotated[
        list[str] | None,
        Option(
            "--dim", metavar="NAME=SIZE", help="Give a size to a dynamic dimension of a model file."
        ),
    ] = None
    fixed: Annotated[
        list[str] | None,
        Option("--fix", metavar="NAME=VALUE", help="Give an input of a model file one value."),
    ] = None
    outputs: Annotated[
        list[str] | None,
        Option("--output", metavar="TENSOR", help="Answer with this tensor of a model file."),
    ] = None
    member: Annotated[
        str | None, Option(metavar="NAME", help="Take this model from a .task bundle.")
    ] = None
    signature: Annotated[
        str | None, Option(metavar="NAME", help="Run this signature of a TFLite model.")
    ] = None

    def binding(self) -> "Binding":
        """Read their values."""
        from protocol.layered.model import Binding

        sizes = {}
        for text in self.dims or ():
            name, _, size = text.rpartition("=")
            if not (name and size.isdecimal()):
                raise InputError("--dim: write it as NAME=SIZE, like batch_size=1")
            sizes[name] = int(size)
        values = {}
        for text in self.fixed or ():
            name, _, value = text.rpartition("=")
            try:
                values[name] = [float(one) for one in json.loads(f"[{value.strip('[] ')}]")]
            except (OverflowError, TypeError, ValueError):
                raise InputError("--fix: write it as NAME=VALUE, like photo_size=480,640") from None
        return Binding.of(sizes, values, self.outputs or (), self.member, self.signature)
