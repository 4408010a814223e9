"""The datasets that have names, and where their rows are kept."""

import os
from pathlib import Path
from typing import NamedTuple

import platformdirs

SUFFIX = ".csv.gz"


class Published(NamedTuple):
    """A dataset's published shape. One with no OpenML id comes with scikit-learn."""

    rows: int
    features: int
    classes: int
    openml_id: int | None = None
    image: tuple[int, int] | None = None


PUBLISHED = {
    "iris": Published(150, 4, 3),
    "wine": Published(178, 13, 3),
    "breast_cancer": Published(569, 30, 2),
    "digits": Published(1797, 64, 10, image=(8, 8)),
    "australian": Published(690, 14, 2, openml_id=40981),
    "satimage": Published(6435, 36, 6, openml_id=182),
    "usps": Published(9298, 256, 10, openml_id=41082, image=(16, 16)),
    "isolet": Published(7797, 617, 26, openml_id=300),
    "har": Published(10299, 561, 6, openml_id=1478),
}
BUNDLED = tuple(name for name, published in PUBLISHED.items() if published.openml_id is None)


def data_folder() -> Path:
    """Return the folder of named datasets: $SPLITWATT_DATA, or else one in the user's cache."""
    if chosen := os.environ.get("SPLITWATT_DATA"):
        return Path(chosen).expanduser()
    return platformdirs.user_cache_path("splitwatt") / "datasets"


def stored_path(name: str) -> Path:
    """Return the path at which a named dataset is kept, whether or not it is there."""
    return data_folder() / f"{name}{SUFFIX}"


def stored_names() -> list[str]:
    """List the datasets that are in the data folder."""
    return sorted(path.name.removesuffix(SUFFIX) for path in data_folder().glob(f"[!.]*{SUFFIX}"))


def all_names() -> list[str]:
    """List the published datasets, and then any others that are in the data folder."""
    return list(dict.fromkeys([*PUBLISHED, *stored_names()]))
