"""A small model of each kind of layer, both as llama.cpp loads it and as its config says it."""

import json
from typing import NamedTuple

import numpy as np

WIDTH = 128
HEADS = 4
WORDS = 256
LAYERS = 8
WINDOW = 256
_SETTINGS = {
    "context_length": 8192,
    "vocab_size": WORDS,
    "embedding_length": WIDTH,
    "block_count": LAYERS,
    "feed_forward_length": WIDTH,
    "attention.head_count": HEADS,
    "attention.head_count_kv": 2,
    "attention.key_length": 32,
    "attention.value_length": 32,
    "attention.layer_norm_rms_epsilon": 1e-5,
}
_CONFIG = {
    "num_hidden_layers": LAYERS,
    "hidden_size": WIDTH,
    "intermediate_size": WIDTH,
    "num_attention_heads": HEADS,
    "num_key_value_heads": 2,
    "head_dim": 32,
    "vocab_size": WORDS,
    "tie_word_embeddings": True,
}
_FEED_FORWARD = dict.fromkeys(("ffn_gate", "ffn_up", "ffn_down"), (WIDTH, WIDTH))
_IS_FULL = [layer % 4 == 3 for layer in range(LAYERS)]


class Model(NamedTuple):
    """Tensors are given by their dimensions in GGUF's order, the inputs first."""

    family: str
    settings: dict
    layers: list[dict]
    config: dict
    others: dict = {"output_norm": (WIDTH,)}  # noqa: RUF012

    def write_gguf(self, path):
        import gguf

        writer = gguf.GGUFWriter(path, self.family)
        writer.add_tokenizer_model("none")
        adders = {int: writer.add_uint32, float: writer.add_float32, list: writer.add_array}
        for key, value in (_SETTINGS | self.settings).items():
            adders[type(value)](f"{self.family}.{key}", value)
        tensors = {"token_embd": (WIDTH, WORDS), **self.others}
        for index, layer in enumerate(self.layers):
            tensors |= {f"blk.{index}.{name}": size for name, size in layer.items()}
        for name, size in tensors.items():
            suffix = "" if name.endswith((".bias", "ssm_a", "ssm_d")) else ".weight"
            writer.add_tensor(name + suffix, np.zeros(size[::-1], np.float32))
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()
        return path

    def write_config(self, path):
        path.write_text(json.dumps(_CONFIG | self.config))
        return path


def _norms(*names, size=WIDTH):
    return {f"{name}_norm": (size,) for name in names}


def _attention(size=32):
    keys = (WIDTH, 2 * size)
    queries = (WIDTH, HEADS * size)
    return {"attn_q": queries, "attn_k": keys, "attn_v": keys, "attn_output": queries[::-1]}


def _normed_attention(size=32):
    return _attention(size) | _norms("attn_q", "attn_k", size=size)


def _by_layer(common, usual, full):
    return [common | (full if is_full else usual) for is_full in _IS_FULL]


def _kinds(usual, full="full_attention"):
    return {"layer_types": [full if is_full else usual for is_full in _IS_FULL]}


_PLAIN = _FEED_FORWARD | _norms("attn", "ffn")
_GEMMA = _PLAIN | _norms("post_attention", "post_ffw")
_SOME_HEADS = {"attention.head_count_kv": [2 * is_full for is_full in _IS_FULL]}
_WINDOWED = {"attention.sliding_window": WINDOW}
_SCAN = {"ssm.conv_kernel": 4, "ssm.state_size": 128, "ssm.inner_size": 256}
_LATENT = {"attention.q_lora_rank": 64, "attention.kv_lora_rank": 64, "rope.dimension_count": 32}
_LATENT_KEYS = {"q_lora_rank": 64, "kv_lora_rank": 64, "qk_rope_head_dim": 32}
_LATENT_KEYS |= {"qk_nope_head_dim": 32, "v_head_dim": 32}
_LATENT_LAYER = _PLAIN | _norms("attn_q_a", "attn_kv_a", size=64)
_LATENT_LAYER |= {"attn_q_a": (WIDTH, 64), "attn_q_b": (64, HEADS * 64)}
_LATENT_LAYER |= {"attn_kv_a_mqa": (WIDTH, 96), "attn_output": (WIDTH, WIDTH)}

