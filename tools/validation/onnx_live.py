"""ONNX models that others wrote: their cuts against plain onnxruntime, and `run` against `measure`.

A cut is sound if its two halves give the whole model's output. Corrupting the tensor between them
must change that output, which shows that the comparison could notice a mistake.

Calibration times each layer as a share of the whole model, which cancels the machine's drift. The
model's total time still depends on the machine's speed in those few seconds.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import profiler
from profiler.analysis.pareto import cuts_of
from profiler.models.setup import PRICED
from profiler.sweeps.tasks import tasks_of
from tools.validation import live

LINKS = ((10, 100, 100), (40, 20, 40))
"""RTT in ms, and Mbit/s up and down."""
TIMED = ("squeezenet", "resnet50")
MINILM = {"repo_id": "Xenova/all-MiniLM-L6-v2", "filename": "onnx/model.onnx"}
MINILM_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
TOKENS = [101, 2323, 2023, 2448, 2006, 1996, 3042, 2030, 2006, 1037, 8241, 1029, 102, 0, 0, 0]
WORKLOAD = {"inferences": 8, "warmup": 3, "loop": "closed", "interval": "20 ms"}


def cuts_figures():
    from protocol.layered.model import Binding
    from protocol.layered.onnx.reader import read_bound
    from tests.protocol.layered import graphs

    def every_cut(name, path, model, feed):
        sound, corrupted = np.array(list(graphs.cut_distances(path, model, feed))).T
        print(
            f"  {name}: shift at most {sound.max():.1e}; corrupted, at least {corrupted.min():.1e}",
            file=sys.stderr,
        )
        check = f"ONNX {name}, head then tail ({len(sound)} cuts)"
        return [
            (check, "cuts that change the output", np.mean(sound > graphs.SAME), 0),
            (check, "corrupted cuts that do not", np.mean(corrupted < graphs.DIFFERENT), 0),
        ]

    found = []
    for name, known in graphs.KNOWN_MACS.items():
        with TemporaryDirectory() as folder:
            path = graphs.seeded(name, Path(folder))
            model = read_bound(path, Binding.of({}), {})
            macs = sum(layer.on_device.kernel_macs for layer in model.layers)
            found.append((f"ONNX {name}, multiply-adds", "error", abs(macs / known - 1), 0.02))
            found += every_cut(name, path, model, graphs.image(model))
    try:
        from huggingface_hub import hf_hub_download

        path = Path(hf_hub_download(**MINILM, revision=MINILM_REVISION))
    except (ImportError, OSError) as error:
        print(
            f"  MiniLM: not run, as it needs huggingface_hub and a download: {error}",
            file=sys.stderr,
        )
        return found
    ids = np.array([TOKENS])
    feed = {
        "input_ids": ids,
        "attention_mask": np.int64(ids > 0),
        "token_type_ids": np.zeros_like(ids),
    }
    model = read_bound(path, Binding.of({"batch_size": 1, "sequence_length": len(TOKENS)}), {})
    return found + every_cut("MiniLM", path, model, feed)


def latency_figures(folder, tool):
    """Both ends are this machine, so no split can beat the device. The choice among real splits is judged as well."""
    from tests.protocol.layered import graphs

    machine, errors, regrets = folder / "onnx-machine.yaml", [], []
    for name in TIMED:
        scenario = folder / f"{name}.json"
        document = {
            "link": "wired",
            "model": {"kind": "onnx", "file": str(graphs.seeded(name, folder))},
            "strategies": ["split"],
            "transport": {"encoding": "uint8"},
            "workload": WORKLOAD,
        }
        scenario.write_text(json.dumps(document))
        reuse = [f"--set=device={machine}"] if name != TIMED[0] else []
        live.profiler("calibrate", scenario, "--out", machine, "--force", *reuse)
        for link in LINKS:
            settings = live.as_settings(machine, link)
            changes = [setting.removeprefix("--set=") for setting in settings]
            tasks = tasks_of(profiler.load_scenario(document, changes), PRICED)
            table = cuts_of(tasks, {"case": {}, "dataset": ""}, with_moves=False)
            *splits, last = range(len(table["cuts"]))
            ranked = sorted(splits, key=lambda cut: table["cuts"][cut]["latency_s"])
            # The model's three favourites, and an even spread in case it is wrong.
            cuts = sorted(
                {*ranked[:3], *(last * step // 5 for step in range(6)), table["best"]["latency"]}
            )
            swept = document | {"sweep": {"model.cut": [*cuts, "best"]}}
            *simulated, chosen = profiler.simulate(profiler.load_scenario(swept, changes)).rows
            scenario.write_text(json.dumps(document | {"sweep": {"model.cut": cuts}}))
            real = dict(
                zip(
                    cuts,
                    map(live.latency, live.through(tool, link, scenario, *settings)),
                    strict=True,
                )
            )
            for cut, row in zip(cuts, simulated, strict=True):
                errors.append(abs(live.latency(row) / real[cut] - 1))
                times = f"run {live.latency(row) * 1e3:.1f} ms, measure {real[cut] * 1e3:.1f} ms"
                print(f"  {name} {link} cut {cut}: {times}", file=sys.stderr)
            best_split = min(seconds for cut, seconds in real.items() if cut != last)
            regrets.append(
                (real[chosen["cut"]] / min(real.values()) - 1, real[ranked[0]] / best_split - 1)
            )
    of_all, of_splits = np.max(regrets, axis=0)
    check = f"ONNX live runs ({len(errors)} cases)"
    return [
        (check, "median", np.median(errors), 0.15),
        (check, "worst", max(errors), None),
        (
            "ONNX cut chosen, over the best measured (one machine, so the device wins)",
            "worst",
            of_all,
            0.1,
        ),
        ("ONNX cut chosen among real splits, over the best measured", "worst", of_splits, 0.1),
    ]
