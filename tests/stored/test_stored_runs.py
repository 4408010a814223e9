"""Scenarios, machines and `--out` folders of the first release. They are never remade."""

import json
import shutil
from pathlib import Path

import pytest

import profiler
from tests.profiler.commands import status_of

HERE = Path(__file__).parent
STUDY = HERE / "study.yaml"
"""The run that wrote the folder `finished`, and one of its two cases in `interrupted`."""


def means(rows, metric):
    return [row[metric]["mean"] for row in rows]


@pytest.mark.usefixtures("no_draws")
def test_a_written_scenario_and_its_stored_results_agree():
    stored = profiler.load_results(HERE / "finished")
    for source in (STUDY, stored.scenario):
        rows = profiler.simulate(profiler.load_scenario(source, ["server.distance=local"])).rows
        for metric in ("latency_s", "energy_j"):
            assert means(rows, metric) == pytest.approx(means(stored.rows, metric))


def paths_in(tree, path=""):
    """The dotted path and value of each leaf."""
    if isinstance(tree, dict):
        branches = tree.items()
    elif isinstance(tree, list):
        branches = enumerate(tree)
    else:
        return {path: tree}
    found = {}
    for key, branch in branches:
        found |= paths_in(branch, f"{path}.{key}" if path else key)
    return found


@pytest.mark.usefixtures("little_effort")
def test_new_results_have_every_old_field():
    stored = json.loads((HERE / "finished" / "results.json").read_text())
    results = profiler.simulate(profiler.load_scenario(STUDY))
    now = json.loads(results.to_json())
    assert now.keys() >= stored.keys()
    for key in ("results", "verdicts"):
        assert paths_in(stored[key]).keys() - paths_in(now[key]).keys() == set()


def test_every_path_of_a_resolved_scenario_can_still_be_set():
    resolved = json.loads((HERE / "scenario.json").read_text())
    del resolved["sweep"]
    # A mapping with a `version` is a whole machine or link, and replaces the one under it.
    settings = {
        path: value
        for path, value in paths_in(resolved).items()
        if value is not None and ".sources." not in path and not path.endswith(".version")
    }
    assert len(settings) > 100
    loaded = paths_in(profiler.load_scenario(resolved, settings).to_dict())
    assert {path: loaded[path] for path in settings} == settings


@pytest.mark.parametrize(
    ("source", "settings", "latency_s"),
    [
        (HERE / "fitted.yaml", {}, 0.00352167),
        (STUDY, {"device": str(HERE / "imported.yaml")}, 7.3299e-05),
    ],
    ids=["calibrate", "devices import"],
)
@pytest.mark.usefixtures("no_draws")
def test_what_a_command_wrote_still_predicts_the_same(source, settings, latency_s):
    on_device = profiler.predict(profiler.load_scenario(source, settings)).rows[0]
    assert on_device["latency_s"]["mean"] == pytest.approx(latency_s, rel=1e-5)


@pytest.mark.parametrize("name", ["interrupted", "finished"])
@pytest.mark.usefixtures("no_draws")
def test_an_old_folder_is_kept_until_it_is_replaced_by_force(name, tmp_path):
    """No release resumes another's cases, since one table would then mix two simulators."""
    folder = shutil.copytree(HERE / name, tmp_path / name)
    before = {path.name: path.read_bytes() for path in folder.iterdir()}
    scenario = profiler.load_scenario(STUDY)
    with pytest.raises(profiler.InputError, match=r"already holds results for another.*--force"):
        profiler.simulate(scenario, out=folder)
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == before
    results = profiler.simulate(scenario, out=folder, force=True)
    assert len(results.rows) == 4
    assert profiler.load_results(folder).rows == results.rows


@pytest.mark.slow
def test_an_old_folder_gets_a_report(tmp_path):
    folder = shutil.copytree(HERE / "finished", tmp_path / "finished")
    assert status_of("report", folder) == 0
    assert "Choose device in every case" in (folder / "report.html").read_text()
