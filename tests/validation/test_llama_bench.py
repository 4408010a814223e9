import pytest

from tools.validation import llama_bench


@pytest.mark.slow
def test_two_models_give_the_others_on_a_machine(shared, tmp_path):
    rows = llama_bench.speeds(shared)
    errors = llama_bench.errors(rows[rows.is_llama], tmp_path)
    assert len(errors) > 400
    assert errors.error.median() < 0.2
    assert errors.error.quantile(0.9) < 0.6
