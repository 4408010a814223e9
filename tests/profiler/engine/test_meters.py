"""These run on sysfs trees made for the purpose, not on real counters."""

import asyncio
from types import SimpleNamespace

import pytest

import profiler
from profiler.engine.measurement import bench as measuring
from profiler.engine.measurement import meters, readings


@pytest.fixture
def sysfs(tmp_path, monkeypatch):
    monkeypatch.setenv("SPLITWATT_SYSFS", str(tmp_path))

    def write(folder, **files):
        path = tmp_path / "class" / folder
        path.mkdir(parents=True, exist_ok=True)
        for name, value in files.items():
            (path / "new").write_text(f"{value}\n")
            (path / "new").replace(path / name)

    return write


def battery(sysfs, **files):
    sysfs("power_supply/BAT0", **{"type": "Battery", "status": "Discharging"} | files)


def test_rapl_adds_packages_and_memory_once_and_survives_a_wrap(sysfs):
    zones = {"0": "package-0", "0:0": "core", "0:1": "dram", "1": "psys"}
    for zone, name in zones.items():
        sysfs(
            f"powercap/intel-rapl:{zone}",
            name=name,
            energy_uj=9_000_000,
            max_energy_range_uj=10_000_000,
        )
    meter = meters.find_meter()
    for zone in zones:
        sysfs(f"powercap/intel-rapl:{zone}", energy_uj=2_000_000 if zone == "0" else 9_500_000)
    assert meter.read_j() == pytest.approx(3.0 + 0.5)


@pytest.mark.parametrize(
    "files",
    [
        {"power_now": 2_000_000},
        {"current_now": 500_000, "voltage_now": 4_000_000},
        {"current_now": -500_000, "voltage_now": 4_000_000},
    ],
)
def test_a_gauge_is_read_in_micro_units_with_either_sign(sysfs, monkeypatch, files):
    battery(sysfs, **files)
    clock = iter([10.0, 13.0])
    monkeypatch.setattr(meters.time, "perf_counter", lambda: next(clock))
    assert meters.find_meter().read_j() == pytest.approx(6.0)


@pytest.mark.parametrize(
    "files",
    [
        {"power_now": 2_000_000, "status": "Charging"},
        {"power_now": 2_000_000, "scope": "Device"},
        {"current_now": 500, "voltage_now": 4_000_000},
        {"power_now": "n/a"},
    ],
)
def test_a_gauge_that_would_mislead_is_not_used(sysfs, files):
    battery(sysfs, **files)
    assert meters.find_meter() is None


def test_plugging_in_spoils_the_reading(sysfs):
    battery(sysfs, power_now=2_000_000)
    meter = meters.find_meter()
    battery(sysfs, status="Charging")
    meter.read_j()
    assert not meter.valid


def measured(**settings):
    scenario = {"datasets": [{"features": 8, "classes": 2}], "strategies": ["device"]}
    workload = {"workload.inferences": 5, "workload.interval": "20 ms"}
    return profiler.measure(profiler.load_scenario(scenario, workload | settings))


def test_without_a_counter_energy_is_modelled_from_the_measured_times(sysfs):
    results = measured()
    (row,) = results.rows
    steps_s = row["latency_parts_s"]["hidden"] + row["latency_parts_s"]["output"]
    assert row["energy_source"] == "modelled"
    assert row["energy_parts_j"]["cpu"] == pytest.approx(steps_s * 1.592)
    assert any("modelled" in note for note in results.notes)


def test_with_a_counter_energy_is_what_it_gained_above_idle(sysfs, monkeypatch):
    count = 0
    sysfs("powercap/intel-rapl:0", name="package-0", energy_uj=0, max_energy_range_uj=10**12)

    def advance(self):  # each inference uses 0.25 J, and the idle machine none
        nonlocal count
        count += 1
        sysfs("powercap/intel-rapl:0", energy_uj=count * 250_000)

    monkeypatch.setattr(measuring.Bench, "_advance", advance)
    monkeypatch.setattr(measuring, "_IDLE_S", 0.05)
    (row,) = measured().rows
    assert (row["energy_source"], row["energy_j"]["mean"]) == ("rapl", pytest.approx(0.25))


