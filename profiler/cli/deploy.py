"""Commands for a real deployment: train, serve and classify."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from profiler.base.errors import InputError, RunError
from profiler.base.escapes import printable
from profiler.cli.secrets import new_passphrase, passphrase, show_stock
from profiler.cli.shared import (
    Ca,
    DatasetArgument,
    Dims,
    Fixed,
    Force,
    Insecure,
    Json,
    Label,
    Member,
    Outputs,
    Plugins,
    Settings,
    Signature,
    binding_of,
    emit,
    progress,
    tell,
    token,
    writable,
)

if TYPE_CHECKING:
    from profiler.deploy.elm_client import Classified
    from protocol.strategy import Strategy

app = typer.Typer()
_FOR_TFLITE = "--member and --signature are for TFLite files; leave them out"
Solver = Annotated[
    Literal["ridge", "pinv"],
    typer.Option(help="How the output layer is fitted. pinv is the paper's method."),
]
Encoding = Annotated[
    Literal["float32", "float16", "uint8", "json"],
    typer.Option(help="How the numbers in a message are written."),
]


@app.command()
def train(
    dataset: DatasetArgument,
    out: Annotated[
        Path,
        typer.Option(
            metavar="DIR", help="Write the server's file, the device's and its pads to this folder."
        ),
    ],
    hidden: Annotated[int, typer.Option(min=1, help="The number of hidden neurons.")] = 1000,
    keys: Annotated[int, typer.Option(help="The number of keys of the cipher.")] = 5,
    solver: Solver = "ridge",
    pads: Annotated[
        int | None,
        typer.Option(
            min=0,
            help="The number of one-time pads to make. Each hides one request from the server. "
            "By default it is 10,000, or two for each row if that is more, up to 250 MB.",
        ),
    ] = None,
    seal: Annotated[
        bool, typer.Option("--seal", help="Seal the device's file and pads with a passphrase.")
    ] = False,
    label: Label = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Train an ELM on all of a dataset, and write the server's file, the device's and its pads.

    Example: profiler train digits --out model
    """
    from profiler.datasets.loader import load_dataset
    from profiler.deploy.model_files import pads_beside, train_files

    data = load_dataset(dataset, label=label)
    server = writable(out / "server.safetensors", force=force)
    device = writable(out / "device.safetensors", force=force)
    writable(pads_beside(device), force=force)
    secret = new_passphrase() if seal else None
    for sentence in data.understood:
        tell(sentence)
    with progress("Training") as update:
        part, stock = train_files(
            data,
            server,
            device,
            hidden=hidden,
            keys=keys,
            solver=solver,
            pads=pads,
            passphrase=secret,
            progress=update,
        )
    if as_json:
        emit({"model": part.model, "server": str(server), "device": str(device), "pads": stock})
    else:
        print(printable(f"For the server: {server}\nFor the device, and secret: {device}"))
        if stock["added"]:
            show_stock(stock)


@app.command()
def serve(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE_OR_SCENARIO...",
            help="Server files, ONNX or TFLite models, or scenarios to be measured.",
        ),
    ],
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The port for websockets. 0 takes a free one.")
    ] = 8765,
    http_port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="Also serve HTTP, on this port.")
    ] = None,
    tcp_port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help="Also serve bare TCP on this port, to measure links."),
    ] = None,
    cert: Annotated[
        Path | None, typer.Option(help="Turn TLS on, with the certificate chain in this PEM file.")
    ] = None,
    key: Annotated[
        Path | None,
        typer.Option(help="The certificate's private key, if it is in a file of its own."),
    ] = None,
    insecure: Annotated[
        bool,
        typer.Option("--insecure", help="Listen beyond loopback even with no TLS or no token."),
    ] = False,
    max_connections: Annotated[
        int, typer.Option(min=1, help="The most connections that may be open at once.")
    ] = 1000,
    idle_seconds: Annotated[
        float,
        typer.Option(min=0.1, help="Close a connection that is silent for this many seconds."),
    ] = 300,
    workers: Annotated[
        int, typer.Option(min=1, help="The number of threads that run the heavy steps.")
    ] = 2,
    settings: Settings = None,
    plugins: Plugins = None,
    dims: Dims = None,
    fixed: Fixed = None,
    outputs: Outputs = None,
    member: Member = None,
    signature: Signature = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Write the addresses as one line of JSON.")
    ] = False,
    follow_parent: Annotated[bool, typer.Option(hidden=True)] = False,
) -> None:
    """Serve models to phones until interrupted.

    With $SPLITWATT_TOKEN set, clients must send it as a bearer token. An address beyond loopback
    needs both a token and TLS.

    Example: profiler serve model/server.safetensors --port 8765
    """
    import asyncio
    from tempfile import TemporaryDirectory

    from threadpoolctl import threadpool_limits

    from profiler.deploy import server
    from profiler.scenario.kinds.layered import graph_kind
    from protocol.live.service import Limits, Service

    kinds = list(map(graph_kind, sources))
    if settings and all(graph_kind(one) or one.endswith(".safetensors") for one in sources):
        raise InputError("--set changes a scenario, and a server file is not one")
    if (fixed or outputs) and not any(kinds):
        raise InputError(
            "--fix and --output are for ONNX and TFLite files; a scenario has its own keys"
        )
    if (member or signature) and "tflite" not in kinds:
        raise InputError(_FOR_TFLITE)
    secret = token()
    tls = server.tls_context(cert, key)
    if tcp_port is not None and (secret or tls):
        raise InputError(
            "--tcp-port: bare TCP has no token and no TLS, so it cannot be opened beside them"
        )
    if not insecure:
        server.check_closed(host, secret, tls)

    def announce(urls: dict[str, str]) -> None:
        lines = [f"Listening on {url}" for url in urls.values()]
        print(json.dumps(urls) if as_json else "\n".join(lines), flush=True)

    wanted = {"websocket": port, "http": http_port, "tcp": tcp_port}
    ports = {kind: number for kind, number in wanted.items() if number is not None}
    with TemporaryDirectory(prefix="splitwatt-") as folder:
        halves = []
        for source in sources:
            halves += server.server_halves(
                source,
                Path(folder),
                settings or (),
                plugins or (),
                binding_of(dims, fixed, outputs, member, signature),
            )
        if not follow_parent:
            _name_graphs(halves)
        limits = Limits(max_connections, idle_seconds, workers)
        service = Service([*server.link_probes(), *halves], limits, secret)
        with threadpool_limits(1):
            asyncio.run(
                server.serve(service, host, ports, tls, announce, follow_parent=follow_parent)
            )


