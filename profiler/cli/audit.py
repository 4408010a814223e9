"""The command that works out what a curious server could learn."""

import json
from pathlib import Path
from typing import Annotated

import typer

from profiler.base.errors import InputError, RunError
from profiler.base.outputs import together, write_file
from profiler.cli.deploy import Encoding
from profiler.cli.secrets import passphrase
from profiler.cli.shared import (
    DatasetArgument,
    Force,
    Json,
    Label,
    console,
    emit,
    progress,
    tell,
    writable,
)

app = typer.Typer()
_SENDING = ("server", "split", "masked")
_KEYS = 5


@app.command()
def audit(
    dataset: DatasetArgument,
    strategy: Annotated[
        list[str] | None,
        typer.Option(
            metavar="S",
            help="A strategy to audit: server, split, masked or device. By default, the first three.",
        ),
    ] = None,
    queries: Annotated[
        int, typer.Option(min=1, metavar="N", help="The number of requests that the server sees.")
    ] = 1000,
    keys: Annotated[
        int | None,
        typer.Option(
            metavar="N", help=f"The number of keys of the cipher. By default it is {_KEYS}."
        ),
    ] = None,
    encoding: Encoding = "float32",
    device_file: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Use the keys, scaler and columns of this device file. No pad is spent.",
        ),
    ] = None,
    label: Label = None,
    image: Annotated[
        str | None,
        typer.Option(
            metavar="HxW", help="Treat each row as a grey picture of this size, as in 28x28."
        ),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="The seed of the audit's random choices.")] = 1,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Write audit.json to this folder, and audit.png for images."
        ),
    ] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Measure, offline, what a curious server could learn from a device's requests.

    Half of the rows are the device's. The server has the other half with their labels, and knows
    how many keys there are.

    Example: profiler audit digits --out results/audit
    """
    strategies = list(dict.fromkeys(strategy or _SENDING))
    for name in strategies:
        if name not in (*_SENDING, "device"):
            raise InputError(
                f"--strategy: there is no {name!r}; choose from {', '.join(_SENDING)} and device"
            )
    if device_file and keys is not None:
        raise InputError(
            "--keys: a device file brings its own keys; leave out --keys or --device-file"
        )

    from profiler.audit.parties import prepare
    from profiler.audit.scores import run_audit
    from profiler.report.audit import show_audit
    from profiler.report.figures import audit as pictures
    from protocol.elm.files import load_device

    part = load_device(device_file, passphrase) if device_file else None
    parties = prepare(
        dataset,
        queries=queries,
        seed=seed,
        keys=_KEYS if keys is None else keys,
        part=part,
        label=label,
        image=image,
    )
    report = writable(out / "audit.json", force=force) if out else None
    picture = writable(out / "audit.png", force=force) if out and parties.image else None
    for note in parties.notes:
        tell(note)
    with progress("Auditing") as update:
        result = run_audit(parties, strategies, encoding, update)
    try:
        with together():
            if report:
                write_file(report, json.dumps(result.document, indent=1) + "\n")
            if picture:
                pictures.save(pictures.draw(parties, result), picture)
    except InputError as error:
        raise RunError(str(error)) from None
    if as_json:
        emit(result.document)
    else:
        show_audit(console(), result.document)
    if report:
        tell(f"Wrote {report}")
    if picture:
        tell(f"Wrote {picture}")
    elif parties.image:
        tell(
            "These rows are images: "
            "add --out DIR to see them as they were sent and as they were recovered."
        )
