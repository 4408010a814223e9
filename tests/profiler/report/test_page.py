import csv
import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

import profiler
from profiler.report.page import write_report
from profiler.report.run import Run
from profiler.results.decision import from_verdict

VERSION_1 = Path(__file__).with_name("version-1.json")
NAMES = ["<script>", "[red]", "$x$", "=1+1", "../x"]


def texts_of(folder):
    svgs = map(ElementTree.parse, folder.glob("figures/*.svg"))
    return {node.text for svg in svgs for node in svg.iter("{http://www.w3.org/2000/svg}text")}


@pytest.mark.slow
def test_a_run_is_redrawn_the_same_when_its_files_are_gone(command, scenario_file, tmp_path):
    table, out = tmp_path / "layers.csv", tmp_path / "trial"
    table.write_text("name,macs,values\n$x$,1000000,100\n<b>,900000000,10\n")
    model = {"kind": "layers", "layers": "layers.csv", "input_values": 100000, "cut": 1}
    status, output, errors = command(
        "run", scenario_file(model=model, datasets=[]), "--out", out, "--json", "--trace"
    )
    assert (status, errors.splitlines()[-1]) == (0, str(out / "report.html"))
    assert json.loads(output) == json.loads((out / "results.json").read_text())
    assert (out / "trace.json").exists()
    stored = (out / "results.json").read_text()
    assert json.loads(stored)["timelines"]
    assert command("run", tmp_path / "trial.yaml", "--out", out, "--jobs", 1)[0] == 0  # it resumes
    assert (out / "results.json").read_text() == stored
    table.unlink()
    assert command("report", out, "--out", tmp_path / "again")[0] == 0
    assert (tmp_path / "again/report.html").read_text() == (out / "report.html").read_text()
    assert {"Pareto front", "cut 1", "upload rate"} <= texts_of(out)


def test_rows_with_no_figures_and_failed_cases_are_shown(tmp_path):
    settings = {
        "strategies": ["split"],
        "link.loss": "100 %",
        "workload.inferences": 2,
        "model.train": False,
    }
    results = profiler.simulate(profiler.load_scenario("", settings))
    results.errors.append({"case": {}, "dataset": "other", "error": "out of memory"})
    page = write_report([Run(results, "lost")], tmp_path).read_text()
    assert "No strategy works" in page
    assert "1 of 2 cases failed" in page
    assert "other failed: out of memory" in page
    assert "split cannot be used" in page


@pytest.mark.slow
def test_ten_thousand_cases_make_a_small_page(tmp_path):
    results = profiler.load_results(VERSION_1)
    results.crossovers = results.maps = results.timelines = []
    groups, results.rows, results.verdicts = results.groups(), [], []
    for hidden in range(1, 101):
        for rtt in range(1, 101):
            case = {"case": {"model.hidden": hidden, "link.rtt": rtt / 1e3}}
            verdict, rows = groups[hidden > rtt]
            results.rows += [row | case for row in rows]
            results.verdicts.append(verdict | case)
    results._answers = [from_verdict(group) for group in results.groups()]
    page = write_report([Run(results, "large")], tmp_path).read_text()
    assert "Choose device in 5,050 of 10,000 cases" in page
    assert "Only 6 of the 100 figures are shown" in page
    assert "Only 100 of the 10,000 cases are shown" in page
    assert len(page) < 1e6
    assert len((tmp_path / "results.csv").read_text().splitlines()) == 20_001


@pytest.fixture(scope="module")
def odd_names(tmp_path_factory):
    datasets = [{"name": name, "features": 20, "classes": 2} for name in [*NAMES, "\x1b\uffff"]]
    results = profiler.predict(profiler.load_scenario({"datasets": datasets}))
    return write_report([Run(results, "<script>")], tmp_path_factory.mktemp("names"))


def test_names_stay_text_in_figures_files_and_csv(odd_names):
    folder = odd_names.parent
    assert {"<script>", "$x$", "=1+1", r"\x1b\uffff"} <= texts_of(folder)
    assert {path.name for path in folder.iterdir()} == {"figures", "report.html", "results.csv"}
    with (folder / "results.csv").open(encoding="utf-8") as file:
        assert [line["dataset"] for line in csv.DictReader(file)][:10:2] == [
            "<script>",
            "[red]",
            "$x$",
            "'=1+1",
            "../x",
        ]


@pytest.mark.slow
def test_a_fleet_has_its_load_on_the_page_and_no_daily_figure_when_overloaded(tmp_path):
    settings = {
        "sweep.workload.phones": [1, 300],
        "workload.inferences": 20,
        "require.latency_p95": "80 ms",
    }
    results = profiler.simulate(profiler.load_scenario("fleet", settings | {"model.train": False}))
    assert [row["battery_per_day"] is None for row in results.rows] == [False, False, False, True]
    page = write_report([Run(results, "fleet")], tmp_path).read_text()
    assert "server load" in page and f">{100 * results.rows[3]['load']['server']:.0f}%<" in page


@pytest.mark.slow
def test_a_decision_lists_the_constants_of_all_its_phones_and_links(command, tmp_path):
    users = "population={devices: {pixel4: 50 %, pixel6: 50 %}, links: {lte: {share: 100 %, rtt: 77 ms}}}"
    settings = ["--set", users, "--set", "strategies=[device]", "--set", "sweep=null"]
    assert command("decide", "activity-lte", *settings, "--out", tmp_path)[0] == 0
    assert command("report", tmp_path, "--out", tmp_path / "again")[0] == 0
    page = (tmp_path / "again/report.html").read_text()
    assert "Device: pixel4" in page and "Device: pixel6" in page
    assert "<td>rtt</td><td>77 ms</td>" in page