@pytest.fixture
def clock(monkeypatch):
    """The meters' own clock, which moves only when they, or the test, sleep."""
    fake = SimpleNamespace(now_s=0.0, perf_counter=lambda: fake.now_s)
    fake.sleep = lambda seconds: setattr(fake, "now_s", fake.now_s + seconds)
    monkeypatch.setattr(meters, "time", fake)
    return fake


@pytest.mark.parametrize(
    ("second", "watts"),
    [
        ({"status": "Discharging", "power_now": 3_000_000}, 5),
        ({"status": "Not charging", "power_now": 0}, 2),
        ({"status": "Discharging", "present": 0}, 2),
        ({"status": "Discharging"}, None),
        ({"status": "Charging", "power_now": 1_000_000}, None),
    ],
)
def test_two_batteries_are_added_or_not_used(sysfs, second, watts):
    battery(sysfs, power_now=2_000_000)
    sysfs("power_supply/BAT1", type="Battery", **second)
    meter = meters.find_meter()
    assert (meter and meter.power_w()) == (watts and pytest.approx(watts))


def test_the_second_battery_takes_over_from_the_first(sysfs, clock):
    battery(sysfs, power_now=2_000_000)
    sysfs("power_supply/BAT1", type="Battery", status="Unknown", power_now=0)
    meter = meters.find_meter()
    battery(sysfs, status="Unknown", power_now=0)
    sysfs("power_supply/BAT1", status="Discharging", power_now=4_000_000)
    clock.sleep(1)
    assert (meter.read_j(), meter.valid) == (pytest.approx(3), True)


@pytest.mark.parametrize(("kind", "online"), [("Mains", 1), ("USB", 2)])
def test_a_battery_that_helps_a_charger_is_not_the_whole_machine(sysfs, kind, online):
    battery(sysfs, power_now=2_000_000)
    sysfs("power_supply/AC", type=kind, online=0)
    meter = meters.find_meter()
    sysfs("power_supply/AC", online=online)
    meter.read_j()
    assert not meter.valid
    assert meters.find_meter() is None


@pytest.mark.parametrize(("gap_s", "valid"), [(1, True), (3, False)])
def test_a_short_gap_in_a_gauge_keeps_its_last_power(sysfs, clock, gap_s, valid):
    battery(sysfs, power_now=2_000_000)
    meter = meters.find_meter()
    for power in [0] * gap_s + [2_000_000]:
        battery(sysfs, power_now=power)
        clock.sleep(1)
        joules = meter.read_j()
    assert meter.valid == valid
    assert not valid or joules == pytest.approx(4)


def test_a_gauge_that_reads_zero_at_the_start_is_waited_for_but_not_for_ever(sysfs, clock):
    battery(sysfs, power_now=0)
    assert meters.find_meter() is None
    clock.sleep = lambda seconds: battery(sysfs, power_now=2_000_000)
    assert meters.find_meter().power_w() == pytest.approx(2)


def test_a_reset_of_rapl_is_not_taken_for_a_wrap(sysfs):
    zone = "powercap/intel-rapl:0"
    sysfs(zone, name="package-0", energy_uj=9_000_000, max_energy_range_uj=262_143_328_850)
    meter = meters.find_meter()
    sysfs(zone, energy_uj=1000)
    assert (meter.read_j(), meter.valid) == (0, False)


def test_idle_power_is_read_only_once_the_gauge_has_settled(sysfs, clock, monkeypatch):
    battery(sysfs, power_now=9_000_000)  # left over from loading the model
    bench = object.__new__(measuring.Bench)
    bench._meter = meters.find_meter()

    async def sleep(seconds):
        for _ in range(round(seconds * 10)):
            clock.sleep(0.1)
            battery(sysfs, power_now=9_000_000 if clock.now_s < 1 else 2_000_000)
            bench._meter.read_j()

    monkeypatch.setattr(measuring, "asyncio", SimpleNamespace(sleep=sleep))
    monkeypatch.setattr(readings.time, "perf_counter", clock.perf_counter)
    assert asyncio.run(bench._idle_w()) == pytest.approx(2)
