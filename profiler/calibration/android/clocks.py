"""A phone's clocks, and whether heat holds them down."""

import re

from profiler.calibration.android.phone import AdbPhone

_CAPPED = 0.9
"""A core that may reach less than this share of its top clock is held down."""
_REST_S = 10
_RESTS = 3


def clocks_hz(phone: AdbPhone, name: str = "cpuinfo_max_freq") -> dict[int, float]:
    """One of cpufreq's files, for each core that lets it be read."""
    text = phone.run(f"grep -H . /sys/devices/system/cpu/cpu*/cpufreq/{name}").text
    found = re.findall(rf"cpu(\d+)/cpufreq/{name}:([1-9]\d*)", text)
    return {int(core): int(khz) * 1e3 for core, khz in found}


def sign_of_heat(phone: AdbPhone) -> str | None:
    """Clocks are capped long before the thermal status rises. Temperatures may be stale."""
    caps_hz = clocks_hz(phone, "scaling_max_freq")
    tops_hz = clocks_hz(phone)
    share = min((caps_hz.get(core, top) / top for core, top in tops_hz.items()), default=1)
    if share < _CAPPED:
        return f"a core was capped at {share:.0%} of its top clock"
    status = re.search(r"Thermal Status: ([1-9])", phone.run("dumpsys thermalservice").text)
    return f"its thermal status was {status[1]}" if status else None


def cool(phone: AdbPhone) -> str | None:
    """Let a hot phone rest a while. Gives the sign of heat that remains."""
    for _ in range(_RESTS):
        if not sign_of_heat(phone):
            return None
        phone.run(f"sleep {_REST_S}")
    return sign_of_heat(phone)
