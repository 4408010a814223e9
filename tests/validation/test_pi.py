import csv

import pytest

import profiler
from tools.refit.products import floor_s
from tools.refit.reference import Setting
from tools.validation import pi


def test_the_shipped_scenario_matches_the_study(shared):
    latency, energy = pi.errors("vgg16-pi", pi.measured(shared)).mean(axis=0)
    assert latency < 0.03
    assert energy < 0.04


def test_one_core_could_run_it_as_fast_as_it_was_fitted():
    scenario = profiler.load_scenario("vgg16-pi")
    precision = scenario.model.precision or "fp32"
    mac_s = scenario.device.rates_on("cpu")[precision].mac_s
    assert mac_s >= floor_s(Setting("raspberry-pi-4", "cpu", precision))


def test_its_layer_table_has_the_studys_work_and_sizes(shared):
    scenario = profiler.load_scenario("vgg16-pi", {"sweep.model.cut": list(range(23))})
    with (shared / "reference" / "vgg16-pi" / "cuts.csv").open() as file:
        for row, theirs in zip(pi.simulated_rows(scenario), csv.DictReader(file), strict=True):
            assert sum(layer.macs for layer in scenario.model.layers[: row["cut"]]) == int(
                theirs["device_macs"]
            )
            assert row["bytes_up"] == pytest.approx(int(theirs["sent_bytes"]), abs=50)


def test_a_held_out_fit_starts_from_nothing_that_was_fitted_to_all_runs(shared):
    seen = [run for run in pi.measured(shared) if run.cut % 4 == 0]
    scenario = profiler.load_scenario("vgg16-pi", pi.starting_point(seen))
    for entry in (scenario.device, scenario.link, scenario.server):
        cited = [source.source for source in entry.sources.values() if source]
        assert not [text for text in cited if "DynaSplit" in text or "same fit" in text]
