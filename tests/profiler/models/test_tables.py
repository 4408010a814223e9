"""`kind: layers`, with numbers that can be worked out by hand."""

import json

import pytest
from pytest import approx

import profiler

# A byte goes up in 1 us. The device draws 1 W as it computes, and 10 W as it sends.
PHONE = {
    "base": "ideal",
    "cpu": {"steps": [{"clock": "1000 MHz", "power": "1 W"}]},
    "compute": {"kernel_mac": "1 ns"},
    "wifi": {"transmit": "10 W"},
}
LAYERS = [
    {"name": "wide", "macs": 10e6, "values": 50_000},
    {"name": "narrow", "macs": 20e6, "values": 250},
    {"name": "heavy", "macs": 100e6, "values": 10},
]
SCENARIO = {
    "device": PHONE,
    "server": {"base": "ideal", "compute": {"kernel_mac": "0.1 ns"}},
    "link": {"base": "wired", "rtt": "20 ms", "up": "8 Mbit/s", "down": "1 Gbit/s"},
    "model": {"kind": "layers", "input": "150 kB", "layers": LAYERS},
    "transport": {"idle_restart": False},
    "workload": {"inferences": 5, "warmup": 3},
}
CSV = "name,macs,values\nwide,10000000,50000\nnarrow,2e7,250\nheavy,100000000,10\n"
TIMED = [
    {"output": "500 B", "device_time": "5 ms", "server_time": "1 ms"},
    {"output": "8 B", "device_time": "70 ms", "server_time": "4 ms"},
]
# Cut 0 needs no work on the device, and cut 1 is faster than it.
TRADE = {
    "device.wifi.transmit": "0 W",
    "model.input": "40 kB",
    "model.layers": [
        {"macs": 10e6, "values": 250},
        {"macs": 10e6, "values": 9000},
        {"macs": 200e6, "values": 10},
    ],
}


def load(settings=()):
    return profiler.load_scenario(SCENARIO, settings)


def rows(settings=(), mode=profiler.predict):
    return {row["strategy"]: row for row in mode(load(settings)).rows}


def latency(row):
    return row["latency_s"]["mean"]


@pytest.mark.parametrize("mode", [profiler.predict, profiler.simulate])
def test_latency_and_energy_by_hand(mode):
    found = rows({"model.cut": 2}, mode)
    device, split = found["device"], found["split"]
    assert (latency(device), device["energy_j"]["mean"]) == approx((0.130, 0.130))
    assert 1000 < split["bytes_up"] < 1050
    assert latency(split) == approx(0.030 + 0.020 + 0.0011 + 0.010, abs=5e-5)
    assert split["energy_parts_j"]["cpu"] == approx(0.030)


def test_weights_and_activations_cost_time():
    layers = [
        {"macs": 1e6, "weights": 1000, "values": 10, "activations": 500},
        {"macs": 0, "values": 30},
    ]
    prices = {"device.compute.kernel_weight": "2 us", "device.compute.kernel_output": "10 us"}
    assert latency(rows({"model.layers": layers} | prices)["device"]) == approx(
        0.001 + 0.002 + 0.0053
    )


def test_measured_times_take_the_place_of_counts():
    found = rows({"model.layers": TIMED, "model.cut": 1})
    assert latency(found["device"]) == approx(0.075)
    assert latency(found["split"]) == approx(0.005 + 0.020 + 0.0006 + 0.004, abs=5e-5)


def test_the_encoding_shrinks_values_but_not_a_stated_size():
    def sent(encoding, cut):
        return rows({"transport.encoding": encoding, "model.cut": cut})["split"]["bytes_up"]

    assert [sent(encoding, 1) for encoding in ("float32", "float16", "uint8")] == approx(
        [2e5, 1e5, 5e4], abs=60
    )
    assert sent("uint8", 0) == approx(150_000, abs=60)


def test_a_jpeg_and_a_tensor_give_opposite_verdicts():
    both = {"strategies": ["device", "server"]}
    jpeg = {"model.compressed": {"size": "15 kB", "encode": "3 ms", "decode": "1 ms"}}
    tensor, small = (profiler.predict(load(both | more)) for more in ({}, jpeg))
    assert [results.verdicts[0]["latency"]["winner"] for results in (tensor, small)] == [
        "device",
        "server",
    ]
    assert latency(small.rows[1]) == approx(0.003 + 0.020 + 0.0156 + 0.001 + 0.013, abs=2e-4)


