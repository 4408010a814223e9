"""A run's answer in a terminal: the advice, and then one table or every detail."""

from collections.abc import Sequence

from rich.console import Console

from profiler.present.advice.sweep import advice_for_run
from profiler.present.findings.cases import Wording
from profiler.present.findings.verdicts import heading_of
from profiler.present.terminal.advice import show_advice
from profiler.present.terminal.details import show_details
from profiler.present.terminal.layout import paragraph
from profiler.present.terminal.summary import show_summary
from profiler.results.document import Results, subject_key
from profiler.scenario.schema import Scenario
from profiler.studies.judging.recommending import Recommendation

_MOST_FLIPS = 2


def show_results(
    console: Console,
    results: Results,
    scenario: Scenario,
    found: Sequence[Recommendation],
    *,
    details: bool = False,
) -> None:
    """Print the answer first. `found` has the recommendation for each case."""
    wording = Wording(scenario)
    show_advice(console, advice_for_run(results, found, wording))
    if details:
        console.print()
        show_details(console, results, scenario)
        return
    if found:
        caption = f"{heading_of(results, scenario)}. For each inference:"
        show_summary(console, found, wording, caption)
    # Crossovers are short enough only if they are those of one case and dataset.
    if len(set(map(subject_key, results.crossovers))) == 1:
        flips = [flip for flip in results.crossovers if flip["at"] is not None]
        for passage in wording.crossovers(flips, brief=True):
            paragraph(console, " ".join(passage.sentences[:_MOST_FLIPS]))
