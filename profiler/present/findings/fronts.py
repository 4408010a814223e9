"""A front of accuracy against cost as a table and a sentence, for the terminal and the report alike."""

from profiler.present.findings import numbers
from profiler.results.findings import Front, FrontPoint
from profiler.results.metrics import DECIDING, JUDGED

FRONT_HEADERS = (
    "strategy",
    "threshold",
    "by server",
    "accuracy",
    *(metric.heading for metric in JUDGED),
    "result",
)


def front_rows(front: Front) -> list[list[str]]:
    """Write a row for each strategy, and for each threshold that is on a front or is the best."""
    shown = [
        point
        for point in front["points"]
        if point["threshold"] is None or point["on_front"] or point == front["best"]
    ]
    rows = []
    for point in sorted(shown, key=lambda point: point["accuracy"] or 0):
        threshold = numbers.BLANK if point["threshold"] is None else f"{point['threshold']:.12g}"
        shares = [numbers.percent(point["offloaded"]), numbers.percent(point["accuracy"])]
        figures = [numbers.figure(metric, metric.of_cut(point)) for metric in JUDGED]
        rows.append([point["strategy"], threshold, *shares, *figures, _result(front, point)])
    return rows


def front_sentence(front: Front) -> str:
    """Say which point meets the budget on the least energy, and how far to trust that."""
    best = front["best"]
    basis = f"Accuracy is over {front['inputs']:,} inferences on held-out rows"
    if all(point["passes"] is None for point in front["points"]):
        return f"{basis}. Set require.accuracy to be told how to reach it on the {DECIDING.best}."
    if best is None:
        return f"No strategy or threshold meets the budget. {basis}."
    if best["threshold"] is None:
        return f"{best['strategy']} meets the budget on the {DECIDING.best}. {basis}."
    return (
        f"cascade with options.cascade.threshold={best['threshold']:.12g} meets the budget "
        f"on the {DECIDING.best}: it is {numbers.percent(best['accuracy'])} accurate, and asks the server "
        f"about {numbers.percent(best['offloaded'])} of the inputs. {basis}, which also chose that "
        "threshold, so leave a margin."
    )


def _result(front: Front, point: FrontPoint) -> str:
    if point["problems"]:
        return ", ".join(point["problems"])
    if point == front["best"]:
        return f"passes on {DECIDING.best}"
    marks = [] if point["passes"] is None else ["passes" if point["passes"] else "fails"]
    if not point["on_front"]:
        marks.append("another is as accurate for less")
    return ", ".join(marks)