def _name_graphs(halves: Sequence["Strategy"]) -> None:
    """A client in another language needs a model's id, and cannot work it out."""
    models = [half.call.model for half in halves if half.call and half.call.op.startswith("tail-")]
    for model in dict.fromkeys(models):
        tell(f"Serving the model {model}")


@app.command()
def classify(
    device_file: Annotated[
        Path,
        typer.Argument(
            help="The device.safetensors that `train` wrote, or an ONNX or TFLite model."
        ),
    ],
    dataset: DatasetArgument,
    server: Annotated[
        str, typer.Option(metavar="URL", help="The server's address, such as ws://127.0.0.1:8765.")
    ],
    strategy: Annotated[
        Literal["split", "masked"] | None,
        typer.Option(
            help="`masked`, the default, hides the input, and spends a pad on each request. "
            "`split` is the paper's protocol, which shows the input to the server."
        ),
    ] = None,
    cut: Annotated[
        int | None,
        typer.Option(
            min=0,
            help="Split a neural network: run this many layers here, and show their output to the server.",
        ),
    ] = None,
    dims: Dims = None,
    fixed: Fixed = None,
    outputs: Outputs = None,
    member: Member = None,
    signature: Signature = None,
    label: Annotated[
        str | None,
        typer.Option(help="With a neural network, the name or number of the label column."),
    ] = None,
    encoding: Encoding = "float32",
    timeout: Annotated[
        float, typer.Option(min=0.001, help="How many seconds to wait for each reply.")
    ] = 10,
    retries: Annotated[
        int,
        typer.Option(
            min=0, max=100, help="How often to try again after a timeout or a broken connection."
        ),
    ] = 8,
    ca: Ca = None,
    insecure: Insecure = False,
    as_json: Json = False,
) -> None:
    """Label the rows of a dataset with a server's help, one label a line.

    Example: profiler classify model/device.safetensors digits --server ws://127.0.0.1:8765
    """
    from profiler.deploy.elm_client import Unfinished, classify_rows
    from profiler.engine.measurement.address import access_to
    from profiler.scenario.kinds.layered import graph_kind
    from protocol.elm.files import load_device
    from protocol.strategy import Transport

    kind = graph_kind(device_file)
    if (member or signature) and kind != "tflite":
        raise InputError(_FOR_TFLITE)
    if kind and (cut is None or strategy == "masked"):
        raise InputError(
            "a neural network cannot be masked. To split it, which shows the server the tensor at "
            "the cut and the answer, give --cut N; `profiler predict` shows the cuts"
        )
    masked = not kind and strategy != "split"
    access = access_to(server, token(), ca, unmasked=not masked, insecure=insecure)
    transport = Transport(encoding, timeout, retries, backoff_s=0.1)
    if kind:
        from profiler.deploy.graph_client import classify_tensors

        assert cut is not None
        with progress("Classifying") as update:
            found = classify_tensors(
                kind,
                device_file,
                binding_of(dims, fixed, outputs, member, signature),
                cut,
                dataset,
                access,
                transport,
                label=label,
                tell=tell,
                progress=update,
            )
    else:
        if cut is not None or dims or label:
            raise InputError("--cut, --dim and --label are for ONNX and TFLite models")
        if fixed or outputs:
            raise InputError("--fix and --output are for ONNX and TFLite models")
        part = load_device(device_file, passphrase)
        try:
            with progress("Classifying") as update:
                found = classify_rows(
                    device_file,
                    part,
                    dataset,
                    access,
                    transport,
                    masked=masked,
                    tell=tell,
                    progress=update,
                )
        except Unfinished as error:
            if not error.answers:
                raise
            if as_json:
                emit({"labels": error.answers, "complete": False})
            else:
                _print_labels(error.answers)
            raise RunError(
                f"only the first {len(error.answers):,} rows were labelled: {error}"
            ) from None
    if as_json:
        emit(found)
    else:
        _show_classified(found)


def _print_labels(labels: Sequence[object]) -> None:
    print("\n".join(map(printable, labels)))


def _show_classified(found: "Classified") -> None:
    _print_labels(found["labels"])
    if found["accuracy"] is not None:
        tell(f"{found['accuracy']:.1%} agree with the labels in the data.")
    if found.get("output_shift"):
        from profiler.report.verdicts import output_shift

        tell(f"Against the model in one piece, {output_shift(found['output_shift'])}.")
