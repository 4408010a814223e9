"""`init` on ONNX files, tables of layers, language models and datasets."""

import json
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest

import profiler
from tests.profiler.templates.samples import CONFIG, LAYERS, ROWS, comments_of, write


def write_onnx(shape, operator="Relu"):
    onnx = pytest.importorskip("onnx")
    helper = onnx.helper
    weights = onnx.numpy_helper.from_array(np.ones((8, 8), np.float32), "w")
    graph = helper.make_graph(
        [helper.make_node("MatMul", ["x", "w"], ["h"]), helper.make_node(operator, ["h"], ["y"])],
        "net",
        [helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, None)],
        [weights],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    return write("net.onnx", model.SerializeToString())


@pytest.mark.parametrize(
    ("shape", "dims"),
    [
        ([1, 8], {}),
        (["batch_size", 8], {"batch_size": 1}),
        (["N", 8], {"N": 1}),
        ([None, 8], {"x[0]": 1}),
        ([5, "batch", 8], {"batch": 1}),
    ],
)
def test_a_batch_is_bound_to_one_and_stated(start, shape, dims):
    told, scenario = start(write_onnx(shape))
    assert told["file"] == "net.yaml"
    assert scenario.model.dims == dims
    assert scenario.strategies == ("device", "split", "server")
    assert ("is a batch" in comments_of("net.yaml")) == bool(dims)


@pytest.mark.parametrize(
    ("shape", "flag"),
    [
        (["batch", "tokens", 8], "--dim tokens=SIZE"),
        (["frames", 8], "--dim frames=SIZE"),
        ([1, "N", 8], "--dim N=SIZE"),
        ([None], "--dim 'x[0]=SIZE'"),
    ],
)
def test_no_other_dimension_is_guessed(refusal, shape, flag):
    assert refusal(write_onnx(shape)).endswith(f"uses: {flag}\n")


def test_given_dimensions_win(start):
    path = write_onnx(["batch", "tokens", 8])
    _, scenario = start(path, "--dim", "tokens=16", "--dim", "batch=4")
    assert scenario.model.dims == {"tokens": 16, "batch": 4}


def test_an_operator_with_no_rule_needs_a_scenario_by_hand(refusal):
    assert "`init` has no flag" in refusal(write_onnx([8, 8], "Det"))


def test_the_missing_extra_is_named(refusal, monkeypatch):
    for name in [name for name in sys.modules if name.startswith("protocol.layered.onnx")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "onnx", None)
    assert "ONNX models need the extra" in refusal(write("net.onnx", b"\x08\x08"))


def test_a_table_states_the_input_that_it_lacks(start):
    told, scenario = start(write("net.csv", LAYERS))
    assert [layer.name for layer in scenario.model.layers] == ["stem", "body", "head"]
    assert scenario.model.input_values == 224 * 224 * 3
    assert "224 x 224" in told["assumed"][0]
    assert all(sentence in comments_of("net.yaml") for sentence in told["assumed"])


def test_another_tools_table_is_not_taken_for_a_dataset(refusal):
    rows = "".join(f"conv{i},{i + 1}000,{i % 2}\n" for i in range(20))
    assert "table of layers" in refusal(write("net.csv", f"name,flops,params\n{rows}"))


def test_a_board_has_no_battery_to_budget(start):
    _, scenario = start(write("net.csv", LAYERS), "--device", "raspberry-pi-4")
    assert scenario.require.battery_per_day is None
    assert scenario.require.latency_p95_s == 0.2


def test_the_stated_unit_is_that_of_the_phones_file(start):
    phone = write("phone.yaml", "base: pixel6\nunit: gpu\n")
    told, _ = start(write("net.csv", LAYERS), "--device", phone)
    assert any("runs it on the GPU" in sentence for sentence in told["assumed"])


def test_a_named_phone_and_link_are_every_users(start):
    _, scenario = start(write("net.csv", LAYERS), "--device", "iphone13", "--link", "5g")
    assert (scenario.device.name, scenario.link.name) == ("iphone13", "5g")
    assert scenario.population.pairs() == [(None, None, 1)]


@pytest.mark.parametrize(
    ("given", "written"), [("smol", "smol.yaml"), ("smol/config.json", "config.yaml")]
)
def test_a_config_or_its_folder(start, given, written):
    config = write("smol/config.json", CONFIG)
    told, scenario = start(given)
    assert told["file"] == written
    assert "135 million parameters in 269 MB" in told["read"]
    assert (scenario.model.name, scenario.model.file) == ("smol", config.absolute())
    assert scenario.server.unit == "gpu"
    assert scenario.require.first_token_p95_s == 2


def test_the_server_has_the_gpus_that_the_model_needs(start):
    large = {"hidden_size": 8192, "intermediate_size": 28672, "num_hidden_layers": 80}
    heads = {"num_attention_heads": 64, "num_key_value_heads": 8}
    _, scenario = start(write("config.json", CONFIG | large | heads))
    assert scenario.server.gpus == 2  # 138 GB, where each has 80


def test_a_gguf_file_is_known_by_its_content(start):
    pytest.importorskip("gguf")
    from tests.llama import write_model

    _, scenario = start(write_model(Path("blob"), 128, 2))
    assert scenario.model.kind == "llm"


def test_names_need_no_file(start):
    assert start("llama-3.2-1b")[1].model.name == "llama-3.2-1b"
    told, scenario = start("digits")
    assert scenario.datasets[0].name == "digits"
    assert scenario.strategies == ("device", "split")
    assert told["next"] == "profiler run digits.yaml"


def test_a_guessed_label_is_stated(start):
    told, scenario = start(write("rows.csv", ROWS))
    assert "column 3 ('kind')" in told["assumed"][0]
    assert scenario.model.keys == 2  # two features have no more orders


def test_a_label_makes_any_table_a_dataset(start):
    path = write("rows.csv", ROWS.replace("x,y,kind", "macs,latency_s,null"))
    _, scenario = start(path, "--label", "null")
    assert scenario.datasets[0].label == "null"


def test_a_file_may_have_a_datasets_name(start):
    write("iris", ROWS)
    told, scenario = start("./iris")
    assert "40 rows" in told["read"]
    assert scenario.datasets[0].file == Path("iris").absolute()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "content"), [("net.csv", LAYERS), ("config.json", CONFIG), ("rows.csv", ROWS)]
)
def test_the_printed_command_gives_an_answer(start, command, name, content):
    told, scenario = start(write(name, content))
    status, out, errors = command(*shlex.split(told["next"])[1:], "--json")
    assert status == 0, errors
    answer = json.loads(out)
    rows = answer.get("results") or answer["strategies"]
    assert tuple(row["strategy"] for row in rows) == scenario.strategies
    assert all(row["latency_s"]["mean"] > 0 for row in rows)


@pytest.mark.slow
def test_a_networks_scenario_has_what_deciding_needs(start):
    _, scenario = start(write_onnx(["batch", 8]))
    decision = profiler.decide(scenario)
    assert decision["choice"] == "device"
    assert decision["strategies"][-1]["cost_per_month"] == pytest.approx(0.40 * 730)
