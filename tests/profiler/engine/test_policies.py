"""Two models, and the strategies that choose between them, against sums by hand."""

import pytest
from pytest import approx

import profiler
from profiler import InputError
from tests.profiler.engine.conftest import HANDSET

pytestmark = pytest.mark.usefixtures("no_draws")

MODES = [profiler.simulate, profiler.predict]
RATES = {"kernel_mac": "1 ns", "kernel_error": 1}


def table(*macs, sent=948, last=10):
    layers = [{"macs": count, "values": 10**5} for count in macs]
    layers[-1]["values"] = last
    return {"kind": "layers", "input_values": sent, "layers": layers}


# 200 ms at 1 W on the phone, in layers of 40, 60 and 100 ms. The server's model takes 10 ms, and the
# link 40 ms, with no time for the bytes.
BASE = {
    "device": HANDSET | {"compute": RATES},
    "server": {"base": "ideal", "compute": RATES},
    "link": {"base": "wired", "rtt": "40 ms", "up": "1000 Gbit/s", "down": "1000 Gbit/s"},
    "model": table(4e7, 6e7, 1e8),
    "server_model": table(1e7),
    "transport": {"kind": "tcp"},
    "workload": {"inferences": 100},
}
DIGITS = {
    "model": {"hidden": 40},
    "server_model": {"hidden": 800},
    "strategies": ["device", "server", "cascade"],
    "workload": {"inferences": 359},
}


def rows_of(document, settings=(), mode=profiler.simulate):
    return {row["strategy"]: row for row in mode(profiler.load_scenario(document, settings)).rows}


def figures(row):
    return row["latency_s"]["mean"], row["energy_j"]["mean"], row["offloaded"]


def near(*values):
    return approx(values, rel=1e-4)


@pytest.mark.parametrize("mode", MODES)
def test_each_side_runs_its_own_model(mode):
    rows = rows_of(BASE, mode=mode)
    assert figures(rows["device"]) == near(0.2, 0.2, 0)
    assert figures(rows["server"]) == near(0.05, 0, 1)


@pytest.mark.parametrize("mode", MODES)
def test_a_cascade_pays_for_its_own_model_and_for_its_share_of_requests(mode):
    settings = {"strategies": ["cascade"], "options.cascade.share": "20 %", "workload.warmup": 100}
    (row,) = rows_of(BASE, settings, mode).values()
    assert figures(row) == near(0.2 + 0.2 * 0.05, 0.2, 0.2)


def test_a_cascade_keeps_its_own_answer_when_the_server_is_out_of_reach():
    settings = {"strategies": ["cascade"], "options.cascade.share": "100 %"}
    (row,) = rows_of(BASE, settings | {"link.loss": "100 %", "transport.timeout": "0.5 s"}).values()
    assert (row["failed"], row["fallbacks"], row["offloaded"]) == (0, 100, 0)
    assert row["latency_s"]["mean"] == approx(0.7)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("rtt", "expected"),
    [("20 ms", (0.03, 0.04, 1)), ("40 ms", (0.05, 0.1, 1)), ("300 ms", (0.2, 0.2, 0))],
)
def test_a_race_pays_for_the_losers_work_up_to_the_end_of_its_layer(mode, rtt, expected):
    (row,) = rows_of(BASE, {"strategies": ["race"], "link.rtt": rtt}, mode).values()
    assert figures(row) == near(*expected)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("link", ["wifi", "lte", "lte-poor"])
def test_a_race_is_never_slower_than_the_device_nor_cheaper_than_its_winner(link, seed):
    document = BASE | {"seed": seed, "link": {"base": link, "jitter": "3 ms", "loss": "2 %"}}
    document["model"] = table(*[10 ** (6 + seed / 2)] * 3)
    rows = rows_of(document, {"strategies": ["device", "server", "race"]})
    race = rows["race"]
    assert race["latency_s"]["p99"] <= rows["device"]["latency_s"]["p99"] + 1e-9
    energies_j = [rows[name]["energy_j"]["mean"] for name in ("device", "server")]
    assert race["energy_j"]["mean"] >= min(energies_j)


def test_a_race_asks_the_server_even_if_the_phone_is_done_at_once():
    settings = {"strategies": ["server", "race"], "model": table(1), "link": "lte"}
    server, race = rows_of(BASE, settings | {"device.compute.message": "1 ms"}).values()
    assert race["offloaded"] == 0
    assert race["bytes_up"] == server["bytes_up"]
    assert race["energy_j"]["mean"] == approx(server["energy_j"]["mean"], rel=0.01)


@pytest.fixture(scope="module")
def digits():
    sweep = {"options.cascade.threshold": [0, 0.6, 1]}
    rows = profiler.predict(profiler.load_scenario(DIGITS | {"sweep": sweep})).rows
    return rows[0], rows[1], [row for row in rows if row["strategy"] == "cascade"]


def test_a_threshold_of_0_is_the_device_and_one_of_1_has_the_servers_accuracy(digits):
    device, server, (never, sometimes, always) = digits
    assert (*figures(never), never["accuracy"]) == (*figures(device), device["accuracy"])
    assert (always["offloaded"], always["accuracy"]) == (1, server["accuracy"])
    assert device["accuracy"] < sometimes["accuracy"] <= server["accuracy"]
    assert 0 < sometimes["offloaded"] < 0.6


