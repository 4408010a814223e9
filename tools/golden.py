"""The stored answers of every shipped scenario.

`python -m tools.golden [NAME...]` writes them again. Do that only for a change that is
meant to move a figure, and read the difference before you commit it.
"""

import json
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import profiler
from profiler.scenario.overlay import shipped_scenarios

MODES = {"simulated": profiler.simulate, "predicted": profiler.predict}
NAMES = [name for name in shipped_scenarios() if name != "cascade"]
"""All the figures of `cascade` follow from a network's training, which differs between processors."""
_STORED = Path(__file__).parents[1] / "tests" / "golden"
_KEPT = ("results", "verdicts", "crossovers", "cuts", "errors", "assumed", "notes")


def path_of(name, mode):
    return _STORED / mode / f"{name}.json"


def answers(name, mode):
    """All that the results say, but for the resolved scenario, which repeats the catalogue."""
    results = MODES[mode](profiler.load_scenario(name), explain=True)
    document = json.loads(results.to_json(), parse_float=lambda text: float(f"{float(text):.9g}"))
    for verdict in document["verdicts"]:
        for metric in ("latency", "energy"):  # one label may differ on another processor
            verdict.get(metric, {}).pop("less_accurate", None)
    return {key: document[key] for key in _KEPT}


def store(name, mode):
    """Each item of a list gets a line of its own, so that a difference can be read."""
    lists = []
    for key, items in answers(name, mode).items():
        lines = ",".join(f"\n{json.dumps(item)}" for item in items)
        lists.append(f'"{key}": [{lines}]')
    path = path_of(name, mode)
    path.parent.mkdir(exist_ok=True)
    path.write_text("{" + ",\n".join(lists) + "}\n")


if __name__ == "__main__":
    with TemporaryDirectory() as no_datasets:
        os.environ["SPLITWATT_DATA"] = no_datasets
        for name in sys.argv[1:] or NAMES:
            for mode in MODES:
                store(name, mode)
