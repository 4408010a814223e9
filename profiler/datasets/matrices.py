"""Formats that hold a matrix of numbers and set its labels apart: LIBSVM and NumPy's .npz."""

import io
import math
import re
import zipfile
import zlib
from collections.abc import Sequence

import numpy as np

from profiler.base.errors import InputError
from profiler.datasets.cells import CellReader, categories_column, parse_number
from profiler.datasets.dataset import (
    Column,
    Floats,
    Heading,
    Labels,
    Table,
    check_bytes,
    check_size,
    listing,
)

_LIBSVM_LINE = re.compile(r"[^\s:;]+(\s+(qid|\d+):[^\s:]+)+\s*(#.*)?")
_FEATURE_ARRAYS = ("x", "data", "features")
_LABEL_ARRAYS = ("y", "label", "labels", "target", "class")


def is_libsvm(lines: list[str]) -> bool:
    """Whether the first line with more than a label is `label index:value ...`."""
    rows = (line for line in lines if not line.startswith("#") and re.search(r"[\s,;]", line))
    first = next(rows, "")
    return bool(_LIBSVM_LINE.fullmatch(first)) and "," not in "".join(first.split()[1:])


def read_libsvm(source: str, lines: list[str]) -> Table:
    """`lines` are the file's lines, stripped. scikit-learn's reader names no line when it fails."""
    labels: dict[int, str] = {}
    rows: list[dict[int, float]] = []
    for number, line in enumerate(lines, 1):
        if tokens := line.partition("#")[0].split():
            place = f"{source}, line {number}"
            if re.search("[:,]", tokens[0]):
                raise InputError(f"{place}: expected one label first, not {tokens[0]!r}. Add it.")
            labels[number] = tokens[0]
            rows.append(_pairs(place, tokens[1:]))
    first = 0 if any(0 in row for row in rows) else 1
    width = max(max(row, default=0) for row in rows) + 1 - first
    check_size(source, len(rows), width)
    matrix = np.zeros((len(rows), width + first))
    for values, row in zip(matrix, rows, strict=True):
        values[list(row)] = list(row.values())
    label = CellReader(source, list(labels)).infer(Heading(width + 1), list(labels.values()))
    understood = (f"LIBSVM, with indices from {first}; absent values are 0.",)
    columns = (*matrix_columns(matrix[:, first:]), label)
    return Table(source, columns, understood, list(labels), label_is_last=True, sparse=True)


def _pairs(place: str, tokens: Sequence[str]) -> dict[int, float]:
    row: dict[int, float] = {}
    for token in tokens:
        index, _, text = token.partition(":")
        if index == "qid":
            continue
        value = None if "," in text else parse_number(text)
        if not re.fullmatch("[0-9]{1,12}", index) or value is None or math.isinf(value):
            raise InputError(
                f"{place}: {token[:60]!r} is not index:value with a finite number, as in 3:0.5. Correct it."
            )
        if int(index) in row:
            raise InputError(
                f"{place}: index {index} appears twice. Remove one, or put each row on its own line."
            )
        row[int(index)] = value
    return row


def read_npz(source: str, content: bytes) -> Table:
    """Read the features, and any labels, from the bytes of a NumPy .npz file."""
    arrays = _arrays(source, content)
    x = _pick(arrays, _FEATURE_ARRAYS, [name for name, array in arrays.items() if array.ndim >= 2])
    vectors = [name for name, array in arrays.items() if array.ndim == 1 and name != x]
    y = _pick(arrays, _LABEL_ARRAYS, vectors)
    lacks_labels = y is None and len(arrays) > 1
    if x is None or lacks_labels or arrays[x].ndim < 2 or arrays[x].dtype.kind not in "biuf":
        raise InputError(
            f"{source}: expected a matrix of numbers and its labels, but found "
            f"{listing(f'{name} {array.shape}' for name, array in arrays.items())}. Use numpy.savez(file, X=X, y=y)."
        )
    rows, width = len(arrays[x]), math.prod(arrays[x].shape[1:])
    check_size(source, rows, width)
    columns = matrix_columns(arrays[x].reshape(rows, width).astype(np.float64))
    understood = f"NumPy .npz, with the rows in {x!r}"
    if y is not None:
        understood += f" and the labels in {y!r}"
        columns += (_label_column(f"{source}, array {y!r}", arrays[y], rows, Heading(width + 1)),)
    table = Table(source, columns, (f"{understood}.",), label_is_last=y is not None)
    for column in columns:
        if (infinite := np.flatnonzero(np.isinf(column.values))).size:
            raise InputError(
                f"{table.place(infinite[0])}, {column.heading}: infinity. Use NaN for a missing value."
            )
    return table


def matrix_columns(matrix: Floats, names: Sequence[str] | None = None) -> tuple[Column, ...]:
    """Split a matrix into columns that are numbered from 1, and named if `names` is given."""
    return tuple(
        Column(Heading(index + 1, names[index] if names else None), values)
        for index, values in enumerate(np.ascontiguousarray(matrix.T))
    )


def _arrays(source: str, content: bytes) -> dict[str, Labels]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = archive.infolist()
        if not members or not all(member.filename.endswith(".npy") for member in members):
            raise InputError(
                f"{source}: workbooks and zip archives are not read. Save the table as CSV (UTF-8)."
            )
        check_bytes(source, sum(member.file_size for member in members))
        with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
            return {name: np.asarray(arrays[name]) for name in arrays.files}
    except (ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{source}: cannot read the arrays ({error}). Save them again, as numbers or strings and not objects."
        ) from None


def _pick(arrays: dict[str, Labels], usual: Sequence[str], fitting: list[str]) -> str | None:
    """The one array with a usual name, else the only one of a fitting shape."""
    found = [name for name in arrays if name.casefold() in usual] or fitting
    return found[0] if len(found) == 1 else None


def _label_column(place: str, labels: Labels, rows: int, heading: Heading) -> Column:
    if labels.shape not in ((rows,), (rows, 1)) or labels.dtype.kind not in "biufUS":
        raise InputError(
            f"{place}: expected {rows} labels, a number or string for each row, but found {labels.dtype} of shape "
            f"{labels.shape}. If they are one-hot, save their argmax."
        )
    if labels.dtype.kind in "biuf":
        return Column(heading, labels.ravel().astype(np.float64))
    words = labels.ravel()
    if labels.dtype.kind == "S":
        words = np.strings.decode(words, "utf-8", "backslashreplace")
    return categories_column(heading, [str(word) or None for word in words])
