"""An audit as a table and sentences."""

from collections.abc import Iterator
from typing import NamedTuple

from profiler.audit.records import AuditDocument, StrategyScores
from profiler.report.terminal import Printed, Styled, table


class _MethodName(NamedTuple):
    header: str
    phrase: str


_METHODS = {
    "as_sent": _MethodName("one query,\nas sent", "from a single query, as it was sent"),
    "sorted": _MethodName("one query,\nsorted", "from a single query's sorted values"),
    "matched": _MethodName(
        "many,\nmatched", "by matching the columns of many queries to its sample's"
    ),
}


def audit_lines(document: AuditDocument) -> Iterator[Printed]:
    """Say what the server reads under each strategy, and what that means."""
    results = document["results"]
    yield (
        f"{document['dataset']}: {document['queries']:,} queries, "
        f"{document['keys']:,} keys, {document['encoding']}. "
        f"The server has {document['sample_rows']:,} other labelled rows, and no key.\n"
    )
    methods = [method.header for method in _METHODS.values()]
    headers = ["strategy", *methods, "best", "95%\ninterval", "repeats\nspotted"]
    yield table(headers, map(_line, results), title="Labels that the server gets right")
    yield (
        f"\nAlways guessing the most common label gets {_share(results[0]['majority_rate'])}. "
        f"Seeing the plain rows gets {_share(results[0]['plaintext_accuracy'])}."
    )
    for row in results:
        yield f"{row['strategy']}: {' '.join(_sentences(row))}"
    yield Styled("A server with better methods or more queries may learn more.", "dim")


def _share(share: float) -> str:
    return f"{share:.1%}"


def _line(row: StrategyScores) -> list[str]:
    best = _share(row["label_accuracy"])
    if row["ci95"] is None or row["repeats"] is None:
        return [row["strategy"], *["-"] * len(_METHODS), best, "-", "-"]
    methods = [_share(row["methods"][method]["accuracy"]) for method in _METHODS]
    low, high = row["ci95"]
    interval = f"{100 * low:.1f}-{_share(high)}"
    return [row["strategy"], *methods, best, interval, _share(row["repeats"]["linked"])]


def _sentences(row: StrategyScores) -> Iterator[str]:
    repeats = row["repeats"]
    if row["best_method"] is None or repeats is None:
        yield "Nothing is sent, so the server can only guess."
        return
    accuracy = _share(row["label_accuracy"])
    if row["beats_chance"]:
        how = _METHODS[row["best_method"]].phrase
        yield f"The server reads {accuracy} of the labels, {how}."
    else:
        yield (
            "No method reads labels better than guessing, "
            f"as far as this many queries can show ({accuracy})."
        )
    if row["strategy"] == "server":
        yield "It also holds the model, so it knows every answer that the device gets."
    if row["positions_found"] is not None:
        yield f"It finds the true place of {_share(row['positions_found'])} of the values."
    chance = f"by chance, {_share(repeats['chance'])}"
    if repeats["beats_chance"]:
        linked = _share(repeats["linked"])
        yield f"It spots {linked} of the records that are sent again ({chance})."
    else:
        yield f"Records that are sent again are spotted no better than {chance}."
