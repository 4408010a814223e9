from collections.abc import Callable
from pathlib import Path

import pytest


@pytest.fixture
def write(tmp_path: Path) -> Callable[[str | bytes], str]:
    """Writes a new file, byte for byte, and gives its path."""

    def write(content: str | bytes) -> str:
        path = tmp_path / f"data{len(list(tmp_path.iterdir()))}.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return str(path)

    return write
