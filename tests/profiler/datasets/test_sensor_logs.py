"""Logs as phones and loggers write them."""

from random import Random

import pytest

from profiler.base.errors import InputError
from profiler.datasets.encoder import Encoder
from profiler.datasets.loader import load_dataset, rows_to_classify

ROWS = 60
NOISE = [round(Random(row).gauss(0, 1), 3) for row in range(ROWS)]
DATES = [1_690_000_000_000 + 20 * row + row % 3 for row in range(ROWS)]
SECONDS = [row / 50 for row in range(ROWS)]
SORTED = sorted(round(Random(row).lognormvariate(0, 1), 4) for row in range(ROWS))


def log(name, first, end=""):
    rows = [f"{first[i]},{NOISE[i]},{('walk', 'sit', 'run')[i // 20]}" for i in range(ROWS)]
    header = [f"{name},x,activity"] if name else []
    return "".join(f"{row}{end}\n" for row in header + rows)


@pytest.mark.parametrize("end", [";", ",;", "; ", ";\r"])
@pytest.mark.parametrize("name", ["y", None])
def test_a_semicolon_may_end_each_row(write, name, end):
    clean = load_dataset(write(log(name, NOISE[::-1])))
    found = load_dataset(write(log(name, NOISE[::-1], end)))
    assert (found.features, found.digest) == (2, clean.digest)


def test_two_rows_on_one_line_keep_the_files_line_numbers(write):
    text = log(None, NOISE, ";").replace(";\n", ";", 1)
    assert load_dataset(write(text)).rows == ROWS
    with pytest.raises(InputError, match="line 60: expected 3 cells"):
        load_dataset(write(text + "0.5,0.2"))


def test_semicolons_between_decimal_commas_still_separate(write):
    found = load_dataset(write("1,5;2,5;a;\n3,5;4,5;b;\n5,5;6,5;a;\n"))
    assert found.columns[1].values.tolist() == [2.5, 4.5, 6.5]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("timestamp", DATES),
        ("timeStamp", Random(1).sample(DATES, ROWS)),
        ("time", DATES[::-1]),
        ("Creation_Time", DATES),
        ("Time (s)", SECONDS[:30] * 2),
        ("seconds_elapsed", SECONDS),
        ("t", SORTED),
        ("frame", [row // 2 for row in range(ROWS)]),
        (None, DATES),
    ],
)
def test_a_clock_is_no_feature(write, name, values):
    path = write(log(name, values))
    found = load_dataset(path)
    assert [column.values.tolist() for column in found.columns] == [NOISE]
    assert "left out as a timestamp" in found.note
    assert rows_to_classify(path, Encoder.fit(found))[0].ravel().tolist() == NOISE


@pytest.mark.parametrize(
    ("name", "values"),
    [("time", NOISE), ("reaction_time", SORTED), (None, [round(1e10 * x) for x in SORTED])],
)
def test_a_measurement_stays(write, name, values):
    found = load_dataset(write(log(name, values)))
    assert (found.features, found.note) == (2, None)


@pytest.mark.parametrize(
    ("name", "values"), [("Zeit", SECONDS), (None, SECONDS), ("subject", [1, 2, 3] * 20)]
)
def test_what_may_give_the_label_away_is_named(write, name, values):
    found = load_dataset(write(log(name, values)))
    assert found.features == 2
    assert "makes accuracy too high" in found.note


def test_noise_with_timestamps_scores_as_chance(write, command):
    status, output, errors = command("accuracy", write(log("timestamp", DATES)), "--hidden", "20")
    assert status == 0
    assert float(output.split()[-2].rstrip("%")) < 55
    assert "'timestamp'" in errors


def test_columns_may_share_a_name(write):
    path = write(log("x", NOISE[::-1]))
    found = load_dataset(path)
    assert [column.heading.name for column in found.columns] == ["x #1", "x #2"]
    assert rows_to_classify(path, Encoder.fit(found))[0][0].tolist() == [NOISE[-1], NOISE[0]]


def test_the_labels_name_may_not_be_shared(write):
    with pytest.raises(InputError, match="2 columns are named 'activity'"):
        load_dataset(write(log("activity", NOISE)))
