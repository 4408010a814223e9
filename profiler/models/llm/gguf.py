"""A language model's shape from the header of a GGUF file, or of each of its parts."""

import re
from pathlib import Path

from profiler.base.errors import InputError
from profiler.models.llm.architecture import (
    COUNTS_CURE,
    MOST_LAYERS,
    DecoderLayer,
    NotedShape,
    Role,
    assemble,
    scan_state,
)
from profiler.models.llm.gguf_header import Header, TensorInfo, read_header
from protocol.language.shape import Shape, WeightGroup

_PART = re.compile(r"(.*)-\d{5}-of-(\d{5})(\.gguf)", re.IGNORECASE | re.DOTALL)
_NOT_DECODERS = re.compile(r"clip|whisper|t5.*|.*bert.*")
_IN_LAYER = re.compile(r"blk\.(\d{1,9})\.([a-z]+(?:_output)?)")
_TABLES = {"token_embd.weight", "per_layer_token_embd.weight", "position_embd.weight"}
_WINDOWED = {
    "afmoe": {"attention.sliding_window_pattern": 4},
    "cohere2": {"attention.sliding_window_pattern": 4},
    "exaone4": {"attention.sliding_window_pattern": 4},
    "gemma2": {"attention.sliding_window_pattern": 2, "attention.sliding_window": 4096},
    "gemma3": {"attention.sliding_window_pattern": 6},
    "gemma3n": {"attention.sliding_window_pattern": 5},
    "gpt-oss": {"attention.sliding_window_pattern": 2},
    "llama4": {"attention.sliding_window_pattern": 4, "attention.sliding_window": 8192},
    "olmo2": {"attention.sliding_window_pattern": 4},
    "plamo3": {"attention.sliding_window_pattern": 8},
}
"""What llama.cpp takes where a file does not say. Without a pattern, it ignores a window."""


class _Settings:
    """Those of a file's architecture, checked as they are read."""

    def __init__(self, path: Path, header: Header) -> None:
        self.path = path
        self.all = header.settings
        self.family = str(self.all.get("general.architecture"))

    def get(self, name: str, default: int | None = None) -> object:
        """As it is in the file."""
        usual = _WINDOWED.get(self.family, {}).get(name, default)
        return self.all.get(f"{self.family}.{name}", usual)

    def count(
        self, name: str, default: int | None = None, layer: int = 0, most: int = 10**7
    ) -> int:
        """A file has one for all layers, or one for each."""
        value = self.get(name, default)
        own = value[layer] if isinstance(value, list) and layer < len(value) else value
        if not isinstance(own, int | float) or not 0 <= own <= most or own % 1:
            key = f"{self.family}.{name}"
            found = "missing" if value is None else f"{value!r:.40}"
            raise InputError(
                f"{self.path}: {key!r:.80} is {found}; download the file again, or {COUNTS_CURE}"
            )
        return int(own)


def parts_of(path: Path) -> list[Path]:
    """All the files of a model that is split, as their names say, or else just this one."""
    found = _PART.fullmatch(path.name)
    if not found:
        return [path]
    stem, count, suffix = found.groups()
    numbers = range(1, int(count) + 1)
    parts = [path.with_name(f"{stem}-{number:05}-of-{count}{suffix}") for number in numbers]
    return parts or [path]


def read_gguf(path: Path) -> NotedShape:
    """Raises `InputError` for a file that is damaged, or is not that of a language model."""
    parts = parts_of(path)
    headers = [read_header(part) for part in parts]
    tensors = [tensor for header in headers for tensor in header.tensors]
    stated = headers[0].settings.get("split.count") or 1
    if stated != len(parts):
        raise InputError(
            f"{path}: the model is in {stated!r:.20} parts; keep them in one folder, with their "
            "names, as in model-00001-of-00003.gguf"
        )
    settings = _Settings(parts[0], headers[0])
    is_model = settings.all.get("general.type", "model") == "model"
    has_values = any(tensor.values for tensor in tensors)
    if not (is_model and has_values) or _NOT_DECODERS.fullmatch(settings.family):
        raise InputError(
            f"{path}: not a whole model that generates text, but an adapter, an encoder or a "
            "vocabulary; name the language model's own file"
        )
    note = f"{path.name} is only a header. The sizes are those that it lists."
    is_whole = all(header.has_weights for header in headers)
    return NotedShape(_shape(settings, tensors), () if is_whole else (note,))


