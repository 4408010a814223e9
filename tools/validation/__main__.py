"""`make validate`: the product against its references. It exits with 1 if a target is missed."""

import argparse
import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tools.refit.reference import SHARED
from tools.validation import (
    battery,
    compute,
    connections,
    field,
    heat,
    in_flight,
    language,
    link_variation,
    live,
    llama_bench,
    llm_chat,
    llm_live,
    load_times,
    network,
    onnx_exports,
    onnx_live,
    phones,
    pi,
    policies_live,
    probe,
    radios,
    ranges,
    servers,
    two_models,
    wearables,
)

TOOL = SHARED / "tools" / "shaped-link"


def checks(options, folder):
    """Each name, with its function and what it lacks to run here, if anything."""
    no_data = None if SHARED.is_dir() else "needs the reference data in ../shared"
    can_shape = TOOL.exists() and os.geteuid() == 0 and shutil.which("ip")
    no_link = None if can_shape else "needs root, iproute2 and ../shared/tools/shaped-link"
    has_llama = shutil.which("llama-server") and shutil.which("llama-bench")
    no_llama = None if has_llama else "needs llama.cpp's llama-server and llama-bench"
    no_browser = None if shutil.which("chromium") else "needs Chromium"
    return {
        "network": (network.figures, None),
        "radios": (lambda: radios.figures(SHARED), no_data),
        "varying": (lambda: link_variation.figures(SHARED), no_data),
        "connections": (lambda: connections.figures(SHARED), no_data),
        "field": (lambda: field.figures(SHARED), no_data),
        "battery": (lambda: battery.figures(SHARED), no_data),
        "compute": (lambda: compute.figures(SHARED), no_data),
        "phones": (lambda: phones.figures(SHARED), no_data),
        "ranges": (lambda: ranges.figures(SHARED), no_data),
        "servers": (servers.figures, None),
        "pi": (lambda: pi.figures(SHARED, folder), no_data),
        "microcontrollers": (lambda: wearables.figures(SHARED), no_data),
        "loading": (lambda: load_times.figures(SHARED), no_data),
        "heat": (lambda: heat.figures(SHARED), no_data),
        "llama-bench": (lambda: llama_bench.figures(SHARED, folder), no_data),
        "language": (lambda: language.figures(SHARED), no_data),
        "live": (
            lambda: live.figures(folder, TOOL, options.server),
            None if options.server else no_link,
        ),
        "in-flight": (lambda: in_flight.figures(folder, TOOL), no_link),
        "probe": (lambda: probe.figures(folder, TOOL), no_link or no_browser),
        "two-models": (lambda: two_models.figures(SHARED, folder), no_data),
        "deciding-live": (lambda: policies_live.figures(folder, TOOL), no_link),
        "llm-live": (lambda: llm_live.figures(folder, TOOL), no_link or no_llama),
        "llm-chat": (lambda: llm_chat.figures(folder), no_llama),
        "onnx-cuts": (onnx_live.cuts_figures, None),
        "onnx-exports": (lambda: onnx_exports.figures(folder, options.exports), None),
        "onnx-live": (lambda: onnx_live.latency_figures(folder, TOOL), no_link),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="run only these checks")
    parser.add_argument(
        "--server", help="for the live check: the address of `profiler serve self-check`"
    )
    parser.add_argument(
        "--exports", type=Path, help="for onnx-exports: the folder that export_networks.py filled"
    )
    options, missed = parser.parse_args(), 0
    with TemporaryDirectory() as folder:
        known = checks(options, Path(folder))
        if unknown := set(options.names) - known.keys():
            parser.error(f"no check {unknown.pop()}; there are: {', '.join(known)}")
        print("| Against | Statistic | Error | Target | RTT + bytes/rate |\n|---|---|--:|--:|--:|")
        for name in options.names or known:
            figures, lacking = known[name]
            if lacking:
                print(f"| {name}: not run, as it {lacking} | | | | |")
                continue
            for check, statistic, error, target, *naive in figures():
                miss = target is not None and error > target
                missed += miss
                goal = "" if target is None else f"{target:.0%}{' MISSED' * bool(miss)}"
                print(
                    f"| {check} | {statistic} | {error:.1%} | {goal} | {f'{naive[0]:.1%}' if naive else ''} |",
                    flush=True,
                )
    return 1 if missed else 0


sys.exit(main())
