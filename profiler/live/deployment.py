"""Training model files, and classifying with them."""

import asyncio
import secrets
from collections.abc import Callable
from itertools import count
from pathlib import Path

import numpy as np

from profiler.datasets import Dataset, Encoder, rows_to_classify
from profiler.errors import InputError, RunError
from profiler.kinds.data import labels_of
from profiler.kinds.elm import check_training_size
from protocol.elm.files import load_device, save_device, save_server
from protocol.elm.model import Elm
from protocol.elm.network import Solver
from protocol.elm.strategies import Split
from protocol.elm.training import check_keys, train
from protocol.errors import BadMessage, ModelError, Refused
from protocol.live.client import LiveHost
from protocol.live.connections import Access, open_connection, reach, transport_of
from protocol.strategy import Strategy, Transport
from protocol.wire import Array

Progress = Callable[[int, int], None]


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
    data: Dataset, server: Path, device: Path, *, hidden: int, keys: int, solver: Solver, progress: Progress
) -> str:
    """Gives the model's id. Its randomness comes from the operating system."""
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
        save_device(part, device)
    except OSError as error:
        raise RunError(f"{server.parent}: the model cannot be written: {error.strerror}") from None
    return layer.id


def classify_rows(
    device_file: Path, source: str, access: Access, transport: Transport, progress: Progress
) -> tuple[list[int | str], float | None]:
    """The labels, and the share that agree with the data's own if it has any."""
    part = load_device(device_file)
    rows, truth = rows_to_classify(source, Encoder.from_json(part.columns))
    strategy = Split(Elm.for_device(part), transport, secrets.randbelow)
    labels = [part.labels[index] for index in asyncio.run(infer_all(strategy, part.scaler(rows), access, progress))]
    return labels, None if truth is None else float(np.mean(np.array(labels).astype(str) == truth.astype(str)))


async def infer_all(strategy: Strategy, inputs: Array, access: Access, progress: Progress) -> list[int]:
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
    except (BadMessage, Refused) as error:
        raise RunError(str(error) if access.url in str(error) else f"{access.url}: {error}") from None
    finally:
        await connection.close()
    return answers
