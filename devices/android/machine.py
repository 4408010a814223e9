"""A machine from a power profile, what the user knows, and a similar phone for the rest."""

from pathlib import Path
from typing import NamedTuple

import yaml
from pydantic import NonNegativeInt, ValidationError
from typing_extensions import override

from devices.android.clusters import ProfileCluster, choose_cluster
from devices.android.draft import ROUGH, MachineDraft, watts
from devices.android.examples import is_example
from devices.android.profile import ProfileError, read_profile
from devices.android.radios import add_wifi, cellular_link
from devices.catalogue import entries, machine_for
from devices.specs.base import Count, Spec, key_of
from devices.specs.machine import Machine
from devices.specs.units import SIZE, TIME, ByteRate, Charge, PositiveTime, Size, Voltage

REFERENCE_V = 3.845
"""The mean voltage of the cell whose curve the catalogue's phones have."""
_PLACEHOLDER_MAH = 1_000
_PLAUSIBLE_MAH = (100, 30_000)
_MOST_RESTING_MA = 100
_LEAST_SUSPENDED_MA = 0.5
"""On less, a battery of 3,000 mAh would last over eight months."""


class ImportOptions(Spec):
    """What a profile lacks, or has wrong."""

    cluster: NonNegativeInt | None = None
    cores: Count | None = None
    capacity_c: Charge | None = None
    voltage_v: Voltage = REFERENCE_V
    mac_s: PositiveTime | None = None
    storage_rate_bytes_per_s: ByteRate | None = None
    memory_bytes: Size | None = None
    like: str | None = None
    """The catalogue phone that lends the rest.

    It goes by the age of the profile's format, if not given.
    """

    @override
    def check(self) -> None:
        if not 2.5 <= self.voltage_v <= 16:
            raise ValueError("voltage: a phone's battery has 2.5 V to 16 V, and most often 3.85 V")
        if self.capacity_c and not _PLAUSIBLE_MAH[0] <= self.capacity_c / 3.6 <= _PLAUSIBLE_MAH[1]:
            raise ValueError(
                "capacity: a phone's battery holds {} mAh to {} mAh".format(*_PLAUSIBLE_MAH)
            )
        if self.memory_bytes == 0:
            raise ValueError("memory: must be above zero")
        if self.like is not None and machine_for(self.like) not in _phones():
            phones = _phones()
            raise ValueError(
                f"like: {self.like!r} is not a phone in the catalogue; use one of: "
                f"{', '.join(phones)}"
            )


class Imported(NamedTuple):
    """A machine made from a power profile, with the choices and doubts that went into it."""

    machine: Machine
    cluster: ProfileCluster
    others: list[ProfileCluster]
    """The sound clusters that were not chosen."""
    link: str | None
    """A scenario's `link` with the profile's modem currents."""
    warnings: list[str]


def _catalogued(name: str) -> Machine:
    return Machine.model_validate(
        yaml.safe_load(entries("machines")[name].read_bytes()) | {"name": name}
    )


def _phones() -> list[str]:
    return [name for name in entries("machines") if _catalogued(name).is_phone]


def import_profile(path: Path, known: ImportOptions) -> Imported:
    """Raises `ProfileError` if the profile cannot be used."""
    profile = read_profile(path)
    cluster, others = choose_cluster(profile, known.cluster)
    usual = "pixel5" if cluster.shared_key else "nexus6"
    like = _catalogued(machine_for(known.like or usual) or usual)
    draft = MachineDraft(profile, known.voltage_v, like)
    draft.put("description", f"Cluster {cluster.number} of the Android power profile {path.name}.")
    _add_cpu(draft, cluster, known.cores)
    _add_speeds(draft, cluster, known)
    _add_rest(draft, is_newer=cluster.shared_key is not None)
    add_wifi(draft)
    _add_battery(draft, known.capacity_c)
    link = cellular_link(profile, draft.volts)
    try:
        machine = Machine.model_validate(draft.tree)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        cause = first["msg"].removeprefix("Value error, ")
        raise ProfileError(
            f"its currents make no sound machine ({where}: {cause}); correct them"
        ) from None
    return Imported(machine, cluster, others, link, profile.warnings)


def _add_cpu(draft: MachineDraft, cluster: ProfileCluster, cores: int | None) -> None:
    profile = draft.profile
    volts = draft.volts
    counts = [] if cores else profile.array("cpu.clusters.cores")
    if cores:
        draft.put("cpu.cores", cores)
    elif cluster.number < len(counts) and counts[cluster.number] in range(1, 65):
        count = counts[cluster.number]
        draft.put(
            "cpu.cores",
            int(count),
            "published",
            f"The profile's cpu.clusters.cores, cluster {cluster.number}",
        )
    else:
        draft.put("cpu.cores", 1, "assumed", "Not in the profile")
        profile.warn(
            "it has no usable count of cores, so 1 is assumed; to use more threads, give --cores"
        )
    if cluster.shared_key:
        keys = [cluster.shared_key]
        if len(profile.array("cpu.active")) > 1:
            profile.warn(
                "cpu.active is an older format's array, beside cpu.core_power; it is left out"
            )
        else:
            keys.insert(0, "cpu.active")
        currents_ma = {key: _resting_ma(draft, key) for key in keys}
        extras = {key: ma for key, ma in currents_ma.items() if ma}
        if extras:
            draft.quote("cpu.active", extras, volts, ROUGH)
    steps = [{"clock": f"{khz} kHz", "power": watts(ma, volts)} for khz, ma in cluster.steps]
    span = " to ".join(dict.fromkeys(f"{cluster.steps[end][1]:g}" for end in (0, -1)))
    draft.put(
        "cpu.steps",
        steps,
        "published",
        f"The profile's {cluster.key}: {span} mA at {volts:g} V",
        ROUGH,
    )


