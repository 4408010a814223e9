"""Well-known language models by name, each as the keys of its config."""

from functools import cache
from typing import Any, NamedTuple

from devices.specs.base import Source
from profiler.models.llm.config_keys import Config
from profiler.models.llm.decoder import decoder_shape
from protocol.language.shape import Shape

USUAL_BITS = 4.9
"""Of Llama 3 8B in llama.cpp's Q4_K_M: 4.92 GB for 8.03 billion parameters."""
_MXFP4_BITS = 4.25
_Q8_BITS = 8.5
_DIMENSIONS = (
    *("num_hidden_layers", "hidden_size", "num_attention_heads", "num_key_value_heads"),
    *("head_dim", "intermediate_size", "vocab_size", "tie_word_embeddings"),
)


class KnownModel(NamedTuple):
    """A model's config, and where it was read."""

    family: str
    keys: dict[str, Any]
    source: Source


def _known(source: Source, family: str, *dimensions: int, **more: object) -> KnownModel:
    keys = dict(zip(_DIMENSIONS, dimensions, strict=True))
    return KnownModel(family, keys | more, source)


_LLAMA = Source(
    basis="published",
    source="pytorch/torchtune, the model builders of llama3 and llama3_2. Which of them tie "
    "their embeddings is assumed, and gives the sizes in the models' names",
)
_QWEN = Source(
    basis="published",
    source="rasbt/LLMs-from-scratch, llms_from_scratch/qwen3.py. Which of them tie their "
    "embeddings is assumed, and gives the sizes in the models' names",
)
_LITGPT = Source(basis="published", source="The package litgpt 0.5.13, config.py")
_GEMMA = Source(basis="published", source="The package gemma 3.3.0, gm/nn")
_DEFAULTS = Source(basis="published", source="The defaults of its family in transformers 5.27")
_SLIME = Source(
    basis="published",
    source="THUDM/slime, scripts/models. The heads of linear attention are assumed",
)
_LLAMA_2 = Source(basis="assumed", source="They give the 6.74 billion that llama-bench reports")
_SMOLLM = Source(basis="published", source="HuggingFaceTB/SmolLM2-135M-Instruct, config.json")
_UNCHECKED = Source(
    basis="assumed", source="Not checked against its maker's config; they give the size in its name"
)
_WINDOW_1024 = {"sliding_window": 1024}
_GEMMA_4_E2B = {"num_kv_shared_layers": 20, "sliding_window_pattern": 5}
_GEMMA_4_E2B |= {"use_double_wide_mlp": True}
_GEMMA_4_LARGE = _WINDOW_1024 | {"hidden_size_per_layer_input": 0, "attention_k_eq_v": True}
_GEMMA_4_31B = _GEMMA_4_LARGE | {"num_global_key_value_heads": 4}
_GEMMA_4_26B = _GEMMA_4_LARGE | {"num_global_key_value_heads": 2, "enable_moe_block": True}
_GEMMA_4_26B |= {"num_experts": 128, "top_k_experts": 8, "moe_intermediate_size": 704}
_QWEN_30B = {"num_experts": 128, "num_experts_per_tok": 8, "moe_intermediate_size": 768}
_QWEN_235B = _QWEN_30B | {"moe_intermediate_size": 1536}
_QWEN_35B = {"num_experts": 256, "num_experts_per_tok": 8, "moe_intermediate_size": 512}
_QWEN_35B |= {"shared_expert_intermediate_size": 512, "linear_num_value_heads": 32}
_LFM2 = {"full_attn_idxs": [2, 5, 8, 10, 12, 14]}
_DEEPSEEK = {"n_routed_experts": 256, "n_shared_experts": 1, "num_experts_per_tok": 8}
_DEEPSEEK |= {"moe_intermediate_size": 2048, "first_k_dense_replace": 3, "kv_lora_rank": 512}
_DEEPSEEK |= {"q_lora_rank": 1536, "qk_nope_head_dim": 128, "qk_rope_head_dim": 64}
_DEEPSEEK |= {"v_head_dim": 128}

