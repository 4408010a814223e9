import os
import signal
import sqlite3
from contextlib import closing

import psutil
import pytest

import profiler
from profiler.base.errors import InputError


def stop_at(count):
    def progress(done, total):
        if done >= count:
            raise KeyboardInterrupt

    return progress


def cut_short(study, count=2, **options):
    with pytest.raises(KeyboardInterrupt):
        study.simulate(out=study.out, progress=stop_at(count), **options)
    study.clear()


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.slow
def test_a_resumed_run_does_the_rest_and_writes_the_same(study):
    study.with_every_input(120)
    expected = study.expected()
    cut_short(study, 5, draws=True)  # all of the first dataset, and the first case of the second
    study.simulate(explain=True, jobs=2, out=study.out)
    assert (study.stored(), study.ran(with_draws=True)) == (expected, [2, 3, 4])
    study.clear()
    study.simulate(explain=True, out=study.out)
    assert (study.stored(), study.ran()) == (expected, [])


@pytest.mark.slow
def test_ctrl_c_says_how_to_resume(study):
    expected = study.expected()
    study.cue("wait-3")
    command = study.start("--jobs", "1", "--out", study.out, "--force")
    study.waiting()
    os.killpg(command.pid, signal.SIGINT)
    _, messages = command.communicate()
    assert command.returncode == 130
    assert (
        f"The finished cases are in {study.out}; the same command without --force resumes"
        in messages
    )
    assert "Traceback" not in messages
    study.clear()
    study.simulate(explain=True, out=study.out)
    assert (study.stored(), study.ran(with_draws=True)) == (expected, [3, 4])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("send", "sign", "status"),
    [(os.killpg, signal.SIGINT, 130), (os.kill, signal.SIGKILL, -9)],
    ids=["ctrl-c", "kill"],
)
def test_a_stopped_command_leaves_no_worker_and_keeps_what_was_finished(study, send, sign, status):
    # One worker is held in the first case and the other in the last, which is handed out after the second is stored.
    study.write(sweep={"transport.timeout": [f"{s} s" for s in range(1, 10)]})
    expected = study.expected()
    study.cue("wait-1")
    study.cue("wait-9")
    command = study.start("--jobs", "2", "--out", study.out)
    workers = [psutil.Process(pid) for pid in study.waiting(2)]
    with pytest.raises(InputError, match="another run is writing there"):
        study.simulate(out=study.out, force=True)
    send(command.pid, sign)
    _, messages = command.communicate(timeout=120)
    study.until(lambda: all(map(has_ended, workers)))
    assert command.returncode == status
    assert "Traceback" not in messages
    study.clear()
    study.simulate(explain=True, out=study.out)
    assert study.stored() == expected
    assert {1, 2, 9} & set(study.ran()) == {1, 9}


def append(path, text):
    path.write_text(path.read_text() + text)


CHANGES = {
    "scenario": lambda study: study.file.write_text(
        study.file.read_text().replace('"hidden": 20', '"hidden": 21')
    ),
    "file": lambda study: append(study.inputs / "steps.csv", "1,1,1,1,1,a\n"),
    "named": lambda study: study.store_dataset("mine", seed=3),
    "fetched": lambda study: study.store_dataset("har", seed=3),
    "trace": lambda study: append(study.inputs / "up.trace", "3 1\n"),
    "plugin": lambda study: append(study.plugin, "Cued.memory_bytes = 5\n"),
}


@pytest.mark.parametrize("what", CHANGES)
def test_cases_of_changed_inputs_are_never_reused(study, what):
    study.with_every_input()
    cut_short(study, 11)
    CHANGES[what](study)
    with pytest.raises(
        InputError,
        match=f"results for another {what if what == 'scenario' else 'dataset'}.*--force",
    ):
        study.simulate(out=study.out)
    forced = study.simulate(out=study.out, force=True)
    assert study.ran() == sorted([1, 2, 3, 4] * (3 if what == "fetched" else 2))
    assert forced.to_json() == study.simulate().to_json()


def test_nor_are_those_of_another_mode_order_or_version(study, monkeypatch):
    grid = {"link.rtt": ["1 ms", "2 ms"], "model.hidden": [10, 20]}
    study.write(sweep=grid)
    cut_short(study)
    with pytest.raises(InputError, match="another mode"):
        profiler.predict(study.load(), out=study.out)
    study.write(sweep=dict(reversed(grid.items())))
    with pytest.raises(InputError, match="another scenario"):
        study.simulate(out=study.out)
    study.write(sweep=grid)
    monkeypatch.setattr("profiler.sweeps.store.code_digest", lambda: "newer")
    with pytest.raises(InputError, match="another version"):
        study.simulate(out=study.out)


@pytest.mark.parametrize("before", ["nothing", "unfinished", "finished"])
def test_other_results_are_replaced_only_by_force(study, before):
    study.out.mkdir()
    if before == "unfinished":
        cut_short(study)
    elif before == "finished":
        study.simulate(out=study.out)
    (study.out / "results.json").write_text("precious")
    with pytest.raises(InputError, match=r"already holds .*--force"):
        study.simulate(out=study.out)
    assert study.stored() == "precious"
    assert study.simulate(out=study.out, force=True).to_json() == study.stored()


def test_a_run_that_stored_nothing_is_in_nobodys_way(study):
    for case in range(1, 5):
        study.cue(f"raise-{case}")
    assert len(study.simulate(out=study.out, explain=True).errors) == 4
    study.clear()
    assert study.simulate("seed=2", out=study.out).errors == []


@pytest.mark.parametrize(
    "damage", [lambda old: b"rubbish" * 999, lambda old: old[:5000]], ids=["rubbish", "cut"]
)
def test_a_damaged_store_is_refused_until_forced(study, damage):
    cut_short(study)
    path = study.out / "cases.sqlite"
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match=r"cases\.sqlite: cannot be used .*--force"):
        study.simulate(out=study.out)
    assert study.simulate(out=study.out, force=True).to_json() == study.simulate().to_json()


def test_a_damaged_case_is_run_again(study):
    cut_short(study, 3)
    with closing(sqlite3.connect(study.out / "cases.sqlite")) as db, db:
        db.execute("UPDATE outcomes SET outcome = replace(outcome, '0.0', '0.1') WHERE place = 1")
    resumed = study.simulate(out=study.out)
    assert study.ran() == [2, 4]
    assert resumed.to_json() == study.simulate().to_json()


def test_a_file_is_not_a_folder(study):
    with pytest.raises(InputError, match="cannot be made a folder"):
        study.simulate(out=study.file)


@pytest.mark.slow
def test_a_measurement_resumes_but_is_never_passed_off_as_new(study):
    study.write(strategies=["cued"], workload={"inferences": 2, "interval": "1 ms"})
    study.cue("raise-1")
    study.cue("wait-3")
    command = study.start("--out", study.out, command="measure")
    study.waiting()
    os.killpg(command.pid, signal.SIGKILL)
    command.communicate()
    study.clear()
    study.cue("raise-4")
    results = profiler.measure(study.load(), out=study.out)
    assert [row["case"]["transport.timeout"] for row in results.rows] == [1, 2, 3]
    assert [error["case"] for error in results.errors] == [{"transport.timeout": 4}]
    assert "1 of 4 cases were measured earlier, by a run that was cut short." in results.notes
    with pytest.raises(InputError, match="already holds results"):
        profiler.measure(study.load(), out=study.out)
    (study.out / "results.json").unlink()
    with pytest.raises(InputError, match="already holds results"):
        profiler.measure(study.load(), out=study.out)