def _add_speeds(draft: MachineDraft, cluster: ProfileCluster, known: ImportOptions) -> None:
    like = draft.like
    factor = like.cpu.steps[-1].clock_hz / (cluster.steps[-1][0] * 1000)
    source = f"Not in the profile; {like.name}'s, times {factor:.3g} for the top clock"
    for field, value in like.compute:
        if field == "mac_s" and known.mac_s:
            draft.put("compute.mac", TIME.write(known.mac_s))
        elif field.endswith("_s") and not field.endswith("_per_s") and value:
            draft.put(
                f"compute.{key_of(field)}", TIME.show(value * factor), "assumed", source, (0.1, 10)
            )
    draft.borrow("compute.scaling", (0.5, 2.5))
    draft.borrow("heat.time_constant", (0.4, 8))
    draft.borrow("heat.sustained", (0.5, 2))
    draft.borrow("heat.cpu_exponent", (0.4, 2))
    draft.borrow("storage.sync", (0.2, 5))
    lacking = ["compute times" if known.mac_s else "compute times (--mac)"]
    if known.storage_rate_bytes_per_s:
        draft.put("storage.rate", f"{known.storage_rate_bytes_per_s} B/s")
    else:
        lacking.append(f"{draft.borrow('storage.rate', (0.1, 10))} of storage (--storage-rate)")
    if known.memory_bytes:
        draft.put("memory", SIZE.write(known.memory_bytes))
    else:
        lacking.append(f"{draft.borrow('memory', None)} of memory (--memory)")
    draft.profile.warn(
        f"a profile holds no speeds or sizes; assumed from {like.name} (--like): "
        f"{', '.join(lacking)}"
    )


def _resting_ma(draft: MachineDraft, key: str) -> float | None:
    ma = draft.profile.current(key)
    if ma and ma > _MOST_RESTING_MA:
        draft.profile.warn(f"{key} is {ma:g} mA, which is implausible; it is seldom over 30 mA")
    return ma


def _add_rest(draft: MachineDraft, *, is_newer: bool) -> None:
    """`cpu.idle` is the suspended current in older files, and the extra when awake in newer."""
    profile = draft.profile
    has_older_pair = "cpu.idle" in profile and "cpu.awake" in profile
    if has_older_pair and is_example(profile, "cpu.suspend"):
        keys = "cpu.idle", "cpu.awake"
    elif "cpu.suspend" in profile:
        keys = (
            "cpu.suspend",
            "cpu.awake" if "cpu.awake" in profile and "cpu.idle" not in profile else "cpu.idle",
        )
    elif "cpu.awake" in profile or not is_newer:
        keys = "cpu.idle", "cpu.awake"
    else:
        keys = "cpu.suspend", "cpu.idle"
    for path, key in zip(("idle", "awake"), keys, strict=True):
        ma = _resting_ma(draft, key)
        if ma and path == "idle" and ma < _LEAST_SUSPENDED_MA:
            profile.warn(
                f"{key} is {ma:g} mA, and no suspended phone draws under {_LEAST_SUSPENDED_MA} mA; "
                f"`idle: {draft.borrow(path, (0.1, 5))}` is assumed"
            )
        elif ma:
            draft.current(path, key, ma)
        else:
            profile.warn(
                f"{key} is missing, zero or a placeholder; `{path}: "
                f"{draft.borrow(path, (0.1, 5))}` is assumed"
            )


def _add_battery(draft: MachineDraft, capacity_c: float | None) -> None:
    profile = draft.profile
    cell = draft.like.battery
    assert cell is not None
    mah = None if capacity_c else profile.number("battery.capacity")
    if capacity_c:
        draft.put("battery.capacity", f"{capacity_c / 3.6:.6g} mAh")
    elif mah and mah != _PLACEHOLDER_MAH and _PLAUSIBLE_MAH[0] <= mah <= _PLAUSIBLE_MAH[1]:
        draft.put(
            "battery.capacity",
            f"{mah:g} mAh",
            "published",
            f"The profile's battery.capacity: {mah:g} mAh",
        )
    else:
        fault = "missing" if mah is None else f"{mah:g} mAh, a placeholder or a mistake"
        assumed = draft.borrow("battery.capacity", (0.5, 1.5))
        profile.warn(
            f"battery.capacity is {fault}; {assumed} is ASSUMED, so battery life is a guess. "
            "Give --capacity"
        )
    scale = draft.volts / REFERENCE_V
    source = "Qualcomm's 3,000 mAh reference cell" + (
        f", scaled to a mean of {draft.volts:g} V" * (scale != 1)
    )
    draft.put(
        "battery.open_circuit",
        [f"{volts * scale:.3f} V" for volts in cell.open_circuit_v],
        "assumed",
        source,
    )
    draft.put(
        "battery.resistance", f"{cell.resistance_ohm * scale:.3g} ohm", "assumed", source, (0.5, 2)
    )
    draft.put("battery.cutoff", f"{cell.cutoff_v * scale:.3f} V", "assumed", source)
