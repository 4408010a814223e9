"""The commands that write a model's files, when a write fails or the process is killed."""

import errno
import io
import multiprocessing
import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, redirect_stderr, redirect_stdout
from itertools import count
from pathlib import Path

import numpy as np
import pytest

from protocol.elm.files import load_device, load_server
from protocol.elm.pads import PadFile
from protocol.elm.ring import RingLayer, mask_of
from tests.profiler.commands import status_of
from tests.protocol.processes import PROFILER, served

NAMES = ["device.pads", "device.safetensors", "server.safetensors"]
CHANGES = {"os.rename", "os.link", "os.symlink", "os.remove", "os.mkdir", "os.rmdir"}
FORK = multiprocessing.get_context("fork")


def train(folder, pads=200):
    return ["train", "iris", "--out", folder, "--hidden", 40, "--pads", pads, "--force"]


@pytest.fixture
def model(tmp_path):
    assert status_of(*train(tmp_path / "model")) == 0
    return tmp_path / "model"


def start(line, prepare):
    """Start the command in a copy of this process, which calls `prepare` first."""
    errors = FORK.SimpleQueue()

    def run():
        with redirect_stderr(io.StringIO()) as text, redirect_stdout(io.StringIO()):
            sys.dont_write_bytecode = True  # a limit on files would leave it cut off
            prepare()
            status = status_of(*line)
        errors.put(text.getvalue())
        os._exit(status)

    process = FORK.Process(target=run)
    process.start()
    return process, errors


def outcome(process, errors):
    """The exit status and the errors. After a traceback or a kill, the errors are None."""
    process.join()
    return process.exitcode, None if errors.empty() else errors.get()


def with_files_up_to(size, *line):
    return outcome(*start(line, lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))))


def with_fault_at(step, fault, line):
    """Call `fault` just before that change to a folder, counting from 0."""
    steps = count()

    def watch(event, _):
        if event in CHANGES and next(steps) == step:
            fault()

    return outcome(*start(line, lambda: sys.addaudithook(watch)))


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def fail():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def contents(folder):
    return {name: (folder / name).read_bytes() for name in NAMES if (folder / name).exists()}


def check_set(folder, pads):
    """The files are of one training, and a pad of theirs unmasks."""
    layer = load_server(folder / "server.safetensors")
    part = load_device(folder / "device.safetensors")
    assert layer.id == part.model
    assert (folder / "device.pads").exists() == bool(pads)
    if pads:
        with closing(PadFile(folder / "device.pads", part.pad_key, temporary=True)) as stock:
            assert len(stock) == pads
            pad = stock.take()
        assert np.array_equal(pad.product, RingLayer(layer)(mask_of(pad.seed, 4)))


def check_tidy(folder):
    assert sorted(file.name for file in folder.iterdir()) == NAMES
    assert not any((folder / name).is_symlink() for name in NAMES)


@pytest.mark.slow
@pytest.mark.parametrize(("old_pads", "new_pads"), [(3, 5), (0, 5), (3, 0)])
def test_a_fault_at_any_step_leaves_the_old_set_or_the_new(tmp_path, old_pads, new_pads):
    assert status_of(*train(tmp_path / "old", old_pads)) == 0
    old = contents(tmp_path / "old")
    kept_old = []
    for step in count():
        killed = shutil.copytree(tmp_path / "old", tmp_path / f"killed-{step}")
        status, _ = with_fault_at(step, kill, train(killed, new_pads))
        if status == 0:
            break
        assert status == -signal.SIGKILL
        moved = killed.rename(tmp_path / f"moved-{step}")
        kept_old.append(contents(moved) == old)
        check_set(moved, old_pads if kept_old[-1] else new_pads)
        assert status_of(*train(moved, 2)) == 0
        check_tidy(moved)

        failed = shutil.copytree(tmp_path / "old", tmp_path / f"failed-{step}")
        status, errors = with_fault_at(step, fail, train(failed, new_pads))
        assert errors is not None
        if status:
            assert "No space left" in errors
            assert contents(failed) == old
        check_set(failed, old_pads if status else new_pads)
    assert kept_old == sorted(kept_old, reverse=True)  # one step turns the old set into the new
    assert set(kept_old) == {True, False}


