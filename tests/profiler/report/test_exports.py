import csv
import json
from collections import defaultdict
from itertools import pairwise

import pytest

import profiler
from profiler.analysis.timelines_and_maps import illustrated
from profiler.engine.timeline import Pulse, power_levels
from profiler.report.exports.inferences import export_simulated

SHAPE = {
    "datasets": [{"name": "shape", "features": 300, "classes": 4}],
    "workload": {"inferences": 12},
}
SETTINGS = {
    "wifi": {"model.weights": "reload"},
    "lte with idle": {
        "link": "lte",
        "energy": "total",
        "workload.interval": "20 s",
        "transport.connection": "new",
    },
    "fleet": {
        "workload.phones": 3,
        "workload.arrivals": "poisson",
        "workload.replications": 2,
        "link.loss": "3 %",
    },
    "late replies": {"link.jitter": "4 ms", "transport.timeout": "6 ms", "transport.retries": 1},
    "fall-back": {
        "transport.timeout": "1 ms",
        "transport.fallback": "device",
        "workload.warmup": 0,
    },
    "dead battery": {"device.battery.capacity": "0.03 mAh"},
    "real json": {
        "datasets": ["iris"],
        "model.keys": 2,
        "model.hidden": 20,
        "transport.encoding": "json",
    },
}


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def export(results, scenario, folder):
    export_simulated(
        results, scenario, folder, inferences=True, trace=True, progress=lambda done, total: None
    )


def test_overlapping_and_instant_pulses_keep_their_energy():
    levels = power_levels(
        [Pulse("cpu", 0, 2, 4), Pulse("awake", 1, 3, 1), Pulse("radio_receive", 5, 5, 1e-6)]
    )
    assert [time_ns for time_ns, _ in levels] == [0, 1e9, 2e9, 3e9, 5e9, 5e9 + 1000]
    assert [watts for _, watts in levels] == pytest.approx([2, 2.5, 0.5, 0, 1, 0])


@pytest.mark.parametrize("settings", SETTINGS.values(), ids=SETTINGS)
def test_the_exports_add_up_to_the_rows(settings, tmp_path):
    scenario = profiler.load_scenario(SHAPE, settings)
    results = profiler.simulate(scenario)
    export(results, scenario, tmp_path)
    lines, processes = read_csv(tmp_path / "inferences.csv"), defaultdict(list)
    for event in json.loads((tmp_path / "trace.json").read_text())["traceEvents"]:
        assert {"ph", "name", "pid", "tid"} <= event.keys()
        processes[event["pid"]].append(event)
    joules = defaultdict(float)
    for named, _, *events in processes.values():
        counter = [(event["ts"], event["args"]["W"]) for event in events if event["ph"] == "C"]
        assert counter[-1][1] == 0
        assert all(watts >= 0 and end > start for (start, watts), (end, _) in pairwise(counter))
        strategy = named["args"]["name"].split(": ")[1].split(",")[0]
        joules[strategy] += sum(
            watts * (end - start) / 1e6 for (start, watts), (end, _) in pairwise(counter)
        )
        # Slices must nest: the steps fill their inference, with no gap and no overlap.
        now = end = 0
        for event in (event for event in events if event["ph"] == "X"):
            start, length = round(event["ts"] * 1e3), round(event["dur"] * 1e3)
            if event["name"] == "inference":
                assert now == end <= start
                now, end = start, start + length
            else:
                assert start == now
                now += length
        assert now == end
    for row in results.rows:
        own, done = (
            [line for line in lines if line["strategy"] == row["strategy"]],
            row["completed"],
        )
        assert (
            [bool(line["failure"]) for line in own].count(True) == row["failed"] == len(own) - done
        )
        assert sum(float(line["latency_s"] or 0) for line in own) == pytest.approx(
            row["latency_s"]["mean"] * done
        )
        assert sum(float(line["energy_j"]) for line in own) == pytest.approx(
            row["energy_j"]["mean"] * done
        )
        assert joules[row["strategy"]] == pytest.approx(row["energy_j"]["mean"] * done, rel=1e-6)


def test_a_run_that_does_not_repeat_is_not_exported(tmp_path):
    scenario = profiler.load_scenario(SHAPE)
    results = profiler.simulate(scenario)
    results.rows[1]["energy_j"]["mean"] *= 1.001
    with pytest.raises(profiler.RunError, match="other figures"):
        export(results, scenario, tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_timeline_has_the_rows_figures_and_the_whole_tail():
    scenario = profiler.load_scenario(
        SHAPE,
        {
            "link": {"base": "lte", "vary": False},
            "sweep": {"link.rtt": ["40 ms", "90 ms"], "seed": [1, 2]},
        },
    )
    results = profiler.predict(scenario)
    illustrated(results, scenario)
    timeline = results.timelines[1]
    row = next(
        row for row in results.rows if (row["case"], row["strategy"]) == (timeline["case"], "split")
    )
    assert timeline["took_s"] == pytest.approx(row["latency_s"]["mean"])
    assert sum(pulse[3] for pulse in timeline["power"]) == pytest.approx(row["energy_j"]["mean"])
    tail_s = sum(state.time_s for state in scenario.link.radio.tail)
    assert timeline["tail_left"][-1][2] == pytest.approx(timeline["took_s"] + tail_s, abs=0.01)


def test_a_map_agrees_with_predictions_at_its_corners():
    scenario = profiler.load_scenario(SHAPE)
    results = profiler.predict(scenario)
    illustrated(results, scenario)
    (found,) = results.maps
    winners = set()
    for x, y in ((0, 0), (0, -1), (-1, 0), (-1, -1)):
        corner = profiler.load_scenario(
            SHAPE, {"model.hidden": found["x"][x], "link.rtt": f"{found['y'][y]} s"}
        )
        assert found["latency"][y][x] == profiler.predict(corner).verdicts[0]["latency"]["winner"]
        winners.add(found["latency"][y][x])
    assert winners == {"device", "split"}


def test_exports_are_refused_before_any_work(command, scenario_file, tmp_path):
    status, _, errors = command("run", scenario_file(), "--trace")
    assert (status, "add --out DIR" in errors) == (2, True)
    status, _, errors = command(
        "run", scenario_file(workload={"phones": 200}), "--trace", "--out", tmp_path / "out"
    )
    assert (status, "80,000 inferences" in errors, (tmp_path / "out").exists()) == (2, True, False)


@pytest.mark.slow
def test_measured_inferences_add_up_to_their_rows(command, scenario_file, tmp_path):
    workload = {"inferences": 4, "interval": "2 ms", "phones": 2}
    file = scenario_file(strategies=["device"], workload=workload, sweep={"model.hidden": [10, 20]})
    assert command("measure", file, "--out", tmp_path / "out", "--inferences")[0] == 0
    lines = read_csv(tmp_path / "out" / "inferences.csv")
    assert [line["phone"] for line in lines] == list("00001111" * 2)
    for row in profiler.load_results(tmp_path / "out").rows:
        own = [
            float(line["latency_s"])
            for line in lines
            if int(line["model.hidden"]) == row["case"]["model.hidden"]
        ]
        assert sum(own) / 8 == pytest.approx(row["latency_s"]["mean"])
