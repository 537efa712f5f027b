"""A study's results in SQLite. docs/studies.md describes the format."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from pycore.schema import Ints
from weka_bridge.dataset import Positive
from weka_bridge.errors import InputError
from weka_bridge.measures.positive import rarer_of_two
from weka_bridge.progress import note
from weka_bridge.run.outcome import Outcome, Truth
from weka_bridge.study.definition import Place

FILE_NAME = "results.sqlite"
FORMAT_VERSION = 2
APPLICATION_ID = int.from_bytes(b"wkbr")

_FORMAT_1 = f"""
BEGIN IMMEDIATE;
CREATE TABLE study (description TEXT NOT NULL);
CREATE TABLE plan (
    dataset INTEGER, condition INTEGER, learner INTEGER, run INTEGER, fold INTEGER,
    fold_key TEXT NOT NULL, job_key TEXT NOT NULL,
    PRIMARY KEY (dataset, condition, learner, run, fold)
) WITHOUT ROWID;
CREATE TABLE folds (
    key TEXT PRIMARY KEY, n_train INTEGER NOT NULL,
    rows BLOB, actual BLOB, weights BLOB, gaps BLOB, train_class_weights BLOB
);
CREATE TABLE jobs (key TEXT PRIMARY KEY, error TEXT, details TEXT NOT NULL, probabilities BLOB);
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = 1;
COMMIT;
"""
_TABLES_OF_FORMAT_2 = (
    "groups (dataset INTEGER PRIMARY KEY, numbers BLOB NOT NULL)",
    "shuffles (fold INTEGER PRIMARY KEY, fold_key TEXT NOT NULL, job_key TEXT NOT NULL)",
)
_ARRAYS = {
    "rows": "<i4",
    "actual": "<i4",
    "weights": "<f8",
    "gaps": "<i4",
    "train_class_weights": "<f8",
}
_DETAILS = (
    "fit_seconds",
    "predict_seconds",
    "fit_cpu_seconds",
    "predict_cpu_seconds",
    "model_size",
    "model_unit",
    "statistics",
    "notes",
)
NOT_RUN = "Not run yet. Run the same command again to finish it."

StoredFold = tuple[int, int, Truth, Outcome]  # with its run and its number in that run


class Store:
    """Results are kept by key for good; the plan says which ones the present study uses."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    @contextmanager
    def new_plan(self) -> Iterator[None]:
        """Replace the plan whole or not at all."""
        with self._db:
            for table in ("plan", "groups", "shuffles"):
                self._db.execute(f"DELETE FROM {table}")
            yield

    def plan_fold(
        self, place: tuple[int, int, int, int], key: str, truth: Truth, job_keys: Sequence[str]
    ) -> None:
        """`place` is (dataset, condition, run, fold); there is a job key for each learner."""
        self._keep(key, truth)
        rows = [(*place[:2], n, *place[2:], key, job) for n, job in enumerate(job_keys)]
        self._db.executemany("INSERT INTO plan VALUES (?, ?, ?, ?, ?, ?, ?)", rows)

    def plan_groups(self, dataset: int, groups: Ints) -> None:
        blob = groups.astype("<i4").tobytes()
        self._db.execute("INSERT INTO groups VALUES (?, ?)", (dataset, blob))

    def plan_shuffles(self, about: dict[str, Any], folds: Iterable[tuple[str, Truth, str]]) -> None:
        """Each of the stacked folds has its own key, its truth and its job's key."""
        with self._db:
            for number, (key, truth, job_key) in enumerate(folds, start=1):
                self._keep(key, truth)
                self._db.execute("INSERT INTO shuffles VALUES (?, ?, ?)", (number, key, job_key))
            self.set_description(self.description | {"shuffles": about})

    def _keep(self, key: str, truth: Truth) -> None:
        blobs = [getattr(truth, name).astype(kind).tobytes() for name, kind in _ARRAYS.items()]
        self._db.execute(
            "INSERT OR IGNORE INTO folds VALUES (?, ?, ?, ?, ?, ?, ?)", (key, truth.n_train, *blobs)
        )

    def set_description(self, description: dict[str, Any]) -> None:
        self._db.execute("DELETE FROM study")
        self._db.execute("INSERT INTO study VALUES (?)", (json.dumps(description, default=str),))
        vars(self).pop("description", None)

    @cached_property
    def description(self) -> dict[str, Any]:
        row = self._db.execute("SELECT description FROM study").fetchone()
        if row is None:
            raise sqlite3.DatabaseError("it holds no study yet")
        study = json.loads(row[0])
        return study if "seed" in study else self._from_format_1(study)

    def _from_format_1(self, study: dict[str, Any]) -> dict[str, Any]:
        """Its data was never checked. Its positive class is the one that would be chosen now."""
        for d, data in enumerate(study["datasets"]):
            data |= {"options": {}, "findings": None, "gap_map": None, "positive": None}
            _, _, truth, _ = next(self._folds(*_of_cell((d, 0, 0)), d, data))
            tested = np.bincount(truth.actual + 1, truth.weights, len(data["labels"]) + 1)[1:]
            if positive := rarer_of_two(data["labels"], truth.train_class_weights + tested):
                data["positive"] = asdict(positive)
        return study | {"seed": 1, "mask_seed": 1, "shuffles": None}

    def unfinished(self) -> dict[Place, str]:
        """The key of each missing or failed job."""
        rows = self._db.execute(
            """SELECT dataset, condition, run, fold, learner, job_key
               FROM plan LEFT JOIN jobs ON job_key = key WHERE key IS NULL OR error IS NOT NULL"""
        )
        return {Place(*place): key for *place, key in rows}

    def put(self, key: str, outcome: Outcome) -> None:
        """Commit one job."""
        details = json.dumps({name: getattr(outcome, name) for name in _DETAILS})
        chances = outcome.probabilities
        blob = None if chances is None else chances.astype("<f8").tobytes()
        with self._db:
            self._db.execute(
                "INSERT OR REPLACE INTO jobs VALUES (?, ?, ?, ?)",
                (key, outcome.error, details, blob),
            )

    def folds(self, cell: tuple[int, int, int]) -> Iterator[StoredFold]:
        """In order, for a (dataset, condition, learner)."""
        return self._folds(*_of_cell(cell), cell[0], self.description["datasets"][cell[0]])

    def shuffled_folds(self) -> Iterator[StoredFold]:
        return self._folds(
            "(SELECT 1 AS run, * FROM shuffles)", (), 0, self.description["datasets"][0]
        )

    def _folds(
        self, planned: str, values: Sequence[int], dataset: int, data: dict[str, Any]
    ) -> Iterator[StoredFold]:
        labels, positive = data["labels"], data["positive"] and Positive(**data["positive"])
        as_is = bool(data["options"].get("as_is"))
        row = self._db.execute("SELECT numbers FROM groups WHERE dataset = ?", [dataset]).fetchone()
        for run, fold, n_train, *blobs, error, details, chances in self._db.execute(
            f"""SELECT run, fold, n_train, {", ".join(_ARRAYS)}, error, details, probabilities
                FROM {planned} JOIN folds ON fold_key = folds.key
                LEFT JOIN jobs ON job_key = jobs.key ORDER BY run, fold""",
            values,
        ):
            arrays: dict[str, Any] = {
                name: np.frombuffer(blob, kind)
                for (name, kind), blob in zip(_ARRAYS.items(), blobs, strict=True)
            }
            groups = row and np.frombuffer(row[0], "<i4")[arrays["rows"]]
            truth = Truth(
                tuple(labels),
                n_train=n_train,
                groups=groups,
                positive=positive,
                as_is=as_is,
                **arrays,
            )
            outcome = (
                Outcome(None, error, **json.loads(details)) if details else Outcome(None, NOT_RUN)
            )
            if not outcome.error:
                matrix = np.frombuffer(chances, "<f8").reshape(len(truth.rows), len(labels))
                outcome = replace(outcome, probabilities=matrix)
            yield run, fold, truth, outcome


