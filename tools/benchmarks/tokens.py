"""The time to simulate a million tokens that a batching server streams to phones."""

import profiler
from tools.benchmarks.simulator import simulating_s

ANSWER_TOKENS = 250
MOST_S = 10


def streaming(phones, link, tokens):
    """The rates are its own, so that the catalogue does not move the figure."""
    rates = {"memory_rate": "2000 GB/s", "mac": "0.005 ps", "pass": "2 ms"}
    each = -(-tokens // (phones * ANSWER_TOKENS))
    document = {
        "link": link,
        "server": {"base": "ideal", "max_batch": 64, "language": {"cpu": rates}},
        "model": {"kind": "llm", "name": "llama-3-8b", "answer_tokens": ANSWER_TOKENS},
        "strategies": ["server"],
        "workload": {"phones": phones, "inferences": each, "interval": "10 s"},
    }
    return profiler.load_scenario(document, {"workload.arrivals": "poisson"})


def figures(quick=False):
    tokens = 100_000 if quick else 1_000_000
    for link in ("lte", "wifi"):
        for phones in (1, 64):
            seconds = simulating_s(streaming(phones, link, tokens), 1) * 1_000_000 / tokens
            what = f"CPU seconds for a million tokens, with a fleet of {phones} on {link}"
            yield what, seconds, f"at most {MOST_S}", seconds <= MOST_S
