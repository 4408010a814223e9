import numpy as np
import pandas as pd
import pytest

from tools.refit.field import UPLOAD_WAIT, fit_upload_wait, trip_of
from tools.validation import field

CARRIERS = ("atnt", "tmobile", "verizon")


def test_shares_count_runs_and_leave_out_groups_that_are_too_small():
    runs = {"link": ["lte"] * 10 + ["5g"] * 9, "met": [True] * 3 + [False] * 16}
    judged = pd.DataFrame(runs).assign(codec="raw", budget_s=1, stated=0.5)
    assert field.shares(judged, "link").error.tolist() == pytest.approx([0.2])


def test_a_nearly_dead_link_misses_every_budget(shared):
    dead = field.cloud_runs(shared).query("frames < 5")
    assert len(dead) > 10
    assert np.isinf(dead.latency_p95_s).all()


@pytest.mark.parametrize("carrier", CARRIERS)
def test_an_upload_waits_about_one_round_trip_whichever_carrier_is_left_out(shared, carrier):
    wait = fit_upload_wait(trip_of(shared).without(carrier))
    assert wait == pytest.approx(UPLOAD_WAIT, abs=0.3)


@pytest.mark.slow
def test_the_wait_removes_the_bias_from_another_apps_uploads(shared):
    assert abs(field.lone_upload_errors(shared).median()) < 0.1
    assert field.lone_upload_errors(shared, upload_wait=None).median() < -0.2


@pytest.mark.slow
def test_the_wait_brings_runs_much_nearer_to_the_tests_of_their_spot(shared):
    error = field.same_spot_errors(shared).p50.abs().median()
    assert error < 0.6 * field.same_spot_errors(shared, upload_wait=None).p50.abs().median()


@pytest.mark.slow
def test_the_share_of_users_is_within_ten_points_of_the_carriers_together(shared):
    judged = field.for_all_users(shared, field.cloud_runs(shared).query("link != '5g-mmwave'"))
    assert field.shares(judged, "link").error.abs().mean() < 0.1


@pytest.mark.slow
def test_one_users_range_holds_most_real_runs(shared):
    judged = field.for_one_user(shared, field.cloud_runs(shared).query("link != '5g-mmwave'"))
    assert 0.8 <= field.share_in_range(judged) <= 0.97
