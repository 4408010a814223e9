"""The datasets that come with scikit-learn, read from its files, as importing it takes a second."""

from importlib.metadata import distribution
from typing import NamedTuple

import numpy as np

from profiler.datasets.dataset import Table
from profiler.datasets.matrices import matrix_columns


class _File(NamedTuple):
    name: str
    features: list[str]
    header_lines: int = 1


_IRIS = [f"{part} {side} (cm)" for part in ("sepal", "petal") for side in ("length", "width")]
_WINE = (
    "alcohol malic_acid ash alcalinity_of_ash magnesium total_phenols flavanoids "
    "nonflavanoid_phenols proanthocyanins color_intensity hue od280/od315_of_diluted_wines proline"
)
_NUCLEUS = (
    "radius,texture,perimeter,area,smoothness,compactness,concavity,concave points,symmetry,"
    "fractal dimension"
)
_CANCER = [
    form.format(measure)
    for form in ("mean {}", "{} error", "worst {}")
    for measure in _NUCLEUS.split(",")
]
_PIXELS = [f"pixel_{row}_{column}" for row in range(8) for column in range(8)]
_FILES = {
    "iris": _File("iris.csv", _IRIS),
    "wine": _File("wine_data.csv", _WINE.split()),
    "breast_cancer": _File("breast_cancer.csv", _CANCER),
    "digits": _File("digits.csv.gz", _PIXELS, header_lines=0),
}


def read_bundled(name: str) -> Table:
    """The rows and names that `sklearn.datasets.load_NAME` gives, with the labels last."""
    file = _FILES[name]
    path = distribution("scikit-learn").locate_file(f"sklearn/datasets/data/{file.name}")
    matrix = np.loadtxt(str(path), delimiter=",", skiprows=file.header_lines)
    columns = matrix_columns(matrix, [*file.features, "label"])
    return Table(name, columns, ("Bundled with scikit-learn.",), label_is_last=True)
