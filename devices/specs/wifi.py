"""The channels that a Wi-Fi cell can use, and the schemes that each allows."""

from typing import Literal, NamedTuple

from devices.specs.base import BadKey

Standard = Literal["802.11n", "802.11ac"]
_WIDTHS_MHZ = {"802.11n": (20, 40), "802.11ac": (20, 40, 80, 160)}


class WifiChannel(NamedTuple):
    """All that sets a cell's rate but its MCS. The fields are named as a link's are."""

    standard: Standard = "802.11n"
    width_hz: float = 20e6
    streams: int = 1

    def check(self, mcs: int | None) -> None:
        """Raise ValueError, led by the key at fault, if the standard has no such combination."""
        if mcs is None:
            if self != NARROWEST:
                raise BadKey(
                    "mcs",
                    "a link with a standard, width or streams is Wi-Fi, and needs an mcs;"
                    " start from wifi or wifi-ac, or from wired for a link with no Wi-Fi",
                )
            return
        widths_mhz = _WIDTHS_MHZ[self.standard]
        if self.width_hz / 1e6 not in widths_mhz:
            *narrower, widest = widths_mhz
            raise BadKey(
                "width",
                f"{self.standard} has channels of {', '.join(map(str, narrower))}"
                f" or {widest} MHz, not {self.width_hz / 1e6:g} MHz",
            )
        if self.standard == "802.11n" and mcs > 7:
            raise BadKey(
                "mcs",
                "802.11n has 0 to 7 for each stream; for more speed set streams: 2,"
                " or use the link wifi-ac",
            )
        if self.width_hz == 20e6 and mcs > 8:
            raise BadKey("mcs", "802.11ac has 0 to 8 at 20 MHz; 9 needs a wider channel")


NARROWEST = WifiChannel()
"""One 802.11n stream at 20 MHz."""
