"""The counts that Splitwatt takes from the ONNX graphs of networks whose times are published.

Counting them takes minutes, so `python -m tools.refit.graphs` stores the counts beside this file.
"""

import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

from protocol import Work
from protocol.layered.model import Binding, total
from tools.refit.reference import SHARED, STORED_COUNTS, table

_COUNTS = (
    "kernel_macs",
    "kernel_depthwise",
    "kernel_grouped",
    "kernel_dense",
    "kernel_weights",
    "kernel_outputs",
    "kernel_dense_outputs",
    "kernel_streamed",
    "kernel_heads",
)


def counted(shared: Path, graph: str) -> Work:
    """The kernels' counts of one graph, as Splitwatt takes them today."""
    from protocol.layered.onnx.reader import read_bound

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
    STORED_COUNTS.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    store(SHARED)
