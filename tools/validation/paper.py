"""The tables of docs/explanation/paper.md: `python -m tools.validation.paper`.

Table IV has its own command, given there.
"""

import numpy as np

import profiler


def winners_hold(settings):
    verdicts = profiler.predict(profiler.load_scenario("paper", settings)).verdicts
    return [verdict["latency"]["winner"] for verdict in verdicts] == ["device"] + ["split"] * 11


def span(path, unit, values, settings):
    holding = [value for value in values if winners_hold(settings | {path: f"{value} {unit}"})]
    return f"{min(holding):.1f} to {max(holding):.1f} {unit}" if holding else "none"


def main():
    reloaded, resident = (
        profiler.simulate(profiler.load_scenario(name, {"model.train": False})).rows
        for name in ("paper", "paper-resident")
    )
    for pair in zip(reloaded[::2], reloaded[1::2], resident[::2], resident[1::2], strict=True):
        times = " | ".join(f"{row['latency_s']['mean'] * 1e3:,.2f}" for row in pair)
        print(f"| {pair[0]['dataset']} | {pair[0]['case']['model.hidden']:,} | {times} |")
    for connection in ("new", "keep"):
        for power_save in (True, False):
            fixed = {"transport.connection": connection, "link.power_save": power_save}
            load = span("device.compute.object", "us", np.arange(0.5, 40, 0.1), fixed)
            print(
                f"| {connection} | {power_save} | {load} | {span('link.rtt', 'ms', np.arange(0, 30, 0.1), fixed)} |"
            )
    raw = profiler.predict(profiler.load_scenario("paper", {"model.format": "raw"})).verdicts
    print("At the flash rate:", [verdict["latency"]["winner"] for verdict in raw])


if __name__ == "__main__":
    main()
