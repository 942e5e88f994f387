"""The one writer of a run folder. Nothing that a trial did is ever deleted."""

import os
import platform
import sqlite3
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import orjson
from filelock import FileLock, Timeout

from harborco.errors import HarborcoError
from harborco.store.layout import (
    ANSWERED,
    DATABASE,
    FORMAT,
    MEMO,
    SCHEMA,
    SETTLED,
    CallKey,
    Label,
    Result,
    StorageError,
    TrialRow,
    digest,
    judging_folders,
    owning_run,
    storage_errors,
    stored_format,
    to_json,
)
from harborco.store.reader import FolderContents
from harborco.store.repeats import EarlierTexts

_SPENT = "SELECT (SELECT total(cost) FROM calls) + (SELECT total(cost) FROM charges)"
_SERVED_MODEL = """SELECT json_extract(answer, '$.details.model') AS model FROM plan CROSS JOIN calls USING (trial)
    WHERE +agent = ? AND model IS NOT NULL LIMIT 1"""
_UNPRICED = """SELECT agent, count(*), round(avg(input_tokens)), round(avg(output_tokens)), round(avg(cached_tokens))
    FROM {} WHERE cost IS NULL AND input_tokens + output_tokens GROUP BY agent"""
_BLOCK = bytes(2**16)


class PlanRow(NamedTuple):
    trial: str
    cell: int
    setup: str
    repeat: int


@contextmanager
def open_writer(folder: Path, has_budget: bool = False) -> Iterator["RunWriter"]:
    """Create or open a run folder, and hold its lock. The system frees the lock if the process dies.

    A run and its labels share one budget, so only one of them may spend under it at a time.
    """
    with ExitStack() as stack:
        with storage_errors(folder):
            folder.mkdir(parents=True, exist_ok=True)
            _lock(stack, folder / "run.lock", "is in use by another run. Wait for it, or use another --out.")
            if has_budget:
                _lock(
                    stack, owning_run(folder) / "budget.lock", "has another command spending its budget. Wait for it."
                )
            db = sqlite3.connect(folder / DATABASE, timeout=60)
            stack.callback(_close, db)
            if (found := stored_format(db, folder)) < FORMAT:  # a folder of format 1 is also one of format 2
                db.executescript(f"BEGIN; {'' if found else SCHEMA} PRAGMA user_version = {FORMAT}; COMMIT;")
            # With a write-ahead log, a commit survives kill -9 without waiting for the disk, and readers never block.
            db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
        yield RunWriter(folder, db)


def _lock(stack: ExitStack, file: Path, refusal: str) -> None:
    try:
        stack.enter_context(FileLock(file, blocking=False))
    except Timeout:
        raise HarborcoError(f"{file.parent} {refusal}") from None


def _close(db: sqlite3.Connection) -> None:
    """Fold the log back in, unless someone is reading: one plain file can be copied, and opened read-only."""
    with suppress(sqlite3.OperationalError):
        db.executescript("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE;")
    db.close()


