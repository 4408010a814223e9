"""The cache of each kind of layer, against what llama.cpp itself allocates."""

import re
import shutil
import subprocess

import pytest
from pytest import approx

from profiler.models.llm.config import read_config
from profiler.models.llm.gguf import read_gguf
from tests.profiler.models.small_models import MODELS

pytest.importorskip("gguf")
ALLOCATED = re.compile(r"llama_(?:kv_cache|memory_recurrent): size = +([\d.]+) MiB")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("llama-bench"), reason="needs llama.cpp's llama-bench")
@pytest.mark.parametrize("tokens", [512, 2048])
@pytest.mark.parametrize("kind", MODELS)
def test_the_cache_is_what_llama_cpp_allocates(tmp_path, kind, tokens):
    path = MODELS[kind].write_gguf(tmp_path / "model.gguf")
    # Flash attention is on by default in llama.cpp's other programs. Without it, values are padded.
    options = f"-p {tokens} -n 0 -r 1 -t 1 -fa 1 --no-warmup --verbose"
    command = ["llama-bench", "-m", path, *options.split()]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stderr[-1000:]
    allocated_bytes = sum(map(float, ALLOCATED.findall(run.stderr))) * 2**20
    assert read_gguf(path).shape.cache_bytes(tokens) == approx(allocated_bytes, rel=0.02)


@pytest.mark.parametrize("kind", MODELS)
def test_a_config_and_a_gguf_file_describe_the_same_model(tmp_path, kind):
    converted = read_gguf(MODELS[kind].write_gguf(tmp_path / "model.gguf")).shape
    counted = read_config(MODELS[kind].write_config(tmp_path / "config.json")).shape
    assert counted.attention == converted.attention
    assert counted.state_bytes == converted.state_bytes
    assert counted.output.parameters == converted.output.parameters
    assert counted.tables.parameters == converted.tables.parameters
    # The GGUF file also has the keys and values of layers that share a cache, and never uses them.
    unused = 81_920 if kind == "shared" else 0
    assert counted.parameters == approx(converted.parameters - unused, rel=0.015)
