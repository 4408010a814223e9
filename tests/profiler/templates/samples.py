"""Small files of the kinds that `init` takes. Their figures are made up."""

import json
from pathlib import Path

LAYERS = """name,macs,weights,values
stem,10000000,900,400000
body,200000000,2000000,1280
head,1280000,1281000,1000
"""
ROWS = "x,y,kind\n" + "".join(f"{i % 7}.5,{i % 2 * 3 + i % 5},{'ab'[i % 2]}\n" for i in range(40))
CONFIG = {
    "model_type": "llama",
    "hidden_size": 576,
    "intermediate_size": 1536,
    "num_hidden_layers": 30,
    "num_attention_heads": 9,
    "num_key_value_heads": 3,
    "vocab_size": 49152,
    "tie_word_embeddings": True,
    "torch_dtype": "bfloat16",
}
LLAMA_BENCH = """\
| model         |       size | params | backend | threads |  test |           t/s |
| ------------- | ---------: | -----: | ------- | ------: | ----: | ------------: |
| llama 1B Q4_0 | 730.00 MiB | 1.24 B | CPU     |       4 | pp512 | 128.00 ± 2.00 |
| llama 1B Q4_0 | 730.00 MiB | 1.24 B | CPU     |       4 | tg128 |  24.00 ± 0.50 |
"""


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    text = json.dumps(content) if isinstance(content, dict) else content
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def comments_of(name):
    lines = Path(name).read_text(encoding="utf-8").splitlines()
    return " ".join(line.removeprefix("# ") for line in lines if line.startswith("#"))
