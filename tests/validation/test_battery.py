import pytest

from tools.validation import battery


def test_run_time_at_the_rates_not_fitted(shared):
    assert battery.fit(shared).resistance_ohm == pytest.approx(0.072, abs=0.001)
    errors = [error for _, _, error, _ in battery.figures(shared)]
    assert errors == pytest.approx([0.016, 0.015, 0.047, 0.045], abs=0.001)
    assert max(errors) < battery.TARGET
