"""Real profiles, against currents read from their text."""

import pytest

from devices.android.machine import ImportOptions, import_profile
from devices.android.profile import ProfileError

V = 3.845
# cluster, cores, steps, top MHz; mA: lowest step, top step, active, suspended, awake; mAh. None is assumed.
CPUS = {
    "androidone_seed": (0, None, 7, 1190.4, 151, 353, 0, 1.6, None, 2500),
    "nexus6_shamu_android6_2015": (0, None, 18, 2649.6, 71, 414, 0, 6, 30, 3220),
    "nexus6_shamu_android6_2016": (0, None, 18, 2649.6, 71, 414, 0, 6, 8, 3220),
    "nexus6_shamu_lineage2019": (0, 4, 18, 2649.6, 71, 414, 0, 6, 8, 3220),
    "nexus6p_angler": (1, 4, 14, 1958.4, 174.141, 701.696, 0, 5.567, 0.025, 3450),
    "pixel1_sailfish": (1, 2, 25, 2150.4, 7.055, 297.918, 18.76 + 21.155, 5.837, 1.334, 2770),
    "pixel2xl_taimen": (1, 4, 31, 2457.6, 10.722, 212.147, 17.757 + 6.141, 6.957, 2.855, 3520),
    "pixel4a_sunfish": (1, 2, 13, 2208, 42.23, 266.21, 8.4 + 2.2, 5.6, 5.4, 3080),
    "pixel5_redfin": (2, 1, 8, 2400, 56.44, 135, 8.4 + 2.6, 5.6, 5.4, 4000),
    "pixel6_oriole": (2, 2, 17, 2802, 8.36, 254.25, 12.37 + 5.94, 10, 28.6, 4614),
    "pixel8pro_husky": (2, 1, 17, 3015, 8.36, 254.25, 12.37 + 5.94, 10, 28.6, None),
    "pixel9pro_caiman": (2, 1, 18, 3105, 16.91, 253.83, 10.62 + 2.2, 9.28, 22.71, None),
    "watch_lg_g_dory": (0, None, 1, 787.2, 66, 66, 0, 2.98, None, 400),
    "vendor/moto_e5plus": (0, 4, 6, 1401, 118.434, 292.237, 0, 3.663, 1.719, 5000),
    "vendor/samsung_a21s": (1, 4, 12, 2002, 16.6, 95.7, 0, 4.49, 13, 4900),
    "vendor/xiaomi_redmi9a": (0, 6, 16, 2301, 32.11, 346.73, 1 + 12.1, 4.65, 0.52, 5000),
}
# volts; mA: transmit, receive, tail, sleep
WIFI = {
    "androidone_seed": (V, 131, 131, None, 1.7),
    "nexus6_shamu_android6_2015": (V, 50, 50, None, 10),
    "nexus6_shamu_android6_2016": (V, 50, 50, None, 10),
    "nexus6_shamu_lineage2019": (3.6, 450, 113, None, 1),
    "nexus6p_angler": (V, 98.05, 98.05, None, 21.217),
    "pixel1_sailfish": (3.7, 371, 107, 79, None),
    "pixel2xl_taimen": (3.7, 720, 166, 79, None),
    "pixel4a_sunfish": (3.7, 387, 138, 79, None),
    "pixel5_redfin": (3.7, 331, 118, 79, None),
    "pixel6_oriole": (3.7, 470, 98, 38, None),
    "pixel8pro_husky": (3.7, 331, 118, 79, None),
    "pixel9pro_caiman": (3.85, 540, 39, 31, None),
    "watch_lg_g_dory": (V, None, None, None, None),
    "vendor/moto_e5plus": (V, 70.226, 70.226, None, 0.632),
    "vendor/samsung_a21s": (3.6, 345, 38, None, 1),
    "vendor/xiaomi_redmi9a": (3.7, 150, 220, None, 2),
}
REFUSED = [
    ("aosp_default_placeholder", None, "0.1 mA, a placeholder"),
    ("aosp_unittest_modem_SYNTHETIC", None, "only shows syntax"),
    ("vendor/moto_e5plus", 1, "cpu.active.cluster1 is missing"),
    ("vendor/xiaomi_redmi9a", 1, "13140000 kHz"),
]


def imported(shared, name, **known):
    return import_profile(
        shared / f"reference/power-profiles/{name}.xml", ImportOptions.model_validate(known)
    )


def assert_read(machine, path, value, expected):
    assert machine.sources[path].basis == ("assumed" if expected is None else "published"), path
    assert expected is None or value == pytest.approx(expected, rel=1e-4), path


def test_every_profile_is_covered(shared):
    folder = shared / "reference/power-profiles"
    names = {path.relative_to(folder).with_suffix("").as_posix() for path in folder.rglob("*.xml")}
    assert names == {*CPUS, *(name for name, _, _ in REFUSED)}


@pytest.mark.parametrize("name", CPUS)
def test_currents(shared, name):
    cluster, cores, steps, top_mhz, low, top, active, idle, awake, mah = CPUS[name]
    made = imported(shared, name)
    machine, cpu = made.machine, made.machine.cpu
    assert (made.cluster.number, len(cpu.steps), cpu.steps[-1].clock_hz) == (
        cluster,
        steps,
        top_mhz * 1e6,
    )
    powers_w = cpu.steps[0].power_w, cpu.steps[-1].power_w, cpu.active_w
    assert [1000 * watts / V for watts in powers_w] == pytest.approx([low, top, active], rel=1e-4)
    assert_read(machine, "cpu.cores", cpu.cores, cores)
    assert_read(machine, "idle", 1000 * machine.idle_w / V, idle)
    assert_read(machine, "awake", 1000 * machine.awake_w / V, awake)
    assert_read(machine, "battery.capacity", machine.battery.capacity_c / 3.6, mah)
    volts, *currents = WIFI[name]
    for state, ma in zip(("transmit", "receive", "tail", "sleep"), currents, strict=True):
        assert_read(
            machine, f"wifi.{state}", 1000 * getattr(machine.wifi, f"{state}_w") / volts, ma
        )


@pytest.mark.parametrize(("name", "cluster", "cause"), REFUSED)
def test_refusals(shared, name, cluster, cause):
    with pytest.raises(ProfileError, match=cause):
        imported(shared, name, cluster=cluster)


@pytest.mark.parametrize(
    ("name", "warning"),
    [
        ("pixel5_redfin", "but draws more"),
        ("pixel8pro_husky", "battery.capacity is missing"),
        ("nexus6_shamu_lineage2019", "wifi.active says 50 mA"),
        ("nexus6p_angler", "high for a sleeping radio"),
        ("vendor/moto_e5plus", "cpu.active.cluster0 is given 2 times"),
        ("vendor/samsung_a21s", "has 13 clocks"),
        ("vendor/xiaomi_redmi9a", "cluster 1 is passed over"),
        ("vendor/xiaomi_redmi9a", "falls from 391.24 to 322.39 mA"),
        ("vendor/xiaomi_redmi9a", "may be swapped"),
    ],
)
def test_warnings(shared, name, warning):
    assert warning in "\n".join(imported(shared, name).warnings)


def test_a_source_with_no_range_is_written_without_one(shared):
    cores = imported(shared, "pixel5_redfin").machine.sources["cpu.cores"]
    assert cores.model_dump(exclude_unset=True).keys() == {"basis", "source"}