def _of_cell(cell: tuple[int, int, int]) -> tuple[str, Sequence[int]]:
    return "(SELECT * FROM plan WHERE (dataset, condition, learner) = (?, ?, ?))", cell


@contextmanager
def reading(folder: Path) -> Iterator[Store]:
    """One consistent view, even while a batch runs."""
    path = folder / FILE_NAME
    if not path.is_file():
        raise InputError(
            folder, f"there is no {FILE_NAME} here. Name a folder that batch or compare -o wrote."
        )
    with _explained(path), closing(sqlite3.connect(path, timeout=60)) as db:
        db.execute("BEGIN")
        if _format_of(db, path) == 1:  # the file stays as it is, and may be read-only
            for table in _TABLES_OF_FORMAT_2:
                db.execute(f"CREATE TEMP TABLE {table}")
        yield Store(db)


@contextmanager
def writing(folder: Path) -> Iterator[Store]:
    """The only writer: a second batch on the folder waits for the first."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / FILE_NAME
    with _explained(path), _turn(folder), closing(sqlite3.connect(path, timeout=60)) as db:
        if db.execute("SELECT count(*) FROM sqlite_master").fetchone() == (0,):
            db.executescript(_FORMAT_1)
        if _format_of(db, path) == 1:
            tables = "".join(f"CREATE TABLE {table};" for table in _TABLES_OF_FORMAT_2)
            db.executescript(f"BEGIN IMMEDIATE; {tables} PRAGMA user_version = 2; COMMIT;")
        # With a write-ahead log, a commit survives kill -9 without waiting for the disk.
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = NORMAL")
        yield Store(db)
        with suppress(sqlite3.OperationalError):  # a reader has it open
            db.execute("PRAGMA busy_timeout = 0")
            db.execute("PRAGMA journal_mode = DELETE")  # one file, which opens read-only too


@contextmanager
def _turn(folder: Path) -> Iterator[None]:
    """The system frees this lock when its process dies."""
    lock = FileLock(folder / ".lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        note(f"Another batch is running in {folder}. Waiting for it to end.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _format_of(db: sqlite3.Connection, path: Path) -> int:
    (application,), (version,) = (
        db.execute(f"PRAGMA {name}").fetchone() for name in ("application_id", "user_version")
    )
    if application != APPLICATION_ID:
        raise InputError(path, "this is not a store of study results. Choose another folder.")
    if version > FORMAT_VERSION:
        raise InputError(
            path,
            f"it has format {version}, newer than this release's {FORMAT_VERSION}. "
            "Upgrade weka-bridge.",
        )
    return version


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise InputError(
            path,
            f"{error}. Check the disk's free space and your permissions, then run the same "
            "command again; finished jobs are kept.",
        ) from None
    except sqlite3.DatabaseError as error:
        raise InputError(
            path, f"{error}. Run the batch again, in a new folder if need be."
        ) from None
