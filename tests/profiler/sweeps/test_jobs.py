import gc
import json
import multiprocessing
import os
import signal
import sys
from collections import Counter

import pytest

import profiler
from profiler.base.errors import InputError, RunError
from profiler.models import elm
from profiler.models.setup import PRICED
from profiler.sweeps.processes import Processes
from profiler.sweeps.tasks import tasks_of
from profiler.sweeps.workers import WorkerLost, Workers
from protocol.elm.trainer import DevicePart

forks = pytest.mark.skipif(
    sys.platform != "linux", reason="workers must inherit the test's own functions"
)


@pytest.mark.usefixtures("little_effort")
def test_two_jobs_write_what_one_does(study):
    study.with_every_input(25)
    expected = study.expected()
    study.simulate(explain=True, jobs=2, out=study.out)
    assert study.stored() == expected
    results = json.loads(expected)
    trained = {row["dataset"] for row in results["results"] if row["accuracy"] is not None}
    assert (len(results["results"]), trained, results["errors"]) == (24, {"steps", "mine"}, [])
    assert sum("har runs on its published shape" in note for note in results["notes"]) == 1
    assert multiprocessing.active_children() == []


@pytest.mark.slow
def test_workers_that_start_afresh_agree_too(study, monkeypatch):
    study.with_every_input()
    monkeypatch.setattr(elm.LearningMachine, "runs_threads", True)
    assert study.simulate(jobs=2).to_json() == study.simulate().to_json()


def test_batches_of_predictions_keep_their_order():
    rtts = [f"{ms} ms" for ms in range(1, 41)]
    scenario = profiler.load_scenario(
        {"link": "wired", "sweep": {"link.rtt": rtts, "model.hidden": [10, 100, 999]}}
    )
    assert profiler.predict(scenario, jobs=3).to_json() == profiler.predict(scenario).to_json()


@pytest.mark.slow
@forks
@pytest.mark.parametrize("jobs", [1, 2, 3])
def test_a_model_is_trained_once_and_then_let_go(study, monkeypatch, jobs):
    log, train, held = study.root / "trained", elm.train, []

    def logged(*arguments, **options):
        with log.open("a") as file:
            file.write(f"{options['hidden']}\n")
        return train(*arguments, **options)

    def models():
        return sum(type(each) is DevicePart for each in gc.get_objects())

    monkeypatch.setattr(elm, "train", logged)
    sizes = list(range(10, 22))
    study.write(
        sweep={"link.rtt": ["1 ms", "2 ms", "3 ms"], "model.hidden": sizes}
    )  # the model varies fastest
    before = models()
    study.simulate(
        jobs=jobs, progress=lambda done, total: done % 4 or held.append(models() - before)
    )
    assert Counter(map(int, log.read_text().split())) == dict.fromkeys(sizes, 1)
    assert max(held) <= jobs + 3


@pytest.mark.parametrize(
    ("cue", "jobs", "text"),
    [
        ("raise", 1, "cued.py, line 23: KeyError: 'on cue'"),
        ("raise", 2, "cued.py, line 23: KeyError: 'on cue'"),
        ("quit", 1, "cued.py, line 25: SystemExit: 0"),
        ("quit", 2, "cued.py, line 25: SystemExit: 0"),
        ("die", 2, "its worker died (exit status 7)"),
    ],
)
def test_one_case_fails_and_the_rest_go_on(study, cue, jobs, text):
    whole = study.simulate()
    study.cue(f"{cue}-2")
    results = study.simulate(jobs=jobs, out=study.out)
    (error,) = results.errors
    assert (error["case"], error["dataset"]) == ({"transport.timeout": 2}, "steps")
    assert error["error"].endswith(text)
    assert results.rows == [row for row in whole.rows if row["case"] != error["case"]]

    study.clear()
    assert study.simulate(jobs=jobs, out=study.out).to_json() == whole.to_json()
    assert study.ran() == [2]


@pytest.mark.slow
def test_the_command_reports_a_failed_case(study):
    study.cue("die-3")
    command = study.start("--jobs", "2", "--json")
    output, messages = command.communicate()
    assert command.returncode == 1
    assert [error["case"] for error in json.loads(output)["errors"]] == [{"transport.timeout": 3}]
    assert "1 of 4 cases failed" in messages
    assert "Traceback" not in messages


