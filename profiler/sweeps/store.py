"""Finished tasks on disk, so that an interrupted run loses only those in flight."""

import hashlib
import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cache
from importlib.metadata import version
from pathlib import Path

import devices
import protocol
from profiler.base.errors import InputError
from profiler.base.outputs import afterwards, write_file
from profiler.results.document import FILE_NAME as RESULTS_NAME
from profiler.results.document import Results
from profiler.scenario.schema import Scenario
from profiler.sweeps.inputs import input_digests
from profiler.sweeps.tasks import Outcome, Task

FILE_NAME = "cases.sqlite"
VERSION = 1
_REPLACED = "replaced results"
"""The fact that names the results.json which this run may replace. It stays until then."""
_FINISHED = "finished"
_DAMAGED = ("SQLITE_NOTADB", "SQLITE_CORRUPT")
_UNWRITABLE = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN")
_LIBRARIES = ("numpy", "scipy", "scikit-learn", "simpy")
"""Whose random numbers, arithmetic, datasets and order of events the rows depend on."""
_PRAGMAS = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
"""
_NEW_TABLES = f"""
BEGIN;
PRAGMA user_version = {VERSION};
DROP TABLE IF EXISTS run;
DROP TABLE IF EXISTS outcomes;
CREATE TABLE run (what TEXT PRIMARY KEY, digest TEXT);
CREATE TABLE outcomes (place INTEGER PRIMARY KEY, outcome BLOB, checksum INTEGER);
"""


@cache
def code_digest() -> str:
    """Differs between any two versions of Splitwatt's code, or of the libraries that matter."""
    digest = hashlib.sha256(repr([version(name) for name in _LIBRARIES]).encode())
    for folder in (devices.__path__[0], Path(__file__).parents[1], protocol.__path__[0]):
        for path in sorted(Path(folder).rglob("*.py")):
            if path.parent.name != "scenarios":
                digest.update(path.read_text(encoding="utf-8").encode())
    return digest.hexdigest()


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def fingerprint(mode: str, scenario: Scenario, tasks: list[Task]) -> dict[str, str]:
    """All that a run's rows depend on, by what to call it if it changes."""
    return {
        "mode, server or machine": _digest(mode),
        "scenario": _digest([scenario.to_dict(), [list(grid) for grid in scenario.sweep]]),
        "dataset or input file": _digest(input_digests(scenario, tasks)),
        "version of Splitwatt or its libraries": code_digest(),
    }


def _results_digest(content: str | bytes) -> str:
    """Of the scenario and the rows alone, since a report adds to the file."""
    try:
        document = json.loads(content)
        return _digest([document["mode"], document["scenario"], document["results"]])
    except (ValueError, LookupError, TypeError):
        return _digest(repr(content))


def _stored_digest(folder: Path) -> str | None:
    path = folder / RESULTS_NAME
    return _results_digest(path.read_bytes()) if path.exists() else None


def holds_other_results(folder: Path, results: Results) -> bool:
    """Whether the folder has a results.json with other rows than these."""
    stored = _stored_digest(folder)
    return stored is not None and stored != _results_digest(results.to_json())


