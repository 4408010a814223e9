"""Language models on round numbers: the phone, a batching server, a hosted service and streams."""

from io import StringIO
from pathlib import Path
from unittest import mock

import pytest
from pytest import approx
from rich.console import Console

import profiler
from devices.network.link import PhoneLink
from profiler import InputError
from profiler.report.details import figures
from profiler.report.document import Section
from profiler.report.run import Run
from profiler.report.terminal import show_section
from tests.profiler.engine.conftest import HANDSET

pytestmark = pytest.mark.usefixtures("no_draws")

MODES = [profiler.simulate, profiler.predict]
ASSISTANT = Path(__file__).parents[3] / "scenarios" / "assistant.yaml"
# The phone reads the 1 GB of weights in 50 ms, and takes 1 ms of arithmetic for a token.
PHONE = HANDSET | {
    "memory": "4 GB",
    "language": {
        "cpu": {"memory_rate": "20 GB/s", "mac": "1 ps", "power": "4 W"},
        "memory_share": "50 %",
    },
}
# The server takes 10 ms and 0.1 ms.
SERVER = {
    "base": "ideal",
    "memory": "10 GB",
    "max_batch": 8,
    "language": {"cpu": {"memory_rate": "100 GB/s", "mac": "0.1 ps"}},
}
MODEL = {"kind": "llm", "parameters": 10**9, "bits": 8, "kv_per_token": 0}
BASE = {
    "device": PHONE,
    "server": SERVER | {"distance": "local"},
    "link": {"base": "wired", "rtt": "40 ms", "up": "1000 Gbit/s", "down": "1000 Gbit/s"},
    "model": MODEL | {"prompt_tokens": 200, "answer_tokens": 101},
    "workload": {"inferences": 10, "interval": "30 s"},
}
API = {
    "first_token": "300 ms",
    "tokens_per_s": 50,
    "prompt_price": "1 USD",
    "answer_price": "4 USD",
}


def rows_of(settings=(), mode=profiler.simulate, document=BASE):
    return {row["strategy"]: row for row in mode(profiler.load_scenario(document, settings)).rows}


def times_s(row):
    return [row[name]["mean"] for name in ("first_token_s", "token_interval_s", "latency_s")]


def near(*values):
    return approx(list(values), rel=1e-4)


@pytest.mark.parametrize("mode", MODES)
def test_prefill_and_decoding_on_each_side(mode):
    device, server = rows_of(mode=mode).values()
    assert times_s(device) == near(0.25, 0.051, 5.35)
    assert (device["energy_j"]["mean"], device["tokens_per_s"]) == approx((21.4, 1 / 0.051))
    assert times_s(server) == near(0.07, 0.0101, 1.08)
    assert (server["bytes_up"], server["bytes_down"]) == (200 + 800, 101 * 204)
    assert sum(server["latency_parts_s"].values()) == approx(1.08, rel=1e-4)
    assert server["mode"] == ("simulated" if mode is profiler.simulate else "predicted")


def test_the_cache_slows_decoding_and_takes_memory():
    device, server = rows_of({"model.kv_per_token": "1 MB"}).values()
    # The mean context is 250.5 tokens. Each is read, and takes 2 million multiply-adds.
    assert device["token_interval_s"]["mean"] == approx(0.051 + 250.5 * (5e-5 + 2e-6))
    assert server["token_interval_s"]["mean"] == approx(0.0101 + 250.5 * (1e-5 + 2e-7))
    assert device["memory_bytes"] == 1e9 + 301e6


def test_a_mixture_of_experts_reads_only_those_that_it_uses():
    settings = {"model.parameters": 10**10, "model.active_parameters": 10**9, "device.memory": None}
    (row,) = rows_of(settings | {"strategies": ["device"]}).values()
    assert times_s(row)[:2] == approx([0.5 + 0.2, 0.051], rel=1e-3)


def test_a_model_that_is_too_large_for_the_phone_cannot_win():
    results = profiler.predict(profiler.load_scenario(BASE, {"model.bits": 24}))
    assert results.rows[0]["problems"] == [
        "does not fit in memory (3 GB, where an app may use 2 GB)"
    ]
    assert results.verdicts[0]["energy"]["winner"] == "server"


def test_a_long_answer_throttles():
    heat = {"device.heat": {"time_constant": "40 s", "sustained": "2 W"}, "strategies": ["device"]}
    settings = heat | {
        "model.answer_tokens": 4001,
        "workload": {"inferences": 2, "interval": "1 h"},
    }
    (row,) = rows_of(settings).values()
    assert row["throttling"]["in_run"]
    assert row["latency_s"]["mean"] == approx(2 * 204.25 - 40 * 0.6931, rel=1e-3)


@pytest.mark.parametrize("mode", MODES)
def test_a_hosted_service_has_its_own_pace_and_price(mode):
    (row,) = rows_of({"server.api": API, "strategies": ["server"]}, mode).values()
    assert times_s(row) == near(0.34, 0.02, 2.34)
    assert row["price_usd"] == approx(200e-6 + 404e-6)


