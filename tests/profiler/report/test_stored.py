import json
from pathlib import Path

import pandas
import pytest

import profiler

VERSION_1 = Path(__file__).with_name("version-1.json")
"""Written by the first release. Never make it again: later releases must open it as it is."""


def changed(change):
    document = json.loads(VERSION_1.read_text())
    change(document)
    return json.dumps(document)


def test_version_1_is_still_drawn(command, tmp_path):
    (tmp_path / "figures").mkdir()
    for name in ("mine.png", "02-map-of-campus.png"):
        (tmp_path / "figures" / name).touch()
    assert command("report", VERSION_1, "--out", tmp_path)[:2] == (
        0,
        f"{tmp_path / 'report.html'}\n",
    )
    page = (tmp_path / "report.html").read_text()
    assert page.index("<h2>Choose device") < page.index("<img")
    assert "<td>sleep_after</td><td>200 ms</td><td>published</td>" in page
    kinds = [path.name.split("-")[1] for path in sorted(tmp_path.glob("figures/*.svg"))]
    assert kinds == ["latency", "energy", "map", "map", "parts", "parts", "power", "power"]
    pictures = {path.stem for path in tmp_path.glob("figures/*.png")}
    assert pictures == {
        "mine",
        "02-map-of-campus",
        *(path.stem for path in tmp_path.glob("figures/*.svg")),
    }
    frame, table = (
        profiler.load_results(VERSION_1).to_frame(),
        pandas.read_csv(tmp_path / "results.csv"),
    )
    assert list(frame) == list(table)
    pandas.testing.assert_frame_equal(
        frame.select_dtypes("number"), table[list(frame.select_dtypes("number"))]
    )


def test_a_frame_has_si_numbers():
    results = profiler.load_results(VERSION_1)
    frame = results.to_frame()
    assert list(frame["model.hidden"]) == [100, 100, 20000, 20000]
    assert list(frame["latency_s.mean"]) == [row["latency_s"]["mean"] for row in results.rows]
    assert list(frame["energy_j.ci95_high"]) == [row["energy_j"]["ci95"][1] for row in results.rows]
    assert frame["accuracy"].dtype == float


@pytest.mark.parametrize(
    ("text", "cure"),
    [
        (None, "not found"),
        (VERSION_1.read_text()[:500], "not JSON.*run the scenario again"),
        ("[1]", "not Splitwatt's"),
        ('{"version": 1, "name": "a package"}', "not Splitwatt's"),
        (changed(lambda d: d.update(version=2)), "upgrade Splitwatt"),
        (changed(lambda d: d["results"].pop()), "not those of its verdicts"),
        (
            changed(lambda d: d["results"][1]["latency_s"].update(mean="5 ms")),
            "results.1.latency_s.mean",
        ),
        (
            changed(lambda d: d["results"][1]["latency_s"].update(mean=float("nan"))),
            "not a finite number",
        ),
    ],
    ids=range(8),
)
def test_bad_files_are_refused_with_the_cure(text, cure, tmp_path):
    if text:
        (tmp_path / "results.json").write_text(text)
    with pytest.raises(profiler.InputError, match=cure):
        profiler.load_results(tmp_path)


def test_damage_found_while_drawing_is_bad_input(command, tmp_path):
    (tmp_path / "results.json").write_text(changed(lambda d: d["crossovers"][0].pop("at")))
    status, _, errors = command("report", tmp_path)
    assert (status, "damaged" in errors, (tmp_path / "report.html").exists()) == (2, True, False)


def test_a_report_never_replaces_that_of_other_results(command, tmp_path):
    (tmp_path / "results.json").write_text(VERSION_1.read_text())
    status, _, errors = command("report", VERSION_1, "--out", tmp_path)
    assert (status, "holds other results" in errors) == (2, True)


@pytest.mark.slow
def test_side_by_side_gives_the_differences(command, tmp_path):
    def slower(document):
        document.update(maps=[], timelines=[], crossovers=[])
        for row in document["results"]:
            row["latency_s"].update(mean=row["latency_s"]["mean"] * factor, ci95=None)
        document["scenario"]["seed"] = int(factor * 4)

    for name, factor in (("a", 1), ("b", 1.25)):  # noqa: B007 - `slower` reads it
        (tmp_path / name).mkdir()
        (tmp_path / name / "results.json").write_text(changed(slower))
    assert command("report", tmp_path / "a", tmp_path / "b")[0] == 0
    page = (tmp_path / "a/comparison/report.html").read_text()
    assert page.count(">+25.0%<") == page.count(">+0.0%<") == 4
    assert "<td>seed</td><td>4</td><td>5</td>" in page
    assert list(pandas.read_csv(tmp_path / "a/comparison/results.csv")["run"]) == list("aaaabbbb")


@pytest.mark.parametrize("name", ["results.csv", "report.html", "trace.json", "inferences.csv"])
def test_a_users_file_in_the_folder_is_not_replaced(command, scenario_file, tmp_path, name):
    (tmp_path / name).write_text("mine")
    for line in (
        ["report", VERSION_1],
        *([mode, scenario_file()] for mode in ("run", "predict", "measure")),
    ):
        status, _, errors = command(*line, "--out", tmp_path)
        assert status == 2 and f"{name}: already there" in errors
    assert (tmp_path / name).read_text() == "mine"


@pytest.mark.slow
def test_the_figures_of_an_earlier_report_go(command, tmp_path):
    assert command("report", VERSION_1, "--out", tmp_path)[0] == 0
    for suffix in ("svg", "png"):
        (tmp_path / "figures" / f"99-map-old.{suffix}").touch()
    assert command("report", VERSION_1, "--out", tmp_path)[0] == 0
    assert not list(tmp_path.glob("figures/99*"))
