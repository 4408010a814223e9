"""The models of the published speeds, described as a user would: by a name, or by a config.

The dimensions of those that have no well-known name are recalled, and give their published sizes.
"""

from typing import Any, NamedTuple

from profiler.models.llm.config_keys import Config
from profiler.models.llm.decoder import decoder_shape
from profiler.models.llm.known import KNOWN
from profiler.models.llm.quantisation import precision_of
from protocol.language.shape import Shape

_UNSTATED_BITS = 4.5
_NAMES = {
    "Llama 3 8B": "llama-3-8b",
    "llama_v3_1_": "llama-3-8b",
    "llama_v3_8b": "llama-3-8b",
    "llama_v3_elyza": "llama-3-8b",
    "llama_v3_taide": "llama-3-8b",
    "Llama 3.2 1B": "llama-3.2-1b",
    "llama_v3_2_1b": "llama-3.2-1b",
    "Llama 3.2 3B": "llama-3.2-3b",
    "llama_v3_2_3b": "llama-3.2-3b",
    "Llama 3 70B": "llama-3-70b",
    "Llama 3.1 70B": "llama-3-70b",
    "Llama 2 7B": "llama-2-7b",
    "llama_v2_7b": "llama-2-7b",
    "mistral_7b": "mistral-7b",
    "phi_3_5_mini": "phi-3-mini",
    "qwen2_5_1_5b": "qwen2.5-1.5b",
    "qwen2_5_7b": "qwen2.5-7b",
    "qwen2_7b": "qwen2.5-7b",
    "qwen3-0.6b": "qwen3-0.6b",
    "qwen3-1.7b": "qwen3-1.7b",
    "qwen3-4b": "qwen3-4b",
    "Gemma 3 1B": "gemma-3-1b",
    "FunctionGemma 270M": "gemma-3-270m",
}
"""The well-known model with the same layers, by a part of a source's name for it."""


class Served(NamedTuple):
    """A model of the batching source."""

    family: str
    """Its maker's models of one design, which are left out of a fit together."""
    config: dict[str, Any]

    def shape(self) -> Shape:
        """As its config.json would give it."""
        config = Config(self.family, self.config)
        return decoder_shape(config, precision_of(config).bits)


def _like(name: str, **changes: object) -> dict[str, Any]:
    known = KNOWN[name]
    return {"model_type": known.family, "dtype": "bfloat16", **known.keys, **changes}


_LLAMA_405B = _like(
    "llama-3-70b",
    num_hidden_layers=126,
    hidden_size=16_384,
    num_attention_heads=128,
    intermediate_size=53_248,
)
_MAVERICK = _like(
    "qwen3-14b",
    model_type="llama4",
    num_hidden_layers=48,
    intermediate_size=8192,
    intermediate_size_mlp=16_384,
    vocab_size=202_048,
    num_local_experts=128,
    num_experts_per_tok=1,
    interleave_moe_layer_step=2,
)
_NEMOTRON = _like(
    "qwen3-14b",
    model_type="nemotron_h",
    num_hidden_layers=62,
    layer_types=28 * ["mamba", "mlp"] + 6 * ["attention"],
    intermediate_size=20_480,
    vocab_size=131_072,
    mamba_num_heads=128,
    mamba_head_dim=80,
    n_groups=8,
    ssm_state_size=128,
    conv_kernel=4,
)
_SERVED = {
    "Qwen3-8B": Served("Qwen3", _like("qwen3-8b")),
    "Qwen3-14B": Served("Qwen3", _like("qwen3-14b")),
    "Qwen3-30B": Served("Qwen3's mixtures", _like("qwen3-30b-a3b")),
    "Qwen3-235B": Served("Qwen3's mixtures", _like("qwen3-235b-a22b")),
    "DeepSeek-V3": Served("DeepSeek", _like("deepseek-v3")),
    "gemma-3-12b": Served("Gemma 3", _like("gemma-3-12b")),
    "70B": Served("Llama 3", _like("llama-3-70b")),
    "405B": Served("Llama 3", _LLAMA_405B),
    "Maverick": Served("Llama 4", _MAVERICK),
    "Nemotron-Nano-12B": Served("Nemotron", _NEMOTRON),
    "gpt-oss-20b": Served("gpt-oss", _like("gpt-oss-20b")),
    "gpt-oss-120b": Served("gpt-oss", _like("gpt-oss-120b")),
}
_UNQUANTISED = {
    "405B": ["self_attn"],
    "Maverick": ["self_attn", "shared_expert", "mlp.gate_proj", "mlp.up_proj", "mlp.down_proj"],
}
"""What Meta's FP8 checkpoints keep in 16 bits."""


def served(model: str, precision: str) -> Served:
    """By the batching source's names."""
    key = next(key for key in _SERVED if key in model)
    family, config = _SERVED[key]
    if precision != "bfloat16":
        settings = {"quant_method": precision, "ignore": _UNQUANTISED.get(key, [])}
        config = config | {"quantization_config": settings}
    return Served(family, config)


def keys_of(model: str, parameters: float, size_bytes: float) -> dict[str, object]:
    """What a scenario says of a model. One that is not well known is given by its counts."""
    name = next((name for part, name in _NAMES.items() if part.lower() in model.lower()), None)
    which = {"name": name} if name else {"parameters": round(parameters)}
    size = {"size": f"{size_bytes:.0f} B"} if size_bytes else {"bits": _UNSTATED_BITS}
    return {"kind": "llm", **which, **size}
