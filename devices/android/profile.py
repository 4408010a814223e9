"""A `power_profile.xml` as keys and numbers.

Currents are in mA, clocks in kHz, capacity in mAh and voltages in mV.
"""

import re
from contextlib import suppress
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

PLACEHOLDER_MA = 0.1
"""What Android's default profile has for a current that the vendor should have measured."""
_EXAMPLES_MA: tuple[dict[str, float], ...] = (
    {
        "cpu.suspend": 5,
        "cpu.idle": 1.11,
        "cpu.active": 2.55,
        "cpu.cluster_power.cluster0": 2.11,
        "cpu.cluster_power.cluster1": 2.22,
    },
    {"wifi.on": 3, "wifi.active": 200, "wifi.scan": 100},
    {"radio.active": 200, "radio.scanning": 10},
)
"""From the framework's default profile, its comments and its tests. Vendors sometimes leave them in."""
_MAX_BYTES = 1_000_000
_NUMBER = re.compile(r"\+?(\d{1,12}\.?\d*|\.\d+)([eE][-+]?\d{1,2})?", re.ASCII)


class ProfileError(Exception):
    """The profile cannot be used. The message gives the cause, but not the file's name."""


class Profile:
    """Numbers are read on demand, so that a typo under `screen.on` does not stop an import."""

    def __init__(self, root: Element) -> None:
        if root.tag != "device":
            raise ProfileError(f"not a power profile: its root is <{root.tag}>, not <device>")
        self._texts: dict[str, list[list[str]]] = {}
        self.warnings: list[str] = []
        for element in root.iter():
            parts = [element] if element.tag == "item" else list(element)
            texts = [(part.text or "").strip() for part in parts]
            if element.tag in ("item", "array") and any(texts):
                self._texts.setdefault(element.get("name", "").strip(), []).append(texts)
        self._modem = root.find("modem")
        for active in root.findall("modem/active"):
            active.attrib.setdefault("rat", "DEFAULT")
        if not self._texts:
            raise ProfileError(
                "it has no <item> or <array> of currents, so it only shows syntax; "
                "use a real phone's"
            )

    def warn(self, text: str) -> None:
        """Add a warning, unless it is there already."""
        if text not in self.warnings:
            self.warnings.append(text)

    def __contains__(self, key: str) -> bool:
        return key in self._texts

    def numbered(self, *prefixes: str) -> list[int]:
        """In order, each N for which a key is one of the prefixes and then N."""
        found = (re.fullmatch(r"(.*?)([0-9]{1,3})", key) for key in self._texts)
        return sorted({int(match[2]) for match in found if match and match[1] in prefixes})

    def copies(self, key: str) -> list[list[float]]:
        """The values under each occurrence of a key."""
        return [[_number(key, text) for text in texts] for texts in self._texts.get(key, [])]

    def array(self, key: str) -> list[float]:
        """As on Android, the last occurrence wins."""
        copies = self.copies(key) or [[]]
        if any(copy != copies[-1] for copy in copies):
            self.warn(
                f"{key} is given {len(copies)} times with different values; the last is used, "
                "as on Android"
            )
        return copies[-1]

    def number(self, key: str) -> float | None:
        """As on Android, an array stands for its first value."""
        values = self.array(key)
        if len(set(values)) > 1:
            self.warn(
                f"{key} has {len(values)} values, where one is expected; the first, "
                f"{values[0]:g}, is used, as on Android"
            )
        return values[0] if values else None

    def current(self, key: str) -> float | None:
        """A current that someone measured: neither zero nor the placeholder."""
        value = self.number(key)
        return None if value in (0, PLACEHOLDER_MA) else value

    def is_example(self, key: str) -> bool:
        """Whether a current is that of Android's example. One match may be chance, so it takes two."""
        group = next((group for group in _EXAMPLES_MA if key in group), {})
        matches = []
        for name, ma in group.items():
            with suppress(ProfileError):  # a typo matters only in a key that the import needs
                if self.copies(name)[-1:] == [[ma]]:
                    matches.append(name)
        return key in matches and len(matches) > 1

    def modem(self, path: str) -> list[float]:
        """The measured currents at a path in the <modem> element."""
        elements = [] if self._modem is None else self._modem.findall(path)
        texts = filter(None, ((element.text or "").strip() for element in elements))
        values = [_number(f"<modem> {path}", text) for text in texts]
        return [value for value in values if value not in (0, PLACEHOLDER_MA)]


def _number(key: str, text: str) -> float:
    if not _NUMBER.fullmatch(text):
        raise ProfileError(
            f"{key}: {text[:40]!r} is not a number of zero or more; write it like 12.5, "
            "with no unit"
        )
    return float(text)


def _refuse_entity(*_: object) -> None:
    raise ProfileError(
        "it declares XML entities, which a power profile never needs; remove its <!DOCTYPE>"
    )


def read_profile(path: Path) -> Profile:
    """Read a power_profile.xml, or raise `ProfileError` with the reason that it cannot be used."""
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise ProfileError(f"cannot be read: {error.strerror}") from None
    if len(data) > _MAX_BYTES:
        raise ProfileError(
            "over 1 MB, which is too large for a power profile; from an APK, "
            "extract it with apktool"
        )
    builder = TreeBuilder()
    parser = expat.ParserCreate()
    parser.StartElementHandler = builder.start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = _refuse_entity
    try:
        parser.Parse(data, True)
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise ProfileError(
            f"not valid XML ({error}); correct it there, or, if it was compiled into an APK, "
            "decode it with apktool"
        ) from None
    return Profile(builder.close())
