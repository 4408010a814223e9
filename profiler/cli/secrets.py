"""Commands for a device's secrets: pads and seal. No passphrase comes from the command line."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer, prompt

from profiler.base.errors import InputError, RunError
from profiler.base.escapes import printable
from profiler.cli import flags
from profiler.cli.console import emit, progress

if TYPE_CHECKING:
    from profiler.deploy.model_files import Stock

app = Typer()
DeviceFile = Annotated[Path, Argument(help="The device.safetensors that `train` wrote.")]


def _ask(variables: tuple[str, ...], question: str, *, twice: bool) -> str:
    for variable in variables:
        if os.environ.get(variable):
            return os.environ[variable]
    if not (sys.stdin and sys.stdin.isatty()):
        raise InputError(
            f"a passphrase is needed: set {variables[0]}, or run this in a terminal to be asked"
        )
    return str(prompt(question, hide_input=True, confirmation_prompt=twice, err=True))


def passphrase() -> str:
    """Get the passphrase of a sealed file, from the environment or by asking."""
    return _ask(("SPLITWATT_PASSPHRASE",), "Passphrase", twice=False)


def new_passphrase() -> str:
    """Get a passphrase to seal with, from the environment or by asking twice."""
    return _ask(("SPLITWATT_NEW_PASSPHRASE", "SPLITWATT_PASSPHRASE"), "New passphrase", twice=True)


def show_stock(stock: "Stock") -> None:
    """Print how many pads are left, and what the new ones cost."""
    from devices.specs.units import SIZE, TIME

    made = ""
    if stock["making_s"] is not None:
        made = f" Making {stock['added']:,} took {TIME.show(stock['making_s'])}."
    sizes = f"{SIZE.show(stock['bytes_each'])} each, {SIZE.show(stock['file_bytes'])} on disk"
    print(printable(f"{stock['left']:,} pads are left in {stock['file']} ({sizes}).{made}"))


@app.command()
def pads(
    device_file: DeviceFile,
    add: Annotated[int, Option(min=0, metavar="N", help="Make this many more pads.")] = 0,
    server_file: Annotated[
        Path | None,
        Option(
            help="The server's file, from which pads are made. "
            "By default it is server.safetensors beside the device's file."
        ),
    ] = None,
    as_json: flags.Json = False,
) -> None:
    """Count a device's one-time pads, or make more.

    Example: profiler pads model/device.safetensors --add 10000
    """
    from profiler.deploy.model_files import stock_pads
    from protocol.elm.files import load_device

    part = load_device(device_file, passphrase)
    server_file = server_file or device_file.with_name("server.safetensors")
    with progress("Making pads") as update:
        stock = stock_pads(device_file, part, server_file, add, update)
    if as_json:
        emit(stock)
    else:
        show_stock(stock)


@app.command()
def seal(
    device_file: DeviceFile,
    remove: Annotated[
        bool, Option("--remove", help="Remove the seal, so that no passphrase is needed.")
    ] = False,
) -> None:
    """Seal a device's file and its pads with a passphrase, or change it.

    The present passphrase comes from $SPLITWATT_PASSPHRASE, and a new one from
    $SPLITWATT_NEW_PASSPHRASE. If they are not set, you are asked.

    Example: profiler seal model/device.safetensors
    """
    from protocol.elm.files import load_device, save_device

    part = load_device(device_file, passphrase)
    try:
        save_device(part, device_file, None if remove else new_passphrase())
    except OSError as error:
        raise RunError(f"{device_file}: cannot be written: {error.strerror}") from None
    print(printable(f"{device_file} is {'no longer ' if remove else ''}sealed."))
