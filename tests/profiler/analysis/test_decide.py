"""`decide` on a population that is worked by hand."""

import json
import math
import shutil

import pytest
import yaml
from pytest import approx

import profiler
from profiler import InputError
from profiler.report.budget import as_setting, loosened

FAST_BYTES = {"up": "1000 Gbit/s", "down": "1000 Gbit/s"}


def phone(mac, watts):
    return {
        "base": "ideal",
        "cpu": {"steps": [{"clock": "1000 MHz", "power": f"{watts} W"}]},
        "compute": {"kernel_mac": mac},
        "awake": "0.5 W",
        "battery": {"capacity": "1000 mAh", "open_circuit": ["4 V"], "cutoff": "3 V"},  # 14,400 J
    }


# The model takes 160 ms at 1 W on the slow phone, 40 ms at 2 W on the quick one, and 10 ms on the
# server. A phone draws 0.5 W more while it works or waits.
PARTS = {
    "slow": phone("16 ns", 1),
    "quick": phone("4 ns", 2),
    "near": {"base": "wired", "rtt": "20 ms"} | FAST_BYTES,
    "far": {"base": "wired", "rtt": "120 ms"} | FAST_BYTES,
}
SCENARIO = {
    "server": {
        "base": "ideal",
        "compute": {"kernel_mac": "1 ns"},
        "price": "0.5 USD/h",
        "distance": "local",
    },
    "model": {"kind": "layers", "input_values": 10, "layers": [{"macs": 10**7, "values": 10}]},
    "strategies": ["device", "server"],
    "transport": {"kind": "tcp"},
    "workload": {"interval": "500 ms", "session": {"inferences": 100, "per_day": 4}},
    "population": {
        "devices": {"slow.yaml": "30 %", "quick.yaml": "70 %"},
        "links": {"near.yaml": "80 %", "far.yaml": "20 %"},
        "users": 1_000_000,
        "peak": 2,
    },
    "require": {"latency_p95": "100 ms", "users": "75 %"},
}


@pytest.fixture
def file(tmp_path):
    for name, document in (PARTS | {"app": SCENARIO}).items():
        (tmp_path / f"{name}.yaml").write_text(yaml.safe_dump(document, sort_keys=False))
    return tmp_path / "app.yaml"


def decided(file, settings=(), **options):
    return profiler.decide(profiler.load_scenario(file, settings), **options)


def test_every_figure_matches_the_hand_sums(file, little_effort):
    # With no count of users no servers are planned, so the figures are those of an empty one.
    decision = decided(file, {"population.users": None})
    device, server = decision["strategies"]
    assert (decision["choice"], device["users_passing"], server["users_passing"]) == (
        "server",
        approx(0.7),
        approx(0.8),
    )
    # The percentiles are those of all users together: no user has the mean of the two.
    assert [device["latency_s"][name] for name in ("mean", "p50", "p95")] == approx(
        [0.076, 0.04, 0.16]
    )
    # One request in a hundred also connects, which takes another round trip.
    assert [server["latency_s"][name] for name in ("mean", "p50", "p95", "p99")] == approx(
        [0.0504, 0.03, 0.13, 0.13], rel=1e-4
    )
    assert device["battery_per_day"] == approx(400 * (0.3 * 0.24 + 0.7 * 0.1) / 14_400)
    assert server["battery_per_day"] == approx(400 * 0.0504 * 0.5 / 14_400, rel=1e-4)
    assert (device["servers"], device["cost_per_month"]) == (0, 0)

    choices = [(approx(one["share"]), one["choice"]) for one in decision["segments"]]
    assert choices == [(0.24, "server"), (0.06, None), (0.56, "server"), (0.14, "device")]
    assert decision["rule"]["users_passing"] == approx(0.94)
    assert [(approx(one["share"]), one["unmet"]) for one in device["failing"]] == [
        (0.24, {"latency_p95": approx(0.16)}),
        (0.06, {"latency_p95": approx(0.16)}),
    ]


