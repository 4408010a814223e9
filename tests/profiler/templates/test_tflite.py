"""`init` on TFLite files, bundles and their logs."""

from pathlib import Path

import pytest

from tests.profiler.logs import printed
from tests.profiler.templates.samples import write
from tests.profiler.templates.test_logs import ON_THE_GPU, device_row
from tests.protocol.layered.tflite_files import Net, bundle, classifier

pytestmark = pytest.mark.usefixtures("no_draws")
PHONE = "--device", "pixel6"


def write_net(name="net.tflite", **settings):
    return write(name, classifier(**settings).content())


def test_a_file_is_known_by_its_content_and_leads_to_a_decision(start, command):
    told, scenario = start(write_net("net.model", dtype="int8", batch=-1))
    assert told["read"] == "net.model is a TFLite model of 4 layers."
    assert (scenario.model.kind, scenario.model.dims) == ("tflite", {"image[0]": 1})
    assert "as 768 B, and the reply as 10 B" in " ".join(told["assumed"])
    assert told["next"] == "profiler decide net.yaml"


@pytest.mark.parametrize("files", [["logs/b.log"], ["logs/net.tflite", "logs/b.log"]])
def test_a_log_and_its_model_leave_no_size_to_guess(start, files):
    write_net("logs/net.tflite", dtype="int8")
    write("logs/b.log", printed.tflite(threads=4))
    told, scenario = start(*files, *PHONE, "--out", "plans/a.yaml")
    assert (scenario.model.kind, scenario.device.threads) == ("tflite", 4)
    assert scenario.model.measured[0].precision == "int8"
    assert device_row(scenario)["latency_s"]["mean"] == pytest.approx(0.040, rel=0.03)
    assert not any("150 kB" in sentence or "1 CPU" in sentence for sentence in told["assumed"])


def test_a_log_without_its_model_asks_for_it(start):
    told, scenario = start(write("b.log", printed.tflite()), *PHONE)
    assert scenario.model.kind == "blackbox"
    assert "give net.tflite to `init` with the log" in " ".join(told["assumed"])


def test_a_log_of_another_name_gets_a_warning(start):
    told, _ = start(write_net("mine.tflite"), write("b.log", printed.tflite()), *PHONE)
    assert "Warning: the log timed net.tflite" in " ".join(told["assumed"])


def test_a_file_of_another_size_is_not_the_logs_model(start):
    log = write("b.log", printed.tflite(delegate="The input model file size (MB): 4.2"))
    write_net()
    assert start(log, *PHONE)[1].model.kind == "blackbox"
    told, _ = start("net.tflite", log, *PHONE)
    assert any("timed has 4.2 MB, but net.tflite has" in sentence for sentence in told["assumed"])


def test_a_log_still_serves_if_its_model_cannot_be_read(start):
    write("net.tflite", b"\x1c\0\0\0TFL3")
    told, scenario = start(write("b.log", printed.tflite()), *PHONE)
    assert scenario.model.kind == "blackbox"
    assert "was found, but was left out" in " ".join(told["assumed"])


def test_of_several_logs_only_the_models_own_runs_are_taken(start):
    cpu = write("cpu.log", printed.tflite() + printed.tflite("other.tflite", threads=2))
    gpu = write("gpu.log", printed.tflite(delegate=ON_THE_GPU))
    _, scenario = start(write_net(), cpu, gpu, *PHONE)
    assert [(one.unit, one.threads) for one in scenario.model.measured] == [("cpu", 1), ("gpu", 1)]


def test_a_log_gives_the_sizes_that_the_file_leaves_open(start, refusal):
    net = Net()
    sound = net.input([1, -1], name="sound")
    net.returns(net.add("ABS", [sound], [1, -1])).save(Path("net.tflite"))
    assert "--dim 'sound[1]=SIZE'" in refusal("net.tflite")
    log = write("b.log", printed.tflite(delegate="Input layers: [sound]\nInput shapes: [1,16000]"))
    assert "timed sound as 1 x 16000" in refusal("net.tflite", log, *PHONE, "--dim", "sound[1]=9")
    assert start("net.tflite", log, *PHONE)[1].model.dims == {"sound[1]": 16000}


def test_an_operator_profile_is_laid_on_the_layers(start):
    operators = [
        ("CONV_2D", 20, "[a]:0"),
        ("DEPTHWISE_CONV_2D", 8, "[b]:1"),
        ("ADD", 2, "[c]:2"),
        ("MEAN", 4, "[pooled]:3"),
        ("FULLY_CONNECTED", 6, "[scores]:4"),
    ]
    log = write("b.log", printed.tflite() + printed.profile(operators))
    _, scenario = start(write_net(), log, *PHONE)
    assert scenario.model.measured[0].layers_s == pytest.approx((0.02, 0.01, 0.004, 0.006))


def test_files_that_do_not_go_together_are_refused(refusal):
    assert "write --out mine.yaml" in refusal(write_net(), "mine.yaml")
    assert "--member is for a TFLite model" in refusal("digits", "--member", "a.tflite")
    assert "does not name the phone" in refusal(write_net(), write("b.log", printed.tflite()))


def write_bundle():
    members = {
        "hand_landmarks_detector.tflite": classifier(side=8).content(),
        "hand_detector.tflite": classifier().content(),
    }
    return bundle(Path("hands.task"), members)


def test_a_bundle_is_a_pipeline_that_starts_with_its_detector(start):
    _, scenario = start(write_bundle(), "--repeat", "2")
    detector, landmarks = scenario.model.stages
    assert detector.member == "hand_detector.tflite"
    assert (landmarks.takes, landmarks.repeat) == ("crop", 2)
    alone_s = []
    for stage in scenario.model.stages:
        _, alone = start("hands.task", "--member", stage.member, "--force")
        alone_s.append(device_row(alone)["latency_s"]["mean"])
    assert max(alone_s) < device_row(scenario)["latency_s"]["mean"] <= 3.01 * max(alone_s)


def test_a_bundle_of_one_model_is_that_model(start):
    _, scenario = start(bundle(Path("one.task"), {"a.tflite": classifier().content()}))
    assert scenario.model.kind == "tflite"


def test_one_model_of_a_bundle_is_named_by_a_flag_or_by_a_log(start):
    _, scenario = start(write_bundle(), "--member", "hand_detector.tflite")
    assert (scenario.model.kind, scenario.model.member) == ("tflite", "hand_detector.tflite")
    log = write("b.log", printed.tflite("hand_detector.tflite"))
    _, scenario = start("hands.task", log, *PHONE, "--force")
    assert scenario.model.member == "hand_detector.tflite"
