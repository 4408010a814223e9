import pytest

from devices.android.machine import ImportOptions, import_profile
from devices.android.profile import ProfileError

SPEEDS, POWER = "cpu.core_speeds.cluster1", "cpu.core_power.cluster1"
NEW = {
    "battery.capacity": 4000,
    "cpu.clusters.cores": [4, 2],
    "cpu.suspend": 5,
    "cpu.idle": 2,
    "cpu.active": 10,
    "cpu.cluster_power.cluster1": 5,
    "cpu.core_speeds.cluster0": [300000, 1200000],
    "cpu.core_power.cluster0": [10, 50],
    SPEEDS: [500000, 1000000, 2000000],
    POWER: [20, 60, 200],
    "wifi.controller.idle": 50,
    "wifi.controller.rx": 100,
    "wifi.controller.tx": 400,
    "wifi.controller.voltage": 3000,
}
OLD = {
    "cpu.speeds": [500000, 1000000],
    "cpu.active": [100, 200],
    "cpu.idle": 3,
    "cpu.awake": 20,
    "wifi.active": 80,
}


@pytest.fixture
def load(tmp_path):
    def run(keys, extra="", **known):
        lines = [
            f'<array name="{key}">{"".join(f"<value>{item}</value>" for item in value)}</array>'
            if isinstance(value, list)
            else f'<item name="{key}">{value}</item>'
            for key, value in keys.items()
            if value is not None
        ]
        (tmp_path / "p.xml").write_text(f"<device>{''.join(lines)}{extra}</device>")
        return import_profile(
            tmp_path / "p.xml", ImportOptions.model_validate({"voltage": "4 V", **known})
        )

    return run


def steps(made):
    return [(step.clock_hz / 1e6, step.power_w) for step in made.machine.cpu.steps]


def test_the_newer_format(load):
    made = load(NEW)
    machine = made.machine
    assert steps(made) == [(500, 0.08), (1000, 0.24), (2000, 0.8)]
    assert (machine.cpu.cores, machine.cpu.active_w, machine.idle_w, machine.awake_w) == (
        2,
        0.06,
        0.02,
        0.008,
    )
    assert (machine.wifi.transmit_w, machine.wifi.receive_w, machine.wifi.tail_w) == (
        1.2,
        0.3,
        0.15,
    )
    assert machine.sources["idle"].source == "The profile's cpu.suspend: 5 mA at 4 V"
    assert machine.battery.open_circuit_v[0] == pytest.approx(4.183 * 4 / 3.845, abs=0.001)
    assert machine.compute.mac_s == pytest.approx(
        1.65e-9 * 2400 / 2000, rel=0.01
    )  # the Pixel 5's, by clock
    assert machine.compute.scaling == 0.37
    assert len(made.warnings) == 1


def test_idle_and_active_mean_something_else_in_the_older_format(load):
    made = load(OLD)
    assert steps(made) == [(500, 0.4), (1000, 0.8)]
    assert (made.machine.cpu.active_w, made.machine.idle_w, made.machine.awake_w) == (
        0,
        0.012,
        0.08,
    )


def test_a_newer_file_without_suspend_does_not_take_idle_for_it(load):
    machine = load(NEW | {"cpu.suspend": None}).machine
    assert (machine.awake_w, machine.sources["idle"].basis) == (0.008, "assumed")


def test_another_cluster(load):
    made = load(NEW, cluster=0)
    assert (steps(made), made.machine.cpu.cores, made.machine.cpu.active_w) == (
        [(300, 0.04), (1200, 0.2)],
        4,
        0.04,
    )
    with pytest.raises(ProfileError, match="--cluster 0 or 1"):
        load(NEW, cluster=2)


def test_a_low_idle_current_is_sleep_and_not_listening(load):
    machine = load(NEW | {"wifi.controller.idle": 1}).machine
    assert (machine.wifi.sleep_w, machine.wifi.tail_w, machine.sources["wifi.tail"].basis) == (
        0.003,
        0.3,
        "assumed",
    )


def test_controller_currents_count_only_if_all_three_are_set(load):
    assert (
        load(NEW | {"wifi.controller.idle": 0, "wifi.active": 80}).machine.wifi.transmit_w == 0.32
    )


def test_a_later_key_wins_but_an_empty_one_is_skipped(load):
    made = load(
        NEW | {"screen.on": "n/a"},
        '<item name="cpu.suspend">7</item><item name="cpu.suspend"> </item>',
    )
    assert made.machine.idle_w == 0.028
    assert "cpu.suspend is given 2 times" in "".join(made.warnings)


