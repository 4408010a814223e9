"""What must be true of every phone in the catalogue once it is hot, and of what it borrows."""

import re

import pytest

import profiler
from devices.catalogue import entries
from devices.heat import Warmth
from devices.processor import Processor
from protocol import Work
from tests.devices.test_catalogue import REAL, load

PHONES = [name for name in entries("machines") if load(name).battery and "gpu" in load(name).units]
RESNET = Work(kernel_macs=4.09e9, kernel_weights=25.5e6, kernel_outputs=11.3e6)
MOBILENET = Work(kernel_macs=3e8, kernel_depthwise=2e7, kernel_weights=3.5e6, kernel_outputs=6.7e6)


def year_of(name):
    return int(re.search(r"\((20\d\d)\)", load(name).description)[1])


def cool_and_hot_s(name, work, unit, threads=1):
    phone = load(name).model_copy(update={"threads": threads})
    cost = Processor(phone, unit)[work]
    dose_s = Warmth(phone.heat).dose_s(cost.unit_j, cost.seconds, unit)
    return cost.seconds, max(cost.seconds, dose_s)


@pytest.mark.parametrize("work", [RESNET, MOBILENET])
@pytest.mark.parametrize("threads", [[1], [2], [1, 2, 3, 4]])
@pytest.mark.parametrize(
    "name", [name for name in PHONES if year_of(name) > 2020 and name != "galaxy-a03s"]
)
def test_a_newer_phone_that_is_hot_beats_a_pixel_4(name, threads, work):
    def best_s(phone):
        return min(cool_and_hot_s(phone, work, "cpu", number)[1] for number in threads)

    assert best_s(name) < best_s("pixel4")


@pytest.mark.parametrize("name", PHONES)
def test_a_hot_phone_keeps_a_speed_that_real_ones_keep(name):
    """A Galaxy S26's clock falls by 63% at worst. The oldest two are known to fall further."""
    least = 0.37 if year_of(name) > 2015 else 0.2
    for unit in load(name).units:
        cool_s, hot_s = cool_and_hot_s(name, RESNET, unit, threads=4)
        assert cool_s / hot_s > least, unit


@pytest.mark.parametrize("name", PHONES)
def test_one_body_sheds_one_power_whichever_unit_makes_it(name):
    (limit_w,) = set(load(name).heat.limits_w().values())
    assert 2 < limit_w < 6


@pytest.mark.parametrize("name", REAL)
def test_an_assumed_quantity_has_a_range_unless_it_is_a_choice_or_a_shape(name):
    choices = {"cpu", "cpu.cores", "gpu", "unit", "workers", "memory", "battery", "wifi"}
    choices |= {"cpu.int8.prunes"}
    if name in entries("links"):
        choices = {"standard", "width", "streams", "mcs", "up", "down", "phy"}
    exact = [
        path
        for path, source in load(name).sources.items()
        if source.basis == "assumed" and not source.range and not path.startswith("places")
    ]
    assert set(exact) <= choices


@pytest.mark.slow
def test_borrowed_heat_reaches_the_range_and_the_chance():
    def row_with(sources):
        scenario = {
            "device": {"base": "iphone13", "unit": "gpu", "sources": sources},
            "model": {
                "kind": "blackbox",
                "input": "1 kB",
                "output": "1 kB",
                "measured": [{"device": "iphone13", "unit": "gpu", "latency": "1 s"}],
            },
            "strategies": ["device"],
            "workload": {"inferences": 600, "loop": "closed", "interval": "0 s"},
            "require": {"latency_p95": "1.5 s"},
        }
        return profiler.predict(profiler.load_scenario(scenario)).rows[0]

    known = dict.fromkeys(["gpu.fp16.power", "heat.time_constant"])
    borrowed = row_with(known)
    exact = row_with(known | {"heat.sustained": None})
    assert 0.3 < borrowed["chance"] < 0.8
    assert exact["chance"] > 0.95
    assert borrowed["ranges"]["latency"][1] > 1.5 * exact["ranges"]["latency"][1]
