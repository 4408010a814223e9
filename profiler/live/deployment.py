"""Training model files, and classifying with them."""

import asyncio
import secrets
import shutil
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from devices.specs.units import SIZE
from profiler.datasets import Dataset, Encoder, rows_to_classify
from profiler.errors import InputError, RunError
from profiler.kinds.data import labels_of
from profiler.kinds.elm import check_training_size
from protocol.elm.files import load_server, save_device, save_server
from protocol.elm.model import Elm
from protocol.elm.network import Solver
from protocol.elm.pads import PadFile, stored_bytes
from protocol.elm.ring import RingLayer, input_scale
from protocol.elm.strategies import Masked, Split
from protocol.elm.training import DevicePart, check_keys, train
from protocol.errors import BadMessage, ModelError, OutOfPads, ProtocolError, Refused
from protocol.live.client import LiveHost
from protocol.live.connections import Access, open_connection, reach, transport_of
from protocol.strategy import Strategy, Transport

Progress = Callable[[int, int], None]


class Unfinished(RunError):
    """`answers` are those that came before the failure."""

    def __init__(self, text: str, answers: list[Any]) -> None:
        super().__init__(text)
        self.answers = answers


def access_to(url: str, token: str | None, ca_file: str | None) -> Access:
    try:
        transport_of(url)
    except ValueError as error:
        raise InputError(f"--server {url}: {error}") from None
    access = Access(url, token, ca_file)
    try:
        access.tls()
    except OSError as error:
        raise InputError(f"--ca {ca_file}: not a readable file of PEM certificates: {error.strerror}") from None
    return access


def train_files(
    data: Dataset,
    server: Path,
    device: Path,
    *,
    hidden: int,
    keys: int,
    solver: Solver,
    passphrase: str | None,
    progress: Progress,
) -> DevicePart:
    """Its randomness comes from the operating system."""
    labels, encoder, done = labels_of(data), Encoder.fit(data), count(1)
    try:
        check_keys(keys, encoder.width)
    except ModelError as error:
        raise InputError(f"--keys: on {data.name}: {error}") from None
    try:
        check_training_size(data.rows, encoder.width, hidden, keys * data.classes)
    except ModelError as error:
        raise InputError(f"--hidden: on {data.name}: {error}") from None
    layer, part = train(
        encoder.transform(data),
        labels,
        hidden=hidden,
        keys=keys,
        solver=solver,
        columns=encoder.to_json(),
        advance=lambda: progress(next(done), keys),
    )
    try:
        save_server(layer, server)
        save_device(part, device, passphrase)
        pads_beside(device).unlink(missing_ok=True)  # those of a model that this one replaces
    except OSError as error:
        raise RunError(f"{server.parent}: the model cannot be written: {error.strerror}") from None
    return part


def pads_beside(device_file: Path) -> Path:
    return device_file.with_suffix(".pads")


def stock_pads(
    device_file: Path, part: DevicePart, server_file: Path, count: int, progress: Progress
) -> dict[str, Any]:
    """Add `count` pads, which may be none, and say what there is and what it cost."""
    path, size, took_s = pads_beside(device_file), stored_bytes(part.betas.shape[1]), None
    if count:
        layer = load_server(server_file)
        if layer.id != part.model:
            raise InputError(f"{server_file} and {device_file} are not from the same training")
        input_scale(layer.weights.shape[1])
        if count * size > (free := shutil.disk_usage(path.parent).free):
            raise InputError(f"{count:,} pads need {SIZE.show(count * size)}, but the disk has {SIZE.show(free)} free")
        with closing(PadFile(path, part.pad_key, create=True)) as stock:
            start_s = time.perf_counter()
            stock.add(RingLayer(layer), count, lambda made: progress(made, count))
            took_s = time.perf_counter() - start_s
    return {
        "file": str(path),
        "left": _pads_left(path, part),
        "file_bytes": path.stat().st_size if path.exists() else 0,
        "bytes_each": size,
        "added": count,
        "making_s": took_s,
    }


def _pads_left(path: Path, part: DevicePart) -> int:
    if not path.exists():
        return 0
    with closing(PadFile(path, part.pad_key)) as stock:
        return len(stock)


def classify_rows(
    device_file: Path,
    part: DevicePart,
    source: str,
    access: Access,
    transport: Transport,
    *,
    masked: bool,
    progress: Progress,
) -> tuple[list[int | str], float | None]:
    """The labels, and the share that agree with the data's own if it has any."""
    rows, truth = rows_to_classify(source, Encoder.from_json(part.columns))
    elm = Elm.for_device(part)
    with ExitStack() as stack:
        strategy: Strategy = Split(elm, transport, secrets.randbelow)
        if masked:
            stock = stack.enter_context(closing(PadFile(pads_beside(device_file), part.pad_key)))
            if len(stock) < len(rows):
                cure = f"Make more with `profiler pads {device_file} --add N`."
                raise OutOfPads(f"{stock.path}: {len(stock):,} pads are left, for {len(rows):,} rows. {cure}")
            strategy = Masked(elm, transport, stock.take)
        try:
            answers = asyncio.run(infer_all(strategy, list(part.scaler(rows)), access, progress))
        except Unfinished as error:
            raise Unfinished(str(error), [part.labels[index] for index in error.answers]) from None
    labels = [part.labels[index] for index in answers]
    return labels, None if truth is None else float(np.mean(np.array(labels).astype(str) == truth.astype(str)))


async def infer_all(strategy: Strategy, inputs: Sequence[Any], access: Access, progress: Progress) -> list[Any]:
    assert strategy.call
    if transport_of(access.url) == "tcp" and strategy.call.transport.encoding == "json":
        raise InputError("--encoding: bare TCP cannot delimit JSON; use a binary encoding")
    await reach(access, strategy.call.transport.timeout_s)  # a wrong address fails at once, not after all the retries
    connection = open_connection(access, strategy.call)
    host, answers = LiveHost(connection), []
    try:
        for x in inputs:
            answers.append(await strategy.infer(host, x))
            progress(len(answers), len(inputs))
    except ProtocolError as error:
        whose = "" if access.url in str(error) or not isinstance(error, BadMessage | Refused) else f"{access.url}: "
        raise Unfinished(f"{whose}{error}", answers) from None
    finally:
        await connection.close()
    return answers