@pytest.mark.parametrize(
    "link",
    [PARTS["near"] | {"sources": {"rtt": {"range": [0.5, 2]}}}, {"base": "lte", "vary": False}],
    ids=["constants", "places"],
)
def test_a_copy_in_another_folder_gets_the_same_answer(file, link, tmp_path_factory, little_effort):
    doubtful = PARTS["quick"] | {"sources": {"awake": {"range": [0.5, 2]}}}
    (file.parent / "quick.yaml").write_text(yaml.safe_dump(doubtful))
    (file.parent / "near.yaml").write_text(yaml.safe_dump(link))
    copy = shutil.copytree(file.parent, tmp_path_factory.mktemp("moved"), dirs_exist_ok=True)
    settings = ["population.users=null", "require.latency_p95=35ms", "require.energy=20mJ"]
    here, there = (
        json.dumps(decided(folder / file.name, settings)).replace(str(folder), "")
        for folder in (file.parent, copy)
    )
    assert json.loads(here) == json.loads(there)


def test_a_comma_in_the_folder_does_not_make_two_phones_one(tmp_path, little_effort):
    folder = tmp_path / "Acme, battery study"
    folder.mkdir()
    (folder / "fast.yaml").write_text("base: pixel4")
    (folder / "slow.yaml").write_text("base: galaxy-a03s")
    scenario = {
        "base": "camera-app",
        "strategies": ["device"],
        "population": {
            "devices": {"slow.yaml": "50 %", "fast.yaml": "50 %"},
            "links": {"wifi": "100 %"},
        },
        "model": {"measured": [{"device": "fast.yaml", "latency": "20 ms"}]},
    }
    (folder / "app.yaml").write_text(yaml.safe_dump(scenario))
    (candidate,) = decided(folder / "app.yaml")["strategies"]
    assert candidate["users_passing"] == approx(0.5)


@pytest.mark.slow
def test_the_servers_match_the_hand_sums_and_the_figures_are_those_at_their_load(file):
    decision = decided(file)
    _, server = decision["strategies"]
    active = 2 * 1_000_000 * 4 * 50 / 86_400
    assert decision["active_phones"] == approx(active)
    assert 44 < server["phones_per_server"] <= 47.5  # each keeps a worker busy for 2% of the time
    assert server["servers"] == math.ceil(active / server["phones_per_server"])
    assert server["cost_per_month"] == server["servers"] * 0.5 * 730
    mean_s = server["latency_s"]["mean"]
    assert mean_s > 0.0504 + 0.01
    assert server["battery_per_day"] == approx(400 * mean_s * 0.5 / 14_400, rel=1e-3)


@pytest.mark.slow
def test_the_nearest_miss_passes_with_the_limits_that_it_names(file, little_effort):
    decision = decided(file, {"require.users": "100 %"})
    assert decision["choice"] is None
    assert decision["nearest_miss"] == {
        "strategy": "server",
        "case": {},
        "require": {"latency_p95": approx(0.13)},
    }
    relaxed = {"require.users": "100 %", "require.latency_p95": "131ms"}
    assert decided(file, relaxed)["choice"] == "server"


@pytest.mark.slow
def test_a_miss_leads_with_the_strategy_that_serves_the_most(file, little_effort):
    # The phone misses 100 ms by 60% for 30% of users, and the server by 30% for 20% of them.
    # With half of the users far away, the server still misses by less, but for 50%.
    links = {str(file.with_name(name)): "50 %" for name in ("near.yaml", "far.yaml")}
    decision = decided(file, {"population.links": links})
    lead = decision["strategies"][decision["lead"]]
    assert (lead["strategy"], lead["users_passing"]) == ("device", approx(0.7))
    assert decision["nearest_miss"]["strategy"] == "server"


@pytest.mark.slow
def test_a_strategy_that_costs_too_much_is_not_chosen(file, little_effort):
    decision = decided(file, {"require.cost_per_month": "1000 USD", "require.users": "70 %"})
    assert decision["choice"] == "device"


