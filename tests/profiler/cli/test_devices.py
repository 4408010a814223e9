import json
from pathlib import Path

import pytest
import yaml

from devices.catalogue import entries
from profiler.models.loader import load_scenario
from profiler.scenario.documents import parse, read_document, read_shipped
from tests.profiler.commands import status_of

XML = """<device>
<array name="cpu.speeds"><value>500000</value><value>1000000</value></array>
<array name="cpu.active"><value>100</value><value>200</value></array>
<item name="cpu.idle">3</item><item name="wifi.active">80</item><item name="radio.active">250</item>
</device>"""


@pytest.fixture
def devices(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("COLUMNS", raising=False)
    Path("p.xml").write_text(XML)

    def run(line, status=0):
        assert status_of("devices", *line.split()) == status
        return capsys.readouterr()

    return run


def loaded(key, value):
    return getattr(
        load_scenario({key: value, "datasets": [{"name": "x", "features": 4, "classes": 2}]}), key
    )


def shown(devices, name):
    return {
        item["path"]: item for item in json.loads(devices(f"show {name} --json").out)["constants"]
    }


def test_list(devices):
    found = json.loads(devices("list --json").out)
    assert {"nexus6p", "pixel5", "pixel6", "pixel9pro", "raspberry-pi-4"} < {
        item["name"] for item in found["machines"]
    }
    assert [item["name"] for item in found["links"]] == list(entries("links"))
    assert "Google Pixel 6 (2021)" in devices("list").out


def test_show(devices):
    text = " ".join(devices("show nexus6").out.split())
    assert "storage.rate 27 MB/s published x0.85-1.15 Source: Tom's Hardware" in text
    assert "cpu.steps.17 1.592 W at 2649.6 MHz published" in text
    tail = shown(devices, "lte-2011")["radio.tail.0.time"]
    assert (tail["value"], tail["text"], tail["basis"], tail["range"]) == (
        10.1,
        "10.1 s",
        "published",
        [0.5, 1.15],
    )


def test_show_a_file_based_on_a_link(devices):
    Path("slow.yaml").write_text("base: wired\nqueue: 50\nrtt: 80 ms\n")
    found = shown(devices, "slow.yaml")
    assert (found["rtt"]["value"], found["rtt"]["basis"], found["up"]["basis"]) == (
        0.08,
        "given",
        "assumed",
    )
    assert "beacon" not in found


SERVERS = ("l4", "h100", "b200", "api")


@pytest.mark.parametrize("name", [*entries("machines"), *entries("links")])
def test_yaml_loads_to_the_same_entry(devices, name):
    key = "link" if name in entries("links") else "server" if name in SERVERS else "device"
    Path("copy.yaml").write_text(devices(f"show {name} --yaml").out)
    assert loaded(key, "copy.yaml").model_dump(exclude={"name"}) == loaded(key, name).model_dump(
        exclude={"name"}
    )


def test_import_warns_of_what_it_assumes(devices):
    out, err = devices("import p.xml --out phone.yaml --json")
    assert "battery.capacity" in json.loads(out)["assumed"]
    assert "3220 mAh is ASSUMED" in err
    assert loaded("device", "phone.yaml").cpu.steps[-1].power_w == 0.769
    link = loaded("link", parse(json.loads(out)["link"], "hint"))
    assert (link.radio.active_w, link.radio.tail[0].power_w, link.radio.tail[0].time_s) == (
        0.96125,
        0.96125,
        9.8,
    )
    assert not link.radio.includes_stack  # a profile's currents are the modem's alone


def test_import_takes_what_is_lacking_from_flags(devices):
    flags = "--capacity 5060mAh --voltage 4V --mac 1.25ns --storage-rate 800MB/s --memory 8GB --cores 2 --like pixel6"
    out, err = devices(f"import p.xml --out phone.yaml {flags}")
    phone = loaded("device", "phone.yaml")
    assert (phone.battery.capacity_c, phone.cpu.steps[-1].power_w, phone.cpu.cores) == (
        5060 * 3.6,
        0.8,
        2,
    )
    assert (phone.compute.mac_s, phone.storage.rate_bytes_per_s, phone.memory_bytes) == (
        1.25e-9,
        8e8,
        8e9,
    )
    assert shown(devices, "phone.yaml")["battery.capacity"]["basis"] == "given"
    assert "cluster 0 (up to 1000 MHz at 200 mA)" in out
    assert "capacity" not in err


def test_import_replaces_a_file_only_if_forced(devices):
    Path("phone.yaml").write_text("mine")
    assert "--force" in devices("import p.xml --out phone.yaml", 2).err
    assert Path("phone.yaml").read_text() == "mine"
    devices("import p.xml --out phone.yaml --force")
    assert "cpu.active: 100 to 200 mA" in Path("phone.yaml").read_text()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("show pixl6", "did you mean 'pixel6'"),
        ("show pixel6 --json --yaml", "not both"),
        ("show bad.yaml", "bad.yaml, line 2: idle: 5 needs a unit"),
        ("show circle.yaml", "in a circle"),
        ("import absent.xml --out o.yaml", "absent.xml: cannot be read"),
        ("import bad.yaml --out o.yaml", "bad.yaml: not valid XML"),
        ("import p.xml --out p.xml --force", "the profile itself"),
        ("import p.xml --out o.yaml --capacity 5060", "--capacity: 5060 needs a unit"),
        ("import p.xml --out o.yaml --voltage 3850V", "--voltage: a phone's battery"),
        ("import p.xml --out o.yaml --storage-rate 5V", "--storage-rate: 'V' is not a unit"),
        ("import p.xml --out o.yaml --like desktop", "--like: 'desktop' is not a phone"),
        ("import p.xml --out o.yaml --cluster 1", "it has no cluster 1"),
    ],
)
def test_mistakes(devices, line, message):
    Path("bad.yaml").write_text("base: nexus6\nidle: 5\n")
    Path("circle.yaml").write_text("base: circle.yaml\n")
    assert message in devices(line, 2).err
    assert not Path("o.yaml").exists()


@pytest.mark.parametrize("line", ["list", "show pixel6", "show iphone17pro", "show 5g"])
def test_it_fits_80_columns(devices, line, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    assert max(map(len, devices(line).out.splitlines())) <= 80


@pytest.mark.parametrize("has_libyaml", [True, False])
def test_the_catalogue_reads_the_same_with_either_parser(has_libyaml, monkeypatch):
    monkeypatch.setattr(yaml, "__with_libyaml__", has_libyaml and yaml.__with_libyaml__)
    for path in (entries("machines")["pixel6"], *entries("links").values()):
        assert read_shipped(path) == read_document(path)