@pytest.mark.parametrize(
    ("settings", "cut"),
    [
        ({}, 1),
        ({"model.objective": "energy"}, 0),
        ({"model.objective": "energy", "require.latency_p95": "60 ms"}, 1),
        ({"link.rtt": "500 ms"}, 3),
    ],
)
def test_the_best_cut(settings, cut):
    assert rows(TRADE | settings, profiler.simulate)["split"]["cut"] == cut


def test_a_cut_that_does_not_fit_in_memory_is_not_chosen():
    layers = [*LAYERS[:2], LAYERS[2] | {"weights": 1e6}]
    found = rows({"model.layers": layers, "link.rtt": "500 ms", "device.memory": "1 MB"})
    assert found["device"]["problems"]
    assert found["split"]["cut"] == 2


def test_the_pareto_front_and_where_the_best_cut_moves():
    (found,) = profiler.predict(load(TRADE), explain=True).cuts
    assert [cut["pareto"] for cut in found["cuts"]] == [True, True, False, False]
    assert [cut["sent_bytes"] for cut in found["cuts"]] == [40_000, 1000, 36_000, 0]
    assert found["best"] == {"latency": 1, "energy": 0}
    moves = {
        (m["over"], m["below"], m["above"]): m["at"]
        for m in found["moves"]
        if m["metric"] == "latency"
    }
    # Cut 1 saves the device 189 ms more than it costs the server; cut 0 saves 9 ms more, for 40.5 kB more.
    assert moves == {
        ("link.rtt", 1, 3): approx(0.188, rel=0.03),
        ("link.up", 3, 1): approx(1100 * 8 / 0.169, rel=0.04),
        ("link.up", 1, 0): approx(40_500 * 8 / 0.009, rel=0.04),
    }


@pytest.mark.parametrize("cut", [2, "best"])
def test_crossover_in_rtt(cut):
    (found,) = profiler.find_crossovers(load({"model.cut": cut}), "link.rtt", metrics=["latency"])
    assert found["at"] == approx(0.130 - 0.030 - 0.0011 - 0.010, rel=0.02)
    assert (found["below"], found["above"]) == ("split", "device")


def test_crossover_in_the_cut():
    found = profiler.find_crossovers(load(), "model.cut", metrics=["latency"])
    assert (found[0]["at"], found[0]["below"], found[0]["above"]) == (2, "device", "split")


def test_a_fall_back_runs_the_whole_model_after_the_timeout():
    settings = {
        "link.loss": "100 %",
        "transport.fallback": "device",
        "transport.timeout": "200 ms",
        "model.cut": 2,
    }
    split = rows(settings, profiler.simulate)["split"]
    assert (split["fallbacks"], split["failed"]) == (5, 0)
    assert latency(split) == approx(0.030 + 0.200 + 0.130)


@pytest.mark.slow
def test_workers_and_the_resolved_scenario_give_the_same_rows(tmp_path):
    (tmp_path / "net.csv").write_text(CSV)
    sweep = {"sweep": {"model.cut": [0, 2, "best"]}}
    results = profiler.simulate(
        profiler.load_scenario(SCENARIO | sweep, {"model.layers": str(tmp_path / "net.csv")})
    )
    (tmp_path / "net.csv").unlink()
    assert [row["cut"] for row in results.rows[1::2]] == [0, 2, 2]
    assert (
        profiler.simulate(
            profiler.load_scenario(json.loads(results.to_json())["scenario"]), jobs=2
        ).rows
        == results.rows
    )
    assert profiler.simulate(profiler.load_scenario(SCENARIO | sweep)).rows == results.rows


@pytest.mark.parametrize(
    "text",
    [
        "output_bytes,device_time_ms,server_time_s\n500,5,0.001\n8,70,0.004\n",
        "My net\n\nOutput (kB);Device time [ms];Server time\n0,5;5;1 ms\n0,008;70;4 ms\n",
        "output_mb,device_time_us,server_time_us\n0.0005,5000,1000\n0.000008,70000,4000\n",
    ],
)
def test_a_column_may_carry_its_unit(tmp_path, text):
    (tmp_path / "net.csv").write_text(text)
    ours, inline = (
        load({"model.layers": layers}).model.layers for layers in (str(tmp_path / "net.csv"), TIMED)
    )
    assert [layer.model_dump() for layer in ours] == [
        approx(layer.model_dump()) for layer in inline
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CSV + "Total,130000000,50260\n", "line 5: a row of totals"),
        (CSV + "last,,4\n", "line 5.*needs `macs`"),
        (CSV + "last,-1,4\n", "line 5.*macs"),
        ("macs,output\n5,100\n", "line 2.*unit"),
        ("macs,output_kb,output_bytes\n5,1,2\n", "line 2: two columns"),
        ("1,2\n3,4\n", "no header"),
    ],
)
def test_mistakes_in_a_file_name_their_line(tmp_path, text, message):
    (tmp_path / "net.csv").write_text(text)
    with pytest.raises(profiler.InputError, match=message):
        load({"model.layers": str(tmp_path / "net.csv")})


