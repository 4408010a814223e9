import pytest
import yaml

from devices.catalogue import entries
from tools.refit.links import refitted_links
from tools.refit.radios import walks_of, weak_against_strong, weak_signal_factor
from tools.validation import link_variation, radios


@pytest.mark.slow
def test_the_power_while_transferring_meets_its_targets_on_walks_left_out(shared):
    errors = radios.power_errors(shared, every=9).error.abs()
    assert errors.median() < 0.12
    assert errors.quantile(0.9) < 0.42


def test_round_trips_after_a_gap_follow_the_probes(shared):
    errors = radios.gap_errors(shared).set_index("kind").abs()
    for kind in ("in the tail", "asleep"):
        assert errors.loc[kind, "mean"].median() < 0.1
        assert errors.loc[kind, "no_drx"].median() > 0.5


def extremes(walks, column):
    ratios = weak_against_strong(walks, column)
    return round(min(ratios), 1), round(max(ratios), 1)


def test_a_weak_signal_lowers_the_rate_and_leaves_the_power_as_the_manual_says(shared):
    on_one_band = walks_of(shared).query("link != 'lte'")
    assert extremes(on_one_band, "bit_per_s") == (0.4, 0.8)
    assert extremes(on_one_band, "above_baseline_w") == (0.9, 1.1)
    assert round(weak_signal_factor(shared), 1) == 2.2


def test_the_catalogue_is_what_the_fit_gives(shared):
    for name, tree in refitted_links(shared).items():
        assert yaml.safe_load(entries("links")[name].read_text()) == tree


@pytest.mark.slow
def test_a_varying_link_is_nearer_than_a_steady_one_to_runs_left_out(shared):
    for errors in (link_variation.trip_errors(shared), link_variation.rate_errors(shared)):
        medians = errors.groupby("percentile").median()
        assert (medians.error < 0.75 * medians.steady).all()
