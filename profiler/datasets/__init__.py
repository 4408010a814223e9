"""Datasets by name, from a file, or as a shape alone; and their encoding as numbers."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from profiler.datasets.dataset import Dataset, shape_dataset
    from profiler.datasets.encoder import Encoder
    from profiler.datasets.inventory import list_datasets
    from profiler.datasets.loading import load_dataset, rows_to_classify
    from profiler.datasets.openml import fetch_dataset

__all__ = [
    "Dataset",
    "Encoder",
    "fetch_dataset",
    "list_datasets",
    "load_dataset",
    "rows_to_classify",
    "shape_dataset",
]

# Imported when first used, so that `datasets list` does not wait for numpy.
_HOMES = {
    "Dataset": "dataset",
    "Encoder": "encoder",
    "fetch_dataset": "openml",
    "list_datasets": "inventory",
    "load_dataset": "loading",
    "rows_to_classify": "loading",
    "shape_dataset": "dataset",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'profiler.datasets' has no attribute {name!r}")
    return getattr(import_module(f"profiler.datasets.{_HOMES[name]}"), name)
