"""Tells what a file is, or says what to give in its place."""

import os
import re
from pathlib import Path

from profiler.base.errors import InputError
from profiler.base.typos import closest
from profiler.datasets.registry import all_names
from profiler.logs import power
from profiler.logs.formats import format_of
from profiler.models.llm.gguf_header import MAGIC
from profiler.models.llm.known import KNOWN
from profiler.scenario.kinds.layered import graph_kind
from profiler.templates.records import InitSource, Kind

TAKES = (
    "`init` takes an ONNX, TFLite or GGUF file, a config.json, a benchmark's log, a dataset, or a "
    "table of layers with the columns macs and values"
)
_HEAD_BYTES = 2_000_000
_HEADER_LINES = 30
"""A table's header may come after a title and comments."""
_CONFIG = "config.json"
_TFLITE_MARK = b"TFL3"
_CURES = {
    ".litertlm": "a LiteRT-LM file is not read. Give the language model's config.json, or its name",
    ".pt .pth .ckpt .pte .ptl": (
        "a PyTorch file is not read. Export the model with torch.onnx.export, and give the ONNX "
        "file. For a language model, give its config.json"
    ),
    ".safetensors": (
        "it holds weights, but not the model's graph. For a language model, give the config.json "
        "that came with it. Export any other model to ONNX, and give that file"
    ),
    ".bin .param": (
        "a file of weights or an ncnn model is not read. Give the model as an ONNX file, a "
        "language model's config.json, or the log of benchncnn"
    ),
    ".h5 .keras .pb": (
        "a TensorFlow or Keras file is not read. Convert it to TFLite, or to ONNX with tf2onnx"
    ),
    ".mlmodel .mlpackage .mlmodelc": (
        "a Core ML model is not read. Export the model that it was made from to ONNX, and give "
        "that file"
    ),
    ".ort": (
        "onnxruntime's own format is not read. Give the ONNX file that it was made from, or the "
        "log of onnxruntime_perf_test"
    ),
    ".pkl .pickle .joblib": (
        "a pickle is never opened, since it can run code. Convert the model with skl2onnx, and "
        "give the ONNX file"
    ),
    ".xlsx .xls .ods .parquet .npy": "this format is not read. Save the table as CSV (UTF-8)",
}
_CURE_OF = {suffix: cure for suffixes, cure in _CURES.items() for suffix in suffixes.split()}
_WORK_COLUMN = re.compile(r"macs|(device|server)[_ ]time.*")
_NAME_COLUMN = re.compile(r"name|layer.*")
_COUNT_COLUMN = re.compile(r"weights|flops|param(eter)?s|activations")
_FIGURE_COLUMN = re.compile(r"latency[_ (\[]+m?s\W*|energy[_ (\[]+m?j\W*")


def recognised(source: str, *, has_label: bool) -> InitSource:
    """A known name wins over a file of that name. With a label, any table is a dataset."""
    path = Path(source)
    if source in all_names():
        return InitSource("dataset", path, is_file=False)
    # Path.exists raises for a name that is too long.
    if not os.path.exists(source):  # noqa: PTH110
        if source in KNOWN:
            return InitSource("llm", path, is_file=False)
        raise _not_found(source)
    if path.suffix.lower() in _CURE_OF:
        raise InputError(f"{path}: {_CURE_OF[path.suffix.lower()]}.")
    if not path.is_dir():
        return InitSource(_kind_of(path, has_label), path)
    if not os.path.isfile(path / _CONFIG):  # noqa: PTH113 - Path.is_file raises for a closed folder
        raise InputError(f"{path}: this folder has no {_CONFIG}; name a file in it. {TAKES}.")
    return InitSource("llm", path / _CONFIG)


def _not_found(source: str) -> InputError:
    path = Path(source)
    try:
        beside = [other.name for other in path.parent.iterdir()]
    except OSError:
        beside = []
    meant = closest(path.name, [*beside, *all_names(), *KNOWN])
    hint = f"; did you mean {meant!r}?" if meant else "."
    return InputError(
        f"{source}: there is no such file or dataset{hint} "
        "To write a starter scenario, give a name that ends in .yaml."
    )


def _kind_of(path: Path, has_label: bool) -> Kind:
    start = _start_of(path)
    suffix = path.suffix.lower()
    kind = graph_kind(path)
    if kind == "onnx" and start[4:8] == _TFLITE_MARK:
        raise InputError(f"{path}: this is a TFLite file; give it a name that ends in .tflite")
    if kind or start[4:8] == _TFLITE_MARK:
        return kind or "tflite"
    if suffix == ".gguf" or start.startswith(MAGIC):
        return "llm"
    tool = format_of(path)
    if tool and tool is not power:
        return "log"
    if has_label:
        return "dataset"
    if tool:
        raise _only_calibrates(path, "a power meter's export")
    if suffix in (".json", ".log"):
        return "llm" if suffix == ".json" else "log"
    lines = start.decode("utf-8-sig", "replace").splitlines()[:_HEADER_LINES]
    headers = [_cells(line) for line in lines if not line.lstrip().startswith("#")]
    if any(map(_heads_layers, headers)):
        return "layers"
    if any(_has(cells, _FIGURE_COLUMN) for cells in headers):
        raise _only_calibrates(path, "a table of measurements")
    return "dataset"


def _start_of(path: Path) -> bytes:
    if not path.is_file():
        raise InputError(f"{path}: this is not a plain file; save its content in one, and give it")
    try:
        with path.open("rb") as file:
            start = file.read(_HEAD_BYTES)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    if not start.strip():
        raise InputError(f"{path}: the file is empty; save or copy it again. {TAKES}.")
    if start.startswith(b"version https://git-lfs"):
        raise InputError(f"{path}: this is only a Git LFS pointer; fetch it with `git lfs pull`")
    return start


def _cells(line: str) -> list[str]:
    """Roughly, for telling one table from another. The table's own reader is exact."""
    cells = re.split(r"[,;\t|]", line) if re.search(r"[,;\t|]", line) else line.split()
    return [cell.strip().strip("\"'").strip().lower() for cell in cells]


def _has(cells: list[str], column: re.Pattern[str]) -> bool:
    return any(map(column.fullmatch, cells))


def _heads_layers(cells: list[str]) -> bool:
    """Another tool's table counts too, so that the reader says which column it lacks."""
    is_foreign = _has(cells, _NAME_COLUMN) and _has(cells, _COUNT_COLUMN)
    return is_foreign or _has(cells, _WORK_COLUMN)


def _only_calibrates(path: Path, what: str) -> InputError:
    return InputError(
        f"{path}: this is {what}, which does not describe a model. Give `init` the model or its "
        "benchmark's log, and then give this file to `profiler calibrate SCENARIO --from FILE "
        "--out FILE`. If it is a dataset, name its label column with --label."
    )
