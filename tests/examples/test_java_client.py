"""The Java example, which shares only docs/reference/protocol.md with the Python code, against the real server."""

import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_digits, load_wine

from protocol.elm.files import save_device, save_server
from protocol.elm.network import decide
from protocol.elm.trainer import train
from tests.protocol.processes import environment, served

pytestmark = pytest.mark.skipif(
    not (shutil.which("java") and shutil.which("javac")), reason="needs java and javac"
)

SOURCE = Path(__file__).resolve().parents[2] / "examples" / "java" / "Client.java"
TOKEN = "open-sesame"
# Two classes share one output; digits has features that never vary; the wines' names need JSON's escapes.
DATASETS = {"two": load_breast_cancer, "digits": load_digits, "wine": load_wine}
WINES = np.array(["ros\N{LATIN SMALL LETTER E WITH ACUTE}", 'vin "gris"', "a\\b, {c}"])


class Model(NamedTuple):
    device: Path
    rows: np.ndarray
    truth: np.ndarray
    by_key: np.ndarray
    """Python's labels under each key."""


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder, models = tmp_path_factory.mktemp("java"), {}
    for name, load in DATASETS.items():
        x, y = load(return_X_y=True)
        y = WINES[y] if name == "wine" else y
        layer, part = train(x[::2], y[::2], hidden=150, keys=2, seed=np.random.SeedSequence(1))
        save_server(layer, folder / f"{name}.safetensors")
        save_device(part, folder / name)
        rows, truth = x[1::2][:300], y[1::2][:300]  # unseen, so some are out of the training range
        classes = [
            decide(layer(part.scaler(rows)[:, part.keys[k]]) @ part.betas[k]) for k in range(2)
        ]
        models[name] = Model(
            folder / name, rows, truth.astype(str), np.array(part.labels, str)[classes]
        )
    return models


@pytest.fixture(scope="module")
def url(models):
    with served(
        *(model.device.with_suffix(".safetensors") for model in models.values()),
        SPLITWATT_TOKEN=TOKEN,
    ) as found:
        yield found[1]["websocket"]


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    """Compiled once, which is quicker than from source each time."""
    folder = tmp_path_factory.mktemp("classes")
    subprocess.run(
        ["javac", "--release", "17", "-Xlint:all", "-Werror", "-d", folder, SOURCE],
        check=True,
        timeout=60,
    )
    return ["-cp", folder, "Client"]


def java(*arguments, rows=(), token=TOKEN):
    text, variables = (
        "".join(", ".join(map(str, row)) + "\n" for row in rows),
        environment(SPLITWATT_TOKEN=token),
    )
    return subprocess.run(
        ["java", *arguments],
        input=text,
        capture_output=True,
        encoding="utf-8",
        env=variables,
        timeout=60,
    )


def check(done, model):
    assert done.returncode == 0, done.stderr
    labels = np.array(done.stdout.splitlines())
    assert (labels == model.by_key).any(axis=0).all()
    assert np.mean(labels == model.truth) > 0.9


@pytest.mark.slow
def test_it_runs_from_source_on_a_file_of_rows(models, url, tmp_path):
    np.savetxt(tmp_path / "rows", models["wine"].rows)
    check(java(SOURCE, models["wine"].device, url, tmp_path / "rows"), models["wine"])


@pytest.mark.slow
@pytest.mark.parametrize("name", ["two", "digits"])
def test_its_labels_are_pythons_and_the_datas(models, url, compiled, name):
    check(java(*compiled, models[name].device, url, rows=models[name].rows), models[name])


@pytest.mark.slow
def test_it_reports_a_refusal_a_damaged_file_and_a_short_row(models, url, compiled, tmp_path):
    device, rows = models["wine"].device, models["wine"].rows[:1]
    save_device(train(*load_wine(return_X_y=True), hidden=5)[1], tmp_path / "other")
    (tmp_path / "damaged").write_bytes(device.read_bytes()[:-1])
    failures = {
        # It has no device file, so it could not connect even if it did not refuse.
        "unencrypted": java(*compiled, tmp_path / "absent", "ws://server.invalid"),
        "NoSuchFile": java(*compiled, tmp_path / "absent", "ws://server.invalid", "--insecure"),
        "status 401": java(*compiled, device, url, rows=rows, token="wrong"),
        "unknown_model": java(*compiled, tmp_path / "other", url, rows=rows),
        "is damaged": java(*compiled, tmp_path / "damaged", url, rows=rows),
        "expected 13 numbers": java(*compiled, device, url, rows=rows[:, 1:]),
    }
    for message, done in failures.items():
        assert (done.returncode, done.stdout) == (1, "")
        assert message in done.stderr
