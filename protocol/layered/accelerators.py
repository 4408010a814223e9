"""The operators that a phone's GPU or NPU is unlikely to run.

The GPU's list has those with no counterpart in the check that LiteRT's GPU delegate makes
(`gpu_compatibility.cc`). The NPU's has those missing from the table of onnxruntime's QNN execution
provider. Both leave out what a converter rewrites into supported operators, such as the Erf in a
GELU. Fused attention, transforms and sampling are assumed to be missing. Later releases support
more.
"""

from collections.abc import Iterable

from protocol.layered.operators import LEARNERS, ONNX_NAMES, RULES, plain_name

_ON_NEITHER = {
    "Acos",
    "Attention",
    "DFT",
    "DeformConv",
    "DetectionPostProcess",
    "GRU",
    "GatherElements",
    "GatherND",
    "GroupQueryAttention",
    "IsInf",
    "IsNaN",
    "LSTM",
    "Mfcc",
    "MultiHeadAttention",
    "RFFT",
    "RNN",
    "RoiAlign",
    "STFT",
    "ScatterElements",
    "ScatterND",
    "Tan",
    "Trilu",
    "Xor",
}
_UNLIKELY = {
    "gpu": {
        *_ON_NEITHER,
        "ArgMax",
        "ArgMin",
        "Asin",
        "Atan",
        "Gather",
        "GridSample",
        "LRN",
        "Round",
        "TopK",
    },
    "npu": {
        *_ON_NEITHER,
        "ConvInteger",
        "CumSum",
        "DynamicQuantizeLinear",
        "DynamicQuantizeMatMul",
        "MatMulInteger",
        "MatMulIntegerToFloat",
        "MatMulNBits",
        "Mod",
        "OneHot",
    },
}
_MADE_FOR_GPUS = ("Resampler", "TransformTensor", "TransformTensorBilinear")
"""Of MediaPipe's custom operators, those whose ONNX counterpart a GPU lacks."""


def unlikely_on(unit: str, operators: Iterable[str]) -> list[str]:
    """Those of `operators` that the unit is unlikely to run. Any with no cost rule is among them."""
    if unit not in _UNLIKELY:
        return []
    supported = (*LEARNERS, *(_MADE_FOR_GPUS if unit == "gpu" else ()))
    plain = {name: ONNX_NAMES.get(name) or plain_name(name) for name in operators}
    return sorted(
        name
        for name in plain.keys() - supported
        if {name, plain[name]} & _UNLIKELY[unit] or plain[name] not in RULES
    )
