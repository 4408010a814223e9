"""A process's peak memory, on Linux."""

import re
from pathlib import Path


def own_peak_mb():
    """`ru_maxrss` will not do, as a new process inherits its parent's."""
    status = Path("/proc/self/status").read_text()
    return int(re.search(r"VmHWM:\s+(\d+) kB", status)[1]) * 1024 / 1e6