class Store:
    """The outcomes of one run, by their place. While it is open, no other process can use it."""

    def __init__(
        self, folder: Path, run: dict[str, str], *, force: bool, resume_finished: bool
    ) -> None:
        self._folder = folder
        self._path = folder / FILE_NAME
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{folder}: cannot be made a folder: {error.strerror}") from None
        self._db: sqlite3.Connection | None = None
        try:
            with self._faults():
                try:
                    self._open(run, force, resume_finished)
                except sqlite3.DatabaseError as error:
                    if not (force and error.sqlite_errorname in _DAMAGED):
                        raise
                    self.close()
                    self._path.unlink()
                    self._open(run, force, resume_finished)
        except InputError:
            self.close()
            raise

    def _open(self, run: dict[str, str], force: bool, resume_finished: bool) -> None:
        results = self._folder / RESULTS_NAME
        if results.exists() and not (force or self._path.exists()):
            raise self._taken("results")
        db = sqlite3.connect(self._path, timeout=0)
        self._db = db
        db.executescript(_PRAGMAS)
        stored = _stored_digest(self._folder)
        if not force:
            if db.execute("SELECT 1 FROM sqlite_master").fetchone():
                if self._resumes(db, run, stored, resume_finished):
                    return
            elif stored:
                raise self._taken("results")
        facts = run | {_REPLACED: stored}
        with db:
            db.executescript(_NEW_TABLES)
            db.executemany("INSERT INTO run VALUES (?, ?)", facts.items())

    def _resumes(
        self, db: sqlite3.Connection, run: dict[str, str], stored: str | None, resume_finished: bool
    ) -> bool:
        """Whether the store is this run's. If it is another's, it must have nothing to lose."""
        if db.execute("PRAGMA user_version").fetchone() != (VERSION,):
            raise self._taken("results for another version of Splitwatt")
        facts = dict(db.execute("SELECT * FROM run"))
        is_own = stored is not None and stored == facts.get(RESULTS_NAME)
        changed = [what for what, digest in run.items() if facts.get(what) != digest]
        if not changed:
            if stored and not is_own and stored != facts.get(_REPLACED):
                raise self._taken(f"a {RESULTS_NAME} that this run did not write")
            if _FINISHED in facts and not resume_finished:
                raise self._taken("results")
            return True
        if db.execute("SELECT 1 FROM outcomes").fetchone():
            raise self._taken(f"results for another {changed[0]}")
        # If it finished with no outcome, every case failed, so nothing is lost.
        if stored and not is_own:
            raise self._taken("results")
        return False

    def outcomes(self) -> dict[int, Outcome]:
        """Damaged ones are left out, to be made again."""
        assert self._db
        with self._faults():
            rows = self._db.execute("SELECT place, CAST(outcome AS BLOB), checksum FROM outcomes")
            return {
                place: Outcome(*json.loads(data))
                for place, data, checksum in rows
                if data and zlib.crc32(data, place) == checksum
            }

    def add(self, outcomes: Iterable[tuple[int, Outcome]]) -> None:
        """Failed tasks are left out, to be tried again."""
        assert self._db
        with self._faults(), self._db:
            each = (
                (place, json.dumps(outcome).encode())
                for place, outcome in outcomes
                if not outcome.error
            )
            rows = ((place, data, zlib.crc32(data, place)) for place, data in each)
            self._db.executemany("INSERT OR REPLACE INTO outcomes VALUES (?, ?, ?)", rows)

    def finish(self, results: Results) -> None:
        """Write the results. They are recorded first, so that a run killed in between resumes."""
        assert self._db
        text = results.to_json()
        with self._faults(), self._db:
            facts = {_REPLACED: _stored_digest(self._folder), RESULTS_NAME: _results_digest(text)}
            self._db.executemany("INSERT OR REPLACE INTO run VALUES (?, ?)", facts.items())
        write_file(self._folder / RESULTS_NAME, text)
        afterwards(self._mark_finished)

    def _mark_finished(self) -> None:
        """This may come after the store was closed, as a command first writes its report."""
        self.close()
        with self._faults(), closing(sqlite3.connect(self._path, timeout=0)) as db, db:
            db.execute("INSERT OR REPLACE INTO run VALUES (?, '')", (_FINISHED,))

    def close(self) -> None:
        """Let other runs use the folder."""
        if self._db:
            self._db.close()

    def _taken(self, what: str) -> InputError:
        return InputError(
            f"{self._folder}: it already holds {what}; "
            "choose another folder, or replace them with --force"
        )

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(f"{error.filename}: cannot be used: {error.strerror}") from None
        except sqlite3.Error as error:
            if error.sqlite_errorname == "SQLITE_BUSY":
                raise InputError(
                    f"{self._folder}: another run is writing there; wait for it, or choose another"
                ) from None
            if error.sqlite_errorname.startswith(_UNWRITABLE):
                raise InputError(
                    f"{self._path}: cannot be written: {error}; check that the disk has room and "
                    "that you may write there, then run the command again"
                ) from None
            raise InputError(
                f"{self._path}: cannot be used ({error}); "
                "if it is damaged, start afresh with --force"
            ) from None
