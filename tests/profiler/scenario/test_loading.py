import json
from pathlib import Path

import numpy as np
import pytest
import yaml

from profiler import InputError, load_scenario, predict, simulate
from profiler.scenario.cases import cases
from profiler.scenario.settings import value_at

EXAMPLE = """
version: 1
seed: 1
device: nexus6        # device, link, server: a catalogue name, a YAML file, or {base: NAME, ...overrides}
link: {base: wired, rtt: 20 ms, up: 10 Mbit/s, down: 40 Mbit/s, jitter: 0 ms, loss: 1 %, queue: 1000}
server: desktop
datasets: [digits, data/steps.csv, {name: har, features: 561, classes: 6}]
model: {kind: elm, hidden: 1000, keys: 5, solver: ridge, weights: resident, format: raw}   # or pinv; reload; java
strategies: [device, split]
transport: {kind: websocket, encoding: float32, connection: keep, timeout: 30 s}
workload: {inferences: 200, warmup: 1, interval: 1 s, arrivals: periodic, loop: open, phones: 1}
require: {latency_p95: 100 ms, battery_per_day: 2 %}   # optional: each row passes or fails
sweep: {model.hidden: [100, 500, 1000]}   # a grid; a list of such mappings is their union, in order
"""


def values(scenario, *paths):
    """What each case really has at the paths."""
    found = [tuple(value_at(case.scenario, path) for path in paths) for case in cases(scenario)]
    return found if len(paths) > 1 else [value for (value,) in found]


@pytest.mark.usefixtures("no_draws")
def test_the_full_example_and_the_defaults(load, write, table):
    write("data/steps.csv", table("xy"))
    scenario, default = load(EXAMPLE), load_scenario()
    link = scenario.link
    assert (link.rtt_s, link.up_bps, link.down_bps, link.loss, link.queue) == (
        0.02,
        1e7,
        4e7,
        0.01,
        1000,
    )
    assert (link.jitter_s, link.mcs, link.radio) == (0, None, None)
    assert (scenario.require.latency_p95_s, scenario.require.battery_per_day) == (0.1, 0.02)
    for key in ("seed", "device", "server", "model", "strategies", "transport", "workload"):
        assert getattr(scenario, key) == getattr(default, key)
    assert (default.link.name, default.datasets[0].name) == ("wifi", "digits")
    assert [(row["case"], row["dataset"], row["strategy"]) for row in predict(scenario).rows] == [
        ({"model.hidden": hidden}, dataset, strategy)
        for hidden in (100, 500, 1000)
        for dataset in ("digits", "steps", "har")
        for strategy in ("device", "split")
    ]


def test_each_base_is_changed_by_the_next_and_keeps_its_own_folder(load, write, table):
    write("lab/rows.csv", table("xy"))
    write("lab/parts/slow.yaml", "base: nexus6\nclock: 1 GHz")
    write("lab/parts/phone.yaml", "base: slow.yaml\nthreads: 2")
    write(
        "lab/a.yaml",
        "device: parts/phone.yaml\ndatasets: [rows.csv]\nlink: lte\nmodel: {hidden: 7, keys: 3}",
    )
    write("mid/b.yaml", "base: ../lab/a.yaml\nlink: {rtt: 70 ms}\nmodel: {keys: 4}")
    scenario = load("base: mid/b.yaml\nlink: {up: 1 Mbit/s}\ndevice: {idle: 1 mW}")
    assert values(scenario, "device.clock", "device.threads", "device.idle") == [(1e9, 2, 0.001)]
    assert values(scenario, "link.name", "link.rtt", "link.up") == [("lte", 0.07, 1e6)]
    assert values(scenario, "model.hidden", "model.keys") == [(7, 4)]
    assert scenario.datasets[0].file.resolve() == Path("lab/rows.csv").resolve()


def test_circles_of_bases_are_refused(load, write):
    write("a.yaml", "base: b.yaml")
    write("b.yaml", "base: a.yaml")
    for text in ("base: a.yaml", "device: a.yaml"):
        with pytest.raises(InputError, match=r"[ab]\.yaml, line 1: .*base: .* in a circle"):
            load(text)


def test_a_changed_constant_loses_its_source(load):
    assert {"rtt", "up"} & set(load("link: {base: lte, rtt: 5 ms}").link.sources) == {"up"}


def test_a_grid_varies_its_last_path_fastest_and_gives_si_values(load):
    scenario = load("sweep: {link.up: [1 Mbit/s, 1 MB/s], link.loss: [0 %, 5 %]}")
    expected = [(1e6, 0), (1e6, 0.05), (8e6, 0), (8e6, 0.05)]
    assert values(scenario, "link.up", "link.loss") == expected
    assert [case.values for case in cases(scenario)] == [
        {"link.up": u, "link.loss": s} for u, s in expected
    ]


def test_a_list_of_grids_gives_the_cases_of_each_in_order(load):
    scenario = load("sweep: [{model.hidden: [3, 1]}, {seed: [9]}, {seed: [9]}]")
    assert values(scenario, "model.hidden", "seed") == [(3, 1), (1, 1), (1000, 9), (1000, 9)]


@pytest.mark.parametrize(
    "axes", ["link: [wifi, lte], link.rtt: [7 ms]", "link.rtt: [7 ms], link: [wifi, lte]"]
)
def test_a_swept_link_does_not_undo_a_swept_part_of_it(load, axes):
    assert values(load(f"sweep: {{{axes}}}"), "link.mcs", "link.rtt") == [(7, 0.007), (None, 0.007)]


