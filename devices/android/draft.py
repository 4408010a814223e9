"""A machine file in the making: each constant is put in together with its source."""

from typing import Any

from devices.android.profile import Profile
from devices.specs.machine import Machine

Range = tuple[float, float]
ROUGH: Range = (0.67, 1.5)
"""Profiles' CPU currents are a median 33% off measurements. The rest are taken to be no better."""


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

    def put(self, path: str, value: object) -> None:
        """Set a value with no source, as for one that the user gave."""
        group, _, key = path.rpartition(".")
        (self.tree.setdefault(group, {}) if group else self.tree)[key] = value

    def cite(self, path: str, value: object, source: str, range: Range | None = None) -> None:
        """Set a value that the profile gives under the keys that `source` names."""
        self._sourced(path, value, "published", f"The profile's {source}", range)

    def assume(self, path: str, value: object, source: str, range: Range | None = None) -> None:
        """Set a value that the profile does not give."""
        self._sourced(path, value, "assumed", source, range)

    def _sourced(
        self, path: str, value: object, basis: str, text: str, range: Range | None
    ) -> None:
        self.put(path, value)
        ranged = {"range": range} if range else {}
        self.tree["sources"][path] = {"basis": basis, "source": text, **ranged}

    def power(self, path: str, *keys: str, volts: float = 0, range: Range = ROUGH) -> None:
        """Set the power of these keys' currents together. One from Android's example is only assumed."""
        volts = volts or self.volts
        currents_ma = {key: self.profile.current(key) or 0 for key in keys}
        power = watts(sum(currents_ma.values()), volts)
        quoted = " and ".join(f"{key}: {ma:g} mA" for key, ma in currents_ma.items())
        source = f"{quoted} at {volts:g} V"
        self.cite(path, power, source, range)
        for key in filter(self.profile.is_example, keys):
            self.assume(path, power, f"The profile's {source}, as in Android's example", (0.1, 10))
            self.profile.warn(
                f"{key} is {currents_ma[key]:g} mA, as in Android's example, so it was probably "
                "not measured; it is kept, and marked as assumed"
            )

    def borrow(self, path: str, range: Range | None) -> str:
        """Assume the similar phone's value, and return it."""
        group, _, key = path.rpartition(".")
        value = (self._lent[group] if group else self._lent)[key]
        self.assume(path, value, f"Not in the profile; as {self.like.name}", range)
        return str(value)
