"""Makes what a deployment needs ahead of time: model files and pads."""

import shutil
import time
from contextlib import closing
from itertools import count
from pathlib import Path
from typing import TypedDict

from devices.specs.units import SIZE
from profiler.base.errors import InputError, RunError
from profiler.base.progress import Progress
from profiler.datasets.dataset import Dataset
from profiler.datasets.encoder import Encoder
from profiler.models.data import labels_of
from profiler.models.elm import check_training_size
from protocol.elm.files import load_server, save_device, save_server
from protocol.elm.network import HiddenLayer, Solver
from protocol.elm.pads import PadFile, clear_journal, holds_pads, stored_bytes
from protocol.elm.ring import RingLayer, input_scale
from protocol.elm.trainer import DevicePart, check_keys, train
from protocol.errors import ModelError
from protocol.swap import replacing_together

_USUAL_PADS = 10_000
_MOST_USUAL_BYTES = 250_000_000


class Stock(TypedDict):
    """A device's pads, as --json gives them."""

    file: str
    left: int
    file_bytes: int
    bytes_each: int
    added: int
    making_s: float | None
    """How long those that were just added took to make."""


def train_files(
    data: Dataset,
    server: Path,
    device: Path,
    *,
    hidden: int,
    keys: int,
    solver: Solver,
    pads: int | None = None,
    passphrase: str | None,
    progress: Progress,
) -> tuple[DevicePart, Stock]:
    """Train an ELM, and write its two files and its pads: all of them, or none.

    The randomness comes from the operating system.
    """
    labels = labels_of(data)
    encoder = Encoder.fit(data)
    done = count(1)
    try:
        check_keys(keys, encoder.width)
    except ModelError as error:
        raise InputError(f"--keys: on {data.name}: {error}") from None
    try:
        check_training_size(data.rows, encoder.width, hidden, keys * data.classes)
    except ModelError as error:
        raise InputError(f"--hidden: on {data.name}: {error}") from None
    if pads is None:
        pads = usual_pads(data.rows, hidden)
    if pads:
        try:
            input_scale(encoder.width)
        except ModelError as error:
            raise InputError(f"on {data.name}: {error}; train it with --pads 0") from None
        _check_room(device.parent, pads, hidden)
    layer, part = train(
        encoder.transform(data),
        labels,
        hidden=hidden,
        keys=keys,
        solver=solver,
        columns=encoder.to_json(),
        advance=lambda: progress(next(done), keys),
    )
    pad_file = pads_beside(device)
    try:
        with replacing_together([server, device, pad_file]) as (new_server, new_device, new_pads):
            save_server(layer, new_server)
            save_device(part, new_device, passphrase)
            try:
                took_s = _make_pads(new_pads, part, layer, pads, progress) if pads else None
            except ModelError as error:
                cause = str(error).replace(str(new_pads), pad_file.name)
                raise _unwritten(server.parent, cause) from None
            clear_journal(pad_file)
    except OSError as error:
        raise _unwritten(server.parent, error.strerror) from None
    return part, _stock(pad_file, part, left=pads, added=pads, took_s=took_s)


def _unwritten(folder: Path, cause: str | None) -> RunError:
    cure = "Make room there, or choose another folder."
    return RunError(f"{folder}: the model cannot be written: {cause}. {cure}")


def usual_pads(rows: int, hidden: int) -> int:
    """Enough pads to try a model out, and to label its own rows twice, if they fit in 250 MB."""
    return min(max(_USUAL_PADS, 2 * rows), _MOST_USUAL_BYTES // stored_bytes(hidden))


def pads_beside(device_file: Path) -> Path:
    """Return where a device's pads are kept."""
    return device_file.with_suffix(".pads")


def stock_pads(
    device_file: Path, part: DevicePart, server_file: Path, count: int, progress: Progress
) -> Stock:
    """Add `count` pads, which may be none, and say what there is and what it cost."""
    path = pads_beside(device_file)
    took_s = None
    if count:
        if not server_file.exists():
            raise InputError(
                f"{server_file}: not there. Pads are made from the server's file; "
                "name it with --server-file."
            )
        layer = load_server(server_file)
        if layer.id != part.model:
            raise InputError(f"{server_file} and {device_file} are not from the same training")
        input_scale(layer.weights.shape[1])
        _check_room(path.parent, count, part.betas.shape[1])
        took_s = _make_pads(path, part, layer, count, progress)
    return _stock(path, part, left=_pads_left(path, part), added=count, took_s=took_s)


def _check_room(folder: Path, count: int, hidden: int) -> None:
    size = count * stored_bytes(hidden)
    free = shutil.disk_usage(folder).free
    if size > free:
        raise InputError(
            f"{folder}: {count:,} pads need {SIZE.show(size)}, "
            f"but the disk has {SIZE.show(free)} free; ask for fewer"
        )


def _make_pads(
    path: Path, part: DevicePart, layer: HiddenLayer, count: int, progress: Progress
) -> float:
    """Add pads to a file, and give the seconds that it took."""
    with closing(PadFile(path, part.pad_key, create=True)) as stock:
        start_s = time.perf_counter()
        stock.add(RingLayer(layer), count, lambda made: progress(made, count))
        return time.perf_counter() - start_s


def _stock(path: Path, part: DevicePart, *, left: int, added: int, took_s: float | None) -> Stock:
    return {
        "file": str(path),
        "left": left,
        "file_bytes": path.stat().st_size if path.exists() else 0,
        "bytes_each": stored_bytes(part.betas.shape[1]),
        "added": added,
        "making_s": took_s,
    }


def _pads_left(path: Path, part: DevicePart) -> int:
    if not holds_pads(path):
        return 0
    with closing(PadFile(path, part.pad_key)) as stock:
        return len(stock)
