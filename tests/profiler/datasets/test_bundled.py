import numpy as np
import pytest
from sklearn import datasets

from profiler.datasets.registry import BUNDLED
from profiler.datasets.sklearn_files import read_bundled


@pytest.mark.parametrize("name", BUNDLED)
def test_the_rows_and_names_are_those_that_scikit_learn_gives(name):
    bunch = getattr(datasets, f"load_{name}")()
    *features, label = read_bundled(name).columns
    assert [column.heading.name for column in features] == list(bunch.feature_names)
    assert np.array_equal(np.column_stack([column.values for column in features]), bunch.data)
    assert np.array_equal(label.values, bunch.target)
