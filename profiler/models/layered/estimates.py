"""Says in a row how each side's share of a layered model was priced."""

from devices.processor import processor_of
from devices.radio import wifi_power_on
from devices.specs.machine import Machine
from profiler.models.layered.placement import Placement
from profiler.models.setup import Side
from profiler.results.rows import Estimate, Timing
from profiler.scenario.schema import Scenario
from protocol.host import Work


def estimate(scenario: Scenario, side: Side, placement: Placement, work: Work) -> Estimate:
    """Of the `work` of this side's layers, on the scenario's machine."""
    machine: Machine = getattr(scenario, side)
    processor = processor_of(machine)
    unit = placement.machine.unit
    cost = (processor if unit == machine.unit else processor.on(unit))[work]
    timing = Timing(
        device=machine.base_name,
        unit=unit,
        precision=placement.fixed or placement.precision,
        threads=machine.threads if unit == "cpu" else 1,
    )
    power = placement.power_path
    source = machine.source_of(power) if side == "device" or machine.is_personal else None
    return {
        "side": side,
        "method": placement.method,
        "unit": unit,
        "precision": placement.precision,
        "seconds": cost.seconds,
        "joules": cost.unit_j,
        "factor": placement.factor,
        "timing": timing,
        "power": f"{side}.{power}",
        "power_range": list((source and source.range) or (1.0, 1.0)),
        "waiting_w": waiting_w(scenario, side),
    }


def waiting_w(scenario: Scenario, side: Side) -> float:
    """What else the phone draws for as long as this side works."""
    return scenario.device.awake_w + (_listening_w(scenario) if side == "server" else 0)


def _listening_w(scenario: Scenario) -> float:
    """What the radio adds while the phone waits for a reply."""
    link = scenario.link
    if link.background == "awake":
        return 0.0
    if link.radio:
        return link.radio.tail[0].power_w - link.radio.sleep_w
    wifi = wifi_power_on(link, scenario.device.wifi)
    return wifi.tail_w - wifi.sleep_w if link.mcs is not None and link.power_save else 0.0
