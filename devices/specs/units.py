"""Quantities with units, as field types."""

import math
import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from typing import Annotated, Any

from pydantic import GetCoreSchemaHandler
from pydantic_core import core_schema

# Each multiple is listed, with no general prefixes, so that "mb/s" is an error and never a
# millibit.
_DEFINITIONS = """
s = [time] = _ = sec = second; ms = 1e-3 s = _ = msec = millisecond; us = 1e-6 s = µs = μs
ns = 1e-9 s; ps = 1e-12 s; min = 60 s = _ = minute; h = 3600 s = _ = hour; day = 86400 s = d
Hz = 1 / s; kHz = 1e3 Hz; MHz = 1e6 Hz; GHz = 1e9 Hz
bit = [information]; kbit = 1e3 bit = Kbit; Mbit = 1e6 bit; Gbit = 1e9 bit; Tbit = 1e12 bit
bps = bit / s; kbps = 1e3 bps = Kbps; Mbps = 1e6 bps; Gbps = 1e9 bps
B = 8 bit = _ = byte; kB = 1e3 B = KB; MB = 1e6 B; GB = 1e9 B; TB = 1e12 B
KiB = 1024 B; MiB = 1024 KiB; GiB = 1024 MiB
A = [current]; mA = 1e-3 A; Ah = A * h; mAh = mA * h
V = [potential]; mV = 1e-3 V; ohm = V / A = Ohm; mohm = 1e-3 ohm = mOhm
W = V * A; mW = 1e-3 W; uW = 1e-6 W = µW = μW; kW = 1e3 W
J = W * s; mJ = 1e-3 J; uJ = 1e-6 J = µJ = μJ; nJ = 1e-9 J; Wh = W * h
USD = [money]
percent = [share]; whole = 100 percent
"""
COMMON_FACTORS: dict[str, dict[str, float]] = {
    "s": {
        "day": 86400,
        "h": 3600,
        "min": 60,
        "s": 1,
        "ms": 1e-3,
        "us": 1e-6,
        "ns": 1e-9,
        "ps": 1e-12,
    },
    "Hz": {"GHz": 1e9, "MHz": 1e6},
    "B": {"GB": 1e9, "MB": 1e6, "kB": 1e3, "B": 1, "GiB": 2**30, "MiB": 2**20, "KiB": 2**10},
    "B/s": {"GB/s": 1e9, "MB/s": 1e6, "kB/s": 1e3},
    "bps": {"Gbit/s": 1e9, "Mbit/s": 1e6, "kbit/s": 1e3, "bit/s": 1, "Mbps": 1e6, "kbps": 1e3},
    "W": {"W": 1, "mW": 1e-3, "uW": 1e-6},
    "J": {"J": 1, "mJ": 1e-3, "uJ": 1e-6, "nJ": 1e-9},
    "J/bit": {"mW per Mbit/s": 1e-9},
    "A*s": {"mAh": 3.6},
    "V": {"V": 1},
    "ohm": {"mohm": 1e-3},
    "USD": {"USD": 1},
    "USD/h": {"USD/h": 1},
    "whole": {"%": 0.01},
}
"""The usual units, under the unit that each converts to.

pint takes half a second to import, so it is asked only about the units that are not here.
"""
_NUMBER = re.compile(
    r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?)\s*(.*?)\s*", re.ASCII | re.DOTALL
)
_UNIT = re.compile(r"%|[^\W\d]+(?: ?(?:/| per ) ?[^\W\d]+){0,2}")
_LARGEST = 1e18


@cache
def _registry() -> Any:
    import pint

    registry: Any = pint.UnitRegistry(None)
    for line in re.split(r"[;\n]", _DEFINITIONS.strip()):
        registry.define(line.strip())
    return registry


@cache
def _factor(unit: str, si: str) -> Decimal | None:
    factor = COMMON_FACTORS.get(si, {}).get(unit) or derived_factor(unit, si)
    return None if factor is None else Decimal(f"{factor:.13g}")


def derived_factor(unit: str, si: str) -> float | None:
    """Ask pint how many of `si` make one `unit`. Return None if it is no unit of that kind."""
    import pint

    if not _UNIT.fullmatch(unit):
        return None
    if " per " in unit:
        unit = "{} / ({})".format(*unit.split(" per ", 1))
    try:
        return float(_registry().Quantity(1.0, unit.replace("%", "percent")).to(si).magnitude)
    except (pint.PintError, ValueError):
        return None