def test_a_saturated_batch_shares_each_reading_of_the_weights():
    workload = {"phones": 8, "loop": "closed", "interval": "0 s", "inferences": 20, "warmup": 3}
    (row,) = rows_of({"workload": workload, "strategies": ["server"], "link.rtt": "0 s"}).values()
    # In 101 passes, all eight make their answers, and all eight prompts are read.
    assert row["latency_s"]["mean"] == approx(101 * 0.01 + 8 * 0.0001 * 300, rel=0.015)


@pytest.mark.parametrize("limit", [{"server.max_batch": 1}, {"model.kv_per_token": "25 MB"}])
def test_requests_queue_for_a_place_or_for_the_cache(limit):
    workload = {"phones": 4, "loop": "closed", "interval": "0 s", "inferences": 5}
    settings = limit | {"strategies": ["server"], "link.rtt": "0 s"}
    (alone,) = rows_of(settings).values()
    (row,) = rows_of(settings | {"workload": workload}).values()
    assert row["latency_s"]["mean"] == approx(4 * alone["latency_s"]["mean"], rel=1e-3)
    assert row["load"]["server"] == approx(1, rel=0.01)


def test_a_full_queue_turns_requests_away():
    settings = {
        "server": SERVER | {"distance": "local", "max_batch": 1, "queue": 0},
        "strategies": ["server"],
    }
    (row,) = rows_of(settings | {"workload": {"phones": 20, "interval": "5 s"}}).values()
    assert row["failures"].keys() == {"server_full"}
    assert "server overloaded" in row["problems"]


def test_more_gpus_share_the_reading():
    (row,) = rows_of({"server.gpus": 2, "strategies": ["server"]}).values()
    assert row["token_interval_s"]["mean"] == approx(0.0101 / 2, rel=1e-4)


@pytest.mark.parametrize("transport", ["websocket", "http"])
@pytest.mark.parametrize("each", [1, 3, 40])
@pytest.mark.parametrize("link", ["wired", "wifi", "lte", "5g-mmwave"])
def test_a_train_of_messages_costs_what_they_do_singly(link, each, transport):
    settings = {"link": link, "strategies": ["server"], "device.compute.message": "0.1 ms"}
    settings |= {"transport": {"kind": transport, "tokens_per_message": each}}
    (quick,) = rows_of(settings).values()
    with mock.patch.object(PhoneLink, "send_train", return_value=0):
        (slow,) = rows_of(settings).values()
    for name in ("energy_parts_j", "latency_parts_s", "bytes_down"):
        assert quick[name] == approx(slow[name], rel=1e-6)
    assert quick["bytes_down"] == 404 + 200 * (1 + -(-100 // each))


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"link.power_save": False},
        {"transport": {"kind": "http", "tokens_per_message": 2}},
        {"link.outages": [{"at": "1.3 s", "duration": "0.4 s"}]},
        {"server.api": API | {"tokens_per_s": 4}},  # the radio dozes between tokens
        {"link.mcs": 0, "model.envelope": "1200 B"},  # more than the channel can carry
        {"link.mcs": 0, "model.envelope": "1200 B", "transport.timeout": "100 ms"},
    ],
)
def test_trains_in_a_shared_cell_cost_what_their_messages_do_singly(changes):
    workload = {"phones": 8, "inferences": 2, "interval": "1 s", "arrivals": "poisson"}
    settings = {"link": "wifi", "strategies": ["server"], "workload": workload} | changes
    (quick,) = rows_of(settings).values()
    with mock.patch.object(PhoneLink, "send_in_turns", return_value=0) as offered:
        (slow,) = rows_of(settings).values()
    assert offered.called
    assert (quick["failures"], quick["bytes_down"]) == (slow["failures"], slow["bytes_down"])
    assert times_s(quick) == approx(times_s(slow), rel=1e-3)
    for name in ("energy_parts_j", "load"):
        assert quick[name] == approx(slow[name], rel=1e-2)


def test_a_stream_keeps_the_radio_listening_and_its_tail_starts_after_the_last_token():
    radio = {
        "promotion": {"time": "0 s", "power": "0 W"},
        "active": "1 W",
        "listening": {"time": "100 ms", "power": "1 W"},
        "tail": [{"time": "10 s", "power": "200 mW"}],
    }
    (row,) = rows_of({"link.radio": radio, "strategies": ["server"]}).values()
    assert row["energy_j"]["mean"] == approx(1.08 + 0.1 + 9.9 * 0.2, rel=1e-4)


def test_a_stream_that_breaks_part_way_is_counted():
    outage = {"at": "60.5 s", "duration": "20 s"}
    settings = {"link.outages": [outage], "transport.timeout": "5 s", "strategies": ["server"]}
    (row,) = rows_of(settings | {"workload.interval": "1 min"}).values()
    assert (row["failures"], row["completed"]) == ({"broken_stream": 1}, 9)


