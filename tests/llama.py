"""Small models with random weights, and the commands with which llama.cpp runs them."""

import string
from pathlib import Path

import numpy as np

from profiler.engine.measurement.prompts import TASK, WORDS

CONTEXT = 2048
_HEAD = 64
_TEMPLATE = (
    "{% for message in messages %}{{ message.role }}: {{ message.content }}\n{% endfor %}"
    "{% if add_generation_prompt %}assistant:{% endif %}"
)


def write_model(
    path: Path, width: int, layers: int, queries: int = 4, inner: int = 0, vocabulary: int = 0
) -> Path:
    """A Llama of 8 bits, with so many `queries` for each key. It never ends an answer by itself."""
    import gguf

    writer = gguf.GGUFWriter(path, "llama")
    heads = width // _HEAD
    inner = inner or 3 * width
    writer.add_context_length(CONTEXT)
    writer.add_embedding_length(width)
    writer.add_block_count(layers)
    writer.add_feed_forward_length(inner)
    writer.add_head_count(heads)
    writer.add_head_count_kv(heads // queries)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)

    kinds = gguf.TokenType
    special = {"<unk>": kinds.UNKNOWN, "<s>": kinds.CONTROL, "</s>": kinds.CONTROL}
    special |= {f"<0x{byte:02X}>": kinds.BYTE for byte in range(256)}
    # A word is put together a letter at a time, so each of its beginnings is a token too.
    words = [f"▁{word}" for word in [*WORDS, *TASK.replace(".", "").split()]]
    pieces = {word[:end] for word in words for end in range(1, len(word) + 1)}
    tokens = special | dict.fromkeys(sorted(pieces | set(string.ascii_letters)), kinds.NORMAL)
    tokens |= {f"▁{number}": kinds.NORMAL for number in range(len(tokens), vocabulary)}
    writer.add_tokenizer_model("llama")
    writer.add_token_list(list(tokens))
    writer.add_token_types(list(tokens.values()))
    writer.add_token_scores([0.0] * len(tokens))
    writer.add_chat_template(_TEMPLATE)

    random = np.random.default_rng(1)
    bits = gguf.GGMLQuantizationType.Q8_0

    def matrix(rows, columns):
        return gguf.quantize(0.02 * random.standard_normal((rows, columns), np.float32), bits)

    output = matrix(len(tokens), width)
    output[: len(special)] = 0  # so that the likeliest tokens are all text
    ones = np.ones(width, np.float32)
    tensors = {"token_embd": matrix(len(tokens), width), "output_norm": ones, "output": output}
    block = {
        "attn_norm": ones,
        "attn_q": matrix(width, width),
        "attn_k": matrix(width // queries, width),
        "attn_v": matrix(width // queries, width),
        "attn_output": matrix(width, width),
        "ffn_norm": ones,
        "ffn_gate": matrix(inner, width),
        "ffn_up": matrix(inner, width),
        "ffn_down": matrix(width, inner),
    }
    for layer in range(layers):
        tensors |= {f"blk.{layer}.{name}": values for name, values in block.items()}
    for name, values in tensors.items():
        writer.add_tensor(f"{name}.weight", values, raw_dtype=None if values is ones else bits)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


def server_command(model: Path, host: str, port: int, slots: int = 1) -> list[str]:
    """llama-server on one thread, with no store of earlier prompts to keep up."""
    options = f"--host {host} --port {port} -t 1 -np {slots} -c {CONTEXT} --cache-ram 0 --offline"
    return ["llama-server", "-m", str(model), *options.split()]