MODELS = {
    "plain": Model("llama", {}, [_PLAIN | _attention()] * LAYERS, {"model_type": "llama"}),
    "windowed": Model(
        "gemma3",
        _WINDOWED,
        [_GEMMA | _normed_attention()] * LAYERS,
        {"model_type": "gemma3_text", "sliding_window": WINDOW},
    ),
    "olmo": Model(
        "olmo2",
        _WINDOWED,
        [
            _FEED_FORWARD
            | _attention()
            | _norms("attn_q", "post_attention", "post_ffw")
            | _norms("attn_k", size=64)
        ]
        * LAYERS,
        {"model_type": "olmo3", "sliding_window": WINDOW, "tie_word_embeddings": False},
        {"output_norm": (WIDTH,), "output": (WIDTH, WORDS)},
    ),
    "shared": Model(
        "gemma4",
        _WINDOWED
        | {
            "attention.sliding_window_pattern": [not is_full for is_full in _IS_FULL],
            "attention.shared_kv_layers": 4,
            "attention.key_length": 64,
            "attention.value_length": 64,
            "attention.key_length_swa": 32,
            "attention.value_length_swa": 32,
            "rope.dimension_count_swa": 32,
            "embedding_length_per_layer_input": 0,
        },
        _by_layer(_GEMMA, _normed_attention(), _normed_attention(64)),
        _kinds("sliding_attention")
        | {
            "model_type": "gemma4_text",
            "sliding_window": WINDOW,
            "num_kv_shared_layers": 4,
            "global_head_dim": 64,
            "hidden_size_per_layer_input": 0,
        },
        {"output_norm": (WIDTH,), "rope_freqs": (32,)},
    ),
    "linear": Model(
        "qwen35",
        _SCAN
        | {
            "full_attention_interval": 4,
            "rope.dimension_sections": [6, 5, 5, 0],
            "ssm.group_count": 1,
            "ssm.time_step_rank": 2,
        },
        _by_layer(
            _FEED_FORWARD | _norms("attn", "post_attention"),
            {
                "attn_qkv": (WIDTH, 512),
                "attn_gate": (WIDTH, 256),
                "ssm_conv1d": (4, 512),
                "ssm_dt.bias": (2,),
                "ssm_a": (2,),
                "ssm_alpha": (WIDTH, 2),
                "ssm_beta": (WIDTH, 2),
                "ssm_norm": (128,),
                "ssm_out": (256, WIDTH),
            },
            _normed_attention() | {"attn_q": (WIDTH, 2 * WIDTH)},
        ),
        {"model_type": "qwen3_5_text", "linear_num_key_heads": 1, "linear_num_value_heads": 2},
    ),
    "mamba": Model(
        "granitehybrid",
        _SCAN | _SOME_HEADS | {"ssm.group_count": 1, "ssm.time_step_rank": 4, "logit_scale": 1.0},
        _by_layer(
            _PLAIN,
            {
                "ssm_in": (WIDTH, 772),
                "ssm_conv1d": (4, 512),
                "ssm_conv1d.bias": (512,),
                "ssm_dt.bias": (4,),
                "ssm_a": (1, 4),
                "ssm_d": (1, 4),
                "ssm_norm": (256, 1),
                "ssm_out": (256, WIDTH),
            },
            _attention(),
        ),
        _kinds("mamba", "attention")
        | {
            "model_type": "granitemoehybrid",
            "mamba_expand": 2,
            "mamba_n_heads": 4,
            "mamba_n_groups": 1,
            "mamba_d_state": 128,
            "mamba_d_conv": 4,
        },
    ),
    "convolution": Model(
        "lfm2",
        _SOME_HEADS | {"shortconv.l_cache": 3},
        _by_layer(
            _PLAIN,
            {
                "shortconv.conv": (3, WIDTH),
                "shortconv.in_proj": (WIDTH, 3 * WIDTH),
                "shortconv.out_proj": (WIDTH, WIDTH),
            },
            _normed_attention(),
        ),
        _kinds("conv") | {"model_type": "lfm2", "block_auto_adjust_ff_dim": False},
        _norms("token_embd"),
    ),
    "latent": Model(
        "deepseek2",
        _LATENT
        | {
            "attention.head_count_kv": 1,
            "attention.key_length": 96,
            "attention.value_length": 64,
            "attention.key_length_mla": 64,
            "attention.value_length_mla": 32,
            "leading_dense_block_count": LAYERS,
            "expert_feed_forward_length": WIDTH,
            "expert_shared_count": 0,
        },
        [_LATENT_LAYER | {"attn_k_b": (32, 64, HEADS), "attn_v_b": (64, 32, HEADS)}] * LAYERS,
        _LATENT_KEYS | {"model_type": "deepseek_v3"},
    ),
    "latent-uncompressed": Model(
        "minicpm3",
        _LATENT | {"attention.head_count_kv": HEADS, "attention.key_length": 64},
        [_LATENT_LAYER | {"attn_kv_b": (64, HEADS * 64)}] * LAYERS,
        _LATENT_KEYS | {"model_type": "minicpm3"},
    ),
}