def test_with_rows_a_share_asks_about_the_hardest_inputs():
    rows = rows_of(DIGITS, {"options.cascade.share": "30 %"})
    device, server, cascade = (row["accuracy"] for row in rows.values())
    assert rows["cascade"]["offloaded"] == approx(0.3, abs=0.003)
    assert cascade > device + 0.6 * (server - device)  # at random it would gain 30% of that


def alternating(tmp_path, bad_mbit):
    trace = tmp_path / "minutes.txt"
    trace.write_text("".join(f"{s}\t{50 if s < 60 else bad_mbit}\n" for s in range(120)))
    return {"trace": {"up": str(trace)}}


@pytest.mark.parametrize("bad", ["slow", "crawling", "outage"])
def test_adaptive_beats_both_on_a_link_that_alternates_and_comes_near_an_oracle(tmp_path, bad):
    links = {
        "slow": alternating(tmp_path, 2),
        "outage": {"outages": [{"at": "1 min", "duration": "1 min", "every": "2 min"}]},
    }
    link = links.get(bad) or alternating(tmp_path, 0.05)
    document = BASE | {
        "link": BASE["link"] | {"rtt": "10 ms", "up": "50 Mbit/s"},
        "model": table(2e8, sent=20_000),
        "server_model": table(1e7, sent=20_000),
        "strategies": ["device", "server", "adaptive"],
        "workload": {"inferences": 480},
    }
    good_s = rows_of(document, {"strategies": ["server"]})["server"]["latency_s"]["mean"]
    rows = rows_of(document | {"link": document["link"] | link})
    adaptive_s = rows["adaptive"]["latency_s"]["mean"]
    assert not rows["adaptive"]["failed"]
    assert adaptive_s < min(rows[name]["latency_s"]["mean"] for name in ("device", "server"))
    assert 0.99 < adaptive_s / ((good_s + 0.2) / 2) < 1.15
    assert rows["adaptive"]["offloaded"] == approx(0.5, abs=0.06)


def test_adaptive_finds_a_cut_that_beats_both_ends():
    layers = [{"macs": 2e7, "values": 250}, {"macs": 5e8, "values": 10}]
    document = BASE | {
        "link": BASE["link"] | {"up": "8 Mbit/s"},
        "server": "ideal",
        "model": {"kind": "layers", "input_values": 12_500, "layers": layers},
        "server_model": None,
        "strategies": ["device", "server", "split", "adaptive"],
    }
    times_s = {name: row["latency_s"] for name, row in rows_of(document).items()}
    assert times_s["adaptive"]["p50"] == approx(times_s["split"]["p50"], rel=0.01)
    assert times_s["adaptive"]["mean"] < 0.5 * times_s["server"]["mean"]


def test_adaptive_finds_the_server_behind_a_radio_that_is_slow_to_wake():
    layers = [
        {"macs": 9e7, "values": 400},
        {"macs": 9e7, "values": 100},
        {"macs": 2e7, "values": 9},
    ]
    settings = {"link": "lte", "server": "ideal", "server_model": None, "model.layers": layers}
    settings |= {"strategies": ["adaptive"], "workload": {"interval": "250 ms", "inferences": 200}}
    settings["link.radio.promotion.time"] = "2 s"
    assert rows_of(BASE, settings)["adaptive"]["offloaded"] > 0.85


def test_a_fleet_of_racers_shares_the_server():
    settings = {"strategies": ["race"], "workload": {"phones": 50, "inferences": 5}}
    (row,) = rows_of(BASE, settings).values()
    assert row["load"]["server"] == approx(0.5, rel=0.01)


def test_a_crossover_is_found_in_an_option():
    settings = {"strategies": ["device", "cascade"], "options.cascade.share": "0 %"}
    scenario = profiler.load_scenario(BASE, settings)
    found = profiler.find_crossovers(scenario, "options.cascade.share", metrics=["latency"])
    assert found[-1]["above"] == "device"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"server_model": table(1, sent=5)}, "server_model: it takes 5 values, but `model` takes"),
        ({"server_model": table(1, last=3)}, "server_model: its answer has 3 values"),
        ({"server_model": table(1) | {"cut": 9}}, "server_model.cut: this model has 1 layers"),
        ({"server_model": {"hiden": 5}}, "server_model.hiden: .*hidden"),
        ({"server_model": {"hidden": 5}}, "it takes 64 values"),
        ({"strategies": ["cascade"]}, "options.cascade: .*share: 20 %"),
        ({"options": {"cascade": {"threshold": 2}}}, "options.cascade.threshold"),
        ({"options": {"cascade": {"threshold": 1, "share": "1 %"}}}, "a threshold or a share"),
        ({"model": {"kind": "exchange"}}, "needs a `model` on the device"),
        ({"server_model": None, "strategies": ["casade"]}, "cascade"),
    ],
)
def test_mistakes(changes, message):
    with pytest.raises(InputError, match=message):
        profiler.load_scenario(BASE | changes)


@pytest.mark.slow
def test_all_three_run_live():
    settings = {
        "strategies": ["server", "cascade", "race", "adaptive"],
        "workload": {"inferences": 40, "interval": "20 ms"},
    }
    live = rows_of(DIGITS, settings, profiler.measure)
    simulated = rows_of(DIGITS, settings)
    assert [row["completed"] for row in live.values()] == [40] * 4
    for name in ("server", "cascade"):
        for figure in ("accuracy", "offloaded"):
            assert live[name][figure] == simulated[name][figure]
