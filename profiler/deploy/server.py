"""A real server for model files and scenarios, in this process or in one of its own."""

import asyncio
import os
import signal
import ssl
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import NoReturn

from profiler.base.errors import InputError, RunError
from profiler.engine.measurement.own_server import check_servable
from profiler.models.kinds import models_of
from profiler.models.layered.graph import check_runs, graph_model
from profiler.models.layered.network import every_cut
from profiler.models.loader import load_scenario
from profiler.models.setup import Use
from profiler.scenario.kinds.layered import graph_kind
from profiler.sweeps.tasks import sharing_models, tasks_of
from protocol.elm.files import load_server
from protocol.elm.model import Elm
from protocol.elm.strategies import Masked, Split
from protocol.errors import OutOfPads
from protocol.exchange import PROBE_SIZES, Exchange
from protocol.layered.model import Binding
from protocol.live.access import is_loopback
from protocol.live.server import LISTENERS
from protocol.live.service import Service
from protocol.strategy import Strategy, Transport


def server_halves(
    source: str,
    folder: Path,
    settings: Sequence[str],
    plugins: Sequence[Path],
    binding: Binding,
) -> list[Strategy]:
    """List what a server file or a graph offers, or all that a scenario asks of a server."""
    if source.endswith(".safetensors"):
        elm = Elm.for_server(load_server(Path(source)))
        return [Split(elm, Transport(), lambda count: 0), Masked(elm, Transport(), _no_pads)]
    if kind := graph_kind(source):
        model = graph_model(kind, Path(source), binding)
        check_runs(kind, model)
        return every_cut(model)
    scenario = load_scenario(source, settings, plugins=plugins)
    use = Use("live", folder, serving=True)
    check_servable(scenario)
    tasks = tasks_of(scenario, use)
    halves = {}
    for group in sharing_models(tasks, use).values():
        for (_, case), dataset in (tasks[place] for place in group):
            models = models_of(case)
            for half in models.setup(dataset, use).server_halves(models.strategies):
                operations = tuple((call.model, call.op) for call, _ in half.routes())
                if operations:
                    halves[operations] = half
    return list(halves.values())


def check_binding(sources: Sequence[str], binding: Binding) -> None:
    """Refuse flags about a model file if there is none for them to reach."""
    if binding != Binding() and not any(map(graph_kind, sources)):
        raise InputError(
            "--dim, --fix, --output, --member and --signature apply to an ONNX or TFLite file; "
            "for a scenario, set its model's keys, as in --set model.dims.batch=1"
        )


def graph_ids(halves: Sequence[Strategy]) -> list[str]:
    """A client in another language needs a model's id, and cannot work it out."""
    ids = [half.call.model for half in halves if half.call and half.call.op.startswith("tail-")]
    return list(dict.fromkeys(ids))


def _no_pads() -> NoReturn:
    raise OutOfPads("a server has no pads")


def link_probes() -> list[Strategy]:
    """List the bare exchanges that every server answers, so that a link to it can be timed."""
    return [Exchange(up, down, Transport()) for up, down in PROBE_SIZES]


def tls_context(cert: Path | None, key: Path | None) -> ssl.SSLContext | None:
    """Load --cert and --key. Without a certificate there is no TLS."""
    if cert is None:
        if key:
            raise InputError("--key needs --cert")
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(cert, key)
    except OSError as error:
        raise InputError(
            f"--cert {cert}, --key {key}: not a PEM certificate and its key: {error.strerror}"
        ) from None
    return context


def check_closed(host: str, token: str | None, tls: ssl.SSLContext | None) -> None:
    """Raise `InputError` if other machines could use the server freely, or read its traffic."""
    if is_loopback(host) or (token and tls):
        return
    needs = []
    if not tls:
        needs.append("TLS (--cert and --key)")
    if not token:
        needs.append("a token (SPLITWATT_TOKEN)")
    raise InputError(
        f"--host: {host or 'every address'} is beyond loopback, so the server needs "
        f"{' and '.join(needs)}. If you trust the network, add --insecure."
    )


async def serve(
    service: Service,
    host: str,
    ports: Mapping[str, int],
    tls: ssl.SSLContext | None,
    announce: Callable[[dict[str, str]], None],
    *,
    follow_parent: bool = False,
) -> None:
    """Listen on each transport's port until SIGINT or SIGTERM.

    With `follow_parent`, it also stops when standard input ends.
    """
    loop = asyncio.get_running_loop()
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        with suppress(NotImplementedError):  # Windows has KeyboardInterrupt alone
            loop.add_signal_handler(number, stop.set)

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        with suppress(RuntimeError):  # a signal came first, and the loop is closed
            loop.call_soon_threadsafe(stop.set)

    if follow_parent:
        threading.Thread(target=watch, daemon=True).start()
    async with AsyncExitStack() as stack:
        stack.callback(service.close)
        urls = {}
        for kind, port in ports.items():
            try:
                urls[kind] = await stack.enter_async_context(
                    LISTENERS[kind](service, host, port, tls)
                )
            except OSError as error:
                numbered = error.errno or 0
                cause = os.strerror(numbered) if numbered > 0 else error.strerror or error
                raise RunError(f"cannot listen on {host} port {port}: {cause}") from None
        announce(urls)
        await stop.wait()
