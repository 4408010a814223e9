"""Which model a row of llama-bench's output is taken to be."""

from pathlib import Path
from types import SimpleNamespace

import pytest
from pytest import approx

from profiler.calibration.language.models import identify


def model_of(label, billions):
    """At 8 bits, so that bytes count parameters."""
    counts = {"parameters": billions * 1e9, "size_bytes": billions * 1e9}
    return identify(SimpleNamespace(model=label, file=Path("bench.md"), **counts), [])


@pytest.mark.parametrize(
    ("label", "billions", "twin", "read"),
    [
        ("gemma4 E2B Q8_0", 4.65, "gemma-4-e2b", 2.29),
        ("gemma4 E4B Q8_0", 7.52, "gemma-4-e4b", 4.68),
        ("gemma3n E2B Q8_0", 4.46, "gemma-3n-e2b", 2.44),
        ("qwen35 2B Q8_0", 1.88, "qwen3.5-2b", 1.90),
        ("qwen3 0.6B Q8_0", 0.752, "qwen3-0.6b", 0.596),
        ("llama 8B Q8_0", 8.03, "llama-3-8b", 7.50),
        ("falcon 8B Q8_0", 8.03, "a usual model of its size", 8.03),
    ],
)
def test_a_token_reads_what_the_labelled_model_reads(label, billions, twin, read):
    model = model_of(label, billions)
    assert model.cache_of == twin
    assert model.shape.one_pass(1, 0).pass_bytes == approx(read * 1e9, rel=0.01)


@pytest.mark.parametrize("label", ["gemma5 E3B Q8_0", "gemma3n ?B Q8_0", "llama 8x1B Q8_0"])
def test_a_model_that_is_read_in_an_unknown_part_is_left_out(label):
    assert model_of(label, 5.5) is None