def test_swept_entries_are_named_in_the_case(load):
    scenario = load("sweep: {device: [ideal, {base: nexus6, compute: {mac: 1 ns}}]}")
    assert [case.values["device"] for case in cases(scenario)] == [
        "ideal",
        "nexus6, compute.mac 1 ns",
    ]
    assert values(scenario, "device.compute.mac") == [0, 1e-9]


def test_only_the_finished_case_has_to_make_sense(load):
    assert values(
        load("sweep: {device.threads: [8], device.cpu.cores: [8]}"), "device.threads"
    ) == [8]
    with pytest.raises(InputError, match=r"device\.threads: nexus6 has 6 cores"):
        load("sweep: {device.threads: [8], device.cpu.cores: [8, 6]}")


GRID = "sweep: {model.hidden: [1, 2], link.rtt: [3 ms, 4 ms]}"


@pytest.mark.parametrize(
    ("text", "settings", "expected"),
    [
        (GRID, ["link.rtt=50ms"], [(1, 0.05), (2, 0.05)]),
        (GRID, ["link.rtt=50ms", "model.hidden=9"], [(9, 0.05)]),
        (GRID, ["link={base: lte, rtt: 50 ms}"], [(1, 0.05), (2, 0.05)]),
        (GRID, ["link=lte", "model.hidden=9"], [(9, 0.003), (9, 0.004)]),
        (GRID, ["sweep.model.hidden=[8, 9]", "sweep.link.rtt=[1s]"], [(8, 1), (9, 1)]),
        (GRID, ["sweep=null"], [(1000, 0.004)]),
        ("sweep: [{model.hidden: [1]}, {model.hidden: [2]}]", ["model.hidden=9"], [(9, 0.004)]),
        ("sweep: {link: [wifi, lte]}", ["link.rtt=50ms"], [(1000, 0.05), (1000, 0.05)]),
        ("sweep: {link: [wifi, lte]}", ["link=wired"], [(1000, 0.02)]),
        (
            "sweep: {model: [{hidden: 1, keys: 2}, {keys: 3}]}",
            ["model.hidden=9"],
            [(9, 0.004), (9, 0.004)],
        ),
        ("link: {rtt: 1 ms}", ["link=wired"], [(1000, 0.02)]),
        ("version: 1", ["link.rtt=50ms", "link=wired"], [(1000, 0.05)]),
        ("version: 1", ["model.hidden=1", "model.hidden=2"], [(2, 0.004)]),
    ],
)
def test_what_is_set_holds_in_every_case(load, text, settings, expected):
    assert values(load(text, *settings), "model.hidden", "link.rtt") == expected


def test_another_kind_leaves_the_old_kinds_keys_and_axes_behind(load):
    scenario = load(f"model: {{keys: 3}}\n{GRID}", "model.request=1kB", "model.kind=exchange")
    assert values(scenario, "model.request", "link.rtt") == [(1000, 0.003), (1000, 0.004)]
    assert scenario.strategies == ("server",)


def test_dataset_features_changes_the_shape_of_every_dataset(load):
    rows = predict(load("datasets: [iris, wine]\nstrategies: [split]", "dataset.features=100")).rows
    assert [(row["dataset"], row["bytes_up"]) for row in rows] == [
        ("iris", 27 + 400),
        ("wine", 27 + 400),
    ]


def test_python_values_are_taken_as_a_files_would_be(write, table):
    sweep = {"model.hidden": np.array([1, 2]), "seed": range(1)}
    source = {"datasets": (Path(write("rows.csv", table("xy"))),), "sweep": sweep}
    scenario = load_scenario(source, {"device.cpu.steps": {0: {"power": "1 W"}}})
    assert values(scenario, "model.hidden", "seed", "device.cpu.steps.0.power") == [
        (1, 0, 1),
        (2, 0, 1),
    ]


@pytest.mark.parametrize("dump", [json.dumps, yaml.safe_dump])
@pytest.mark.usefixtures("no_draws")
def test_the_scenario_in_results_runs_as_it_is_from_another_folder(
    load, write, table, monkeypatch, dump
):
    write("📱/rows.csv", table("xy"))
    write("phone.yaml", "base: nexus6\nbattery: {capacity: 1234.5 mAh}")
    text = """
    device: phone.yaml
    datasets: [📱/rows.csv, {name: "no", features: 9, classes: 2}]
    model: {hidden: 8}
    workload: {inferences: 5, arrivals: poisson, interval: 0.7 min}
    sweep:
      - {link: [lte, {base: wifi, jitter: 1 ms}], link.up: [1.1 MiB/s]}
      - {device: [ideal, phone.yaml], transport: [{kind: http}]}
    """
    first = simulate(load(text, "link.rtt=33.3ms"))
    Path("phone.yaml").unlink()
    monkeypatch.chdir(
        Path(write("elsewhere/again.yaml", dump(json.loads(first.to_json())["scenario"]))).parent
    )
    assert len(first.rows) == 16
    assert simulate(load_scenario("again.yaml")).to_dict() == first.to_dict()


def test_files_as_editors_save_them(load):
    text = "\ufeff---\r\n# café\r\n\r\nlink: &l\r\n    rtt: '7\u00a0ms'  \r\nseed: 010\r\nmodel: {hidden: 1_000}\r\n"
    assert values(load(text), "link.rtt", "seed", "model.hidden") == [(0.007, 10, 1000)]
