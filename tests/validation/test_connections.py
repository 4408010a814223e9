import pytest

from tools.refit import wifi
from tools.validation import connections


def test_new_tls_connections_are_within_15_percent(shared):
    *figures, (_, _, round_trips_alone, _) = connections.tls_figures(shared)
    assert all(error < 0.15 for _, _, error, target in figures if target)
    assert round_trips_alone > 0.3


def test_wifis_power_follows_the_rail(shared):
    (_, _, left_out, _), _ = connections.rail_figures(shared)
    assert left_out < 0.1
    assert abs(connections.rail_errors(wifi.rail_of(shared), {}).median()) < 0.03


@pytest.mark.slow
def test_poor_wifi_is_within_a_factor_of_two_of_fleets_with_a_weak_signal(shared):
    weak = connections.fleet_times_s(shared).query("signal == 'weak'")
    assert len(weak) == 3
    assert (weak.ours_s / weak.network_mean_s).between(0.5, 2).all()
