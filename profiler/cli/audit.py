"""Commands that study the paper's protocol offline: accuracy and audit."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from profiler.base.errors import InputError, RunError
from profiler.base.outputs import together, writable, write_file
from profiler.cli import flags
from profiler.cli.console import answer, progress, tell
from profiler.cli.secrets import passphrase

app = Typer()
_SENDING = ("server", "split", "masked")
_KEYS = 5


@app.command()
def accuracy(
    datasets: Annotated[
        list[str],
        Argument(metavar="DATASET...", help="Names from `datasets list`, or files."),
    ],
    hidden: Annotated[
        list[int] | None,
        Option(
            min=1, help="The number of hidden neurons. Repeat it to try several. [default: 1000]"
        ),
    ] = None,
    solver: flags.Solver = "ridge",
    folds: Annotated[
        int, Option(min=2, help="The number of folds into which the rows are divided.")
    ] = 5,
    repeats: Annotated[
        int, Option(min=1, max=1000, help="How many times the cross-validation is run.")
    ] = 1,
    seed: Annotated[
        int, Option(min=0, help="The seed of the folds and of the random weights.")
    ] = 1,
    label: flags.Label = None,
    as_json: flags.Json = False,
) -> None:
    """Cross-validate an extreme learning machine (ELM), the paper's model.

    Example: profiler accuracy iris digits --hidden 100 --hidden 1000 --repeats 10
    """
    from profiler.audit.accuracy import cross_validate
    from profiler.datasets.loader import load_dataset
    from profiler.report.terminal import table

    loaded = [load_dataset(name, label=label) for name in datasets]
    for dataset in loaded:
        if dataset.rows and dataset.note:
            tell(f"note: {dataset.note}")
    with progress("Cross-validating") as update:
        rows = cross_validate(loaded, hidden or [1000], solver, folds, repeats, seed, update)
    cells = [
        [row["dataset"], f"{row['hidden']:,}", f"{row['accuracy']:.1%}", f"{row['sd']:.1%}"]
        for row in rows
    ]
    headers = ["dataset", "neurons", "accuracy", "sd over folds"]
    answer(as_json, {"results": rows}, [table(headers, cells)])


@app.command()
def audit(
    dataset: flags.Dataset,
    strategy: Annotated[
        list[str] | None,
        Option(
            metavar="S",
            help="A strategy to audit: server, split, masked or device. By default, the first three.",
        ),
    ] = None,
    queries: Annotated[
        int, Option(min=1, metavar="N", help="The number of requests that the server sees.")
    ] = 1000,
    keys: Annotated[
        int | None,
        Option(metavar="N", help=f"The number of keys of the cipher. By default it is {_KEYS}."),
    ] = None,
    encoding: flags.Encoding = "float32",
    device_file: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Use the keys, scaler and columns of this device file. No pad is spent.",
        ),
    ] = None,
    label: flags.Label = None,
    image: Annotated[
        str | None,
        Option(metavar="HxW", help="Treat each row as a grey picture of this size, as in 28x28."),
    ] = None,
    seed: Annotated[int, Option(min=0, help="The seed of the audit's random choices.")] = 1,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="Write audit.json to this folder, and audit.png for images."),
    ] = None,
    force: flags.Force = False,
    as_json: flags.Json = False,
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
    from profiler.report.audit import audit_lines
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
                from profiler.report.figures import audit as pictures

                pictures.save(pictures.draw(parties, result), picture)
    except InputError as error:
        raise RunError(str(error)) from None
    answer(as_json, result.document, audit_lines(result.document))
    if report:
        tell(f"Wrote {report}")
    if picture:
        tell(f"Wrote {picture}")
    elif parties.image:
        tell(
            "These rows are images: "
            "add --out DIR to see them as they were sent and as they were recovered."
        )
