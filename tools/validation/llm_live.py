"""Real llama.cpp over a shaped link, beside what llama-bench's runs of two other models predict.

The models have random weights, and the third lies between the two in size. The check needs a quiet
machine. llama-bench runs with flash attention and at two depths, as `calibrate` suggests.
"""

import json
import os
import shlex
import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np

from tests import llama
from tools.validation.live import PROFILER, SHAPED_SERVER, as_settings, profiler, shaped

CALIBRATED = ((768, 8), (1280, 12))
"""The width and the layers of each model that llama-bench runs."""
SERVED = (1024, 12)
LINKS = ((20, 40, 40), (90, 2, 8))
LENGTHS = ((48, 96), (160, 48), (400, 24))
"""The tokens of a prompt and of its answer."""
FIGURES = {"first_token_s": "first token", "latency_s": "whole answer"}
_PORT = 8080
_LOADING_S = 3


def calibrated(folder):
    """A machine file."""
    models = [llama.write_model(folder / f"{size[0]}.gguf", *size) for size in CALIBRATED]
    options = "-t 1 -fa 1 -p 64,256 -n 32 -d 0,512 -r 2 -o json"
    log = folder / "llama-bench.json"
    with log.open("w") as output:
        command = ["llama-bench", "-m", ",".join(map(str, models)), *options.split()]
        subprocess.run(command, stdout=output, check=True)
    machine = folder / "llama-machine.yaml"
    profiler("calibrate", "--from", log, "--out", machine, "--force")
    tell_load("calibrating")
    return machine


def tell_load(doing):
    """The check is fair only if llama.cpp has a core to itself throughout."""
    print(f"  load in the last minute of {doing}: {os.getloadavg()[0]:.1f}", file=sys.stderr)


def measured(tool, link, scenario, model, settings):
    url = f"http://{SHAPED_SERVER}:{_PORT}"
    measure = [
        *PROFILER,
        "measure",
        str(scenario),
        "--server",
        url,
        "--insecure",
        "--json",
        *settings,
    ]
    serve = llama.server_command(model, SHAPED_SERVER, _PORT)
    # The server listens before it has loaded its model.
    return shaped(tool, link, shlex.join(serve), f"sleep {_LOADING_S}; {shlex.join(measure)}")


def figures(folder: Path, tool: Path):
    machine = calibrated(folder)
    model = llama.write_model(folder / "served.gguf", *SERVED)
    scenario = folder / "llm-live.json"
    document = {
        "link": "wired",
        "model": {"kind": "llm", "file": str(model)},
        "strategies": ["server"],
        "transport": {"kind": "http"},
        "workload": {"inferences": 3, "interval": "200 ms", "loop": "closed"},
        "sweep": [
            {"model.prompt_tokens": [prompt], "model.answer_tokens": [answer]}
            for prompt, answer in LENGTHS
        ],
    }
    scenario.write_text(json.dumps(document))
    errors = {figure: [] for figure in FIGURES}
    for link in LINKS:
        settings = [*as_settings(machine, link), "--set=device=ideal"]
        predicted = profiler("predict", scenario, *settings)["results"]
        real = measured(tool, link, scenario, model, settings)
        for (ours, theirs), figure in product(zip(predicted, real, strict=True), FIGURES):
            our_s = ours[figure]["p50"]
            real_s = theirs[figure]["p50"]
            errors[figure].append(abs(our_s / real_s - 1))
            where = f"{link} {list(ours['case'].values())} {FIGURES[figure]}"
            print(f"  {where}: predict {our_s:.3f} s, measure {real_s:.3f} s", file=sys.stderr)
        tell_load("measuring")
    for figure, own in errors.items():
        check = f"llama.cpp streamed, {FIGURES[figure]} ({len(own)} cases)"
        yield check, "median", np.median(own), 0.15
        yield check, "worst", max(own), None
