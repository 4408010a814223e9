"""The bits of each of a model's modules, from what its config says of their precision."""

import fnmatch
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from profiler.models.llm.config_keys import Config
from profiler.models.llm.decoder import Bits

_DTYPE_BITS = {"float32": 32, "float16": 16, "bfloat16": 16}
_SCALE_BITS = 16
_FP4_BITS = {"mxfp4": 4 + 8 / 32, "nvfp4": 4 + 8 / 16}
_FIXED_BITS = _FP4_BITS | {"fp8": 8, "fbgemm_fp8": 8, "mxfp8": 8 + 8 / 32, "eetq": 8}
_SKIP_KEYS = (
    *("ignore", "ignored_layers", "exclude_modules"),
    *("modules_to_not_convert", "llm_int8_skip_modules"),
)
_WRAPPERS = ("model.", "model.language_model.", "language_model.model.", "language_model.", "")
"""What comes before a module's name in one checkpoint or another."""
_NOT_LINEAR = re.compile(r"embed_.*|norm")
_SLOW_PATTERN = re.compile(r"\)[*+{]|(?:[*+{][^*+{|]*){5}|(?:\?[^?]*){12}")


class StoredBits(NamedTuple):
    """How a checkpoint stores its weights."""

    bits: Bits
    doubt: str | None = None
    """Why 16 bits had to be assumed, as the rest of a sentence about the file."""


class _Modules:
    """Those that a config picks out by a part of their name, a wildcard, or `re:` and a pattern."""

    def __init__(self, config: Config, names: Any) -> None:
        if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
            raise config.wrong("a list of quantised modules", names, "a list of names")
        self._names = set(names)
        self._patterns = []
        for name in names:
            if name.startswith("re:"):
                self._patterns.append(_pattern(config, name.removeprefix("re:")))
            elif "*" in name:
                self._patterns.append(re.compile(fnmatch.translate(f"{name}*")))

    def __contains__(self, module: str) -> bool:
        spellings = [wrapper + module for wrapper in _WRAPPERS]
        if any(pattern.match(name) for pattern in self._patterns for name in spellings):
            return True
        return any(not self._names.isdisjoint(_runs(name)) for name in spellings)


def precision_of(config: Config) -> StoredBits:
    """Raises `InputError` for settings that are impossible."""
    dtype = str(config.keys.get("dtype") or config.keys.get("torch_dtype"))
    plain = _DTYPE_BITS.get(dtype, 16)
    names = ("quantization", "quantization_config", "compression_config")
    stated = next((config.keys[name] for name in names if name in config.keys), None)
    if not isinstance(stated, dict):
        return StoredBits(lambda _: plain, None if dtype in _DTYPE_BITS else "names no usual dtype")
    if "bits" in stated and "quant_method" not in stated:
        return StoredBits(_mlx(config, stated, plain))
    groups = _groups(config, stated)
    if not groups:
        return StoredBits(lambda _: 16, "is quantised in a way that is not known")
    skipped = [_Modules(config, stated[key]) for key in _SKIP_KEYS if stated.get(key)]
    if isinstance(rules := stated.get("dynamic"), dict):
        # GPTQ leaves out the modules whose pattern follows "-:".
        skipped.append(_Modules(config, [f"re{rule[1:]}" for rule in rules if rule[:2] == "-:"]))
    has_head = stated.get("lm_head") is True or ("config_groups" in stated and "ignore" in stated)

    def bits(module: str) -> float:
        if (module == "lm_head" and not has_head) or any(module in each for each in skipped):
            return plain
        kind = "Embedding" if _NOT_LINEAR.fullmatch(module) else "Linear"
        by_name = (bits for targets, bits in groups if module in targets)
        by_kind = (bits for targets, bits in groups if kind in targets)
        return next(by_name, None) or next(by_kind, plain)

    return StoredBits(bits)


def _groups(config: Config, stated: dict[str, Any]) -> list[tuple[_Modules, float]]:
    """The modules that are quantised in each way, with their bits."""
    groups = stated.get("config_groups")
    if isinstance(groups, dict):
        return [
            (_Modules(config, group.get("targets", ["Linear"])), _compressed_bits(config, weights))
            for group in groups.values()
            if isinstance(group, dict) and isinstance(weights := group.get("weights"), dict)
        ]
    bits = _method_bits(config, stated)
    is_experts_only = config.family == "gpt_oss" and bits == _FP4_BITS["mxfp4"]
    return [(_Modules(config, ["experts" if is_experts_only else "Linear"]), bits)] if bits else []


def _compressed_bits(config: Config, weights: dict[str, Any]) -> float:
    bits = config.whole("num_bits", weights.get("num_bits"), most=32)
    scale = 8 if weights.get("type") == "float" else _SCALE_BITS
    zero = bits if weights.get("symmetric") is False else 0
    return bits + (scale + zero) * _per_group(config, weights)


def _method_bits(config: Config, stated: dict[str, Any]) -> float | None:
    if stated.get("load_in_4bit"):
        # A block of 64 has a scale of 32 bits, or one of 8 that is itself scaled in blocks of 256.
        return 4 + (8 + 32 / 256 if stated.get("bnb_4bit_use_double_quant") else 32) / 64
    if stated.get("load_in_8bit"):
        return 8
    bits = stated.get("bits", stated.get("w_bit"))
    if bits is None:
        return _FIXED_BITS.get(str(stated.get("quant_algo") or stated.get("quant_method")).lower())
    if type(bits) not in (int, float) or not 1 <= bits <= 32:
        raise config.wrong("bits", bits, "from 1 to 32")
    return float(bits + (_SCALE_BITS + bits) * _per_group(config, stated))


def _mlx(config: Config, stated: dict[str, Any], plain: float) -> Bits:
    """MLX quantises embeddings too, and a module may have settings of its own."""

    def bits(module: str) -> float:
        spelled = module.replace("experts.0", "switch_mlp")
        own = next((stated[at + spelled] for at in _WRAPPERS if at + spelled in stated), True)
        if module == "norm" or not own:
            return plain
        keys = own if isinstance(own, dict) else stated
        scales = 8 if keys.get("mode", "affine") != "affine" else 2 * _SCALE_BITS
        return config.whole("bits", keys.get("bits"), most=32) + scales * _per_group(config, keys)

    return bits


def _per_group(config: Config, keys: dict[str, Any]) -> float:
    """The share of a group's scale that one weight bears. That of a whole row is negligible."""
    size = keys.get("group_size")
    return 0 if size in (None, -1, 0) else 1 / config.whole("group_size", size)


def _pattern(config: Config, text: str) -> re.Pattern[str]:
    try:
        if not _SLOW_PATTERN.search(text):
            return re.compile(text)
    except re.error:
        pass
    raise config.wrong("a pattern of modules", text, "a regular expression with few repeats")


def _runs(name: str) -> Iterable[str]:
    """Each run of neighbouring words in a dotted name."""
    words = name.split(".")
    ends = range(1, len(words) + 1)
    return (".".join(words[start:end]) for end in ends for start in range(end))
