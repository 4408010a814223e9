"""A machine file in the making: each constant is put in together with its source."""

from typing import Any

from devices.android.examples import is_example
from devices.android.profile import Profile
from devices.specs.machine import Machine

Range = tuple[float, float]
ROUGH: Range = (0.67, 1.5)
"""Profiles' CPU currents are a median 33% off measurements, and the rest are taken to be no better.
"""
_UNMEASURED: Range = (0.1, 10)


def watts(current_ma: float, volts: float) -> str:
    """The power of this current, written with its unit."""
    return f"{current_ma * volts:.5g} mW"


class MachineDraft:
    """A machine file in the making, with the source of each constant."""

    def __init__(self, profile: Profile, volts: float, like: Machine) -> None:
        self.profile = profile
        self.volts = volts
        self.like = like
        self.tree: dict[str, Any] = {"version": 1, "sources": {}}
        self._lent = like.model_dump(mode="json", by_alias=True)

    def put(
        self,
        path: str,
        value: object,
        basis: str = "",
        source: str = "",
        range: Range | None = None,
    ) -> None:
        """What the user gave has no basis and no source.

        It is like a constant that a scenario overrides.
        """
        group, _, key = path.rpartition(".")
        (self.tree.setdefault(group, {}) if group else self.tree)[key] = value
        if basis:
            self.tree["sources"][path] = {"basis": basis, "source": source} | (
                {"range": range} if range else {}
            )

    def current(
        self, path: str, key: str, ma: float, volts: float | None = None, range: Range = ROUGH
    ) -> None:
        """Set the power at `path` from the profile's current under `key`, and cite that current."""
        volts = volts or self.volts
        self.quote(path, {key: ma}, volts, range)

    def quote(self, path: str, currents_ma: dict[str, float], volts: float, range: Range) -> None:
        """Put in the power of these keys together. One from Android's example is only assumed."""
        power = watts(sum(currents_ma.values()), volts)
        quoted = " and ".join(f"{key}: {ma:g} mA" for key, ma in currents_ma.items())
        source = f"The profile's {quoted} at {volts:g} V"
        examples = [key for key in currents_ma if is_example(self.profile, key)]
        if not examples:
            self.put(path, power, "published", source, range)
            return
        self.put(path, power, "assumed", f"{source}, as in Android's example", _UNMEASURED)
        for key in examples:
            self.profile.warn(
                f"{key} is {currents_ma[key]:g} mA, as in Android's example, so it was probably "
                "not measured; it is kept, and marked as assumed"
            )

    def borrow(self, path: str, range: Range | None) -> str:
        """Assume the similar phone's value, and return it."""
        group, _, key = path.rpartition(".")
        value = (self._lent[group] if group else self._lent)[key]
        self.put(path, value, "assumed", f"Not in the profile; as {self.like.name}", range)
        return str(value)
