"""Lists the named datasets. It needs numpy only if some have been stored as files."""

from typing import Any

from profiler.base.errors import InputError
from profiler.datasets import registry


def list_datasets() -> list[dict[str, Any]]:
    """Describe each named dataset by its `name`, `rows`, `features`, `classes` and `where`.

    `where` is "bundled", the path of its file, or "absent". An absent dataset has its published
    counts. A file that cannot be read has None for its counts, and a `problem`.
    """
    stored = set(registry.stored_names()) - set(registry.BUNDLED)
    return [_stored(name) if name in stored else _published(name) for name in registry.all_names()]


def _published(name: str) -> dict[str, Any]:
    shape = registry.PUBLISHED[name]
    counts = {"rows": shape.rows, "features": shape.features, "classes": shape.classes}
    return {"name": name, **counts, "where": "bundled" if name in registry.BUNDLED else "absent"}


def _stored(name: str) -> dict[str, Any]:
    from profiler.datasets.loader import load_dataset

    where = str(registry.stored_path(name))
    unread = {"name": name, "rows": None, "features": None, "classes": None, "where": where}
    try:
        dataset = load_dataset(name)
    except InputError as error:
        return unread | {"problem": str(error)}
    return unread | {"rows": dataset.rows, "features": dataset.features, "classes": dataset.classes}