@pytest.mark.parametrize("order", [(2, 1, 0), (0, 2, 1)])
def test_unsorted_clocks_keep_their_currents(load, order):
    assert steps(
        load(NEW | {key: [NEW[key][i] for i in order] for key in (SPEEDS, POWER)})
    ) == steps(load(NEW))


@pytest.mark.parametrize(
    ("change", "assumed", "warning"),
    [
        ({"battery.capacity": 1000}, "battery.capacity", "1000 mAh, a placeholder"),
        ({"battery.capacity": 4000000}, "battery.capacity", "ASSUMED"),
        ({"cpu.suspend": 0.1}, "idle", "cpu.suspend is missing, zero or a placeholder"),
        ({"cpu.clusters.cores": [8]}, "cpu.cores", "--cores"),
        ({"wifi.controller.tx": 0, "wifi.active": 0.1}, "wifi.transmit", "ASSUMED"),
    ],
)
def test_placeholders_beside_a_real_cpu_are_assumed_aloud(load, change, assumed, warning):
    made = load(NEW | change)
    assert made.machine.sources[assumed].basis == "assumed"
    assert warning in "".join(made.warnings)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({POWER: [0.1, 0.1, 0.1]}, "placeholder"),
        ({POWER: [20000, 60000, 200000]}, "20000 mA"),
        ({POWER: [200]}, "3 clocks, but"),
        ({POWER: [20, "", 200]}, "'' is not a number"),
        ({SPEEDS: [500, 1000, 2000]}, "500 kHz"),
        ({SPEEDS: [2000000, 1000000, 500000]}, "check the order"),
        ({"cpu.suspend": "5,5"}, "cpu.suspend: '5,5' is not a number"),
        ({"wifi.on": 90}, "a sleeping radio cannot draw more"),
        ({"cpu.idle": "NaN"}, "not a number"),
        ({"cpu.idle": -2}, "not a number of zero or more"),
    ],
)
def test_refusals(load, change, cause):
    with pytest.raises(ProfileError, match=cause):
        load(NEW | change, cluster=1)


