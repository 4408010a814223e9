"""Commands for a real deployment: train, serve and classify."""

import json
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option, Typer

from profiler.base.errors import InputError, RunError
from profiler.base.escapes import printable
from profiler.base.outputs import writable
from profiler.cli import flags
from profiler.cli.console import emit, progress, tell
from profiler.cli.secrets import new_passphrase, passphrase, show_stock

app = Typer()
_FOR_TFLITE = "--member and --signature are for TFLite files; leave them out"


@app.command()
def train(
    dataset: flags.Dataset,
    out: Annotated[
        Path,
        Option(
            metavar="DIR", help="Write the server's file, the device's and its pads to this folder."
        ),
    ],
    hidden: Annotated[int, Option(min=1, help="The number of hidden neurons.")] = 1000,
    keys: Annotated[int, Option(help="The number of keys of the cipher.")] = 5,
    solver: flags.Solver = "ridge",
    pads: Annotated[
        int | None,
        Option(
            min=0,
            help="The number of one-time pads to make. Each hides one request from the server. "
            "By default it is 10,000, or two for each row if that is more, up to 250 MB.",
        ),
    ] = None,
    seal: Annotated[
        bool, Option("--seal", help="Seal the device's file and pads with a passphrase.")
    ] = False,
    label: flags.Label = None,
    force: flags.Force = False,
    as_json: flags.Json = False,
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
@flags.grouped
def serve(
    sources: Annotated[
        list[str],
        Argument(
            metavar="FILE_OR_SCENARIO...",
            help="Server files, ONNX or TFLite models, or scenarios to be measured.",
        ),
    ],
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[
        int, Option(min=0, max=65535, help="The port for websockets. 0 takes a free one.")
    ] = 8765,
    http_port: Annotated[
        int | None, Option(min=0, max=65535, help="Also serve HTTP, on this port.")
    ] = None,
    tcp_port: Annotated[
        int | None,
        Option(min=0, max=65535, help="Also serve bare TCP on this port, to measure links."),
    ] = None,
    cert: Annotated[
        Path | None, Option(help="Turn TLS on, with the certificate chain in this PEM file.")
    ] = None,
    key: Annotated[
        Path | None,
        Option(help="The certificate's private key, if it is in a file of its own."),
    ] = None,
    insecure: Annotated[
        bool,
        Option("--insecure", help="Listen beyond loopback even with no TLS or no token."),
    ] = False,
    max_connections: Annotated[
        int, Option(min=1, help="The most connections that may be open at once.")
    ] = 1000,
    idle_seconds: Annotated[
        float,
        Option(min=0.1, help="Close a connection that is silent for this many seconds."),
    ] = 300,
    workers: Annotated[
        int, Option(min=1, help="The number of threads that run the heavy steps.")
    ] = 2,
    settings: flags.Settings = None,
    plugins: flags.Plugins = None,
    *,
    graph: flags.GraphFlags,
    as_json: Annotated[
        bool, Option("--json", help="Write the addresses as one line of JSON.")
    ] = False,
    follow_parent: Annotated[bool, Option(hidden=True)] = False,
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
    if (graph.fixed or graph.outputs) and not any(kinds):
        raise InputError(
            "--fix and --output are for ONNX and TFLite files; a scenario has its own keys"
        )
    if (graph.member or graph.signature) and "tflite" not in kinds:
        raise InputError(_FOR_TFLITE)
    secret = flags.token()
    tls = server.tls_context(cert, key)
    if tcp_port is not None and (secret or tls):
        raise InputError(
            "--tcp-port: bare TCP has no token and no TLS, so it cannot be opened beside them"
        )
    if not insecure:
        server.check_closed(host, secret, tls)
    server.check_binding(sources, graph.binding())

    def announce(urls: dict[str, str]) -> None:
        lines = [f"Listening on {url}" for url in urls.values()]
        print(json.dumps(urls) if as_json else "\n".join(lines), flush=True)

    wanted = {"websocket": port, "http": http_port, "tcp": tcp_port}
    ports = {kind: number for kind, number in wanted.items() if number is not None}
    with TemporaryDirectory(prefix="splitwatt-") as folder:
        halves = []
        for source in sources:
            halves += server.server_halves(
                source, Path(folder), settings or (), plugins or (), graph.binding()
            )
        if not follow_parent:
            for model in server.graph_ids(halves):
                tell(f"Serving the model {model}")
        limits = Limits(max_connections, idle_seconds, workers)
        service = Service([*server.link_probes(), *halves], limits, secret)
        with threadpool_limits(1):
            asyncio.run(
                server.serve(service, host, ports, tls, announce, follow_parent=follow_parent)
            )


@app.command()
@flags.grouped
def classify(
    device_file: Annotated[
        Path,
        Argument(help="The device.safetensors that `train` wrote, or an ONNX or TFLite model."),
    ],
    dataset: flags.Dataset,
    server: Annotated[
        str, Option(metavar="URL", help="The server's address, such as ws://127.0.0.1:8765.")
    ],
    strategy: Annotated[
        Literal["split", "masked"] | None,
        Option(
            help="`masked`, the default, hides the input, and spends a pad on each request. "
            "`split` is the paper's protocol, which shows the input to the server."
        ),
    ] = None,
    cut: Annotated[
        int | None,
        Option(
            min=0,
            help="Split a neural network: run this many layers here, and show their output to the server.",
        ),
    ] = None,
    *,
    graph: flags.GraphFlags,
    label: Annotated[
        str | None,
        Option(help="With a neural network, the name or number of the label column."),
    ] = None,
    encoding: flags.Encoding = "float32",
    timeout: Annotated[
        float, Option(min=0.001, help="How many seconds to wait for each reply.")
    ] = 10,
    retries: Annotated[
        int,
        Option(
            min=0, max=100, help="How often to try again after a timeout or a broken connection."
        ),
    ] = 8,
    ca: flags.Ca = None,
    insecure: flags.Insecure = False,
    as_json: flags.Json = False,
) -> None:
    """Label the rows of a dataset with a server's help, one label a line.

    Example: profiler classify model/device.safetensors digits --server ws://127.0.0.1:8765
    """
    from profiler.deploy.elm_client import Client, Unfinished, classify_rows
    from profiler.engine.measurement.address import access_to
    from profiler.scenario.kinds.layered import graph_kind
    from protocol.elm.files import load_device
    from protocol.strategy import Transport

    kind = graph_kind(device_file)
    if (graph.member or graph.signature) and kind != "tflite":
        raise InputError(_FOR_TFLITE)
    if kind and (cut is None or strategy == "masked"):
        raise InputError(
            "a neural network cannot be masked. To split it, which shows the server the tensor at "
            "the cut and the answer, give --cut N; `profiler predict` shows the cuts"
        )
    masked = not kind and strategy != "split"
    access = access_to(server, flags.token(), ca, unmasked=not masked, insecure=insecure)
    client = Client(access, Transport(encoding, timeout, retries, backoff_s=0.1), tell)
    if kind:
        from profiler.deploy.graph_client import classify_tensors

        assert cut is not None
        classifying = partial(classify_tensors, kind, device_file, graph.binding(), cut, label)
    elif cut is not None or graph.dims or label:
        raise InputError("--cut, --dim and --label are for ONNX and TFLite models")
    elif graph.fixed or graph.outputs:
        raise InputError("--fix and --output are for ONNX and TFLite models")
    else:
        part = load_device(device_file, passphrase)
        classifying = partial(classify_rows, device_file, part, masked)
    try:
        with progress("Classifying") as update:
            found = classifying(dataset, client, update)
    except Unfinished as error:
        if kind or not error.answers:
            raise
        _print_labels({"labels": error.answers, "complete": False}, as_json)
        count = len(error.answers)
        raise RunError(f"only the first {count:,} rows were labelled: {error}") from None
    _print_labels(found, as_json)
    if not as_json and found["accuracy"] is not None:
        tell(f"{found['accuracy']:.1%} agree with the labels in the data.")
    if not as_json and "output_shift" in found:
        from profiler.report.verdicts import output_shift

        tell(f"Against the model in one piece, {output_shift(found['output_shift'])}.")


def _print_labels(found: Mapping[str, Any], as_json: bool) -> None:
    if as_json:
        emit(found)
    else:
        print("\n".join(map(printable, found["labels"])))