def test_the_timeout_is_for_each_part_and_not_for_the_whole():
    (row,) = rows_of({"transport.timeout": "100 ms", "strategies": ["server"]}).values()
    assert (row["failed"], row["latency_s"]["mean"]) == (0, approx(1.08, rel=1e-4))


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("rtt", "expected_s", "joules"),
    [("40 ms", (0.07, 0.0101, 1.08), 4 * 0.25 * 9 / 32), ("400 ms", (0.25, 0.051, 5.35), 21.4)],
)
def test_a_race_is_for_the_first_token(mode, rtt, expected_s, joules):
    (row,) = rows_of({"strategies": ["race"], "link.rtt": rtt}, mode).values()
    assert (times_s(row), row["energy_j"]["mean"]) == (near(*expected_s), approx(joules))
    if rtt == "400 ms":
        assert row["bytes_down"] < 10 * 204  # the server's answer was cancelled


def test_a_cascade_decides_after_its_own_first_token():
    settings = {"strategies": ["cascade"], "options.cascade.share": "100 %"}
    results = profiler.simulate(profiler.load_scenario(BASE | {"server_model": MODEL}, settings))
    assert times_s(results.rows[0]) == near(0.32, 0.0101, 1.33)
    assert any("does not judge the quality" in note for note in results.notes)


def test_adaptive_and_a_fall_back_survive_an_outage():
    settings = {"link.outages": [{"at": "295 s", "duration": "300 s"}], "workload.inferences": 40}
    settings |= {"transport": {"kind": "http", "timeout": "1 s", "fallback": "device"}}
    for row in rows_of(settings | {"strategies": ["server", "adaptive"]}).values():
        assert (row["failed"], row["offloaded"]) == (0, approx(0.72, abs=0.06))


@pytest.mark.parametrize("link", ["wifi", {"base": "lte", "loss": "2 %", "vary": True}])
def test_fleets_stream_on_shared_and_unsteady_links(link):
    workload = {"phones": 5, "inferences": 4, "interval": "10 s", "arrivals": "poisson"}
    settings = {"link": link, "workload": workload, "model.answer_tokens": {"low": 1, "high": 30}}
    for row in rows_of(settings | {"strategies": ["server", "race", "adaptive"]}).values():
        assert row["completed"] == 20
        assert row["first_token_s"]["mean"] < row["latency_s"]["mean"]


def test_lengths_come_from_a_distribution_or_a_file(tmp_path):
    only = {"strategies": ["device"], "workload.inferences": 200}
    (row,) = rows_of(only | {"model.prompt_tokens": {"median": 200, "p90": 950}}).values()
    assert row["first_token_s"]["p50"] == approx(0.25, rel=0.01)
    file = tmp_path / "requests.csv"
    file.write_text("arrival_s,prompt_tokens,output_tokens\n0,100,11\n1,300,31\n")
    (row,) = rows_of(only | {"model.requests": str(file)}, profiler.predict).values()
    assert times_s(row) == near(0.25, 0.051, 0.25 + 20 * 0.051)


def test_a_spreadsheets_error_in_a_file_of_requests_is_not_taken_for_a_comment(tmp_path):
    file = tmp_path / "requests.csv"
    file.write_text("prompt_tokens,output_tokens\n100,11\n#DIV/0!,31\n")
    with pytest.raises(InputError, match="line 3: prompt_tokens is '#DIV/0!'"):
        rows_of({"model.requests": str(file)})


def test_the_first_token_can_be_required_and_searched():
    device, server = rows_of({"require.first_token_p95": "100 ms"}, profiler.predict).values()
    assert (device["unmet"], server["passes"]) == (["first_token_p95"], True)
    scenario = profiler.load_scenario(BASE)
    (flip,) = profiler.find_crossovers(scenario, "link.rtt", metrics=["first_token"])
    assert flip["at"] == approx(0.22, rel=0.01)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"model.prompt_tokens": 0}, "model.prompt_tokens: "),
        ({"model.prompt_tokens": {"median": 5}}, "model.prompt_tokens: give a median and a p90"),
        ({"model.prompt_tokens": {"medain": 5}}, "model.prompt_tokens.medain: .*median"),
        ({"model.size": "1 GB"}, "model.bits: give a size or the bits"),
        ({"model.parameters": 10**11}, "server.gpus: .*100 GB.*10 GB"),
        ({"device.language": None}, "device.language: .*llama|LLAMA"),
        ({"model.requests": "absent.csv"}, "model.requests: .*absent.csv"),
        ({"server_model": {"kind": "exchange"}}, "only with another"),
        ({"model": {"kind": "elm"}, "require.first_token_p95": "1 s"}, "only the kind llm"),
    ],
)
def test_mistakes(settings, message):
    with pytest.raises(InputError, match=message):
        profiler.load_scenario(BASE, settings)


@pytest.mark.slow
def test_the_shipped_assistant_fits_a_narrow_terminal_with_every_figure():
    scenario = profiler.load_scenario(ASSISTANT)
    console = Console(width=80, record=True, file=StringIO())
    run = Run(profiler.predict(scenario), "assistant")
    show_section(console, Section("", figures(run, has_room=False)))
    tables = console.export_text()
    assert tables.count("galaxy-s24") == tables.count("iphone17pro") == tables.count("strategy") > 1
    assert all(heading in tables for heading in ("latency", "between", "energy", "memory"))
