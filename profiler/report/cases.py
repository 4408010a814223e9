"""A scenario's cases in plain words, with their units."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import product
from pathlib import PurePath

from devices.specs.units import POWER, SIZE, TIME
from profiler.results.metrics import METRICS
from profiler.results.rows import CaseValues, Subject
from profiler.scenario.problems import SettingError
from profiler.scenario.schema import Scenario
from profiler.scenario.settings import setting_at, with_value

PLACES = ("device", "link", "server")
_MOST_VARIANTS = 20
_NOUNS = {
    "model.hidden": "{} neurons",
    "dataset.features": "{} features",
    "workload.phones": "{} phones",
    "link.rtt": "an RTT of {}",
    "link.up": "{} up",
    "link.down": "{} down",
    "link.interval": "a connection interval of {}",
    "workload.interval": "an interval of {}",
    "device.clock": "a clock of {}",
}
_NAMING_KEYS = ("name", "base", "kind", "file", "layers")


class Wording:
    """Puts cases into words. It knows the units of a scenario's settings."""

    def __init__(self, scenario: Scenario) -> None:
        self._swept = {path: raws for grid in scenario.sweep for path, raws in grid.items()}
        self._endings = Counter(path.rpartition(".")[2] for path in self._swept)
        texts = {str(raw) for grid in scenario.sweep for raws in grid.values() for raw in raws}
        self._file_names = Counter(PurePath(text).name for text in texts if "/" in text)
        # A path may exist only in a link or a model that is swept in.
        self._variants = [scenario]
        for grid in scenario.sweep:
            for path in grid.keys() & {*PLACES, "model", "server_model"}:
                setting = setting_at(scenario, path)
                for raw in grid[path][:_MOST_VARIANTS]:
                    self._variants.append(with_value(scenario, path, setting.parse(raw)))
        is_worn = all(one.device.wearable for one in self._variants)
        self._device = "wearable" if is_worn else "phone"

    def name(self, path: str) -> str:
        """Name a setting. `device` is "phone" or "wearable", as a strategy has that name too."""
        owner, _, ending = path.rpartition(".")
        if owner == "require":
            words = METRICS[ending].heading if ending in METRICS else ending.replace("_", " ")
            return f"{words} limit"
        if path in ("link.up", "link.down"):
            return f"{ending}load rate"
        if path == "link.interval":
            return "connection interval"
        if owner.startswith("model.stages."):
            _, _, number, *keys = path.split(".")
            return f"stage {number}'s {' '.join(keys).replace('_', ' ')}"
        is_clear = self._endings[ending] < 2 and owner in ("model", "link", "workload", "device")
        words = ending if is_clear else path.removeprefix("options.")
        return words.replace("device", self._device).replace(".", " ").replace("_", " ")

    def value(self, path: str, value: object) -> str:
        """Write a setting's value with its unit. A file has no folder, unless that sets it apart."""
        if isinstance(value, dict):
            parts = {key: self.value(f"{path}.{key}", one) for key, one in value.items()}
            said = [f"{key.replace('_', ' ')} {text}" for key, text in parts.items()]
            named = zip(parts, parts.values(), said, strict=True)
            return " ".join(text if key in _NAMING_KEYS else both for key, text, both in named)
        if isinstance(value, list | tuple):
            return ", ".join(self.value(f"{path}.0", one) for one in value)
        if isinstance(value, str):
            file = PurePath(value)
            return file.name if file.is_absolute() and self._file_names[file.name] < 2 else value
        for scenario in self._variants:
            try:
                return setting_at(scenario, path).show(value)
            except SettingError:
                continue
        # A plugin's options are not known without its code, but they are stored with their units.
        for quantity, raw in product((TIME, SIZE, POWER), self._swept.get(path, ())):
            with suppress(ValueError):
                if isinstance(raw, str) and quantity.parse(raw) == value:
                    return str(quantity.show(quantity.parse(raw)))
        return str(value)

    def cells(self, case: CaseValues) -> dict[str, str]:
        """Write a case's values, each under the name of its setting."""
        return {self.name(path): self.value(path, value) for path, value in case.items()}

    def subject(self, item: Subject) -> str:
        """Name a dataset and its case, as in "digits (hidden 100, rtt 20 ms)"."""
        case = ", ".join(map(" ".join, self.cells(item["case"]).items()))
        return f"{item['dataset']} ({case})" if case else item["dataset"]

    def amount(self, path: str, values: str) -> str:
        """Name values of a setting, as in "an RTT of 20 ms"."""
        return _NOUNS[path].format(values) if path in _NOUNS else f"{self.name(path)} {values}"

    def stretch(self, path: str, ends: Sequence[object]) -> str:
        """Name the values of a setting between two ends, as in "an RTT of 1 ms to 20 ms"."""
        return self.amount(path, " to ".join(self.value(path, end) for end in ends))

    def where(self, path: str, values: str) -> str:
        """Place something at values of a setting, as in "on pixel4" or "with 25 phones"."""
        return f"on {values}" if path in PLACES else f"with {self.amount(path, values)}"

    def option(self, strategy: str, case: CaseValues) -> str:
        """Name what could be shipped, as in "server on h100" or "server (rtt 9 ms, up 1 Mbit/s)"."""
        if len(case) != 1:
            return self.subject({"dataset": strategy, "case": case})
        ((path, value),) = case.items()
        return f"{strategy} {self.where(path, self.value(path, value))}"
