"""What each chip could do at the most, and whose measurements stand for which machine.

The bandwidths and peaks are recalled from data sheets, and were not checked.
"""

from typing import NamedTuple


class Chip(NamedTuple):
    """Its memory's bytes a second, and the multiply-adds a second of its accelerators."""

    bandwidth: float
    gpu: float | None = None
    npu: float | None = None
    """None is a unit for which no common runtime of language models is known."""


PHONES = {
    "nexus6": Chip(25.6e9, 0.15e12),
    "nexus6p": Chip(25.6e9, 0.2e12),
    "galaxy-a03s": Chip(12.8e9, 0.05e12),
    "mi8se": Chip(14.9e9, 0.35e12),
    "pixel4": Chip(34.1e9, 0.9e12),
    "pixel5": Chip(17.1e9, 0.55e12),
    "pixel6": Chip(51.2e9, 1.4e12),
    "pixel7": Chip(51.2e9, 1.5e12),
    "pixel8": Chip(68.3e9, 1.6e12),
    "pixel9pro": Chip(68.3e9, 1.7e12),
    "galaxy-s22": Chip(51.2e9, 1.8e12),
    "galaxy-s24": Chip(76.8e9, 4e12, 17e12),
    "galaxy-s26": Chip(84.8e9, 5e12, 24e12),
    "snapdragon-7-gen4": Chip(33.6e9, 1.2e12, 8e12),
    "snapdragon-8-elite-gen5": Chip(84.8e9, 5e12, 24e12),
    "iphone-xs": Chip(34.1e9, 0.55e12),
    "iphone13": Chip(34.1e9, 1.2e12, 7.9e12),
    "iphone17pro": Chip(76.8e9, 4e12, 19e12),
}
SERVERS = {
    "l4": Chip(300e9, 60.5e12),
    "h100": Chip(3.35e12, 494.5e12),
    "b200": Chip(8e12, 1125e12),
}
MEMORY_SHARES = {"l4": 0.9, "h100": 0.96, "b200": 0.96}
"""vLLM takes 90% of what a GPU has. The last two have about as many GiB as they are sold as GB."""
BOARD = "raspberry-pi-4"
CHIPS = PHONES | SERVERS | {BOARD: Chip(12.8e9), "desktop": Chip(51.2e9)}
MOST_OF_PEAK = 0.95
EIGHT_BIT_SPEEDUP = 2
"""Each of the H100 and the B200 has twice the peak in FP8 that it has in 16 bits."""

TIMED = {
    "Galaxy S24": "galaxy-s24",
    "Galaxy S24 Ultra": "galaxy-s24",
    "OnePlus 12": "galaxy-s24",
    "iPhone 13 Pro": "iphone13",
    "iPhone SE 3": "iphone13",
    "iPhone 17 Pro": "iphone17pro",
    "Snapdragon 8 Elite QRD": "snapdragon-8-elite-gen5",
    "Galaxy S25 Ultra": "snapdragon-8-elite-gen5",
    "Raspberry Pi 400": BOARD,
    "RTX 4000 Ada": "l4",
    "H100 SXM": "h100",
    "B200": "b200",
}
"""The catalogue's machine with the same chip as each timed one, or else as in `STAND_INS`."""
STAND_INS = {
    "snapdragon-8-elite-gen5": "the Snapdragon 8 Elite before it, which has the same memory",
    "l4": "an RTX 4000 Ada, which has the same chip",
}
L4_SLOWDOWN = 360 / 300
"""Against the RTX 4000 Ada, by their bandwidths."""

CITATIONS = {
    "executorch": "ExecuTorch",
    "react-native-executorch": "React Native ExecuTorch",
    "LiteRT-LM": "LiteRT-LM",
    "ai-hub": "Qualcomm AI Hub",
    "apple-silicon-llm-bench": "apple-silicon-llm-bench",
    "geerlingguy": "Geerling's ai-benchmarks",
    "XiongjieDai": "Dai's GPU-Benchmarks-on-LLM-Inference",
}

CPU_THREADS = 4
NPU_CHUNK = 128
STAND_IN_ERROR = 1.3
"""It is added in quadrature to the error on the machine that was timed."""
FEW_MODELS = 5
FEW_MODELS_ERROR = 1.5
"""The least error that is claimed from fewer models than that."""
UNTIMED_ERROR = 2.5
"""The least for a unit on which nothing was timed."""

SCREEN_W = 0.5
"""A guess at what the screen took of the power that the iPhone's gauge showed."""
MOST_CPU_W = 6.0
"""A guess at what a phone lets its cores draw together."""


def is_iphone(name: str) -> bool:
    """Of a machine in the catalogue."""
    return name.startswith("iphone")
