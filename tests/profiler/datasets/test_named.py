import gzip
import os
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

from profiler.base.errors import InputError
from profiler.datasets.encoder import Encoder
from profiler.datasets.inventory import list_datasets
from profiler.datasets.loader import load_dataset, rows_to_classify


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits"])
def test_bundled_datasets_have_their_listed_shape(name: str) -> None:
    found = load_dataset(name)
    shape = {"rows": found.rows, "features": found.features, "classes": found.classes}
    assert {"name": name, **shape, "where": "bundled"} in list_datasets()
    assert found.image == ((8, 8) if name == "digits" else None)


def test_a_name_is_classified_with_its_labels() -> None:
    iris = pickle.loads(pickle.dumps(load_dataset("iris")))
    rows, labels = rows_to_classify("iris", Encoder.fit(iris))
    assert rows[0].tolist() == [5.1, 3.5, 1.4, 0.2]
    assert labels is not None
    assert labels[::50].tolist() == [0, 1, 2]


def test_absent_rows_give_the_published_shape() -> None:
    usps = load_dataset("usps")
    assert (usps.rows, usps.features, usps.classes, usps.labels, usps.image) == (
        0,
        256,
        10,
        None,
        (16, 16),
    )
    assert "profiler datasets fetch usps" in str(usps.note)
    with pytest.raises(InputError, match="no rows here"):
        rows_to_classify("usps", Encoder.fit(usps))


def test_any_stored_file_has_a_name() -> None:
    path = Path(os.environ["SPLITWATT_DATA"], "steps.csv.gz")
    path.write_bytes(gzip.compress(b"f1,label\n4,0\n2,1\n"))
    path.with_name("broken.csv.gz").write_bytes(b"")
    entries = {entry["name"]: entry for entry in list_datasets()}
    assert entries["steps"] == {
        "name": "steps",
        "rows": 2,
        "features": 1,
        "classes": 2,
        "where": str(path),
    }
    assert "no rows" in entries["broken"]["problem"]
    assert entries["har"]["where"] == "absent"
    assert load_dataset("steps").name == load_dataset(str(path)).name == "steps"


@pytest.mark.parametrize(
    ("source", "message"), [("digts", "did you mean 'digits'"), ("no/such.csv", "no such file")]
)
def test_unknown_source(source: str, message: str) -> None:
    with pytest.raises(InputError, match=message):
        load_dataset(source)


def test_heavy_imports_wait() -> None:
    code = "import sys, profiler.datasets.loader as d; d.load_dataset('har'); "
    code += "print({'pandas', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
