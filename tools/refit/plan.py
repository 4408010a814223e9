"""What is fitted, what is derived from a relative, and what each chip could do at the most.

The int8 rates of the Pixel 4 and the Pixel 6 come from different studies, so part of the difference
between them may be that of the runtimes.
"""

from typing import NamedTuple

from tools.refit.reference import Setting


class Peak(NamedTuple):
    """The multiply-adds that one core's vector pipes can start in a cycle."""

    fp32: int
    int8: int


PEAKS = {
    "Krait 450": Peak(4, 8),
    "Cortex-A53": Peak(4, 8),
    "Cortex-A57": Peak(4, 8),
    "Cortex-A72": Peak(4, 8),
    "Cortex-A75": Peak(4, 16),
    "Cortex-A76": Peak(8, 32),
    "Cortex-A720": Peak(8, 64),
    "Cortex-X1": Peak(16, 64),
    "Cortex-X2": Peak(16, 128),
    "Cortex-X3": Peak(16, 128),
    "Cortex-X4": Peak(16, 128),
    "Oryon prime": Peak(16, 128),
    "A12 performance": Peak(12, 24),
    "A15 performance": Peak(16, 64),
    "A19 performance": Peak(16, 128),
}
MATRIX_UNITS = {"A19 performance": Peak(256, 512)}
"""The SME unit that such cores share. It multiplies 16 floats by 16 others in a cycle."""
MATRIX_SHARE = 0.35
"""What it is taken to reach of that before any time is seen, as the phones' GPUs do."""
ACCELERATOR_PEAKS = {
    "pixel4 gpu fp16": 1e12,
    "mi8se gpu fp16": 0.4e12,
    "galaxy-a03s gpu fp16": 0.1e12,
    "iphone-xs gpu fp16": 0.6e12,
    "pixel7 gpu fp16": 1.6e12,
    "pixel4 dsp int8": 3.5e12,
    "pixel8 npu int8": 20e12,
    "iphone13 npu fp16": 15.8e12,
    "snapdragon-8-elite-gen5 gpu fp16": 5e12,
    "galaxy-s22 npu fp16": 8e12,
    "galaxy-s22 npu int8": 16e12,
    "galaxy-s24 npu fp16": 12e12,
    "galaxy-s24 npu int8": 24e12,
    "snapdragon-7-gen4 npu int8": 15e12,
    "snapdragon-8-elite-gen5 npu fp16": 24e12,
    "snapdragon-8-elite-gen5 npu int8": 48e12,
}
"""Multiply-adds a second: generous estimates, since few makers state them."""

CITATIONS = {
    "qed": "the TFLite latencies of Li, Paolieri and Golubchik",
    "mnv4": "the latencies in the MobileNetV4 paper",
    "aihub": "the latencies of Qualcomm AI Hub 0.65",
}
FEW_TIMES = {
    "rn-executorch": "React Native ExecuTorch's latencies",
    "edge-compat": "edge-compat's LiteRT 2.2 latencies",
}
"""These sources time too few models to give a unit all its rates."""


def _setting(text: str) -> Setting:
    return Setting(*text.split())


FITTED = {
    _setting(setting): relative and _setting(relative)
    for setting, relative in {
        **{
            f"{phone} {way}": None
            for phone in ("pixel4", "mi8se", "galaxy-a03s", "iphone-xs")
            for way in ("cpu fp32", "cpu int8", "gpu fp16")
        },
        "pixel6 cpu int8": "pixel4 cpu int8",
        "pixel7 gpu fp16": "pixel4 gpu fp16",
        "galaxy-s24 npu fp16": None,
        "galaxy-s24 npu int8": "galaxy-s24 npu fp16",
        "snapdragon-8-elite-gen5 npu fp16": "galaxy-s24 npu fp16",
        "snapdragon-8-elite-gen5 npu int8": "galaxy-s24 npu int8",
        "galaxy-s22 npu fp16": "galaxy-s24 npu fp16",
        "galaxy-s22 npu int8": "galaxy-s24 npu int8",
        "snapdragon-7-gen4 npu int8": "galaxy-s24 npu int8",
        "pixel8 npu int8": "galaxy-s24 npu int8",
        "iphone13 npu fp16": "galaxy-s24 npu fp16",
        "pixel4 dsp int8": "galaxy-s24 npu int8",
    }.items()
}
"""Each with the relative that its fit leans towards, if it has few rows. Relatives come first."""


class Derived(NamedTuple):
    """Rates that are a relative's, times a factor."""

    relative: Setting
    factor: float | None
    """None takes the ratio of the two machines' int8 multiply-adds."""
    reason: str