def _shape(settings: _Settings, tensors: list[TensorInfo]) -> Shape:
    blocks = max(settings.count("block_count", most=MOST_LAYERS), 1)
    # The last blocks may be for drafting further tokens, which a plain pass does not do.
    count = blocks - settings.count("nextn_predict_layers", 0, most=blocks - 1)
    is_tied = all(tensor.name != "output.weight" for tensor in tensors)
    output = "token_embd.weight" if is_tied else "output.weight"
    modules: list[set[str]] = [set() for _ in range(count)]
    weights: list[tuple[Role, WeightGroup]] = []
    for tensor in tensors:
        use: Role = "experts" if "_exps." in tensor.name else "dense"
        found = _IN_LAYER.match(tensor.name)
        if tensor.name == output:
            use = "output"
        elif tensor.name in _TABLES or (found and int(found[1]) >= count):
            use = "tables"
        elif found:
            modules[int(found[1])] |= {found[2], use}
        weights.append((use, WeightGroup(tensor.values, tensor.size_bytes)))
    share = 1.0
    if any(use == "experts" for use, _ in weights):
        experts = max(settings.count("expert_count"), 1)
        share = max(settings.count("expert_used_count", most=experts), 1) / experts
    first_shared = count - settings.count("attention.shared_kv_layers", 0, most=count)
    layers = [
        _layer(settings, index, own)._replace(
            is_shared=index >= first_shared, has_experts="experts" in own
        )
        for index, own in enumerate(modules)
    ]
    return assemble(weights, layers, share)


def _layer(settings: _Settings, index: int, modules: set[str]) -> DecoderLayer:
    """`modules` has its tensors' uses and first words. It may have a state and attention."""
    count = settings.count
    is_linear = (index + 1) % max(count("full_attention_interval", 1), 1)
    if is_linear or "ssm" in modules:
        names = ("inner_size", "state_size", "group_count", "conv_kernel")
        state = scan_state(*(count(f"ssm.{name}", 0) for name in names))
    elif "shortconv" in modules:
        state = count("embedding_length") * max(count("shortconv.l_cache") - 1, 0)
    elif "time" in modules:
        rows = count("wkv.head_size") + count("token_shift_count", 2)
        state = count("embedding_length") * rows
    else:
        return _attention(settings, index)
    has_both = "attn_output" in modules and count("attention.head_count_kv", 0, index)
    layer = _attention(settings, index) if has_both and not is_linear else DecoderLayer()
    return layer._replace(state=state)


def _attention(settings: _Settings, index: int) -> DecoderLayer:
    count = settings.count
    heads = count("attention.head_count", layer=index)
    if not heads:
        return DecoderLayer()
    window = count("attention.sliding_window", 0, index) if _slides(settings, index) else 0
    key = count("attention.key_length", count("embedding_length") // heads)
    value = count("attention.value_length", count("embedding_length") // heads)
    if window:
        key = count("attention.key_length_swa", key)
        value = count("attention.value_length_swa", value)
    if count("attention.key_length_mla", 0) and count("attention.value_length_mla", 0):
        rank = count("attention.kv_lora_rank")
        key = rank + count("rope.dimension_count")
        return DecoderLayer(heads, 1, key, rank, window or None, is_latent=True)
    return DecoderLayer(
        heads, count("attention.head_count_kv", heads, index), key, value, window or None
    )


def _slides(settings: _Settings, index: int) -> bool:
    """The pattern is a flag for each layer, or the period at which a layer sees everything."""
    name = "attention.sliding_window_pattern"
    pattern = settings.count(name, 1, index)
    if isinstance(settings.get(name), list):
        return bool(pattern)
    return pattern == 0 or (index + 1) % pattern != 0
