"""`profiler probe` with real Chromium, across emulated links whose round trip and rates are known.

Requests are also replayed at two paces, and compared with the prediction. A replay misses by a
round trip where TCP's window after a pause is at the edge of needing another flight. At 70 ms the
simulator halves it once more than Linux does, and at 150 ms Linux itself settles either way.
"""

import json
import shlex
import shutil
import sys
import time
from itertools import product
from pathlib import Path

from tools.validation.live import PROFILER, SHAPED_SERVER, shaped

LINKS = ((20, 50, 50), (40, 5, 20), (70, 10, 30), (100, 1, 2), (150, 20, 50))
"""RTT in ms, and Mbit/s up and down."""
MODEL = {"kind": "exchange", "request": "50 kB", "reply": "4 kB"}
INTERVALS = ("700 ms", "1 s")
REAL_TIME = ("chrt", "--rr", "10")
"""Without it, other work on the machine delays the emulated link's packets."""


def probed(folder, tool, link, interval):
    """What the command prints as JSON, with its default time and data."""
    scenario, report = folder / "replayed.json", folder / "probed.json"
    scenario.write_text(json.dumps({"model": MODEL, "workload": {"interval": interval}}))
    report.unlink(missing_ok=True)
    flags = ["--host", SHAPED_SERVER, "--out", str(folder / "link.yaml"), "--force", "--json"]
    probe = shlex.join([*PROFILER, "probe", str(scenario), *flags])
    server = f"SPLITWATT_TOKEN=check {probe} > {shlex.quote(str(report))}"
    url = f"http://{SHAPED_SERVER}:8765/?token=check"
    client = shlex.join([sys.executable, "-m", "tools.validation.probe", url, str(report)])
    return shaped(tool, link, server, client, REAL_TIME)


def figures(folder, tool):
    errors = {"RTT": [], "rates": [], "replay": []}
    for interval, link in product(INTERVALS, LINKS):
        found = probed(folder, tool, link, interval)
        measured = found["rtt_s"] * 1e3, found["up_bps"] / 1e6, found["down_bps"] / 1e6
        rtt, *rates = (ours / true - 1 for ours, true in zip(measured, link, strict=True))
        (replay,) = found["replays"]
        errors["RTT"].append(rtt)
        errors["rates"] += rates
        errors["replay"].append(replay["measured_s"]["p50"] / replay["predicted_s"]["p50"] - 1)
        print(f"  {link}, {interval}: {measured}, {replay}", file=sys.stderr)
    return [
        (f"A browser's probe, {name} ({len(LINKS)} links)", "worst", max(map(abs, each)), target)
        for (name, each), target in zip(errors.items(), (0.05, 0.1, 0.1), strict=True)
    ]


def browse(url, report):
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-background-networking", "--disable-component-update", "--no-proxy-server"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        page = browser.new_page(viewport={"width": 360, "height": 740})
        page.goto(url)
        page.wait_for_function("() => isOver", polling=1000, timeout=300_000)
        if not page.inner_text("#status").startswith("Done"):
            sys.exit(page.inner_text("#status"))
    while not report.read_text().endswith("}\n"):
        time.sleep(0.1)
    print(json.dumps({"results": json.loads(report.read_text())}))


if __name__ == "__main__":
    browse(sys.argv[1], Path(sys.argv[2]))
