"""Cascades and distillation on real datasets, and `adaptive` against an oracle.

Iris holds out only 30 rows and Australian 138, so their differences amount to a few examples.
"""

import os
from pathlib import Path
from unittest import mock

import numpy as np

import profiler
from profiler.models.data import data_of

PAPER = ("iris", "australian", "satimage", "usps")
TEACHER = {"kind": "sklearn", "estimator": "SVC"}
SMALL = {"kind": "sklearn", "estimator": "MLPClassifier", "params": {"hidden_layer_sizes": [16]}}
SEEDS = (1, 2, 3)


def on_held_out_rows(dataset, model, strategies, seed=1):
    """Each strategy's row, over every held-out row once."""
    document = {
        "seed": seed,
        "link": "wired",
        "datasets": [dataset],
        "model": model,
        "server_model": TEACHER,
        "strategies": strategies,
        "options": {"cascade": {"share": "20 %"}},
    }
    count = len(data_of(profiler.load_scenario(document), 0).rows.held_out)
    scenario = profiler.load_scenario(document, {"workload.inferences": count})
    return profiler.simulate(scenario).rows


def cascade(dataset):
    """The points of accuracy that it loses, and the share that it asks.

    Its threshold is set by the share of inputs, so no label of a held-out row chooses it.
    """
    server, row = on_held_out_rows(dataset, SMALL, ["server", "cascade"])
    return server["accuracy"] - row["accuracy"], row["offloaded"]


def distillation(dataset):
    """The mean accuracy of the teacher, the distilled network and the plain one."""
    accuracies = []
    for seed in SEEDS:
        both = ["server", "device"]
        teacher, distilled = on_held_out_rows(dataset, SMALL | {"distil": True}, both, seed)
        (plain,) = on_held_out_rows(dataset, SMALL, ["device"], seed)
        accuracies.append([row["accuracy"] for row in (teacher, distilled, plain)])
    return np.mean(accuracies, axis=0)


def against_an_oracle(link):
    """`adaptive` over an oracle that takes the server in each good minute and the phone in each bad."""

    def latencies_s(settings):
        rows = profiler.simulate(profiler.load_scenario("patchy-link", settings)).rows
        return {row["strategy"]: row["latency_s"]["mean"] for row in rows}

    good_s = latencies_s({"link": "wifi", "strategies": ["server"]})["server"]
    patchy_s = latencies_s({"link": link, "strategies": ["device", "adaptive"]})
    return patchy_s["adaptive"] / ((good_s + patchy_s["device"]) / 2) - 1


def figures(shared: Path, folder: Path):
    with mock.patch.dict(os.environ, SPLITWATT_DATA=str(shared / "datasets")):
        for dataset in ("digits", "usps"):
            lost, asked = cascade(dataset)
            yield f"A cascade on {dataset}", "accuracy under the server's", lost, 0.01
            yield f"A cascade on {dataset}", "share asked", asked, 0.3
        for dataset in PAPER:
            names = ("teacher", "distilled", "trained plainly")
            for name, accuracy in zip(names, distillation(dataset), strict=True):
                yield f"Distillation on {dataset}", f"accuracy, {name}", accuracy, None
    trace = folder / "minutes.txt"
    trace.write_text("".join(f"{second}\t{50 if second < 60 else 0.3}\n" for second in range(120)))
    minute = {"at": "1 min", "duration": "1 min", "every": "2 min"}
    links = {
        "0.3 Mbit/s": {"base": "wifi", "trace": {"up": str(trace)}},
        "an outage": {"base": "wifi", "outages": [minute]},
    }
    for name, link in links.items():
        check = f"adaptive, with {name} in every other minute"
        yield check, "mean latency over an oracle's", against_an_oracle(link), 0.15
