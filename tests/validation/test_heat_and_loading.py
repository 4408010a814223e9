"""The fits of heat and loading, on made-up data whose answer is known, and on the real runs."""

import numpy as np
from pytest import approx

from tools.validation import heat, load_times


def test_the_fit_of_heat_recovers_the_model_that_made_a_run():
    run = heat.Run(heat.Fit(0.6, 50).speeds(400), began_cool=True)
    assert heat.fit([run]) == approx((0.6, 50), rel=0.02)


def test_a_growing_context_is_not_taken_for_heat():
    rates = np.tile(np.linspace(40, 30, 60), 10)
    assert heat.without_context(rates) == approx(40, rel=1e-6)


def test_the_fit_of_loading_recovers_a_line():
    loads = [load_times.Load("", "npu", size, 0.1 + size * 2e-9, True) for size in (1e6, 5e7, 2e8)]
    assert load_times.fit(loads, "npu") == approx((0.1, 2e-9), rel=1e-3)


def test_heat_is_predicted_for_runs_left_out(shared):
    errors = {statistic: error for _, statistic, error, _ in heat.figures(shared)}
    assert errors["speed in each 30 s, median"] < 0.1
