"""The llama-bench tests that time a language model as a scenario uses it."""

from typing import NamedTuple

from profiler.models.llm.prompts import asking, prompts_of, turns_of, usual_prompt
from profiler.scenario.schema import Scenario

GENERATED_TOKENS = 32
_LEAST_APART_TOKENS = 512
"""Depths must differ by so much to tell attention from other arithmetic."""


class LlamaBench(NamedTuple):
    """llama.cpp takes other paths for other lengths, so rates hold best near the tested ones."""

    prompt_tokens: int
    depths: tuple[int, int]

    @property
    def command(self) -> str:
        """With flash attention, which llama.cpp's other programs use unless told not to."""
        first, last = self.depths
        tests = f"-p {self.prompt_tokens} -n {GENERATED_TOKENS} -d {first},{last}"
        return f"llama-bench -m MODEL -fa 1 {tests}"


def benchmark_for(scenario: Scenario) -> LlamaBench:
    """What a usual turn reads, after what the first and the last turn find in the cache."""
    spec = asking(scenario)
    turns = turns_of(scenario)
    usual = usual_prompt(prompts_of(scenario, spec), turns, spec.system_tokens)
    if not spec.prompt_cache:
        return LlamaBench(usual.tokens, (0, _LEAST_APART_TOKENS))
    history_tokens = (turns - 1) * (usual.new_tokens + usual.answer_tokens)
    last = spec.system_tokens + max(history_tokens, _LEAST_APART_TOKENS)
    return LlamaBench(usual.new_tokens, (spec.system_tokens, last))
