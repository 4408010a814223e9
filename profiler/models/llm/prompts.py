"""The lengths of a run's requests: numbers, distributions, or the rows of a file."""

import math
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from statistics import fmean

from profiler.base.errors import InputError
from profiler.base.streams import generator
from profiler.datasets.sheets import SheetRow, read_sheet
from profiler.models.lengths import quantiles
from profiler.scenario.kinds.llm import MOST_TOKENS, Lengths, LlmModel
from profiler.scenario.problems import SettingError
from profiler.scenario.schema import Scenario
from profiler.scenario.sessions import has_history, in_whole_sessions
from protocol.language.requests import Prompt

_MOST_DRAWN = 10_000
_PROMPT_COLUMNS = ("prompt_tokens", "input_tokens", "ContextTokens")
_ANSWER_COLUMNS = ("answer_tokens", "output_tokens", "completion_tokens", "GeneratedTokens")


def asking(scenario: Scenario) -> LlmModel:
    """The model that gives the requests. Two language models get those of `model`."""
    return next(one for one in (scenario.model, scenario.server_model) if isinstance(one, LlmModel))


def turns_of(scenario: Scenario) -> int:
    """Of one conversation. Without history, each request stands alone."""
    return in_whole_sessions(scenario).workload.inferences if has_history(scenario) else 1


def longest_conversation(prompts: Sequence[Prompt], turns: int) -> int:
    """The tokens of its turns and their answers. Conversations take the prompts in order."""
    lengths = [prompt.tokens + prompt.answer_tokens for prompt in prompts]
    if len(lengths) == 1:
        return turns * lengths[0]
    return max(sum(lengths[first : first + turns]) for first in range(0, len(lengths), turns))


def usual_prompt(prompts: Sequence[Prompt], turns: int, system_tokens: int) -> Prompt:
    """A whole prompt of the mean lengths, halfway through a conversation."""
    tokens = round(fmean(prompt.tokens for prompt in prompts))
    answer_tokens = round(fmean(prompt.answer_tokens for prompt in prompts))
    history_tokens = (turns - 1) * (tokens + answer_tokens) // 2
    return Prompt(
        tokens=system_tokens + history_tokens + tokens,
        answer_tokens=answer_tokens,
        system_tokens=system_tokens,
        history_tokens=history_tokens,
    )


def prompts_of(scenario: Scenario, spec: LlmModel) -> tuple[Prompt, ...]:
    """Each turn's own tokens, in the order of asking. If all are alike, there is just one."""
    workload = in_whole_sessions(scenario).workload
    count = min(workload.inferences * workload.phones * workload.replications, _MOST_DRAWN)
    turns = turns_of(scenario)
    count = math.ceil(count / turns) * turns
    if spec.requests:
        try:
            stamp = spec.requests.stat().st_mtime_ns
            return _sampled(spec.requests, stamp, count, turns, scenario.seed)
        except OSError as error:
            raise SettingError("model.requests", f"{spec.requests}: {error.strerror}") from None
        except InputError as error:
            raise SettingError("model.requests", str(error)) from None
    if isinstance(spec.prompt_tokens, int) and isinstance(spec.answer_tokens, int):
        return (Prompt(spec.prompt_tokens, spec.answer_tokens),)
    return _drawn(spec.prompt_tokens, spec.answer_tokens, count, scenario.seed)


@lru_cache(maxsize=16)
def _drawn(
    prompt: int | Lengths, answer: int | Lengths, count: int, seed: int
) -> tuple[Prompt, ...]:
    columns = [
        generator(seed, "lengths", name).permutation(quantiles(lengths, count)).tolist()
        for name, lengths in (("prompt", prompt), ("answer", answer))
    ]
    return tuple(map(Prompt, *columns))


@lru_cache(maxsize=16)
def _sampled(path: Path, stamp: int, count: int, turns: int, seed: int) -> tuple[Prompt, ...]:
    """In a seeded order, so that a short run is a fair sample of a long file.

    A conversation's turns are rows that follow one another. The last may go on at the file's top.
    """
    rows = _read(path, stamp)
    order = generator(seed, "requests").permutation(math.ceil(len(rows) / turns))
    firsts = order[: count // turns] * turns
    return tuple(rows[(first + turn) % len(rows)] for first in firsts for turn in range(turns))


@lru_cache(maxsize=4)
def _read(path: Path, stamp: int) -> tuple[Prompt, ...]:
    lines = read_sheet(path, [name.lower() for name in _PROMPT_COLUMNS])
    return tuple(
        Prompt(_tokens(one, _PROMPT_COLUMNS), _tokens(one, _ANSWER_COLUMNS)) for one in lines
    )


def _tokens(line: SheetRow, columns: tuple[str, ...]) -> int:
    cells = {name.lower(): cell for name, cell in line.cells.items()}
    cell = next((cells[name.lower()] for name in columns if name.lower() in cells), None)
    if not (isinstance(cell, float) and cell.is_integer() and 1 <= cell <= MOST_TOKENS):
        found = "is missing" if cell is None else f"is {cell!r}"
        cure = f"give a whole number from 1 to {MOST_TOKENS:,}"
        raise InputError(f"{line.place}: {columns[0]} {found}; {cure}")
    return int(cell)