class RunWriter:
    def __init__(self, folder: Path, db: sqlite3.Connection) -> None:
        self.folder = folder
        self._db, self._file = db, (folder / DATABASE).resolve()
        self._opened = self._file.stat()
        run = owning_run(folder)
        self._relatives = [FolderContents(each) for each in (run, *judging_folders(run)) if each != self._file.parent]
        self._text_ids: dict[str, str] = {}
        self._earlier: dict[str, EarlierTexts] = {}
        """For each trial in progress, what its next prompts may refer to."""
        self._make_room: Callable[[str], None] | None = None

    @contextmanager
    def reserve_disk_space(self, size: int, on_full: Callable[[str], None]) -> Iterator[None]:
        """Set disk space aside. If the disk fills, `on_full` is told, and the calls in flight get that space."""
        with ExitStack() as spare:

            def make_room(reason: str) -> None:
                spare.close()
                on_full(reason)

            with storage_errors(self.folder):
                file = spare.enter_context(tempfile.TemporaryFile(dir=self.folder, buffering=0))
                for _ in range(0, size, len(_BLOCK)):
                    file.write(_BLOCK)
            self._make_room = make_room
            yield
        self._make_room = None

    def _insist(self, write: Callable[[sqlite3.Connection], object]) -> None:
        """For what was paid for."""
        try:
            with self._transaction() as db:
                write(db)
        except StorageError as error:
            if self._make_room is None:
                raise
            self._make_room(str(error))
            with self._transaction() as db:
                write(db)
        if self._make_room and (reason := self.why_file_is_gone()):
            self._make_room(reason)

    def why_file_is_gone(self) -> str | None:
        """Why the run cannot go on, if its file is gone. SQLite would go on writing to a deleted one without a word."""
        with suppress(FileNotFoundError):
            if os.path.samestat(self._file.stat(), self._opened):
                return None
        return f"{self.folder} was deleted or moved during the run, so no more calls were made."

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with storage_errors(self.folder), self._db:
            yield self._db

    def save_study(self, study: Mapping[str, Any]) -> None:
        versions = {name: version(name) for name in ("harborco", "openai", "numpy")}
        row = (_now(), to_json(study), to_json(versions | {"python": platform.python_version()}))
        with self._transaction() as db:
            db.execute("INSERT INTO invocations VALUES (NULL, ?, ?, ?)", row)

    def save_setups(self, setups: Iterable[tuple[str, str, Mapping[str, Any]]]) -> None:
        """Each is an id, a kind and the setup's parts."""
        with self._transaction() as db:
            for setup, kind, parts in setups:
                documents = {name: self._document(part) for name, part in parts.items()}
                db.execute("INSERT OR IGNORE INTO setups VALUES (?, ?, ?)", (setup, kind, to_json(documents)))

    def save_plan(self, cells: Sequence[tuple[str, Mapping[str, Label]]], trials: Iterable[PlanRow]) -> None:
        """Replace the plan. Each cell is a kind and its factors, and is numbered by its position."""
        with self._transaction() as db:
            db.execute("DELETE FROM cells")
            db.execute("DELETE FROM plan")
            rows = ((number, kind, to_json(factors)) for number, (kind, factors) in enumerate(cells))
            db.executemany("INSERT INTO cells VALUES (?, ?, ?)", rows)
            db.executemany("INSERT INTO plan VALUES (NULL, ?, ?, ?, ?)", trials)

    def save_trials(self, trials: Iterable[TrialRow]) -> None:
        with self._transaction() as db:
            for trial in trials:
                self._earlier.pop(trial.id, None)
                record, texts = to_json(trial.result.record), to_json(trial.result.texts)
                row = (trial.id, trial.setup, trial.repeat, trial.status, trial.fault, trial.error, record)
                db.execute("INSERT OR REPLACE INTO trials VALUES (?, ?, ?, ?, ?, ?, ?)", row)
                db.execute("INSERT OR REPLACE INTO texts VALUES (?, ?)", (trial.id, texts))

    def settled(self) -> set[str]:
        """The trials that running again leaves alone."""
        return {trial for (trial,) in self._db.execute(SETTLED)}

    def save_call(
        self,
        trial: str,
        key: CallKey,
        request_hash: str,
        agent: str,
        request: Mapping[str, Any],
        answer: Mapping[str, Any],
        usage: Sequence[float | None] = (0, 0, 0, 0, None),
    ) -> None:
        """Journal an answer. A request's `messages` are (role, content, length of the prefix that recurs)."""
        earlier = EarlierTexts()

        def write(db: sqlite3.Connection) -> None:
            nonlocal earlier
            earlier, messages = self._earlier.get(trial, EarlierTexts()).copy(), []  # a failed write changes nothing
            for role, content, shared in request.get("messages", ()):
                start = self._text(content[:shared]) if shared else None
                messages.append((role, start, earlier.pack((role, start), content[shared:])))
            stored = to_json({**request, "messages": messages})
            row = (trial, *key, request_hash, agent, time.time(), *usage, to_json(answer), stored)
            db.execute("INSERT INTO calls VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)

        self._insist(write)
        self._earlier[trial] = earlier

    def answer_counts(self) -> dict[str, int]:
        """How many questions each trial has had answered, re-asks aside."""
        return dict(self._db.execute(ANSWERED))

    def result(self, trial: str) -> Result:
        sql = "SELECT record, content FROM trials JOIN texts ON trial = id WHERE id = ?"
        return Result(*map(orjson.loads, self._db.execute(sql, (trial,)).fetchone()))

    def answers(self, trial: str) -> dict[tuple[CallKey, str], dict[str, Any]]:
        """A trial's journalled answers, by key and request hash."""
        rows = self._db.execute("SELECT turn, purpose, attempt, hash, answer FROM calls WHERE trial = ?", (trial,))
        return {(CallKey(*key), request_hash): orjson.loads(answer) for *key, request_hash, answer in rows}

    def charge(self, agent: str, reason: str, usage: Sequence[float | None]) -> None:
        row = (agent, reason, *usage)
        self._insist(lambda db: db.execute("INSERT INTO charges VALUES (?, ?, ?, ?, ?, ?, ?)", row))

    def spent(self) -> float:
        """Dollars, over every invocation, with all that the run and its other labels may have cost."""
        return float(self._db.execute(_SPENT).fetchone()[0]) + self._spent_by_relatives

    @cached_property
    def _spent_by_relatives(self) -> float:
        billed = sum(dollars for folder in self._relatives for (dollars,) in folder.query(_SPENT))
        return float(billed + sum(folder.recall("unconfirmed dollars") or 0 for folder in self._relatives))

    def served_model(self, agent: str) -> str | None:
        """The name that the agent's server has given for its model in the current study's calls."""
        row = self._db.execute(_SERVED_MODEL, (agent,)).fetchone()
        return row[0] if row else None

    def unpriced(self) -> list[tuple[str, int, list[int]]]:
        """What was asked while no price was known: an agent, a number of calls and their mean token counts."""
        sql = " UNION ALL ".join(map(_UNPRICED.format, ("calls", "charges")))
        rows = [*self._db.execute(sql), *(row for folder in self._relatives for row in folder.query(sql))]
        return [(agent, count, list(map(int, tokens))) for agent, count, *tokens in rows]

    def remember(self, key: str, content: Any) -> None:
        self._insist(lambda db: db.execute("INSERT OR REPLACE INTO memos VALUES (?, ?)", (key, to_json(content))))

    def recall(self, key: str) -> Any:
        row = self._db.execute(MEMO, (key,)).fetchone()
        return orjson.loads(row[0]) if row else None

    def _document(self, content: Any) -> str:
        document = digest(content)
        self._db.execute("INSERT OR IGNORE INTO documents VALUES (?, ?)", (document, to_json(content)))
        return document

    def _text(self, text: str) -> str:
        """Commits at once, so that a later failed write cannot roll back a text that is remembered as stored."""
        if text not in self._text_ids:
            with self._db:
                document = self._document(text)
            self._text_ids[text] = document
        return self._text_ids[text]


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