@pytest.mark.parametrize(
    ("verb", "setting", "message"),
    [
        ("run", "model.cut=4", "use 0 to 3, or `best`"),
        ("run", "model.cut=-1", "is not a cut"),
        ("run", "model.cut=1.5", "is not a cut"),
        ("run", "model.input=null", "give the input's size"),
        ("run", "transport.encoding=json", "not as JSON"),
        ("run", "device.compute.kernel_mac=null", "device.compute.kernel_mac"),
        ("measure", "seed=1", "nothing to run for real"),
    ],
)
def test_mistakes_exit_with_2(command, tmp_path, verb, setting, message):
    (tmp_path / "net.json").write_text(json.dumps(SCENARIO))
    status, _, errors = command(verb, tmp_path / "net.json", "--set", setting)
    assert status == 2
    assert message in errors


def test_a_crossover_has_both_ends_though_split_becomes_the_device_past_it():
    """The device takes 220 ms. Cut 1 takes 10 ms there, 1.1 ms to send and 21 ms on the server."""
    doubtful = {"device.compute.kernel_error": 1.25, "strategies": ["device", "split"]}
    (flip,) = profiler.find_crossovers(
        load(TRADE | doubtful), "link.rtt", metrics=["latency"], ranges=True
    )
    assert flip["at"] == approx(0.21 - 0.0221, rel=0.01)
    assert flip["range"] == approx([0.21 * 0.8 - 0.0221, 0.21 * 1.25 - 0.0221], rel=0.03)


def test_the_terminal_shows_every_cut(command, tmp_path):
    (tmp_path / "net.json").write_text(json.dumps(load(TRADE).to_dict()))
    status, output, _ = command("predict", tmp_path / "net.json", "--details")
    assert status == 0
    assert "1 layer 1 1 kB 52.1 ms 10 mJ fastest" in output
    assert "As the round-trip time rises, the best cut for latency is 1, then 3" in output


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CSV.replace("wide", "#1"), "line 2: this may be a row or a comment"),
        *(
            (f"{CSV}{name},130000000,50260\n", "line 5: a row of totals")
            for name in ("Sum", "Total (3 layers)", "")
        ),
        ("macs,output_Mb\n1,1\n", "may be in bits or bytes"),
    ],
)
def test_what_would_be_misread_is_refused(tmp_path, text, message):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(profiler.InputError, match=message):
        load({"model.layers": tmp_path / "t.csv"})


@pytest.mark.parametrize(
    ("row", "written"),
    [
        # 100 tokens go through a matrix of 400 x 100.
        ({"macs": 4e6, "weights": 40_000, "values": 10_000}, 10_000),
        # A block of width 100 has twelve square matrices, and each writes 100 x 100 values.
        ({"macs": 12e6, "weights": 120_000, "values": 10_000}, 120_000),
        ({"macs": 12e6, "weights": 120_000, "values": 10_000, "activations": 90_000}, 90_000),
        # A whole network with 1,600 squared weights is taken to be 100 wide.
        ({"macs": 256e6, "weights": 2_560_000, "values": 10}, 2_560_000),
        # A matrix times one vector is a classifier's head, with no transformer around it.
        ({"macs": 40_000, "weights": 40_000, "values": 100}, 0),
    ],
)
def test_the_values_that_matrix_products_write_cost_extra(row, written):
    settings = {
        "model.layers": [row | {"op": "dense"}],
        "device.compute.kernel_dense_output": "10 ns",
    }
    results = profiler.predict(load(settings))
    assert latency(results.rows[0]) == approx(row["macs"] * 1e-9 + written * 10e-9)


def test_matrix_products_have_a_price_of_their_own_for_each_further_use_of_a_weight():
    layers = [{"macs": 10e6, "weights": 1e6, "values": 10, "dense": True}]
    results = profiler.predict(
        load({"model.layers": layers, "device.compute.kernel_dense": "5 ns"})
    )
    assert latency(results.rows[0]) == approx(0.001 + 0.045)
    assert not any("convolution" in note for note in results.notes)
    assert any("convolution" in note for note in profiler.predict(load()).notes)
