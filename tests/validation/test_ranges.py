"""The stated ranges of a model's time hold on families that were not seen, and are not too wide."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from profiler.models.layered import measurements
from tools.refit import graphs, ranges
from tools.refit.reference import Setting, stored_counts
from tools.validation.ranges import Unseen, summary

PHONE = Setting("phone", "cpu", "fp32")


def rows_of(misses, setting=PHONE):
    """Each miss is that of a family of its own."""
    place = {"setting": " ".join(setting), "unit": setting.unit}
    return pd.DataFrame({"family": range(len(misses)), "miss": misses, **place})


def test_the_bound_counts_the_next_family():
    # Of 25 families, 0.9 x 25 = 22.5 must be inside, so it is the 23rd of the 24 that are known.
    assert ranges.bound(rows_of(range(1, 25))) == 23


def test_a_large_family_has_one_vote():
    rows = rows_of(range(1, 25))
    assert ranges.bound(pd.concat([rows, *[rows[:1]] * 500], ignore_index=True)) == 23


def test_too_few_families_give_no_bound():
    with pytest.raises(ValueError, match="8 families are too few"):
        ranges.bound(rows_of(range(8)))


def test_a_phone_with_no_rows_takes_after_its_unit():
    gpu = PHONE._replace(unit="gpu")
    rows = pd.concat([rows_of([0.1] * 12), rows_of([0.5] * 12, gpu)], ignore_index=True)
    new = [PHONE._replace(machine="new"), gpu._replace(machine="new")]
    found = ranges.factors(rows, [PHONE, gpu, *new])
    # The units' means are (1.2 + 0.9) / 15 and (6 + 0.9) / 15. The known GPU's is (6 + 1.38) / 15.
    assert np.log([found[one] for one in new]) == approx(np.array([0.14, 0.46]) * 0.5 / 0.492)


@pytest.fixture(scope="module")
def unseen(shared):
    return Unseen(shared)


def assert_hold(rows):
    """A unit has few families, so its own share is allowed to stray further."""
    for group, own in rows.groupby("group"):
        found = summary(own)
        assert found["of_cases"] >= 0.85, group
        assert found["of_families"] >= 0.85, group
        for unit, of_unit in own.groupby("unit"):
            assert summary(of_unit)["of_families"] >= 0.75, (group, unit)


@pytest.mark.slow
def test_ranges_from_counts_hold(unseen):
    rows = unseen.counted_rows()
    assert_hold(rows)
    widths = rows.groupby(["group", "unit"]).factor.median()
    assert widths["CNNs", "CPU"] < 1.4
    assert widths["CNNs", "GPU"] < 1.45
    assert widths["CNNs", "NPU"] < 2
    assert widths["transformers"].max() < 3


@pytest.mark.slow
def test_ranges_of_scaled_times_hold(unseen):
    assert_hold(unseen.scaled_rows())
    for name, fitted in unseen.constants().items():
        assert fitted <= getattr(measurements, name) < 1.25 * fitted


@pytest.mark.slow
@pytest.mark.parametrize("graph", ["resnet18", "mit-b0", "whisper-tiny-decoder"])
def test_the_stored_counts_are_current(shared, graph):
    assert graphs.counted(shared, graph) == stored_counts()[graph]
