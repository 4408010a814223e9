"""ncnn's `benchncnn`, with the layers' times if it was built to print them."""

import re
from pathlib import Path
from statistics import fmean

from devices.specs.kernels import Unit
from profiler.logs.lines import lines_of
from profiler.logs.records import BadLog, Benchmark, OperatorTime, Statistics

NAME = "ncnn's benchncnn"
_SETTING = re.compile(r"\b(loop_count|num_threads|powersave|gpu_device) = (-?\d+)$")
_TIME = r"(\d+\.\d\d)"
_RESULT = re.compile(rf"(\S+) min = ?{_TIME} max = ?{_TIME} avg = ?{_TIME}")
_LAYER = re.compile(r"(\w+) (\S+) (\d+(?:\.\d+)?)(ms|us)(?: \||$)")
_SMALL_CORES = "With powersave = 1 it ran on the small cores, but it is taken as the fastest ones."


def recognises(text: str) -> bool:
    """Whether this is a part of its log."""
    return bool(re.search(r"loop_count = \d|min =\s*[\d.]+\s+max =\s*[\d.]+\s+avg =", text))


def read(path: Path) -> list[Benchmark]:
    """One benchmark for each model, under the settings that were last printed above it."""
    settings: dict[str, int] = {}
    layers: list[OperatorTime] = []
    found = []
    unfinished = None
    for line in lines_of(path, recognises):
        if result := _RESULT.search(line.text):
            found.append(_benchmark(path, result, settings, layers))
            layers = []
            unfinished = None
        elif " min =" in line.text:
            raise BadLog("this line is cut short; save all of the output", line.number)
        elif setting := _SETTING.search(line.text):
            settings[setting[1]] = int(setting[2])
            unfinished = line.number
        elif layer := _LAYER.search(line.text):
            seconds = float(layer[3]) * (1e-3 if layer[4] == "ms" else 1e-6)
            layers.append(OperatorTime(layer[2], layer[1], seconds))
            unfinished = line.number
    if unfinished or not found:
        text = "it ends before a model's `min = max = avg =`; save all of the output"
        raise BadLog(text, unfinished)
    return found


def _benchmark(
    path: Path, result: re.Match[str], settings: dict[str, int], layers: list[OperatorTime]
) -> Benchmark:
    name = result[1]
    min_s, max_s, mean_s = (float(text) / 1000 for text in result.groups()[1:])
    runs = settings.get("loop_count")
    unit: Unit | None = None
    if "gpu_device" in settings:
        unit = "cpu" if settings["gpu_device"] < 0 else "gpu"
    return Benchmark(
        path,
        NAME,
        Statistics(mean_s, runs, min_s=min_s, max_s=max_s),
        model=name,
        unit=unit,
        threads=settings.get("num_threads"),
        precision="int8" if name.endswith("_int8") else None,
        operators=_timed(layers, runs or 1),
        notes=(_SMALL_CORES,) if settings.get("powersave") == 1 else (),
        settings=tuple(f"{key} = {settings.get(key)}" for key in ("powersave", "gpu_device")),
        uses_fp16=True,
    )


def _timed(layers: list[OperatorTime], runs: int) -> tuple[OperatorTime, ...]:
    """Each layer's mean over the last runs. Those before them are the warm-up."""
    times_s: dict[tuple[str, str], list[float]] = {}
    for name, kind, seconds in layers:
        times_s.setdefault((name, kind), []).append(seconds)
    return tuple(OperatorTime(*key, fmean(each[-runs:])) for key, each in times_s.items())
