"""What whole audits find, in sound deployments and in broken ones."""

from dataclasses import replace

import numpy as np
import pytest

from profiler.audit import tap
from profiler.audit.parties import prepare
from profiler.audit.scores import run_audit
from profiler.report.figures import audit as pictures
from protocol.elm import ring


def results(audit):
    return {row["strategy"]: row for row in audit.document["results"]}


def accuracies(row):
    return {name: method["accuracy"] for name, method in row["methods"].items()}


def test_the_cipher_hides_digits_from_one_query_but_not_from_many(digits_audit):
    split = results(digits_audit)["split"]
    found = accuracies(split)
    assert found["as_sent"] < 0.2 < found["sorted"] < 0.35
    assert split["label_accuracy"] == found["matched"] > 0.85
    assert split["positions_found"] > 0.7
    assert split["repeats"]["linked"] == 1


def test_a_plain_request_gives_all_away_and_no_request_nothing(digits_audit):
    server, device = (results(digits_audit)[name] for name in ("server", "device"))
    assert server["label_accuracy"] == pytest.approx(server["plaintext_accuracy"], abs=0.01)
    assert server["plaintext_accuracy"] > 0.96
    assert device["label_accuracy"] == device["majority_rate"] == pytest.approx(0.11, abs=0.015)


def test_fresh_pads_give_nothing_away(digits_audit):
    masked = results(digits_audit)["masked"]
    assert masked["label_accuracy"] <= masked["majority_rate"] + 0.03
    assert masked["repeats"]["linked"] < 0.01
    assert not masked["beats_chance"] and not masked["repeats"]["beats_chance"]


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["float32", "json"])
def test_a_reused_pad_is_caught(digits, monkeypatch, encoding):
    pad = tap.pad_source(np.random.default_rng(0))()
    monkeypatch.setattr(tap, "pad_source", lambda rng: lambda: pad)
    masked = results(run_audit(digits, ["masked"], encoding))["masked"]
    assert masked["beats_chance"] and masked["label_accuracy"] > 0.9
    assert masked["repeats"]["linked"] == 1


def test_a_mask_of_zeros_is_caught_in_one_query(monkeypatch):
    monkeypatch.setattr(ring, "mask_of", lambda seed, features: np.zeros(features, np.uint32))
    masked = results(run_audit(prepare("iris", queries=75, seed=1), ["masked"]))["masked"]
    assert accuracies(masked)["sorted"] > 0.9


@pytest.mark.slow
def test_a_result_depends_on_the_seed_and_not_on_the_other_strategies():
    def split(seed, *others):
        return results(run_audit(prepare("iris", queries=75, seed=seed), [*others, "split"]))[
            "split"
        ]

    assert split(1) == split(1, "masked") != split(2)


@pytest.mark.slow
def test_pictures_show_the_digits_recovered_from_split_alone(digits, digits_audit, tmp_path):
    figure = pictures.draw(replace(digits, name=r"$\nonsense{$"), digits_audit)
    pictures.save(figure, tmp_path / "audit.png")  # the name would be an error as mathtext
    strips = np.reshape([axes.images[0].get_array() for axes in figure.axes], (7, -1))
    titles = [axes.get_ylabel() for axes in figure.axes[::10]]
    errors = dict(
        zip(titles, np.abs(strips - digits.queries.x[:10].ravel()).mean(axis=1), strict=True)
    )
    assert errors["original"] == 0
    assert errors["split: recovered"] < 1 and errors["masked: recovered"] > 4  # of 16 levels


@pytest.mark.slow
def test_split_gives_usps_away(shared, monkeypatch):
    monkeypatch.setenv("SPLITWATT_DATA", str(shared / "datasets"))
    parties = prepare("usps", queries=1000, seed=1)
    smaller = replace(parties, sample=parties.sample.at(np.arange(1500)))  # quicker, and no easier
    assert results(run_audit(smaller, ["split"]))["split"]["label_accuracy"] >= 0.9
