"""What llama.cpp's llama-bench prints, in each of its formats: md, csv, json, jsonl and sql."""

import csv
import json
import re
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path

from devices.specs.kernels import Unit
from profiler.logs.lines import COLOUR, printed_by
from profiler.logs.records import BadLog, TokenRate

NAME = "llama-bench"
_Row = tuple[int, Mapping[str, object]]
"""A line's number, and one test's fields under the names that the JSON format uses."""

_TABLE_HEADER = re.compile(r"\|\s*model\s*\|.*\|\s*t/s\s*\|")
_FIELD = re.compile(r"\bmodel_n_params\b", re.IGNORECASE)
_TEST = re.compile(r"(?:pp ?(\d+))?\+?(?:tg ?(\d+))?(?: @ d(\d+))?")
_RATE = re.compile(r"([\d.]+)(?: *[^\d., ][^\d]*([\d.]+))?")
_AMOUNT = re.compile(r"([\d.]+) *(MiB|GiB|M|B)")
_MULTIPLES = {"MiB": 2**20, "GiB": 2**30, "M": 10**6, "B": 10**9}
_INSERT = re.compile(r"INSERT INTO \w+ \((.*?)\) VALUES \('(.*)'\);")
_TABLE_NAMES = {
    "model": "model_type",
    "backend": "backends",
    "threads": "n_threads",
    "ngl": "n_gpu_layers",
    "dev": "devices",
    "fa": "flash_attn",
    "sm": "split_mode",
    "nkvo": "no_kv_offload",
    "nopo": "no_op_offload",
    "mmap": "use_mmap",
    "ts": "tensor_split",
    "ot": "tensor_buft_overrides",
}
_NOT_SETTINGS = re.compile(r"model_|avg_|stddev_|samples_|test_time|n_(prompt|gen|depth|threads)$")
_ON_CPU = {"cpu", "blas", "none", "zendnn"}
_TAKE_PROMPTS = {"cuda", "hip", "rocm", "metal", "mtl", "vulkan", "sycl", "musa", "cann"}
"""These backends take over large matrix products, even of layers that they were not given."""
_ON_NPU = {"htp", "hexagon", "cann"}
_ON_GPU = _TAKE_PROMPTS - _ON_NPU | {"opencl", "gpuopencl", "webgpu", "kompute"}
_CUT_OFF = "it is cut off or damaged; run llama-bench again"
_LARGEST = 1e18


def recognises(head: str) -> bool:
    """Whether a file has llama-bench's table, or one of its fields."""
    return "model_n_params" in head.lower() or bool(_TABLE_HEADER.search(COLOUR.sub("", head)))


def read(path: Path) -> list[TokenRate]:
    """A record for each test. Other lines, such as those of standard error, are passed over."""
    lines = {line.number: line.text for line in printed_by(path, recognises)}
    text = "\n".join(lines.get(number, "") for number in range(1, max(lines, default=0) + 1))
    text = unicodedata.normalize("NFKC", text)
    if _TABLE_HEADER.search(text):
        rows = _from_table(text)
    elif re.search(r'"model_n_params"\s*:', text):
        rows = _from_json(text)
    elif "INSERT INTO" in text:
        rows = _from_sql(text)
    else:
        rows = _from_csv(text)
    rates = [_record(path, fields, line) for line, fields in rows]
    if not rates:
        raise BadLog("it has no finished test; run llama-bench again")
    return rates


def _named(names: list[str], cells: list[str], line: int) -> dict[str, str]:
    if len(cells) != len(names):
        raise BadLog(f"this row has {len(cells)} values for {len(names)} names: {_CUT_OFF}", line)
    return {name.strip().lower(): cell.strip() for name, cell in zip(names, cells, strict=True)}


def _from_table(text: str) -> Iterator[_Row]:
    names: list[str] = []
    for line, content in enumerate(text.split("\n"), 1):
        cells = content.split("|")[1:-1]
        if _TABLE_HEADER.match(content.lstrip()):
            names = cells
        elif names and content.lstrip().startswith("|") and content.strip("|-: \t"):
            yield line, _table_fields(_named(names, cells, line), line)


def _table_fields(cells: dict[str, str], line: int) -> dict[str, object]:
    def parts(name: str, pattern: re.Pattern[str]) -> re.Match[str]:
        cell = " ".join(cells.pop(name, "").split())
        found = pattern.fullmatch(cell)
        if not found:
            raise BadLog(f"{cell!r:.40} under {name!r} is not as llama-bench prints it", line)
        return found

    fields: dict[str, object] = {}
    for name, field in (("size", "model_size"), ("params", "model_n_params")):
        amount = parts(name, _AMOUNT)
        fields[field] = _number(amount[1], name, line) * _MULTIPLES[amount[2]]
    tokens = parts("test", _TEST).groups("0")
    fields |= dict(zip(("n_prompt", "n_gen", "n_depth"), tokens, strict=True))
    fields |= dict(zip(("avg_ts", "stddev_ts"), parts("t/s", _RATE).groups("0"), strict=True))
    return fields | {_TABLE_NAMES.get(name, name): cell for name, cell in cells.items()}