def test_the_modem_element_overrides_the_controller_keys(load):
    keys = NEW | {
        "modem.controller.idle": 100,
        "modem.controller.rx": 100,
        "modem.controller.tx": [400] * 5,
    }
    assert "active: 1400 mW, up: 0, down: 0, tail: {0: {power: 400 mW}}" in load(keys).link
    modem = f'<modem><idle>20</idle><active rat="LTE"><receive>50</receive>{"<transmit>200</transmit>" * 5}</active>'
    assert (
        "active: 700 mW, up: 0, down: 0, tail: {0: {power: 80 mW}}"
        in load(keys, f"{modem}</modem>").link
    )
    assert load(NEW).link is None


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'<!DOCTYPE d [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><device>&b;</device>', "entities"),
        (b"<device>\n<item></device>", "mismatched tag: line 2"),
        (b"\x03\x00\x08\x00", "apktool"),
        (b'<?xml version="1.0" encoding="nope"?><device/>', "not valid XML"),
        (b"<resources/>", "not a power profile"),
        (b'<device><item name="screen.on">60</item></device>', "no CPU current"),
        (b" " * 1_000_001, "too large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_profile(tmp_path, data, cause):
    (tmp_path / "p.xml").write_bytes(data)
    with pytest.raises(ProfileError, match=cause):
        import_profile(tmp_path / "p.xml", ImportOptions())


EXAMPLE = {
    "cpu.suspend": 5,
    "cpu.active": 2.55,
    "cpu.cluster_power.cluster1": 2.22,
    "cpu.core_speeds.cluster0": [300000, 1000000, 2000000],
    "cpu.core_power.cluster0": [10, 20, 30],
    SPEEDS: [300000, 1000000, 2500000, 3000000],
    POWER: [25, 35, 50, 60],
}
ONE_CLOCK = {"cpu.speeds.cluster0": [400000], "cpu.active.cluster0": [100]}
POLICIES = {
    "cpu.scaling_step_power.policy0": [15, 70],
    "cpu.scaling_step_power.policy4": [30, 90, 300],
    "cpu.scaling_policy_power.policy4": 15,
}
CONTROLLER = {
    "modem.controller.idle": 90,
    "modem.controller.rx": 200,
    "modem.controller.tx": [300, 400],
}


@pytest.mark.parametrize(
    "keys", [EXAMPLE, ONE_CLOCK, {"cpu.speeds": [400000], "cpu.active": [100]}, EXAMPLE | ONE_CLOCK]
)
def test_androids_example_is_no_phone(load, keys):
    with pytest.raises(ProfileError, match="is Android's example"):
        load(keys)


@pytest.mark.parametrize("unreal", [EXAMPLE, ONE_CLOCK, {SPEEDS: [400000], POWER: [0.1]}])
def test_real_arrays_in_an_older_format_win_over_an_example(load, unreal):
    made = load(unreal | OLD | {"cpu.cluster_power.cluster0": 2.11})
    machine = made.machine
    assert steps(made) == [(500, 0.4), (1000, 0.8)]
    assert (machine.cpu.active_w, machine.idle_w, machine.awake_w) == (0, 0.012, 0.08)
    assert "older CPU keys are used" in made.warnings[0]


def test_one_example_cluster_is_passed_over(load):
    made = load(NEW | {key: EXAMPLE[key] for key in (SPEEDS, POWER)})
    assert made.cluster.number == 0
    assert "cluster 1 is passed over" in made.warnings[0]


@pytest.mark.parametrize(
    ("keys", "path"),
    [
        (NEW | {"cpu.idle": 1.11, "cpu.active": 2.55}, "cpu.active"),
        (NEW | {"cpu.idle": 1.11}, "awake"),
        (NEW | {"cpu.idle": 1.11}, "idle"),
        (OLD | {"wifi.on": 3, "wifi.active": 200}, "wifi.transmit"),
    ],
)
def test_single_currents_from_the_example_are_not_called_published(load, keys, path):
    made = load(keys)
    assert made.machine.sources[path].basis == "assumed"
    assert "as in Android's example" in "".join(made.warnings)


@pytest.mark.parametrize(("keys", "key"), [(NEW, "cpu.suspend"), (OLD, "cpu.idle")])
def test_an_impossible_suspended_current_is_replaced(load, keys, key):
    made = load(keys | {key: 0.01}, like="pixel5")
    assert made.machine.idle_w == pytest.approx(5.6e-3 * 3.845, rel=0.01)
    assert f"{key} is 0.01 mA" in "".join(made.warnings)


@pytest.mark.parametrize(
    ("change", "active", "warning"),
    [
        ({"radio.active": 14}, "1200 mW", "radio.active (14 mA) is below modem.controller.idle"),
        ({"radio.active": 2}, "1200 mW", "radio.active is 2 mA, which is implausible"),
        ({"radio.active": 250000}, "1200 mW", "radio.active is 250000 mA"),
        ({"radio.active": 95}, "380 mW", "is far from it"),
        ({"modem.controller.idle": 500}, "1200 mW", "one of them is wrong"),
        ({"wifi.controller.rx": 2, "wifi.controller.idle": 1}, "1200 mW", "controller.rx is 2 mA"),
    ],
)
def test_impossible_radio_currents(load, change, active, warning):
    made = load(NEW | CONTROLLER | change)
    assert f"active: {active}," in made.link
    assert warning in "".join(made.warnings)


@pytest.mark.parametrize("rat", ["", ' rat="DEFAULT"', ' rat="LTE"'])
def test_the_modem_element_wins_over_radio_active(load, rat):
    modem = f"<modem><active{rat}><receive>100</receive><transmit>500</transmit></active></modem>"
    assert "active: 1200 mW," in load(NEW | {"radio.active": 150}, modem).link


def test_a_modem_for_5g_alone_is_left_out_aloud(load):
    states = "<receive>100</receive><transmit>500</transmit>"
    made = load(NEW, f'<modem><active rat="NR">{states}</active></modem>')
    assert made.link is None
    assert "the modem is left out" in made.warnings[-1]


@pytest.mark.parametrize(
    "change", [{}, {POWER: None, "cpu.core_power.cluster0": None}, {"cpu.clusters.cores": None}]
)
def test_scaling_policies_take_precedence(load, change):
    made = load(NEW | POLICIES | change)
    assert steps(made) == [(500, 0.12), (1000, 0.36), (2000, 1.2)]
    assert made.machine.cpu.active_w == 0.1


def test_a_policy_is_matched_to_its_cluster_by_its_first_core(load):
    made = load(NEW | {"cpu.scaling_policy_power.policy4": 15})
    assert (steps(made), made.machine.cpu.active_w) == (steps(load(NEW)), 0.1)


def test_policies_need_clocks(load):
    with pytest.raises(ProfileError, match=r"add the array cpu\.core_speeds\.cluster1"):
        load(POLICIES)


def test_an_array_stands_for_its_first_value(load):
    made = load(NEW | {"cpu.suspend": [7, 9], "battery.capacity": [3000, 3000]})
    assert (made.machine.idle_w, made.machine.battery.capacity_c) == (0.028, 10800)
    assert "the first, 7, is used" in made.warnings[-1]
