"""Labels rows with a device's file and a real server."""

import asyncio
import secrets
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple, NotRequired, TypedDict

import numpy as np

from profiler.base.errors import InputError, RunError
from profiler.base.progress import Progress
from profiler.datasets.encoder import Encoder
from profiler.datasets.loader import rows_to_classify
from profiler.deploy.model_files import pads_beside
from profiler.results.rows import OutputShift
from protocol.elm.model import Elm
from protocol.elm.pads import PadFile, holds_pads
from protocol.elm.ring import Pad
from protocol.elm.strategies import Masked, Split
from protocol.elm.trainer import DevicePart
from protocol.errors import BadMessage, OutOfPads, ProtocolError, Refused
from protocol.live.access import Access, reach, transport_of
from protocol.live.channels import BadReply, TurnedAway
from protocol.live.client import LiveHost
from protocol.live.connections import Connection
from protocol.strategy import Strategy, Transport

_STARTING_S = 1.5
"""A script may start the server and its client together."""


class Client(NamedTuple):
    """How a client reaches its server, and where it says what it made of the data."""

    access: Access
    transport: Transport
    tell: Callable[[str], object]


class Classified(TypedDict):
    """What `classify` found, as --json gives it."""

    labels: Sequence[float | str]
    accuracy: float | None
    """The share of the labels that agree with the data's own, if it has any."""
    output_shift: NotRequired[OutputShift]


class Unfinished(RunError):
    """Not every row was labelled. `answers` are those that came before the failure."""

    def __init__(self, text: str, answers: list[Any]) -> None:
        super().__init__(text)
        self.answers = answers


def classify_rows(
    device_file: Path,
    part: DevicePart,
    masked: bool,
    source: str,
    client: Client,
    progress: Progress,
) -> Classified:
    """Label the rows of a dataset with an ELM, whose hidden layer is on the server."""
    access, transport, tell = client
    rows, truth = rows_to_classify(source, Encoder.from_json(part.columns), tell)
    elm = Elm.for_device(part)
    with ExitStack() as stack:
        strategy: Strategy
        if masked:
            take = stack.enter_context(_pads_for(len(rows), device_file, part))
            strategy = Masked(elm, transport, take)
        else:
            strategy = Split(elm, transport, secrets.randbelow)
        try:
            answers = asyncio.run(infer_all(strategy, list(part.scaler(rows)), access, progress))
        except Unfinished as error:
            raise Unfinished(str(error), [part.labels[index] for index in error.answers]) from None
    labels = [part.labels[index] for index in answers]
    if truth is None:
        return Classified(labels=labels, accuracy=None)
    agreed = np.array(labels).astype(str) == truth.astype(str)
    return Classified(labels=labels, accuracy=float(np.mean(agreed)))


@contextmanager
def _pads_for(rows: int, device_file: Path, part: DevicePart) -> Iterator[Callable[[], Pad]]:
    """A source of pads, if there is one for each row."""
    path = pads_beside(device_file)
    command = shlex.join(["profiler", "pads", str(device_file), "--add", str(rows)])
    cures = (
        f"Make pads with `{command}`, "
        "or add `--strategy split`, which needs none but shows your inputs to the server."
    )
    if not holds_pads(path):
        raise OutOfPads(f"{path}: there are no pads. {cures}")
    with closing(PadFile(path, part.pad_key)) as stock:
        left = len(stock)
        if left < rows:
            raise OutOfPads(f"{path}: {left:,} pads are left, for {rows:,} rows. {cures}")

        def take() -> Pad:
            try:
                return stock.take()
            except OutOfPads as error:  # retries or another process took the rest
                raise OutOfPads(f"{error} {cures}") from None

        yield take


async def infer_all(
    strategy: Strategy, inputs: Sequence[Any], access: Access, progress: Progress
) -> list[Any]:
    """Run the strategy on each input in turn. A failure on the way raises `Unfinished`."""
    assert strategy.call
    if transport_of(access.url) == "tcp" and strategy.call.transport.encoding == "json":
        raise InputError("--encoding: bare TCP cannot delimit JSON; use a binary encoding")
    # This makes a wrong address fail soon, and not after all the retries.
    await reach(access, strategy.call.transport.timeout_s, _STARTING_S)
    connection = Connection(access, strategy.call)
    host = LiveHost(connection)
    answers = []
    try:
        for x in inputs:
            answers.append(await strategy.infer(host, x))
            progress(len(answers), len(inputs))
    except ProtocolError as error:
        is_named = isinstance(error, BadReply | TurnedAway)
        whose = (
            f"{access.url}: " if isinstance(error, BadMessage | Refused) and not is_named else ""
        )
        raise Unfinished(f"{whose}{error}", answers) from None
    finally:
        await connection.close()
    return answers
