"""Finished tasks on disk, so that an interrupted run loses only those in flight."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import devices
import profiler
import protocol
from profiler.errors import InputError
from profiler.modes.tasks import Outcome, Task
from profiler.results import FILE_NAME as RESULTS_NAME
from profiler.scenario.schema import Scenario
from profiler.sweeps.inputs import input_digests

FILE_NAME = "cases.sqlite"
VERSION = 1


@cache
def code_digest() -> str:
    """Differs between any two versions of Splitwatt, whatever their numbers say."""
    digest = hashlib.sha256()
    for package in (devices, profiler, protocol):
        for path in sorted(Path(str(package.__file__)).parent.rglob("*.py")):
            if path.parent.name != "scenarios":
                digest.update(path.read_text(encoding="utf-8").encode())
    return digest.hexdigest()


def fingerprint(mode: str, scenario: Scenario, tasks: list[Task]) -> dict[str, str]:
    """All that a run's rows depend on, by what to call it if it changes."""

    def digest(value: object) -> str:
        return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()

    return {
        "mode or server": mode,
        "scenario": digest([scenario.to_dict(), [list(grid) for grid in scenario.sweep]]),
        "dataset or input file": digest(input_digests(scenario, tasks)),
        "version of Splitwatt": code_digest(),
    }


class Store:
    """Holds the outcomes of one run, by their place in it. While it is open, no other process can use the folder."""

    def __init__(self, folder: Path, run: dict[str, str], *, force: bool, resume_finished: bool) -> None:
        self._folder, self._path = folder, folder / FILE_NAME
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{folder}: cannot be made a folder: {error.strerror}") from None
        self._db: sqlite3.Connection | None = None
        try:
            with self._faults():
                self._open(run, force, resume_finished)
        except InputError:
            self.close()
            raise

    def _open(self, run: dict[str, str], force: bool, resume_finished: bool) -> None:
        finished = (self._folder / RESULTS_NAME).exists()
        if finished and not force and not (resume_finished and self._path.exists()):
            raise self._taken("results")
        db = self._db = sqlite3.connect(self._path, timeout=0)
        db.executescript("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
        with db:
            db.execute("CREATE TABLE IF NOT EXISTS run (version INTEGER, fingerprint TEXT)")
            db.execute("CREATE TABLE IF NOT EXISTS outcomes (place INTEGER PRIMARY KEY, outcome TEXT)")
            version, stored = db.execute("SELECT version, fingerprint FROM run").fetchone() or (VERSION, "{}")
            changed = [what for what, digest in run.items() if json.loads(stored).get(what) != digest]
            if force or changed or version != VERSION:
                if not force and (finished or db.execute("SELECT 1 FROM outcomes").fetchone()):
                    raise self._taken(f"results for another {changed[0] if changed else 'version of Splitwatt'}")
                db.execute("DELETE FROM outcomes")
                db.execute("DELETE FROM run")
                db.execute("INSERT INTO run VALUES (?, ?)", (VERSION, json.dumps(run)))
                (self._folder / RESULTS_NAME).unlink(missing_ok=True)

    def outcomes(self) -> dict[int, Outcome]:
        assert self._db
        with self._faults():
            return {place: Outcome(*json.loads(text)) for place, text in self._db.execute("SELECT * FROM outcomes")}

    def add(self, outcomes: Iterable[tuple[int, Outcome]]) -> None:
        """Failed tasks are left out, to be tried again."""
        assert self._db
        with self._faults(), self._db:
            rows = ((place, json.dumps(outcome)) for place, outcome in outcomes if not outcome.error)
            self._db.executemany("INSERT OR REPLACE INTO outcomes VALUES (?, ?)", rows)

    def close(self) -> None:
        if self._db:
            self._db.close()

    def _taken(self, what: str) -> InputError:
        return InputError(
            f"{self._folder}: it already holds {what}; choose another folder, or replace them with --force"
        )

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            if error.sqlite_errorname == "SQLITE_BUSY":
                raise InputError(
                    f"{self._folder}: another run is writing there; wait for it, or choose another"
                ) from None
            raise InputError(
                f"{self._path}: cannot be used ({error}); if it is damaged, delete it to start afresh"
            ) from None