@dataclass(frozen=True)
class Quantity:
    """Field metadata: text such as "20 ms" outside, a float in `si` inside.

    `units` are for writing, largest first.
    """

    noun: str
    si: str
    units: tuple[str, ...]
    example: str
    positive: bool = False
    most: float = _LARGEST

    def parse(self, value: object) -> float:
        """Read a number and its unit as a float in `si`, or raise ValueError with the cure."""
        found = _NUMBER.fullmatch(str(value).replace("\u00a0", " ").replace("\u202f", " "))
        if not found:
            raise ValueError(
                f"expected a number and a unit of {self.noun}, like {self.example}, "
                f"not {value!r:.60}"
            )
        number = Decimal(found[1])
        unit = found[2]
        if unit.startswith(","):
            raise ValueError(
                f"{value!r} has a comma; use a decimal point, and no thousands separator"
            )
        if not unit and self.si == "whole" and 0 < number <= 1:
            raise ValueError(
                f"{found[1]} needs a unit; as a share of one, "
                f"it is {(number * 100).normalize():f} %"
            )
        if number and not unit:
            raise ValueError(
                f"{found[1]} needs a unit, as in {found[1]} {self.example.split(' ', 1)[1]}"
            )
        factor = _factor(unit, self.si) if unit else Decimal(1)
        if factor is None:
            raise ValueError(f"{unit!r} is not a unit of {self.noun}; use {', '.join(self.units)}")
        result = float(number * factor) or 0.0  # never -0.0
        if result < 0 or (self.positive and result < 1 / _LARGEST):
            raise ValueError(
                f"must be {'above zero' if self.positive else 'zero or more'}, not {value}"
            )
        if result > self.most:
            raise ValueError(f"must be at most {self.show(self.most)}, not {value}")
        return result

    def _scaled(self, value: float) -> tuple[Decimal, str]:
        for unit in self.units if value else self.example.split(" ", 1)[1:]:
            number = Decimal(repr(float(value))) / (_factor(unit, self.si) or 1)
            if number >= 1:
                break
        return number, unit

    def write(self, value: float) -> str:
        """Text that parses back to the same value."""
        number, unit = self._scaled(value)
        return f"{number.normalize():f} {unit}"

    def show(self, value: float) -> str:
        """Three figures, for people."""
        if not math.isfinite(value):
            return str(value)
        number, unit = self._scaled(float(f"{abs(value):.3g}"))
        return f"{'-' if value < 0 else ''}{Decimal(f'{number:.3g}').normalize():f} {unit}"

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> dict[str, Any]:
        with_unit = {
            "type": "string",
            "pattern": r"^\s*[+\d.][\d.eE+-]*\s*[^\d\s.]",
            "examples": [self.example],
        }
        return {"anyOf": [with_unit, {"const": 0}]}

    def __get_pydantic_core_schema__(
        self, source: Any, handler: GetCoreSchemaHandler
    ) -> core_schema.CoreSchema:
        return core_schema.no_info_plain_validator_function(
            self.parse,
            serialization=core_schema.plain_serializer_function_ser_schema(self.write),
        )


TIME = Quantity("time", "s", ("s", "ms", "us", "ns", "ps"), "20 ms", most=1e10)
POWER = Quantity("power", "W", ("W", "mW"), "400 mW")
ENERGY = Quantity("energy", "J", ("J", "mJ", "uJ", "nJ"), "5 mJ")
SIZE = Quantity("size", "B", ("GB", "MB", "kB", "B"), "50 kB")
SHARE = Quantity("percentage", "whole", ("%",), "1 %", most=1)
BIT_RATE = Quantity("data rate", "bps", ("Gbit/s", "Mbit/s", "kbit/s"), "10 Mbit/s", positive=True)
CLOCK = Quantity("frequency", "Hz", ("MHz",), "1800 MHz", positive=True)
MONEY = Quantity("money", "USD", ("USD",), "0.15 USD")

Time = Annotated[float, TIME]
Money = Annotated[float, MONEY]
HourlyPrice = Annotated[float, Quantity("price for a time", "USD/h", ("USD/h",), "0.40 USD/h")]
Energy = Annotated[float, ENERGY]
PositiveTime = Annotated[
    float, Quantity("time", "s", TIME.units, "30 s", positive=True, most=TIME.most)
]
Power = Annotated[float, POWER]
Size = Annotated[float, SIZE]
Share = Annotated[float, SHARE]
Clock = Annotated[float, CLOCK]
BitRate = Annotated[float, BIT_RATE]
ByteRate = Annotated[
    float, Quantity("data rate", "B/s", ("GB/s", "MB/s", "kB/s"), "27 MB/s", positive=True)
]
Charge = Annotated[float, Quantity("charge", "A*s", ("mAh",), "3000 mAh", positive=True)]
Voltage = Annotated[float, Quantity("voltage", "V", ("V",), "3.8 V", positive=True)]
Resistance = Annotated[float, Quantity("resistance", "ohm", ("mohm",), "100 mohm")]
PowerPerRate = Annotated[
    float, Quantity("power for a data rate", "J/bit", ("mW per Mbit/s",), "80 mW per Mbit/s")
]
