"""The servers' CPUs against the stored times of onnxruntime, with whole families left out."""

from collections.abc import Iterator

import numpy as np

from tools.refit import servers


def figures() -> Iterator[tuple[str, str, float, None]]:
    for precision in ("fp32", "int8"):
        errors = abs(np.expm1(servers.left_out(servers.stored(), precision)))
        check = f"A server's CPU in {precision} ({len(errors)} times)"
        yield check, "median", float(np.median(errors)), None
        yield check, "p90", float(np.quantile(errors, 0.9)), None