# The numbers are `_DIMENSIONS`, in order.
# fmt: off
KNOWN = {
    "smollm2-135m": _known(_SMOLLM, "llama", 30, 576, 9, 3, 64, 1536, 49_152, True),
    "smollm3-3b": _known(_DEFAULTS, "smollm3", 36, 2048, 16, 4, 128, 11_008, 128_256, True),
    "llama-2-7b": _known(_LLAMA_2, "llama", 32, 4096, 32, 32, 128, 11_008, 32_000, False),
    "llama-3.2-1b": _known(_LLAMA, "llama", 16, 2048, 32, 8, 64, 8192, 128_256, True),
    "llama-3.2-3b": _known(_LLAMA, "llama", 28, 3072, 24, 8, 128, 8192, 128_256, True),
    "llama-3-8b": _known(_LLAMA, "llama", 32, 4096, 32, 8, 128, 14_336, 128_256, False),
    "llama-3-70b": _known(_LLAMA, "llama", 80, 8192, 64, 8, 128, 28_672, 128_256, False),
    "mistral-7b": _known(_LITGPT, "llama", 32, 4096, 32, 8, 128, 14_336, 32_768, False),
    "qwen2.5-0.5b": _known(_LITGPT, "qwen2", 24, 896, 14, 2, 64, 4864, 151_936, True),
    "qwen2.5-1.5b": _known(_LITGPT, "qwen2", 28, 1536, 12, 2, 128, 8960, 151_936, True),
    "qwen2.5-3b": _known(_LITGPT, "qwen2", 36, 2048, 16, 2, 128, 11_008, 151_936, True),
    "qwen2.5-7b": _known(_LITGPT, "qwen2", 28, 3584, 28, 4, 128, 18_944, 152_064, False),
    "qwen3-0.6b": _known(_QWEN, "qwen3", 28, 1024, 16, 8, 128, 3072, 151_936, True),
    "qwen3-1.7b": _known(_QWEN, "qwen3", 28, 2048, 16, 8, 128, 6144, 151_936, True),
    "qwen3-4b": _known(_QWEN, "qwen3", 36, 2560, 32, 8, 128, 9728, 151_936, True),
    "qwen3-8b": _known(_QWEN, "qwen3", 36, 4096, 32, 8, 128, 12_288, 151_936, False),
    "qwen3-14b": _known(_QWEN, "qwen3", 40, 5120, 40, 8, 128, 17_408, 151_936, False),
    "qwen3-32b": _known(_QWEN, "qwen3", 64, 5120, 64, 8, 128, 25_600, 151_936, False),
    "qwen3-30b-a3b": _known(_LITGPT, "qwen3_moe", 48, 2048, 32, 4, 128, 6144, 151_936, False,
                            **_QWEN_30B),
    "qwen3-235b-a22b": _known(_LITGPT, "qwen3_moe", 94, 4096, 64, 4, 128, 12_288, 151_936, False,
                              **_QWEN_235B),
    "qwen3.5-0.8b": _known(_SLIME, "qwen3_5", 24, 1024, 8, 2, 256, 3584, 248_320, True,
                           linear_num_value_heads=16),
    "qwen3.5-2b": _known(_SLIME, "qwen3_5", 24, 2048, 8, 2, 256, 6144, 248_320, True,
                         linear_num_value_heads=16),
    "qwen3.5-4b": _known(_UNCHECKED, "qwen3_5", 32, 2560, 16, 4, 256, 9216, 248_320, True,
                         linear_num_value_heads=32),
    "qwen3.5-9b": _known(_DEFAULTS, "qwen3_5", 32, 4096, 16, 4, 256, 12_288, 248_320, False,
                         linear_num_value_heads=32),
    "qwen3.5-35b-a3b": _known(_DEFAULTS, "qwen3_5_moe", 40, 2048, 16, 2, 256, 512, 248_320, False,
                              **_QWEN_35B),
    "gemma-2-2b": _known(_LITGPT, "gemma2", 26, 2304, 8, 4, 256, 9216, 256_000, True),
    "gemma-3-270m": _known(_GEMMA, "gemma3", 18, 640, 4, 1, 256, 2048, 262_144, True,
                           sliding_window=512),
    "gemma-3-1b": _known(_LITGPT, "gemma3", 26, 1152, 4, 1, 256, 6912, 262_144, True,
                         sliding_window=512),
    "gemma-3-4b": _known(_LITGPT, "gemma3", 34, 2560, 8, 4, 256, 10_240, 262_208, True,
                         **_WINDOW_1024),
    "gemma-3-12b": _known(_LITGPT, "gemma3", 48, 3840, 16, 8, 256, 15_360, 262_208, True,
                          **_WINDOW_1024),
    "gemma-3-27b": _known(_LITGPT, "gemma3", 62, 5376, 32, 16, 128, 21_504, 262_208, True,
                          **_WINDOW_1024),
    "gemma-3n-e2b": _known(_GEMMA, "gemma3n", 30, 2048, 8, 2, 256, 8192, 262_400, True,
                           num_kv_shared_layers=10),
    "gemma-3n-e4b": _known(_GEMMA, "gemma3n", 35, 2048, 8, 2, 256, 16_384, 262_400, True),
    "gemma-4-e2b": _known(_UNCHECKED, "gemma4", 35, 1536, 8, 1, 256, 6144, 262_144, True,
                          **_GEMMA_4_E2B),
    "gemma-4-e4b": _known(_UNCHECKED, "gemma4", 42, 2560, 8, 2, 256, 10_240, 262_144, True,
                          num_kv_shared_layers=18),
    "gemma-4-26b-a4b": _known(_UNCHECKED, "gemma4", 30, 2816, 16, 8, 256, 2112, 262_144, True,
                              **_GEMMA_4_26B),
    "gemma-4-31b": _known(_UNCHECKED, "gemma4", 60, 5376, 32, 16, 256, 21_504, 262_144, True,
                          **_GEMMA_4_31B),
    "olmo-3-7b": _known(_UNCHECKED, "olmo3", 32, 4096, 32, 32, 128, 11_008, 100_278, False,
                        sliding_window=4096),
    "phi-3-mini": _known(_LITGPT, "phi3", 32, 3072, 32, 32, 96, 8192, 32_064, False),
    "phi-4-mini": _known(_LITGPT, "phi3", 32, 3072, 24, 8, 128, 8192, 200_064, True),
    "lfm2-1.2b": _known(_UNCHECKED, "lfm2", 16, 2048, 32, 8, 64, 12_288, 65_536, True, **_LFM2),
    "gpt-oss-20b": _known(_SLIME, "gpt_oss", 24, 2880, 64, 8, 64, 2880, 201_088, False,
                          num_experts=32, num_experts_per_tok=4),
    "gpt-oss-120b": _known(_DEFAULTS, "gpt_oss", 36, 2880, 64, 8, 64, 2880, 201_088, False,
                           num_experts=128, num_experts_per_tok=4),
    "deepseek-v3": _known(_DEFAULTS, "deepseek_v3", 61, 7168, 128, 128, 64, 18_432, 129_280, False,
                          **_DEEPSEEK),
}
# fmt: on


@cache
def known_shape(name: str) -> Shape:
    """As in its usual GGUF file. That of gpt-oss has experts in MXFP4, and the rest in Q8_0."""
    family, keys, _ = KNOWN[name]
    config = Config(name, {"model_type": family, **keys})
    if family == "gpt_oss":
        return decoder_shape(config, lambda part: _MXFP4_BITS if "experts" in part else _Q8_BITS)
    return decoder_shape(config, lambda _: USUAL_BITS)
