"""A decision in a terminal: the advice, the table, the rule, and who fails."""

from rich.console import Console

from profiler.present.advice.decision import advice_for_decision
from profiler.present.findings.decision import PLAN_HEADERS, failures, plan_rows, rule_lines
from profiler.present.terminal.advice import show_advice
from profiler.present.terminal.layout import say, table
from profiler.results.decision import Decision


def show_decision(console: Console, decision: Decision, *, details: bool = False) -> None:
    """Print the answer first. The rule is part of it where no single strategy will do."""
    show_advice(console, advice_for_decision(decision))
    headers = [header.replace(" ", "\n", 1) for header in PLAN_HEADERS]
    console.print()
    console.print(table(headers, plan_rows(decision)))
    passages = {
        "The rule": rule_lines(decision) if details or not decision["choice"] else [],
        "Who fails": failures(decision) if details else [],
    }
    for title, lines in passages.items():
        if lines:
            console.print()
            say(console, title, style="bold")
        for line in lines:
            say(console, line, 2)