def _from_json(text: str) -> Iterator[_Row]:
    decoder = json.JSONDecoder()
    end = 0
    line = 1
    counted = 0
    for opening in re.finditer(r'\{\s*("|\Z)', text):
        if opening.start() < end:
            continue
        line += text.count("\n", counted, opening.start())
        counted = opening.start()
        try:
            fields, end = decoder.raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            raise BadLog(f"this test is not JSON: {_CUT_OFF}", line) from None
        yield line, fields
    if re.search(r"^\[\s*\{", text, re.MULTILINE) and "]" not in text[end:]:
        raise BadLog(f"its list of tests does not end: {_CUT_OFF}")


def _from_sql(text: str) -> Iterator[_Row]:
    for line, content in enumerate(text.split("\n"), 1):
        found = _INSERT.search(content)
        if found:
            yield line, _named(found[1].split(","), found[2].split("', '"), line)
        elif content.startswith("INSERT"):
            raise BadLog(f"this statement does not end: {_CUT_OFF}", line)


def _from_csv(text: str) -> Iterator[_Row]:
    names: list[str] = []
    delimiter = ","
    for line, content in enumerate(text.split("\n"), 1):
        is_header = _FIELD.search(content)
        if is_header:
            delimiter = max(",;\t", key=content.count)
        is_row = content.startswith('"') or content.count(delimiter) > len(names) / 2
        if not (is_header or (names and is_row and content.strip(f'{delimiter}" '))):
            continue
        try:
            cells = next(csv.reader([content.strip(" ")], delimiter=delimiter, strict=True))
        except csv.Error:
            raise BadLog(f"this row is not CSV: {_CUT_OFF}", line) from None
        if is_header:
            names = cells
        else:
            yield line, _named(names, cells, line)


def _number(value: object, name: str, line: int) -> float:
    if value is None:
        raise BadLog(f"this test has no {name}: {_CUT_OFF}", line)
    try:
        number = float(str(value))
    except ValueError:
        number = -1
    if not 0 <= number < _LARGEST:
        raise BadLog(f"{name} must be a plain number of zero or more, not {value!r:.40}", line)
    return number


def _record(path: Path, fields: Mapping[str, object], line: int) -> TokenRate:
    def number(name: str, default: float | None = None) -> float:
        return _number(fields.get(name, default), name, line)

    if not fields.get("model_type"):
        raise BadLog("this row names no model, so it is not a test; remove it", line)
    backend = _backend(fields)
    unit, doubt = _unit(backend, fields)
    rate = TokenRate(
        file=path,
        model=str(fields["model_type"]),
        size_bytes=number("model_size"),
        parameters=number("model_n_params"),
        backend=backend,
        unit=unit,
        doubt=doubt,
        threads=round(number("n_threads", 0)) or None,
        prompt_tokens=round(number("n_prompt")),
        generated_tokens=round(number("n_gen")),
        depth_tokens=round(number("n_depth", 0)),
        tokens_per_s=number("avg_ts"),
        std_tokens_per_s=number("stddev_ts", 0),
        mean_s=number("avg_ns", 0) / 1e9 or None,
        settings=tuple(
            (name, str(value)) for name, value in fields.items() if not _NOT_SETTINGS.match(name)
        ),
    )
    if not (rate.tokens_per_s > 1 / _LARGEST and rate.tokens):
        raise BadLog("this test has no tokens or no speed; remove it", line)
    return rate


def _backend(fields: Mapping[str, object]) -> str:
    """Older builds have a flag for each backend, in the place of a list."""
    flagged = [name for name in sorted(_ON_GPU) if str(fields.get(name)) in ("True", "1")]
    return str(fields.get("backends") or ",".join(flagged) or "CPU")


def _unit(backend: str, fields: Mapping[str, object]) -> tuple[Unit | None, str | None]:
    """With the doubt about it. Of the backends that were built in, `devices` names those to use."""
    devices = str(fields.get("devices") or "auto")
    offered = backend.replace("RPC", "") if devices.lower() == "auto" else devices
    others = set(re.findall(r"[a-z]+", offered.lower())) - _ON_CPU
    found_none = fields.get("gpu_info") == "" and devices == "auto"  # or is too old to name one
    if not others:
        return "cpu", None
    if str(fields.get("n_gpu_layers")) in ("0", "0.0"):
        keeps_off = str(fields.get("no_op_offload")) in ("1", "1.0", "True")
        if found_none or keeps_off or not others & _TAKE_PROMPTS:
            return "cpu", None
        return "cpu", (
            f"With `-ngl 0`, {offered} may still do much of the work of a prompt, so the first "
            "token's time may not be the CPU's alone. `llama-bench -dev none` times the CPU alone."
        )
    if not found_none and (others <= _ON_GPU or others <= _ON_NPU):
        return "gpu" if others <= _ON_GPU else "npu", None
    return None, f"The log does not show what {offered} ran on; `llama-bench -dev` does."
