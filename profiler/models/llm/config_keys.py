"""The keys of a Hugging Face config.json, with what each family of models leaves unsaid."""

from typing import Any

from profiler.base.errors import InputError
from profiler.models.llm.architecture import COUNTS_CURE

_TIED = {"tie_word_embeddings": True}
_UNGATED = {"gated_mlp": False}
_GEMMA = _TIED | {"head_dim": 256}
_GEMMA_3 = _GEMMA | {"num_attention_heads": 8, "num_key_value_heads": 4, "vocab_size": 262_208}
_GEMMA_3 |= {"sliding_window": 4096, "sliding_window_pattern": 6}
_GEMMA_E = _GEMMA_3 | {"sliding_window": 512, "hidden_size_per_layer_input": 256}
_GEMMA_E |= {"vocab_size": 262_144, "vocab_size_per_layer_input": 262_144}
_GEMMA_3N = _GEMMA_E | {"sliding_window_pattern": 5, "num_key_value_heads": 2}
_GEMMA_3N |= {"num_kv_shared_layers": 15, "laurel_rank": 64, "altup_num_inputs": 4}
_QWEN_2 = {"use_sliding_window": False}
_QWEN_3 = _QWEN_2 | {"head_dim": 128}
_QWEN_3_5 = {"head_dim": 256, "attn_output_gate": True, "full_attention_interval": 4}
_QWEN_3_5 |= {"linear_key_head_dim": 128, "linear_value_head_dim": 128}
_QWEN_3_5 |= {"linear_num_key_heads": 16, "linear_conv_kernel_dim": 4}
_LIKE_LLAMA = (
    *("llama", "mistral", "ministral", "ministral3", "mixtral", "phi3", "phimoe", "stablelm"),
    *("internlm2", "granite", "granitemoe", "granitemoeshared", "granitemoehybrid", "glm4"),
    *("olmo", "olmo2", "olmoe", "deepseek_v2", "deepseek_v3", "kimi_k2", "glm4_moe"),
)
FAMILIES: dict[str, dict[str, Any]] = {
    **{family: {} for family in _LIKE_LLAMA},
    **dict.fromkeys(("gptj", "gpt_neox", "phi"), _UNGATED),
    **dict.fromkeys(("gpt2", "starcoder2"), _UNGATED | _TIED),
    **dict.fromkeys(("qwen2", "qwen2_moe", "qwen2_vl", "qwen2_5_vl"), _QWEN_2),
    **dict.fromkeys(("qwen3_moe", "qwen3_vl_moe"), _QWEN_2),
    **dict.fromkeys(("qwen3", "qwen3_vl"), _QWEN_3),
    **dict.fromkeys(("qwen3_5", "qwen3_5_moe", "qwen3_next"), _QWEN_3_5),
    "olmo3": {"sliding_window": 4096, "sliding_window_pattern": 4},
    "exaone4": {"sliding_window_pattern": 4},
    "cohere": _TIED,
    "cohere2": _TIED | {"sliding_window_pattern": 4},
    "gemma": _GEMMA,
    "gemma2": _GEMMA | {"sliding_window": 4096, "sliding_window_pattern": 2},
    "gemma3": _GEMMA_3,
    "gemma3n": _GEMMA_3N,
    "gemma4": _GEMMA_E | {"global_head_dim": 512},
    "gpt_oss": {"head_dim": 64, "sliding_window": 128, "sliding_window_pattern": 2},
    "lfm2": _TIED | {"conv_L_cache": 3, "block_auto_adjust_ff_dim": True},
    "lfm2_moe": _TIED | {"conv_L_cache": 3},
    "llama4": {"sliding_window_pattern": 4, "attention_chunk_size": 8192, "n_shared_experts": 1},
    "minicpm": _TIED,
    "minicpm3": _TIED | {"compressed_cache": False},
    "nemotron_h": _UNGATED | {"head_dim": 128},
    "smollm3": _TIED | _QWEN_2,
}
"""Each `model_type` that can be counted, with its defaults. Two keys are our own: `gated_mlp` is
false if a feed-forward part has two matrices and not three, and `compressed_cache` is false if
latent attention is run with whole keys and values in the cache.
"""
_OF_THE_WHOLE = (
    *("model_type", "tie_word_embeddings", "dtype", "torch_dtype"),
    *("quantization_config", "quantization", "compression_config"),
)
_LAYER_LETTERS = {"M": "mamba", "*": "attention", "-": "mlp", "E": "moe"}
_LARGEST = 10_000_000


class Config:
    """The keys of a file's text model, checked as they are read."""

    def __init__(self, origin: object, document: dict[str, Any]) -> None:
        self._origin = origin
        inner = document.get("text_config")
        self.is_multimodal = isinstance(inner, dict) or "vision_config" in document
        keys = _stated(document)
        if isinstance(inner, dict):
            keys = {key: keys[key] for key in _OF_THE_WHOLE if key in keys} | _stated(inner)
        self.family = str(keys.get("model_type", "")).removesuffix("_text")
        pattern = keys.get("hybrid_override_pattern")
        kinds = keys.get("layers_block_type")
        if isinstance(pattern, str):
            kinds = [_LAYER_LETTERS.get(letter, letter) for letter in pattern]
        if isinstance(kinds, list):
            keys = {"layer_types": kinds, "num_hidden_layers": len(kinds)} | keys
        self.keys = FAMILIES.get(self.family, {}) | keys

    def count(self, *names: str, default: int | None = None, most: int = _LARGEST) -> int:
        """The first of these that the file has. Only one whose default is zero may be zero."""
        name = next((name for name in names if name in self.keys), None)
        if name is not None:
            return self.whole(name, self.keys[name], 0 if default == 0 else 1, most)
        if default is None:
            raise self.error(f"{names[0]} is missing; add it, or {COUNTS_CURE}")
        return default

    def whole(self, name: str, value: Any, least: int = 1, most: int = _LARGEST) -> int:
        """A value that was found under this key."""
        if type(value) not in (int, float) or not least <= value <= most or value % 1:
            raise self.wrong(name, value, f"a whole number from {least} to {most:,}")
        return int(value)

    def of_layer(self, index: int) -> "Config":
        """With the keys that one layer has of its own."""
        layers = self.keys.get("per_layer_config", {})
        if not isinstance(layers, dict) or not all(isinstance(o, dict) for o in layers.values()):
            raise self.wrong("per_layer_config", layers, "the settings of layers, by number")
        own = (keys for number, keys in layers.items() if number.lstrip("0") == str(index or ""))
        return Config(self._origin, self.keys | next(own, {}))

    def flag(self, name: str, default: bool = False) -> bool:
        """A key that is true or false."""
        value = self.keys.get(name, default)
        if not isinstance(value, bool):
            raise self.wrong(name, value, "true or false")
        return value

    def listed(self, name: str, length: int | None = None) -> list[Any]:
        """A key that is a list. It is empty if the file lacks it."""
        value = self.keys.get(name, [])
        if not isinstance(value, list) or (value and length and len(value) < length):
            raise self.wrong(name, value, f"a list of {length}" if length else "a list")
        return value

    def wrong(self, name: str, value: object, wanted: str) -> InputError:
        """A value that this key cannot have."""
        return self.error(f"{name} is {value!r:.40}; it must be {wanted}")

    def error(self, text: str) -> InputError:
        """A mistake in this file."""
        return InputError(f"{self._origin}: {text}")


def _stated(keys: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in keys.items() if value is not None}
