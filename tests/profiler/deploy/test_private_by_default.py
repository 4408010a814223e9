"""What a real server receives from `train` and `classify` with no flags, put to the audit's methods."""

import sys

import numpy as np
import pytest
from scipy.stats import binom
from sklearn.datasets import load_digits

from profiler.audit.curious import CuriousServer, link
from profiler.audit.parties import halves
from tests.protocol.processes import listening

RECORDING_SERVER = """
import sys
from profiler.cli import main
from protocol.live.service import Service

log, handle = open(sys.argv.pop(1), "w"), Service.handle

async def recorded(self, data, op=""):
    print(data.hex(), file=log, flush=True)
    return await handle(self, data, op)

Service.handle = recorded
main()
"""
FALSE_ALARMS = 1e-7
"""The pads come from the operating system and no seed fixes them, so luck must be very rare."""


@pytest.mark.slow
@pytest.mark.parametrize(("flags", "leaks"), [([], False), (["--strategy", "split"], True)])
def test_the_server_does_no_better_than_chance_unless_split_is_named(
    command, tmp_path, flags, leaks
):
    x, labels = load_digits(return_X_y=True)
    own, sample = halves(labels, np.random.default_rng(1))
    again = np.random.default_rng(2).permutation(len(own))
    rows, log = tmp_path / "rows.csv", tmp_path / "received"
    np.savetxt(rows, x[[*own, *own[again]]], fmt="%d", delimiter=",")

    assert command("train", "digits", "--out", tmp_path)[0] == 0
    serve = ["serve", tmp_path / "server.safetensors", "--port", "0", "--json"]
    with listening([sys.executable, "-c", RECORDING_SERVER, log, *serve]) as (_, urls):
        status, output, errors = command(
            "classify", tmp_path / "device.safetensors", rows, "--server", urls["websocket"], *flags
        )
    assert status == 0, errors
    assert np.mean(np.array(output.split()[: len(own)], int) == labels[own]) > 0.97

    received = [bytes.fromhex(line) for line in log.read_text().split()]
    assert len(received) == 2 * len(own)
    first, second = received[: len(own)], received[len(own) :]
    guesses = CuriousServer(x[sample], labels[sample], keys=5, seed=1).study(first).labels
    majority = np.bincount(labels[own]).max() / len(own)
    scores = {name: (guess == labels[own], majority) for name, guess in guesses.items()}
    scores["repeats"] = (link(first, second) == again, 1 / len(own))
    beat_chance = set()
    for method, (right, chance) in scores.items():
        print(f"{method}: {right.mean():.1%} of {len(right)}, where chance is {chance:.1%}")
        if right.sum() > binom.isf(FALSE_ALARMS, len(right), chance):
            beat_chance.add(method)
    if leaks:
        assert beat_chance >= {"sorted", "matched", "repeats"}
    else:
        assert not beat_chance
