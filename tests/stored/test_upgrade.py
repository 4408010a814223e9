"""Results and decisions of earlier releases, as they load. The files are never remade."""

import json
import shutil
from dataclasses import fields
from pathlib import Path

import pytest
from pytest import approx

import profiler
from devices.specs.base import Source
from profiler.results.answer import Candidate
from profiler.results.decision import as_decision, as_verdict
from profiler.results.document import answers_of, save
from profiler.results.findings import EasiestFlip, Risk, Verdict
from profiler.results.rows import Row
from profiler.results.upgrade import upgraded_decision

HERE = Path(__file__).parent
FOLDERS = ["finished", "budgeted", "decided"]


def stored(folder, name="results.json"):
    return json.loads((HERE / folder / name).read_text())


def holds(new, old):
    """Whether all that is in the old tree is in the new one."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def rewritten(tmp_path, folder, name, change):
    shutil.copytree(HERE / folder, tmp_path, dirs_exist_ok=True)
    document = stored(folder, name)
    change(document)
    (tmp_path / name).write_text(json.dumps(document))
    return tmp_path


@pytest.mark.parametrize("folder", FOLDERS)
def test_nothing_is_lost_and_nothing_is_lacking(folder):
    results = profiler.load_results(HERE / folder)
    assert holds(results.to_dict(), stored(folder))
    assert all(row.keys() >= Row.__required_keys__ for row in results.rows)
    assert all(verdict.keys() >= Verdict.__required_keys__ for verdict in results.verdicts)


@pytest.mark.parametrize("folder", FOLDERS)
def test_upgraded_results_are_stored_and_loaded_unchanged(folder, tmp_path):
    results = profiler.load_results(HERE / folder)
    results.note("Mind this.", "warning")
    again = profiler.load_results(save(results, tmp_path))
    assert again == results
    assert again.warnings == ["Mind this."]


def test_each_case_has_the_limits_that_it_was_judged_by():
    results = profiler.load_results(HERE / "budgeted")
    tight, loose = answers_of(results)
    assert tight.limits == {"latency_p95": 0.005, "battery_per_day": 0.9}
    assert loose.limits == {"latency_p95": 0.06, "battery_per_day": 0.9}
    assert (tight.choice, tight.lead.strategy, loose.choice.strategy) == (None, "device", "device")
    assert (loose.chance, loose.draws, loose.is_sure) == (None, None, None)
    assert [one.private for one in loose.candidates] == [True, True, False]
    assert holds(results.verdicts[1], as_verdict(loose))


def test_with_no_budget_the_winners_are_the_picks(tmp_path):
    def unbudgeted(document):
        document["scenario"]["require"] = {}
        for verdict in document["verdicts"]:
            verdict["choice"] = None
        flip = {"constant": "link.rtt", "factor": 9, "plausible": False, "basis": None}
        document["verdicts"][1]["latency"] |= {"winner": "split", "easiest_flip": flip}

    folder = rewritten(tmp_path, "finished", "results.json", unbudgeted)
    clear, traded = answers_of(profiler.load_results(folder))
    assert (clear.picks, clear.lead.strategy) == ({"device": ["latency", "energy"]}, "device")
    assert (traded.picks, traded.lead) == ({"split": ["latency"], "device": ["energy"]}, None)
    assert traded.contests["latency"]["easiest_flip"].keys() == EasiestFlip.__required_keys__


def test_a_decision_is_the_one_answer_of_its_folder():
    results = profiler.load_results(HERE / "decided")
    (answer,) = answers_of(results)
    assert (answer.choice.strategy, answer.choice.servers) == ("server", 7)
    assert (answer.limits, answer.users.most_cost) == ({"latency_p95": 0.15}, 5000)
    assert [one.asks_server for one in answer.candidates] == [False, True]
    assert answer.choice.figures["sent"] == approx(20e3, rel=0.01)
    assert answer.risks[0].keys() == Risk.__required_keys__
    old = stored("decided", "decision.json")
    upgraded = upgraded_decision(old, results.rows)
    assert holds(upgraded, old)
    assert upgraded.keys() == as_decision(answer, results).keys()
    assert upgraded["strategies"][0].keys() >= {one.name for one in fields(Candidate)} - {"cuts"}


def test_a_rule_has_the_figures_of_each_segments_own_choice(tmp_path):
    def ruled(decision):
        decision["choice"] = None
        decision["rule"] = decision["strategies"][1] | {"strategy": "by segment"}

    folder = rewritten(tmp_path, "decided", "decision.json", ruled)
    (answer,) = answers_of(profiler.load_results(folder))
    assert (answer.choice, answer.lead.strategy) == (None, "server")
    assert answer.users.rule.figures["offloaded"] == approx(1 - 0.6 * 0.3)


def test_a_damaged_decision_is_named(tmp_path):
    folder = rewritten(tmp_path, "decided", "decision.json", lambda one: one.pop("segments"))
    with pytest.raises(profiler.InputError, match=r"decision\.json: damaged.*segments"):
        profiler.load_results(folder)


@pytest.mark.parametrize(
    ("written", "read"), [([1.2, 3], (1, 3)), ([0.2, 0.8], (0.2, 1)), ([2, 0.5], (0.5, 2))]
)
def test_a_stored_range_opens_and_encloses_its_value(written, read):
    assert Source.model_validate({"basis": "assumed", "range": written}).range == read
    with pytest.raises(ValueError, match="enclose 1"):
        Source.model_validate({"range": written})
