"""Datasets by name, from a file, or as a shape alone; and their encoding as numbers."""

from profiler.datasets.dataset import Dataset, shape_dataset
from profiler.datasets.encoder import Encoder
from profiler.datasets.loading import list_datasets, load_dataset, rows_to_classify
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
