"""A phone goes by its chip's name too, wherever a machine is named."""

import pytest

import profiler
from devices.catalogue import entries, machine_for
from profiler.models.layered.measurements import named_machine
from profiler.scenario.overlay import entry
from profiler.scenario.segments import segments_of

EXCHANGE = {"model": {"kind": "exchange"}}


@pytest.mark.parametrize(
    ("name", "machine"),
    [
        ("snapdragon-8-gen3", "galaxy-s24"),
        ("Qualcomm® Snapdragon 8 Gen 3 for Galaxy", "galaxy-s24"),
        ("SM8650-AB", "galaxy-s24"),
        ("tensor-g3", "pixel8"),
        ("Google Pixel 9 Pro", "pixel9pro"),
        ("MI 8 SE", "mi8se"),
        ("a15", "iphone13"),
        ("Apple A15 Bionic", "iphone13"),
        ("Snapdragon 8 Elite Gen 5", "snapdragon-8-elite-gen5"),
        *[(other, None) for other in ("Snapdragon 8 Elite", "Snapdragon 8s Gen 3", "Galaxy A15")],
        *[(other, None) for other in ("Pixel 8a", "SM-S921B", "./pixel8", "pixel8.yaml", "")],
    ],
)
def test_spellings(name, machine):
    assert machine_for(name) == machine


def test_the_first_known_property_decides():
    assert machine_for("Pixel 8a", "", "zuma") == "pixel8"
    assert machine_for("Pixel 7", "zuma") == "pixel7"


@pytest.mark.parametrize("name", entries("machines"))
def test_each_alias_means_one_machine_and_each_phones_chip_is_known(name):
    tree = entry("device", name)
    assert {machine_for(alias) for alias in [name, *tree.get("aliases", [])]} == {name}
    if "gpu" in tree and "battery" in tree:
        assert tree["aliases"]


def test_a_scenario_by_chips_is_the_one_by_phones():
    def loaded(one, other):
        users = {"devices": {one: "60 %", other: "40 %"}}
        device = {"base": one, "memory": "1 GB"}
        return profiler.load_scenario(EXCHANGE | {"device": device, "population": users})

    scenario = loaded("Tensor G3", "a15")
    assert scenario == loaded("pixel8", "iphone13")
    assert [one.scenario.device.memory_bytes for one in segments_of(scenario)] == [1e9, 4e9]
    assert named_machine(scenario, "zuma", "measured") is scenario.device
    assert named_machine(scenario, "SM8650", "measured").name == "galaxy-s24"


def test_a_setting_reaches_a_segment_by_either_name():
    users = {"population": {"devices": {"a15": "100 %"}}}
    scenario = profiler.load_scenario(EXCHANGE | users, {"population.devices.iphone13.threads": 2})
    assert [one.scenario.device.threads for one in segments_of(scenario)] == [2]


def test_one_phone_under_two_names_loses_no_share():
    users = {"devices": {"a15": "50 %", "iphone13": "50 %"}}
    with pytest.raises(profiler.InputError, match="a15 and iphone13 are both iphone13"):
        profiler.load_scenario(EXCHANGE | {"population": users})


def test_a_file_wins_over_an_alias(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a15").write_text("base: tensor-g2\nmemory: 1 GB")
    assert entry("device", "a15")["description"] == entry("device", "pixel7")["description"]


def test_an_unknown_chip_gets_near_ones():
    with pytest.raises(profiler.InputError, match=r"mean .*'Snapdragon 8 Gen 3' \(galaxy-s24\)"):
        entry("device", "snapdragon-8-gen2")