@pytest.mark.parametrize("file", ["server.safetensors", "device.safetensors", "device.pads"])
def test_train_that_cannot_write_one_file_replaces_none(model, file):
    old = contents(model)
    status, errors = with_files_up_to(len(old[file]) - 100, *train(model))
    assert (status, "the model cannot be written" in errors) == (1, True)
    assert contents(model) == old
    check_tidy(model)


def test_trainings_at_once_leave_one_set(model):
    started = [start(train(model), lambda: None) for _ in range(3)]
    assert [outcome(*one)[0] for one in started] == [0, 0, 0]
    check_set(model, 200)
    check_tidy(model)


def test_a_file_that_is_a_link_is_replaced_where_it_is_kept(model, tmp_path):
    (vault := tmp_path / "vault").mkdir()
    device = model / "device.safetensors"
    device.symlink_to(device.rename(vault / "secret"))
    assert status_of(*train(model, 7)) == 0
    assert list(vault.iterdir()) == [device.readlink()]
    check_set(model, 7)


def test_the_journal_of_a_killed_client_does_not_spoil_the_new_pads(model):
    def die_while_writing():
        db = sqlite3.connect(model / "device.pads")
        db.executescript("PRAGMA cache_size = 1; BEGIN; UPDATE pads SET sealed = zeroblob(999);")
        kill()

    outcome(*start([], die_while_writing))
    assert (model / "device.pads-journal").exists()
    assert status_of(*train(model, 7)) == 0
    check_set(model, 7)


@pytest.mark.parametrize("pads", [0, 200])
def test_pads_that_cannot_be_added_leave_the_stock_as_it_was(command, tmp_path, pads):
    assert command(*train(tmp_path, pads))[0] == 0
    device = tmp_path / "device.safetensors"
    status, errors = with_files_up_to(60_000 if pads else 100, "pads", device, "--add", 500)
    assert (status, "device.pads: cannot be used" in errors) == (2, True)
    assert command("pads", device)[1].startswith(f"{pads} pads are left")
    assert command("pads", device, "--add", 1)[0] == 0
    check_set(tmp_path, pads + 1)


def test_a_seal_that_cannot_be_written_leaves_the_file_as_it_was(model, monkeypatch):
    monkeypatch.setenv("SPLITWATT_PASSPHRASE", "correct horse")
    monkeypatch.setattr("protocol.seal._COST", (4, 8, 1))
    old = contents(model)
    status, errors = with_files_up_to(100, "seal", model / "device.safetensors")
    assert (status, "cannot be written" in errors) == (1, True)
    assert contents(model) == old
    check_tidy(model)


@pytest.mark.slow
def test_classify_that_cannot_spend_a_pad_labels_nothing_and_loses_none(model):
    with served(model / "server.safetensors") as (_, urls):
        line = ["classify", model / "device.safetensors", "iris", "--server", urls["websocket"]]
        status, errors = with_files_up_to(100, *line)
    assert (status, "cannot be used" in errors, "were labelled" in errors) == (1, True, False)
    check_set(model, 200)


@pytest.mark.slow
def test_an_audit_that_cannot_be_written_leaves_the_old_one(tmp_path):
    (tmp_path / "audit.json").write_text("old")
    line = ["audit", "iris", "--strategy", "device", "--out", tmp_path, "--force"]
    status, errors = with_files_up_to(100, *line)
    assert (status, "cannot be written" in errors) == (1, True)
    assert (tmp_path / "audit.json").read_text() == "old"


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_labels_that_cannot_be_printed_give_a_message(model):
    with served(model / "server.safetensors") as (_, urls), Path("/dev/full").open("w") as full:
        line = ["classify", model / "device.safetensors", "iris", "--server", urls["websocket"]]
        done = subprocess.run([*PROFILER, *line], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith("error: standard output: cannot be written")
    assert "Traceback" not in done.stderr
