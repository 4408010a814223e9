"""The tap, the reading of requests, the matching and the marking, each against a known answer."""

import numpy as np
import pytest

from profiler.audit.parties import halves, prepare
from profiler.audit.requests import read
from profiler.audit.scores import label_scores, repeat_scores
from profiler.audit.tap import record
from profiler.audit.transposition import Matcher, restore
from protocol import wire


def traffic(parties, name, encoding="float32"):
    return record(name, parties.part, parties.queries.x, encoding, np.random.default_rng(0))


@pytest.mark.parametrize(
    ("encoding", "error"), [("float32", 0), ("json", 1e-8), ("float16", 1e-3), ("uint8", 4e-3)]
)
@pytest.mark.parametrize(("name", "op", "keys"), [("server", "label", 1), ("split", "hidden", 5)])
def test_the_true_orders_undo_the_tapped_requests(digits, name, op, keys, encoding, error):
    requests, orders = traffic(digits, name, encoding)
    assert wire.decode(requests[0]).op == op
    assert len(np.unique(orders, axis=0)) == keys
    assert (
        np.abs(restore(read(requests).alone, orders) - digits.part.scaler(digits.queries.x)).max()
        <= error
    )


def test_masked_requests_are_uniform_in_binary_and_in_json(digits):
    binary, text = (
        read(traffic(digits, "masked", encoding).requests) for encoding in ("float32", "json")
    )
    assert np.array_equal(binary.together, text.together)
    assert np.histogram(binary.sent, 4, (0, 2**32))[0] / binary.sent.size == pytest.approx(
        [0.25] * 4, abs=0.01
    )


def test_the_halves_share_no_row_and_split_each_class():
    labels = np.repeat(["a", "b", "c"], [60, 30, 11])
    own, other = halves(labels, np.random.default_rng(0))
    assert sorted([*own, *other]) == list(range(101))
    assert np.unique(labels[own], return_counts=True)[1].tolist() == [30, 15, 5]


def test_the_stand_in_scaler_comes_from_the_devices_rows_alone():
    parties = prepare("wine", queries=1000, seed=1)
    assert np.array_equal(parties.part.scaler.high, parties.queries.x.max(axis=0))
    assert not np.array_equal(parties.part.scaler.high, parties.sample.x.max(axis=0))


def test_covariances_place_columns_whose_marginals_are_all_alike():
    rng = np.random.default_rng(0)
    mixing = rng.standard_normal((12, 4))
    mixing /= np.linalg.norm(mixing, axis=1, keepdims=True)
    sample, rows = 0.3 * rng.standard_normal((2, 3000, 4)) @ mixing.T
    key = rng.permutation(12)
    assert (Matcher(sample).orders(rows[:, key], 1, 0) == key).all()


def test_rows_are_told_apart_by_key():
    rng = np.random.default_rng(0)
    sample, rows = np.linspace(-0.8, 0.8, 10) + 0.05 * rng.standard_normal((2, 200, 10))
    orders = np.array([rng.permutation(10) for _ in range(4)])[rng.integers(4, size=200)]
    assert np.array_equal(Matcher(sample).orders(np.take_along_axis(rows, orders, 1), 4, 0), orders)


def test_the_best_method_is_reported_with_its_wilson_interval():
    scores = label_scores({"weak": np.arange(100) < 50, "strong": np.arange(100) < 81}, 0.5)
    assert (scores["best_method"], scores["label_accuracy"], scores["beats_chance"]) == (
        "strong",
        0.81,
        True,
    )
    assert scores["ci95"] == pytest.approx([0.7222, 0.8749], abs=1e-4)


def test_a_lucky_method_among_several_does_not_beat_chance():
    lucky = np.arange(100) < 63  # p = 0.006
    assert label_scores({"a": lucky}, 0.5)["beats_chance"]
    assert not label_scores(dict.fromkeys("abc", lucky), 0.5)["beats_chance"]


def test_equal_rows_are_one_record():
    scores = repeat_scores(
        np.array([[1.0], [1.0], [2.0], [3.0]]), np.arange(4), np.array([1, 0, 2, 0])
    )
    assert (scores["linked"], scores["chance"], scores["beats_chance"]) == (0.75, 0.5, False)
