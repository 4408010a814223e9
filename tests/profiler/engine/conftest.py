import pytest

import profiler
from profiler.engine.prediction import predicted
from profiler.engine.rows.totals import row_of

# Round numbers, so that results can be worked out by hand.
HANDSET = {
    "base": "ideal",
    "cpu": {
        "cores": 4,
        "active": "100 mW",
        "steps": [
            {"clock": "500 MHz", "power": "300 mW"},
            {"clock": "1000 MHz", "power": "900 mW"},
        ],
    },
    "compute": {"mac": "1 us"},
    "storage": {"rate": "1 MB/s", "latency": "1 ms", "power": "200 mW"},
    "idle": "10 mW",
    "wifi": {"transmit": "1500 mW", "receive": "700 mW", "tail": "500 mW", "sleep": "100 mW"},
}
# 10 features, 100 neurons and 4 classes: 1,400 multiply-adds on 1,500 weights.
SMALL_ELM = {
    "device": HANDSET,
    "server": {"base": "ideal", "distance": "local"},
    "link": "wired",
    "datasets": [{"name": "shape", "features": 10, "classes": 4}],
    "model": {"hidden": 100},
    "strategies": ["device"],
    "workload": {"inferences": 20},
}
# With headers, 1,000 bytes go up in 1 ms and 500 come down in 0.5 ms.
SMALL_EXCHANGE = {
    "device": HANDSET,
    "server": {"base": "ideal", "distance": "local"},
    "link": {"base": "wired", "rtt": "20 ms", "up": "8 Mbit/s", "down": "8 Mbit/s"},
    "model": {"kind": "exchange", "request": "948 B", "reply": "448 B"},
    "transport": {"kind": "tcp"},
    "workload": {"inferences": 20},
}


def predicted_row(setup, strategy):
    return row_of(setup, predicted(setup, strategy))


def _runner(base):
    def run(settings=(), *, link=None, mode=profiler.simulate, whole=False):
        """The only row, or with `whole` the results. `link` takes the place of the base's."""
        results = mode(profiler.load_scenario(base | ({"link": link} if link else {}), settings))
        if whole:
            return results
        (row,) = results.rows
        return row

    return run


@pytest.fixture(scope="session")
def elm():
    return _runner(SMALL_ELM)


@pytest.fixture(scope="session")
def exchange():
    return _runner(SMALL_EXCHANGE)
