"""Lists a decoder's matrices and layers from the dimensions in its config.

Biases and extra norms, about a thousandth of a model, are left out.
"""

import math
from collections.abc import Callable

from profiler.models.llm.architecture import MOST_LAYERS, DecoderLayer, Role, assemble, scan_state
from profiler.models.llm.config_keys import Config
from protocol.language.shape import Shape, WeightGroup

Bits = Callable[[str], float]
"""Of each weight of a module, by its name in transformers, such as `layers.0.mlp.up_proj`."""
_WITHOUT_MIXER = ("mlp", "moe")
"""In Nemotron-H, a layer is either one of these or a mixer alone."""
_WINDOW_KEYS = ("sliding_window", "attention_chunk_size")


def decoder_shape(config: Config, bits: Bits) -> Shape:
    """Raises `InputError` for dimensions that are missing or impossible."""
    return _Decoder(config, bits).shape()


class _Decoder:
    def __init__(self, config: Config, bits: Bits) -> None:
        self._config = config
        self._bits = bits
        self._count = count = config.count
        self._layers = count("num_hidden_layers", "n_layer", most=MOST_LAYERS)
        self._hidden = count("hidden_size", "n_embd")
        self._heads = count("num_attention_heads", "n_head", most=self._hidden)
        shared = count("num_kv_shared_layers", default=0, most=self._layers)
        self._first_shared = self._layers - shared
        is_mixture = config.flag("enable_moe_block", True)
        names = ("num_experts", "num_local_experts", "n_routed_experts")
        is_missing = "num_experts_per_tok" in config.keys and config.keys.keys().isdisjoint(names)
        self._experts = is_mixture * count(*names, default=None if is_missing else 0)
        self._tensors: list[tuple[Role, WeightGroup]] = []

    def shape(self) -> Shape:
        self._embeddings()
        layers = []
        for index in range(self._layers):
            layers.append(self._mixer(index)._replace(has_experts=self._has_experts(index)))
            if self._config.family != "nemotron_h" or self._kind(index) in _WITHOUT_MIXER:
                self._feed_forward(index)
        share = 1.0
        if self._experts:
            used = self._count("num_experts_per_tok", "top_k_experts", most=self._experts)
            share = used / self._experts
        return assemble(self._tensors, layers, share)

    def _add(self, module: str, use: Role = "dense", **matrices: int) -> None:
        for name, parameters in matrices.items():
            bits = self._bits(f"{module}.{name}" if module else name)
            self._tensors.append((use, WeightGroup(parameters, parameters * bits / 8)))

    def _embeddings(self) -> None:
        count, hidden, layers = self._count, self._hidden, self._layers
        embedding = count("vocab_size") * hidden
        if self._config.flag("tie_embedding", self._config.flag("tie_word_embeddings")):
            self._add("", "output", embed_tokens=embedding)
        else:
            self._add("", "tables", embed_tokens=embedding)
            self._add("", "output", lm_head=embedding)
        if self._config.family == "gpt2":
            self._add("", "tables", embed_positions=count("n_positions") * hidden)
        self._add("", norm=(2 * layers + 1) * hidden)
        # Gemma's E models give each layer an embedding of its own, and three matrices to apply it.
        inputs = layers * count("hidden_size_per_layer_input", default=0)
        rows = count("vocab_size_per_layer_input", default=0)
        self._add("", "tables", embed_tokens_per_layer=rows * inputs)
        self._add("", per_layer_projection=3 * hidden * inputs)
        self._add("", laurel=2 * layers * hidden * count("laurel_rank", default=0))
        self._add("", altup=2 * (count("altup_num_inputs", default=1) - 1) * hidden**2)

    def _mixer(self, index: int) -> DecoderLayer:
        """The part of a layer that looks at earlier tokens."""
        module = f"layers.{index}"
        match kind := self._kind(index):
            case "full_attention" | "attention" if "kv_lora_rank" in self._config.keys:
                return self._latent_attention(f"{module}.self_attn")
            case "full_attention" | "attention":
                return self._attention(index, is_sliding=False)
            case "sliding_attention" | "chunked_attention":
                return self._attention(index, is_sliding=True)
            case "mlp" | "moe":
                return DecoderLayer()
            case "linear_attention" | "mamba" if "linear_key_head_dim" not in self._config.keys:
                return self._mamba(f"{module}.mamba")
            case "linear_attention":
                return self._gated_delta(f"{module}.linear_attn")
            case "conv":
                self._add(f"{module}.conv", in_proj=3 * self._hidden**2, out_proj=self._hidden**2)
                return DecoderLayer(state=self._hidden * (self._count("conv_L_cache") - 1))
        raise self._config.wrong(
            f"layer_types[{index}]",
            kind,
            "full_attention, sliding_attention, linear_attention, mamba or conv",
        )

    def _kind(self, index: int) -> object:
        config, count = self._config, self._count
        if kinds := config.listed("layer_types", self._layers):
            return kinds[index]
        if "full_attn_idxs" in config.keys:
            return "full_attention" if index in config.listed("full_attn_idxs") else "conv"
        if (index + 1) % count("full_attention_interval", default=1):
            return "linear_attention"
        period = count("sliding_window_pattern", default=0)
        is_full = period and (index + 1) % period == 0
        is_early = index < count("max_window_layers", default=0)
        has_window = config.flag("use_sliding_window", True) and count(*_WINDOW_KEYS, default=0)
        return "sliding_attention" if has_window and not (is_full or is_early) else "full_attention"

    def _attention(self, index: int, is_sliding: bool) -> DecoderLayer:
        config = self._config.of_layer(index)
        count, hidden, heads = config.count, self._hidden, self._heads
        size = count("attention_head_dim", "head_dim", default=hidden // heads)
        kv_heads = count("num_key_value_heads", default=heads, most=heads)
        keys_are_values = config.flag("attention_k_eq_v") and not is_sliding
        if not is_sliding and "per_layer_config" not in config.keys:
            size = count("global_head_dim", default=size)
        if keys_are_values:
            kv_heads = count("num_global_key_value_heads", default=kv_heads, most=heads)
        is_shared = index >= self._first_shared
        queries = hidden * heads * size
        keys = 0 if is_shared else hidden * kv_heads * size
        self._add(
            f"layers.{index}.self_attn",
            q_proj=2 * queries if config.flag("attn_output_gate") else queries,
            k_proj=keys,
            v_proj=0 if keys_are_values else keys,
            o_proj=queries,
        )
        window = count(*_WINDOW_KEYS, default=0) if is_sliding else 0
        return DecoderLayer(heads, kv_heads, size, size, window or None, is_shared=is_shared)

    def _latent_attention(self, module: str) -> DecoderLayer:
        count, hidden, heads = self._count, self._hidden, self._heads
        rank = count("kv_lora_rank")
        query_rank = count("q_lora_rank", default=0)
        rotary = count("qk_rope_head_dim")
        key = count("qk_nope_head_dim") + rotary
        value = count("v_head_dim", default=hidden // heads)
        self._add(
            module,
            q_a_proj=hidden * query_rank,
            q_b_proj=(query_rank or hidden) * heads * key,
            kv_a_proj_with_mqa=hidden * (rank + rotary),
            kv_b_proj=rank * heads * (key - rotary + value),
            o_proj=heads * value * hidden,
        )
        if self._config.flag("compressed_cache", True):
            return DecoderLayer(heads, 1, rank + rotary, rank, is_latent=True)
        return DecoderLayer(heads, heads, key, value)

    def _gated_delta(self, module: str) -> DecoderLayer:
        count, hidden = self._count, self._hidden
        heads = count("linear_num_value_heads")
        inner = heads * count("linear_value_head_dim")
        groups = count("linear_num_key_heads")
        size = count("linear_key_head_dim")
        self._add(
            module,
            in_proj_qkv=hidden * (inner + 2 * groups * size),
            in_proj_z=hidden * inner,
            in_proj_a=hidden * heads,
            in_proj_b=hidden * heads,
            out_proj=inner * hidden,
        )
        return DecoderLayer(state=scan_state(inner, size, groups, count("linear_conv_kernel_dim")))

    def _mamba(self, module: str) -> DecoderLayer:
        count, hidden = self._count, self._hidden
        heads = count("mamba_n_heads", "mamba_num_heads")
        inner = heads * count("mamba_head_dim", default=0) or count("mamba_expand") * hidden
        groups = count("mamba_n_groups", "n_groups")
        size = count("mamba_d_state", "ssm_state_size")
        inputs = 2 * (inner + groups * size) + heads
        self._add(module, in_proj=hidden * inputs, out_proj=inner * hidden)
        return DecoderLayer(
            state=scan_state(inner, size, groups, count("mamba_d_conv", "conv_kernel"))
        )

    def _feed_forward(self, index: int) -> None:
        count = self._count
        module = f"layers.{index}.mlp"
        shared = count("shared_expert_intermediate_size", "shared_intermediate_size", default=0)
        if not self._has_experts(index):
            # Granite's hybrids without experts keep only the shared one.
            width = shared if shared and not self._experts else self._width(index)
            self._mlp(module, count("intermediate_size_mlp", default=width))
            return
        width = count("moe_intermediate_size", "expert_intermediate_size", default=0)
        width = width or self._width(index)
        shared += width * count("n_shared_experts", default=0)
        shared = count("moe_shared_expert_intermediate_size", default=0) or shared
        if self._config.flag("enable_moe_block"):
            self._mlp(module, self._width(index))
        self._add(module, gate=self._hidden * self._experts)
        latent = count("moe_latent_size", default=0)
        self._add(module, latent_proj=2 * self._hidden * latent)
        self._mlp(f"{module}.experts.0", self._experts * width, "experts", latent)
        self._mlp(f"{module}.shared_expert", shared)

    def _has_experts(self, index: int) -> bool:
        if self._config.family == "nemotron_h":
            return self._kind(index) == "moe"
        first = self._count("first_k_dense_replace", "num_dense_layers", default=0)
        step = self._count(
            "decoder_sparse_step", "moe_layer_freq", "interleave_moe_layer_step", default=1
        )
        is_dense = index < first or index in self._config.listed("mlp_only_layers")
        return bool(self._experts) and not is_dense and (index + 1) % step == 0

    def _width(self, index: int) -> int:
        config = self._config
        if isinstance(config.keys.get("intermediate_size"), list):
            widths = config.listed("intermediate_size", self._layers) or [None] * self._layers
            return config.whole("intermediate_size", widths[index])
        usual = None if config.flag("gated_mlp", True) else 4 * self._hidden
        width = self._count("intermediate_size", "n_inner", "block_ff_dim", default=usual)
        if config.flag("block_auto_adjust_ff_dim"):
            step = self._count("block_multiple_of", default=256)
            return step * math.ceil(2 * self._count("block_ff_dim", default=width) // 3 / step)
        is_doubled = config.flag("use_double_wide_mlp") and index >= self._first_shared
        return 2 * width if is_doubled else width

    def _mlp(self, module: str, width: int, use: Role = "dense", inputs: int = 0) -> None:
        matrix = (inputs or self._hidden) * width
        gate = matrix if self._config.flag("gated_mlp", True) else 0
        self._add(module, use, gate_proj=gate, up_proj=matrix, down_proj=matrix)