def test_a_model_that_cannot_be_trained_fails_only_its_cases(study, monkeypatch):
    def prepare(model, index, original=elm.LearningMachine.prepare):
        if model.spec.hidden == 11:
            raise MemoryError("no room")
        return original(model, index)

    monkeypatch.setattr(elm.LearningMachine, "prepare", prepare)
    study.write(sweep={"model.hidden": [11, 12], "link.rtt": ["1 ms", "2 ms"]})
    results = study.simulate()
    assert [(e["case"]["model.hidden"], e["error"]) for e in results.errors] == [
        (11, "MemoryError: no room")
    ] * 2
    assert [row["case"]["model.hidden"] for row in results.rows] == [12] * 4


@pytest.mark.slow
def test_a_killed_worker_costs_only_its_own_case(study):
    expected = study.expected(by_command=True)
    study.cue("wait-1")
    study.cue("wait-2")
    command = study.start("--jobs", "2", "--out", study.out)
    os.kill(study.waiting(2)[0], signal.SIGKILL)
    study.waiting(3)
    (study.cues / "wait-1").unlink()
    (study.cues / "wait-2").unlink()
    command.communicate()
    assert command.returncode == 0
    assert study.stored() == expected
    assert study.ran(with_draws=True) in ([1, 1, 2, 3, 4], [1, 2, 2, 3, 4])

    study.clear()
    # What the report added does not make the results another run's.
    study.simulate(draws=True, out=study.out)
    assert study.ran() == []


@pytest.mark.parametrize(("cue", "jobs"), [("raise", 1), ("raise", 2), ("die", 2)])
@pytest.mark.usefixtures("little_effort")
def test_a_failed_explanation_keeps_the_rows(study, cue, jobs):
    study.cue(f"{cue}-priced-2")
    results = study.simulate(explain=True, jobs=jobs)
    assert results.rows == study.simulate(draws=True).rows
    assert ("on cue" if cue == "raise" else "worker died") in next(
        n for n in results.notes if "incomplete" in n
    )


def test_an_input_that_changes_in_mid_run_stops_it(study):
    def edit(done, total):
        with (study.inputs / "steps.csv").open("a") as file:
            file.write("1,1,1,1,1,a\n")

    with pytest.raises(RunError, match=r"steps\.csv: it changed during the run"):
        study.simulate(progress=edit, out=study.out)
    assert not (study.out / "results.json").exists()


def _twice_unless_first(tasks, number, flag):
    if number == 1 and not flag.exists():
        flag.touch()
        os._exit(1)
    return 2 * number


@forks
def test_other_work_also_outlives_its_worker(study):
    tasks, flag = tasks_of(study.load(), PRICED)[:1], study.root / "died"
    with Processes(2, [], fork=True) as workers:
        assert list(workers.each(_twice_unless_first, [(tasks, n, flag) for n in range(5)])) == [
            0,
            2,
            4,
            6,
            8,
        ]
    assert flag.exists()


@pytest.mark.parametrize(
    ("changes", "text"),
    [
        (
            {"sweep": {"seed": list(range(600)), "model.hidden": list(range(1, 601))}},
            r"360,000 cases.* 250,000",
        ),
        ({"workload": {"phones": 10_001}}, r"workload\.phones.*10,?000"),
        (
            {"workload": {"phones": 10_000, "inferences": 9999}},
            r"100,000,000 inferences.* 50,000,000",
        ),
        (
            {"sweep": {"model.hidden": [10, 10**7]}},
            r"10,000,000 neurons need about \d+ GB.* limit is 8 GB",
        ),
    ],
)
def test_too_much_is_refused_before_any_work(study, changes, text):
    study.write(**changes)
    with pytest.raises(InputError, match=text):
        study.simulate(out=study.out)
    assert (study.ran(), study.out.exists()) == ([], False)


def test_datasets_count_towards_the_limit(study, monkeypatch):
    monkeypatch.setattr("profiler.sweeps.tasks.MAX_CASES", 11)
    study.with_every_input()
    with pytest.raises(InputError, match="12 cases times datasets, but the limit is 11"):
        study.simulate()


class SharedFate(Workers):
    """Work number 1 kills the one worker, and takes all that is in flight with it."""

    room, retries, shares_fate = 3, 1, True

    def finished(self, futures):
        self.is_dead = any(future.result() == 1 for future in futures)
        return list(futures)[::-1]

    def result(self, future):
        if self.is_dead:
            raise WorkerLost(f"lost {future.result()}")
        return future.result()


def test_only_the_work_that_kills_a_shared_worker_is_blamed():
    results = SharedFate().each(lambda tasks, number: number, [([], n) for n in range(3)])
    assert next(results) == 0
    with pytest.raises(WorkerLost, match="lost 1"):
        next(results)
