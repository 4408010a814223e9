"""`profiler audit` as a user runs it."""

import json

import numpy as np
import pytest


@pytest.fixture
def profiler(command, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    return lambda line: command(*line.split())


def write_table(path, rows=80):
    """`kind` shows in `size`; `coin`, the last column, shows in nothing."""
    rng = np.random.default_rng(0)
    lines = [
        f"{i % 2},{10 * (i % 2) + rng.random():.3f},{'rgb'[i % 3]},{rng.integers(2)}"
        for i in range(rows)
    ]
    path.write_text("\n".join(["kind,size,colour,coin", *lines]))


def test_json_and_too_few_rows(profiler):
    status, out, err = profiler("audit iris --json")
    document = json.loads(out)
    assert (status, document["queries"], document["sample_rows"], document["keys"]) == (
        0,
        75,
        75,
        5,
    )
    assert "75 queries were sent, not 1,000" in err and "75 queries" in document["notes"][-1]
    found = [
        (row["strategy"], row["beats_chance"], row["majority_rate"]) for row in document["results"]
    ]
    assert found == [("server", True, 1 / 3), ("split", True, 1 / 3), ("masked", False, 1 / 3)]


def test_the_table_and_sentences(profiler):
    status, out, err = profiler("audit iris --strategy split --strategy masked --strategy device")
    assert status == 0 and "--out" not in err
    assert "most common label gets 33.3%" in out
    assert (
        "split: The server reads 9" in out
        and "masked: No method" in out
        and "device: Nothing is sent" in out
    )


@pytest.mark.slow
def test_pictures_are_offered_written_and_not_overwritten(profiler, tmp_path):
    line = "audit digits --queries 1 --strategy split"
    assert "add --out DIR" in profiler(line)[2]
    status, out, _ = profiler(f"{line} --out found --json")
    assert status == 0 and (tmp_path / "found/audit.json").read_text() == out
    assert (tmp_path / "found/audit.png").read_bytes().startswith(b"\x89PNG")
    status, _, err = profiler(f"{line} --out found")
    assert status == 2 and "--force" in err


def test_a_device_file_brings_its_keys_columns_and_label_and_keeps_its_pads(profiler, tmp_path):
    write_table(tmp_path / "t.csv")
    assert profiler("train t.csv --label kind --out m --hidden 4 --keys 3 --pads 2")[0] == 0
    pads = (tmp_path / "m/device.pads").read_bytes()
    document = json.loads(profiler("audit t.csv --device-file m/device.safetensors --json")[1])
    assert (document["keys"], document["features"], document["results"][0]["label_accuracy"]) == (
        3,
        5,
        1,
    )
    assert (tmp_path / "m/device.pads").read_bytes() == pads
    (tmp_path / "bare.csv").write_text("size,colour,coin\n" + "1.5,r,0\n2.5,g,1\n" * 20)
    status, _, err = profiler("audit bare.csv --device-file m/device.safetensors")
    assert status == 2 and "needs a label in every row" in err


@pytest.mark.parametrize(
    ("line", "cure"),
    [
        ("iris --strategy spilt", "choose from server, split, masked and device"),
        ("iris --keys 25", "use 2 to 24 keys"),
        ("iris --keys 0", "use 2 to 24 keys"),
        ("iris --keys 3 --device-file d", "leave out --keys"),
        ("iris --device-file absent", "cannot be read"),
        ("usps", "profiler datasets fetch usps"),
        ("few.csv --label kind", "Give 20 or more"),
        ("wide.csv", "Audit some of the columns"),
    ],
)
def test_mistakes(profiler, tmp_path, line, cure):
    write_table(tmp_path / "few.csv", 12)
    if "wide" in line:
        np.savetxt(
            tmp_path / "wide.csv", np.random.default_rng(0).integers(2, size=(20, 1026)), "%d", ","
        )
    status, out, err = profiler(f"audit {line}")
    assert (status, out) == (2, "") and cure in err


@pytest.mark.slow
def test_a_users_own_pictures_are_drawn_given_their_size(profiler, tmp_path):
    line = "audit iris --queries 5 --strategy split --out found --image"
    status, _, errors = profiler(f"{line} 3x2")
    assert status == 2 and "the 4 features" in errors
    assert profiler(f"{line} 2x2")[0] == 0
    assert (tmp_path / "found/audit.png").is_file()
