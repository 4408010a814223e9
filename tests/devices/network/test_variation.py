import math

import numpy as np
import pytest

from devices.network.variation import STEP_S, Course, VaryingPipe, curve_of
from devices.specs.spread import Percentiles, Variation

Z90 = 1.2815516
Z99 = 2.3263479


def course(key="phone", **spread):
    return Course(Variation.model_validate({"p10": 0.5, "p90": 2} | spread), key)


def test_multiples_are_log_normal_between_percentiles_and_level_beyond():
    skewed = curve_of(Percentiles(p1=0.1, p5=0.4, p10=0.5, p90=2, p99=8))
    scores = [-9, -1.6448536, -Z90, 0, Z90 / 2, (Z90 + Z99) / 2, 9]
    by_hand = [0.1, 0.4, 0.5, 1, math.sqrt(2), 4, 8]
    assert list(map(skewed.multiple_of, scores)) == pytest.approx(by_hand)


def test_without_p1_and_p99_the_curve_goes_on():
    curve = curve_of(Percentiles(p10=0.5, p90=2))
    assert curve.multiple_of(9) == pytest.approx(2 ** (Z99 / Z90))
    assert curve.multiple_of(-9) == pytest.approx(0.5 ** (Z99 / Z90))


@pytest.mark.parametrize(("quick", "slow"), [("0 %", 1), ("40 %", 0.6)])
def test_a_course_has_its_percentiles_and_its_spells_last(quick, slow):
    one = course(lasts=f"{20 * STEP_S} s", quick=quick)
    multiples = np.array([one.in_step(step) for step in range(40_000)])
    assert np.quantile(multiples, [0.1, 0.5, 0.9]) == pytest.approx([0.5, 1, 2], rel=0.06)
    logs = np.log(multiples)
    correlations = [np.corrcoef(logs[:-lag], logs[lag:])[0, 1] for lag in (1, 20, 40)]
    assert correlations == pytest.approx([slow, slow / math.pi, 0], abs=0.05)


def test_the_state_depends_on_key_and_time_but_not_on_what_was_asked_before():
    times_s = [0, 0.6, 77, 1e7]
    forward = list(map(course().at, times_s))
    assert list(map(course().at, times_s[::-1])) == forward[::-1]
    assert list(map(course("another").at, times_s)) != forward


class HalfThenDouble:
    def in_step(self, step):
        return 2 if step else 0.5


def test_a_transfer_takes_each_rate_in_turn():
    pipe = VaryingPipe(8000, HalfThenDouble())
    assert pipe.finish_s(0.1, 100) == pytest.approx(0.3)
    left = 1000 - 500 * (STEP_S - 0.1)
    assert pipe.finish_s(0.1, 1000) == pytest.approx(STEP_S + left / 2000)


def test_a_transfer_of_years_ends_and_keeps_its_rate():
    assert VaryingPipe(8, HalfThenDouble()).finish_s(1, 1e9) == pytest.approx(1 + 5e8)
