"""Published times of networks whose ONNX graphs we have, with the counts that Splitwatt takes.

Counting them takes minutes, so `python -m tools.refit.graphs` stores the counts beside this file.
"""

import csv
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

from protocol import Work
from protocol.layered.model import Binding, total
from tools.refit.reference import SHARED, Run, Setting, table

_STORED = Path(__file__).with_name("graph-counts.csv")
_COUNTS = (
    "kernel_macs",
    "kernel_depthwise",
    "kernel_grouped",
    "kernel_dense",
    "kernel_weights",
    "kernel_outputs",
    "kernel_dense_outputs",
)


def stored_counts() -> dict[str, Work]:
    """By graph."""
    with _STORED.open() as file:
        rows = list(csv.DictReader(file))
    return {row["graph"]: Work(**{name: float(row[name]) for name in _COUNTS}) for row in rows}


def runs(shared: Path) -> list[Run]:
    """No rate is fitted to these. Some are from other runtimes, or of units with derived rates."""
    counts = stored_counts()
    found = []
    for row in table(shared, "graph_latency"):
        run = Run(
            source=row["source"],
            model=row["graph"],
            family=row["family"],
            setting=Setting(row["device"], row["unit"], row["precision"]),
            cores=row["threads"] and f"{float(row['threads']):.0f}large",
            work=counts[row["graph"]],
            seconds=float(row["latency_s"]),
        )
        found.append(run)
    return found


def counted(shared: Path, graph: str) -> Work:
    """The kernels' counts of one graph, as Splitwatt takes them today."""
    from protocol.layered.onnx_model import read_bound

    archive = shared / "reference" / "phones" / "graphs.tar.xz"
    with tarfile.open(archive) as graphs, TemporaryDirectory() as folder:
        path = Path(folder) / f"{graph}.onnx"
        path.write_bytes(graphs.extractfile(path.name).read())
        model = read_bound(path, Binding(), {})
    whole = total([layer.on_device for layer in model.layers])
    return Work(**{name: round(getattr(whole, name)) for name in _COUNTS})


def store(shared: Path) -> None:
    lines = [",".join(["graph", *_COUNTS])]
    for graph in sorted({row["graph"] for row in table(shared, "graph_latency")}):
        work = counted(shared, graph)
        lines.append(",".join([graph, *(str(getattr(work, name)) for name in _COUNTS)]))
    _STORED.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    store(SHARED)
