"""Pads, seals and the token, as a user meets them."""

import json
import os
import re
import shlex
import shutil
import sys

import psutil
import pytest
import typer
from sklearn.datasets import load_iris

from profiler.cli import app
from protocol import seal
from tests.profiler.commands import status_of
from tests.protocol.processes import served

PASSPHRASE, TOKEN = "correct horse", "open-sesame"
TRAIN = ["train", "iris", "--hidden", 40, "--keys", 2]


def cheaply(patch, *arguments):
    patch.setattr(seal, "_COST", (4, 8, 1))  # a cheap key, to be quick
    return status_of(*arguments)


@pytest.fixture
def profiler(monkeypatch, capsys):
    """Runs the command in this process, with the right secrets unless given others. Gives status, output and errors."""

    def run(*arguments, passphrase=PASSPHRASE, new_passphrase="", token=TOKEN):
        for name, value in {
            "PASSPHRASE": passphrase,
            "NEW_PASSPHRASE": new_passphrase,
            "TOKEN": token,
        }.items():
            monkeypatch.setenv(f"SPLITWATT_{name}", value)
        status, (output, errors) = cheaply(monkeypatch, *arguments), capsys.readouterr()
        assert not any(
            secret and secret in output + errors for secret in (passphrase, new_passphrase, token)
        )
        return status, output, errors

    return run


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sealed")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPLITWATT_NEW_PASSPHRASE", PASSPHRASE)
        assert cheaply(patch, *TRAIN, "--out", folder, "--pads", 25, "--seal") == 0
    return folder


@pytest.fixture
def device(model, tmp_path):
    """A copy of the device's file, with the others beside it."""
    return shutil.copytree(model, tmp_path / "model") / "device.safetensors"


@pytest.fixture(scope="module")
def server(model):
    with served(model / "server.safetensors", "--http-port", 0, SPLITWATT_TOKEN=TOKEN) as found:
        yield found


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    """Fifteen irises that are easy to tell apart. Each costs a pad, and so a wait for the disk."""
    iris = load_iris(as_frame=True)
    table = iris.data.assign(label=iris.target)
    path = tmp_path_factory.mktemp("rows") / "irises.csv"
    table.iloc[[*range(8), 100, 105, 109, 117, 118, 122, 143]].to_csv(path, index=False)
    return path


@pytest.fixture
def masked(device, rows, server):
    return ["classify", device, rows, "--server", server[1]["websocket"]]


def left(profiler, device, *options, **secrets):
    status, output, errors = profiler("pads", device, "--json", *options, **secrets)
    assert status == 0, errors
    return json.loads(output)["left"]


def test_masked_from_training_through_running_out_to_a_refill(profiler, device, masked, server):
    assert seal.is_sealed(device.read_bytes())
    first = json.loads(profiler(*masked, "--json")[1])
    assert first["accuracy"] > 0.94
    assert left(profiler, device) == 10

    status, output, errors = profiler(*masked)
    assert (status, output) == (1, "")
    assert "10 pads are left, for 15 rows" in errors
    assert left(profiler, device) == 10

    output = profiler("pads", device, "--add", 5)[1]
    assert all(part in output for part in ("15 pads are left", "220 B each", "Making 5 took"))
    assert (
        json.loads(profiler(*masked[:-1], server[1]["http"], "--encoding", "json", "--json")[1])
        == first
    )
    assert left(profiler, device) == 0


@pytest.mark.parametrize("pads", [0, 14])
def test_too_few_pads_give_a_refusal_whose_two_cures_both_work(profiler, device, masked, pads):
    device.with_suffix(".pads").unlink()
    assert left(profiler, device, "--add", pads) == pads
    status, output, errors = profiler(*masked)
    assert (status, output) == (1, "")
    refill, option = map(shlex.split, re.findall("`(.*?)`", errors))
    assert len(profiler(*masked, *option)[1].splitlines()) == 15
    assert profiler(*refill[1:])[0] == 0
    assert len(profiler(*masked)[1].splitlines()) == 15


