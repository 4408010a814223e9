"""The stand-in phone's `sleep` and `benchmark_model`, which move its clock and its rails on.

In state.json, `rails` gives each rail's joules so far, its watts at rest, and its added watts at
work. `logs` gives the text to print for a unit, and `afterwards` the files that a run changes.
"""

import json
import re
import sys
from pathlib import Path

LOAD_J = 3


def spend(state, seconds, is_working):
    state["seconds"] += seconds
    for rail in state["rails"].values():
        rail[0] += seconds * (rail[1] + rail[2] * is_working)


def benchmark(state, arguments):
    flags = dict(argument[2:].split("=", 1) for argument in arguments)
    state["runs"].append(flags)
    assert Path(flags["graph"]).read_bytes()[4:8] == b"TFL3"
    unit = "gpu" if "use_gpu" in flags else "npu" if "use_nnapi" in flags else "cpu"
    if unit not in state["logs"]:
        sys.exit("ERROR: Benchmarking failed.")
    count = int(flags.get("num_runs", 50))
    log = state["logs"][unit].replace("count=50 ", f"count={count} ")
    spend(state, count * float(re.search(r"Inference \(avg\): (\S+)", log)[1]) / 1e6, True)
    for rail in state["rails"].values():
        rail[0] += LOAD_J
    for path, text in state.get("afterwards", {}).items():
        Path(path.lstrip("/")).write_text(text)
    print(log)


def publish(state):
    rails = {name: rail[0] for name, rail in state["rails"].items()}
    Path("proc/uptime").write_text(f"{state['seconds']:.2f} 0.00\n")
    if state.get("root"):
        file = Path("sys/bus/iio/devices/iio:device0/energy_value")
        ms = round(state["seconds"] * 1000)
        lines = [f"CH0(T={ms})[{name}], {round(joules * 1e6)}" for name, joules in rails.items()]
    else:
        file = Path("dumpsys/android.hardware.power.stats.IPowerStats")
        lines = ["==== PowerStats HAL 2.0 energy meter ===="]
        lines += [
            f"  [{name}]:Some part   {joules * 1e3:14.2f} mWs" for name, joules in rails.items()
        ]
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    state = json.loads(Path("state.json").read_text())
    if sys.argv[1] == "sleep":
        spend(state, float(sys.argv[2]), False)
    else:
        benchmark(state, sys.argv[2:])
    publish(state)
    Path("state.json").write_text(json.dumps(state))
