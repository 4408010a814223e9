"""What `init` writes, what it refuses, and names that are hard to write down."""

import json
import shlex
from pathlib import Path

import pytest
import yaml

import profiler
from profiler.report.exports.yaml_files import to_yaml
from profiler.scenario.documents import parse
from tests.profiler.logs import printed
from tests.profiler.templates.samples import CONFIG, LAYERS, ROWS, write

NAMES = [
    "my net",
    'it\'s "mine"',
    "a: b, [c] #d",
    "two\nseed: 7",
    "réseau 模型 🙂",
    "-x",
    "~x",
    "$(id) \x1b[2J\u2028",
    "1.000",
]


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        ([], "scenario.yaml"),
        (["mine.yml"], "mine.yml"),
        (["mine"], "mine"),
        (["mine.scenario"], "mine.scenario"),
        (["--out", "a/b.yaml"], "a/b.yaml"),
    ],
)
def test_the_starter_comes_with_its_schema(command, arguments, name):
    status, out, _ = command("init", *arguments, "--json")
    assert (status, json.loads(out)) == (0, {"file": name})
    assert Path(name).with_name("scenario.schema.json").is_file()
    assert profiler.load_scenario(name).model.kind == "elm"
    assert command("init", *arguments, "--force")[0] == 0


@pytest.mark.parametrize("source", ["net.yaml", "net.csv"])
def test_a_scenario_is_replaced_only_by_force(start, refusal, source):
    write("net.csv", LAYERS)
    write("net.yaml", "seed: 9\n")
    assert "--force" in refusal(source)
    assert start(source, "--force")[1].seed == 1


def test_an_input_is_never_replaced(refusal):
    table = write("net.csv", LAYERS)
    assert "ends in .yaml" in refusal(table, "--out", table, "--force")
    Path("soft.yaml").symlink_to(table)
    Path("hard.yaml").hardlink_to(table)
    phone = write("net.yaml", "base: pixel6\n")
    for flags in (["--out", "soft.yaml"], ["--out", "hard.yaml"], ["--device", phone]):
        assert "never replaced" in refusal(table, *flags, "--force")


@pytest.mark.parametrize(
    ("name", "content", "cure"),
    [
        ("m.tflite", b"\x1c\0\0\0TFL3", "damaged"),
        ("renamed.onnx", b"\x1c\0\0\0TFL3", "ends in .tflite"),
        ("m.pt", b"PK\x03\x04", "torch.onnx.export"),
        ("m.safetensors", b"\x02\0\0\0\0\0\0\0{}", "config.json"),
        ("empty.onnx", b"", "is empty"),
        ("m.gguf", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("meter.csv", "Time (s),Main Avg Power (W)\n0,1.5\n1,1.5\n", "profiler calibrate"),
        ("times.csv", "link.rtt,latency_s\n10 ms,0.1\n", "profiler calibrate"),
        ("cut.log", printed.tflite()[:200], "save all of the output"),
        ("other.log", "nothing was timed\n", "The formats read"),
        ("bert.json", {"model_type": "bert"}, "as an ONNX file"),
        ("photo.jpg", b"\xff\xd8\xff\xe0\0\x10JFIF", "`init` takes"),
        ("few.csv", "x,kind\n1,a\n2,a\n3,b\n4,b\n", "too few rows"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_bad_input_is_named_with_its_cure(refusal, name, content, cure):
    error = refusal(write(name, content), "--out", "new/folder/s.yaml")
    assert name in error
    assert cure in error


def test_a_mistyped_name_is_no_starter(refusal):
    write("model.onnx", b"\x08")
    assert "did you mean 'model.onnx'" in refusal("modle.onnx")
    assert "did you mean 'digits'" in refusal("digts", "--device", "pixel6")
    assert "has no config.json" in refusal(".")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["net.csv", "--dim", "n=1"], "--dim is for an ONNX model"),
        (["net.csv", "--output", "x.yaml"], "named with --out"),
        (["net.csv", "--device", "pixl8"], "pixel8"),
        (["net.csv", "--link", "ltee"], "--link"),
        (["mine.yaml", "--device", "pixel8"], "need a model"),
    ],
)
def test_no_flag_is_passed_over(refusal, arguments, words):
    write("net.csv", LAYERS)
    assert words in refusal(*arguments)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("content", [LAYERS, ROWS, printed.ORT], ids=["layers", "rows", "log"])
def test_any_name_stays_text(command, name, content):
    write(f"{name}.csv", content)
    status, out, errors = command("init", f"./{name}.csv", "--device", "pixel6")
    assert status == 0, errors
    assert all(line.isprintable() for line in out.split("\n"))
    _, _, argument = shlex.split(out.splitlines()[-1].removeprefix("Next: "))
    assert not argument.startswith("-")
    assert profiler.load_scenario(argument).seed == 1
    assert "seed" not in yaml.safe_load(Path(argument).read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    "text", [*NAMES, "null", "no", "1e5", "08", "a\x85b", "12", "2020-13-45", "a ", "", "..."]
)
def test_a_string_is_read_back_by_any_reader(text):
    written = to_yaml({text: [text]})
    assert parse(written, "test") == yaml.safe_load(written) == {text: [text]}


def test_the_scenario_moves_with_its_file(start):
    write("app/blobs/0123", CONFIG)
    Path("app/smol").mkdir()
    Path("app/smol/config.json").symlink_to("../blobs/0123")
    start("app/smol", "--out", "app/plans/chat.yaml")
    Path("app").rename("moved")
    assert "file: ../smol/config.json\n" in Path("moved/plans/chat.yaml").read_text()
    assert profiler.load_scenario("moved/plans/chat.yaml").model.file.is_file()


def test_a_linked_folder_does_not_lead_the_path_astray(start):
    write("net.csv", LAYERS)
    Path("far/away").mkdir(parents=True)
    Path("near").symlink_to("far/away")
    _, scenario = start("near/../../net.csv", "--out", "near/net.yaml")
    assert len(scenario.model.layers) == 3