_COREMARK = "by CoreMark and clock"
_GUESS = "a guess from the chips' generations"
_BOTH = {
    "pixel5": ("pixel4", 1.18, "by the clocks of the same core"),
    "pixel7": ("pixel6", 0.98, "by the clocks of the same core"),
    "pixel8": ("pixel6", 0.83, _COREMARK),
    "pixel9pro": ("pixel6", 0.79, _COREMARK),
    "galaxy-s22": ("pixel6", 0.93, "by the clocks of cores with the same vector pipes"),
    "galaxy-s24": ("pixel6", 0.72, _COREMARK),
    "snapdragon-8-elite-gen5": ("pixel6", 0.5, _GUESS),
    "iphone13": ("pixel6", 0.72, _GUESS),
    "iphone17pro": ("pixel6", 0.48, _GUESS),
}
_DERIVED = {
    "pixel6 cpu fp32": ("pixel4 cpu fp32", None, "as their int8 multiply-adds are"),
    **{
        f"{phone} cpu {precision}": (f"{relative} cpu {precision}", factor, reason)
        for phone, (relative, factor, reason) in _BOTH.items()
        for precision in ("fp32", "int8")
    },
    "snapdragon-7-gen4 cpu fp32": ("pixel4 cpu fp32", 0.89, _COREMARK),
    "snapdragon-7-gen4 cpu int8": ("pixel6 cpu int8", 1.05, _COREMARK),
    "nexus6p cpu fp32": ("mi8se cpu fp32", 1.5, _GUESS),
    "nexus6p cpu int8": ("galaxy-a03s cpu int8", 0.9, _GUESS),
    "nexus6 cpu fp32": ("galaxy-a03s cpu fp32", 1.0, _GUESS),
    "nexus6 cpu int8": ("galaxy-a03s cpu int8", 1.1, _GUESS),
    "nexus6 gpu fp16": ("mi8se gpu fp16", 1.7, _GUESS),
    "nexus6p gpu fp16": ("mi8se gpu fp16", 1.3, _GUESS),
    "pixel5 gpu fp16": ("pixel4 gpu fp16", 1.7, _GUESS),
    "pixel6 gpu fp16": ("pixel7 gpu fp16", 1.1, _GUESS),
    "pixel8 gpu fp16": ("pixel7 gpu fp16", 0.85, _GUESS),
    "pixel9pro gpu fp16": ("pixel7 gpu fp16", 0.8, _GUESS),
    "galaxy-s22 gpu fp16": ("pixel4 gpu fp16", 0.45, _GUESS),
    "galaxy-s24 gpu fp16": ("pixel4 gpu fp16", 0.3, _GUESS),
    "snapdragon-7-gen4 gpu fp16": ("pixel4 gpu fp16", 0.6, _GUESS),
    "snapdragon-8-elite-gen5 gpu fp16": ("pixel4 gpu fp16", 0.2, _GUESS),
    "iphone13 gpu fp16": ("iphone-xs gpu fp16", 0.6, _GUESS),
    "iphone17pro gpu fp16": ("iphone-xs gpu fp16", 0.3, _GUESS),
    "pixel5 npu int8": ("pixel4 dsp int8", 1.2, _GUESS),
    "pixel6 npu int8": ("pixel8 npu int8", 1.5, _GUESS),
    "pixel7 npu int8": ("pixel8 npu int8", 1.25, _GUESS),
    "pixel9pro npu int8": ("pixel8 npu int8", 1.0, _GUESS),
    "iphone-xs npu fp16": ("iphone13 npu fp16", 3.2, "by Apple's stated operations a second"),
    "iphone17pro npu fp16": ("iphone13 npu fp16", 0.6, _GUESS),
    "iphone17pro npu int8": ("iphone13 npu fp16", 0.45, _GUESS),
}
DERIVED = {
    _setting(setting): Derived(_setting(relative), factor, reason)
    for setting, (relative, factor, reason) in _DERIVED.items()
}
CORRECTED = tuple(
    map(
        _setting,
        ["galaxy-s24 cpu fp32", "iphone17pro cpu fp32", "snapdragon-8-elite-gen5 gpu fp16"],
    )
)
"""Derived rates that a few times on today's runtimes then correct."""
TWINS = {"galaxy-s26": "snapdragon-8-elite-gen5"}
"""Phones that have the chip of another, and so its rates."""
DERIVED_ERROR = 1.5
"""How far off a guessed factor may be. It is added to the relative's error in quadrature."""

METERED = "pixel4"
"""The metered phone has its Cortex-A76 cores at nearly its clock, and a GPU of its class."""
GPU_POWERS = {
    "galaxy-a03s": 0.4,
    "mi8se": 0.5,
    "pixel5": 0.6,
    "galaxy-s22": 1.5,
    "galaxy-s24": 1.5,
    "galaxy-s26": 1.7,
    "snapdragon-8-elite-gen5": 1.7,
    "iphone-xs": 1.3,
    "iphone13": 1.3,
    "iphone17pro": 1.6,
}
"""Guessed multiples of the metered GPU's power. The others draw the same as it."""
NPU_W = 2.0
