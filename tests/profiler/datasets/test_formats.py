import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from profiler.base.errors import InputError
from profiler.datasets.encoder import Encoder
from profiler.datasets.loader import load_dataset

Write = Callable[[str | bytes], str]

X = np.array([[0.5, 0], [0, -2], [0, 0]])
ARFF = (
    "% note\n@RELATION r\n@attribute 'a b' REAL\n@attribute c numeric\n@attribute k {'1','-1'}\n"
    "@data\n0.5,0,'1'\n0, -2, -1 % note\n-0,0,1\n"
)
LIBSVM = "+1 1:0.5\n-1 2:-2 # note\n+1\n"


def npz(**arrays: Any) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, **arrays)
    return buffer.getvalue()


SAME: dict[str, str | bytes] = {
    "arff": ARFF,
    "libsvm": LIBSVM,
    "libsvm from 0": "1 0:0.5\n-1 1:-2\n1\n",
    "npz": npz(X=X, y=[1, -1, 1]),
    "npz with no names": npz(arr_0=X, arr_1=[1.0, -1.0, 1.0]),
    "npz of one matrix": npz(table=np.column_stack([X, [1, -1, 1]])),
}


@pytest.mark.parametrize("form", SAME)
def test_formats_agree_with_csv(write: Write, form: str) -> None:
    dataset = load_dataset(write(SAME[form]))
    assert Encoder.fit(dataset).transform(dataset).tolist() == X.tolist()
    assert dataset.digest == load_dataset(write("0.5,0,1\n0,-2,-1\n0,0,1\n")).digest
    assert dataset.digest != load_dataset(write("0.5,0,1\n0,-2,-1\n0,0,-1\n")).digest


REFUSED: list[tuple[str | bytes, str]] = [
    (ARFF + "1,2\n", "line 10: expected 3 values"),
    (ARFF + "1,2,7\n", "line 10.*not among the declared values"),
    (ARFF + "1,x,1\n", "line 10.*not a number"),
    (ARFF + "{0 1}\n", "line 10: sparse ARFF"),
    (LIBSVM + "1 1:x\n", "line 4: '1:x' is not index:value"),
    (LIBSVM + "1 1:2 1:3\n", "line 4: index 1 appears twice"),
    (LIBSVM + "1 999999999:1\n", "over the limit"),
    (npz(X=X, y=np.array([1, "a", None], dtype=object)), "not objects"),
    (npz(X=X, y=[1, 2]), "expected 3 labels"),
    (npz(X=X + np.inf, y=[1, 2, 1]), "row 1, column 1: infinity"),
    (npz(train=X, test=X), "expected a matrix of numbers and its labels"),
]


@pytest.mark.parametrize(("content", "message"), REFUSED, ids=[message for _, message in REFUSED])
def test_a_bad_file_is_refused(write: Write, content: str | bytes, message: str) -> None:
    with pytest.raises(InputError, match=message):
        load_dataset(write(content))


@pytest.mark.parametrize(
    ("file", "features", "missing", "counts"),
    [
        ("as-published/sat.trn", 36, 0, {1: 1072, 2: 479, 3: 961, 4: 415, 5: 470, 7: 1038}),
        ("as-published/heart_scale", 13, 0, {-1: 150, 1: 120}),
        ("as-published/vote.arff", 16, 392, {"democrat": 267, "republican": 168}),
        ("as-published/winequality-red.csv", 11, 0, {3: 10, 4: 53, 5: 681, 6: 638, 7: 199, 8: 18}),
        ("as-published/crx.data", 15, 67, {"+": 307, "-": 383}),
        ("australian.csv.gz", 14, 0, {0: 383, 1: 307}),
        pytest.param(
            "usps.csv.gz",
            256,
            0,
            dict(enumerate([1553, 1269, 929, 824, 852, 716, 834, 792, 708, 821])),
            marks=pytest.mark.slow,
        ),
    ],
)
def test_published_files(
    shared: Path, file: str, features: int, missing: int, counts: dict[Any, int]
) -> None:
    dataset = load_dataset(str(shared / "datasets" / file))
    assert (dataset.rows, dataset.features, dataset.classes) == (
        sum(counts.values()),
        features,
        len(counts),
    )
    assert dataset.labels is not None
    assert dict(zip(*np.unique(dataset.labels, return_counts=True), strict=True)) == counts
    assert sum(np.isnan(column.values).sum() for column in dataset.columns) == missing