def test_pads_stay_spent_through_a_new_seal_a_new_training_and_a_restore(
    profiler, model, device, masked
):
    assert profiler(*masked)[0] == 0
    assert profiler(*TRAIN, "--out", device.parent, "--force", "--pads", 3)[0] == 0
    shutil.copytree(model, device.parent, dirs_exist_ok=True)
    assert profiler("seal", device, "--remove")[0] == 0
    assert left(profiler, device) == 10
    status, output, errors = profiler(*masked)
    assert (status, output, "10 pads are left" in errors) == (1, "", True)


def test_the_files_of_another_training_are_refused(profiler, device, masked, tmp_path):
    assert profiler(*TRAIN, "--out", tmp_path, "--pads", 15)[0] == 0
    status, _, errors = profiler(
        "pads", device, "--add", 1, "--server-file", tmp_path / "server.safetensors"
    )
    assert (status, "not from the same training" in errors) == (2, True)
    shutil.copy(tmp_path / "device.pads", device.parent)
    for command in (masked, ["pads", device], ["pads", device, "--add", 1]):
        status, output, errors = profiler(*command)
        assert (status, output, "belongs to another device file" in errors) == (2, "", True)


def test_training_again_drops_the_old_pads(profiler, device):
    assert profiler(*TRAIN, "--out", device.parent, "--force", "--pads", 3)[0] == 0
    assert left(profiler, device) == 3


def test_a_seal_is_changed_taken_off_and_put_back_and_the_pads_follow(profiler, device):
    assert profiler("seal", device, new_passphrase="battery staple")[0] == 0
    assert profiler("pads", device)[0] == 2
    assert left(profiler, device, passphrase="battery staple") == 25
    assert (
        "no longer sealed" in profiler("seal", device, "--remove", passphrase="battery staple")[1]
    )
    assert left(profiler, device, passphrase="") == 25
    assert profiler("seal", device)[0] == 0
    assert profiler("pads", device, passphrase="")[0] == 2
    assert left(profiler, device) == 25


@pytest.mark.parametrize(
    ("passphrase", "size", "message"),
    [
        ("wrong horse", None, "wrong passphrase"),
        ("", None, "set SPLITWATT_PASSPHRASE"),
        (PASSPHRASE, -1, "damaged or cut off"),
        (PASSPHRASE, 20, "damaged or cut off"),
        (PASSPHRASE, 0, "damaged or cut off"),
    ],
)
def test_a_file_that_does_not_open_gives_status_2_and_stays_as_it_is(
    profiler, device, masked, passphrase, size, message
):
    device.write_bytes(data := device.read_bytes()[:size])
    for command in (masked, ["pads", device], ["seal", device], ["seal", device, "--remove"]):
        status, output, errors = profiler(*command, passphrase=passphrase)
        assert (status, output, len(errors.splitlines())) == (2, "", 1)
        assert message in errors
    assert device.read_bytes() == data


@pytest.mark.parametrize("closed", [False, True])
def test_sealing_with_no_passphrase_writes_nothing(profiler, tmp_path, monkeypatch, closed):
    if closed:
        monkeypatch.setattr(sys, "stdin", None)
    status, _, errors = profiler(*TRAIN, "--out", tmp_path, "--seal", passphrase="")
    assert (status, "a passphrase is needed" in errors) == (2, True)
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(os.name != "posix", reason="file modes")
def test_secret_files_are_their_owners_alone_whatever_the_umask(profiler, tmp_path):
    umask = os.umask(0)
    try:
        assert profiler(*TRAIN, "--out", tmp_path, "--pads", 1)[0] == 0
        assert profiler("seal", tmp_path / "device.safetensors")[0] == 0
    finally:
        os.umask(umask)
    modes = {file.name: file.stat().st_mode & 0o777 for file in tmp_path.iterdir()}
    assert modes == {"device.safetensors": 0o600, "device.pads": 0o600, "server.safetensors": 0o644}


def test_no_command_line_takes_or_shows_a_secret(profiler, masked, server):
    status, _, errors = profiler(*masked, token="mistyped-sesame")
    assert (status, "SPLITWATT_TOKEN" in errors) == (1, True)
    assert TOKEN not in " ".join(psutil.Process(server[0].pid).cmdline())
    commands = typer.main.get_command(app).commands.values()
    options = " ".join(
        option for command in commands for parameter in command.params for option in parameter.opts
    )
    assert "--server" in options
    assert not any(word in options for word in ("token", "passphrase", "password"))