@pytest.mark.slow
def test_a_choice_that_hangs_on_a_constant_names_it(file, little_effort):
    assert decided(file)["survives"]
    doubtful = PARTS["near"] | {"sources": {"rtt": {"range": [0.5, 5]}}}
    (file.parent / "near.yaml").write_text(yaml.safe_dump(doubtful))
    decision = decided(file)
    assert (decision["survives"], decision["risks"][0]["users_lost"]) == (False, approx(0.8))
    assert decision["risks"][0]["constant"] == "link.rtt"


@pytest.mark.slow
def test_a_file_gives_the_same_and_jobs_and_resuming_change_nothing(file):
    rows = ["device,link,share (%)", "slow.yaml,near.yaml,24", "slow.yaml,far.yaml,6"]
    rows += ["quick.yaml,near.yaml,56", "quick.yaml,far.yaml,14"]
    table = file.parent / "users.csv"
    table.write_text("\n".join(rows))
    settings = {"population.file": str(table), "strategies": ["device"]}
    first = decided(file, settings, jobs=2, out=file.parent / "out")
    assert first["strategies"][0]["latency_s"]["mean"] == approx(0.076)
    assert decided(file, settings, out=file.parent / "out") == first
    assert json.loads((file.parent / "out/decision.json").read_text()) == first


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"population.links": {"wifi": "50 %", "lte": "40 %"}}, "links: the shares sum to 90%"),
        ({"population.devices": {"pixle6": "100 %"}}, "population: .*pixel6"),
        ({"require.latency_p95": None}, "needs a budget"),
        ({"server.price": None, "require.cost_per_month": "5 USD"}, "server's price"),
        ({"sweep.seed": [1, 2]}, "cannot sweep seed"),
    ],
)
def test_mistakes(file, settings, message):
    with pytest.raises(InputError, match=message):
        decided(file, settings)


@pytest.mark.slow
@pytest.mark.parametrize(
    "limits",
    [
        ["require.latency_p95=25ms", "require.cost_per_month=100000USD"],
        ["require.cost_per_month=100USD"],
        ["require.latency_p95=25ms", "require.energy=5mJ", "require.confidence=90%"],
    ],
)
def test_the_nearest_miss_passes_though_its_limits_change_the_servers_or_the_chance(file, limits):
    doubtful = PARTS["near"] | {"sources": {"rtt": {"range": [0.8, 1.25]}}}
    (file.parent / "near.yaml").write_text(yaml.safe_dump(doubtful))
    settings = ["strategies=[server]", "workload.arrivals=poisson", *limits]
    offered = loosened(decided(file, settings)["nearest_miss"]["require"])
    settings += [as_setting(name, limit) for name, limit in offered.items()]
    assert decided(file, settings)["choice"] == "server"


def test_device_is_one_candidate_on_any_server(file, little_effort):
    sweep = {"server.workers": [1, 2], "workload.interval": ["500 ms", "1 s"]}
    settings = {"sweep": sweep, "population": None, "device": PARTS["quick"], "link": "wired"}
    plans = decided(file, settings)["strategies"]
    assert [plan["case"] for plan in plans if plan["strategy"] == "device"] == [
        {"workload.interval": 0.5},
        {"workload.interval": 1},
    ]
    assert sum(plan["strategy"] == "server" for plan in plans) == 4


def test_where_only_the_chance_of_the_cost_fails_the_nearest_miss_asks_for_less(
    file, little_effort
):
    settings = ["strategies=[server]", "server.compute.kernel_error=2", "require.latency_p95=9s"]
    settings += ["population={devices: {ideal: 100 %}, links: {wired: 100 %}}"]
    cost = decided(file, settings)["strategies"][0]["cost_per_month"]
    settings += [f"require.cost_per_month={1.02 * cost}USD", "require.confidence=90%"]
    offered = decided(file, settings)["nearest_miss"]["require"]
    assert list(offered) == ["confidence"]
    settings.append(as_setting("confidence", offered["confidence"]))
    assert decided(file, settings)["choice"] == "server"
