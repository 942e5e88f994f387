"""Reading a run folder, which may still be running."""

import sqlite3
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, nullcontext
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import orjson
from pydantic import BaseModel

from harborco.errors import InputError
from harborco.store.layout import (
    ANSWERED,
    DATABASE,
    MEMO,
    SETTLED,
    CallKey,
    Label,
    Status,
    connect_to_read,
    judging_folders,
    storage_errors,
    stored_format,
    to_json,
)
from harborco.store.repeats import EarlierTexts

PartT = TypeVar("PartT", bound=BaseModel)

_TRIALS = """
SELECT plan.trial, cell, plan.setup, plan.repeat, coalesce(status, 'incomplete'), fault, error, coalesce(record, '{}'),
       kind, factors
FROM plan JOIN cells ON cell = number LEFT JOIN trials ON id = plan.trial"""
_SUPERSEDED = """
SELECT count(*) FROM (SELECT id FROM trials UNION SELECT trial FROM calls) WHERE id NOT IN (SELECT trial FROM plan)"""
_USAGE = "input_tokens, output_tokens, cached_tokens, reasoning_tokens, cost"
_SPEND = f"""
SELECT agent, count(*), sum(input_tokens), sum(output_tokens), sum(cached_tokens), sum(reasoning_tokens), sum(cost),
       count(*) - count(cost)
FROM (SELECT agent, {_USAGE} FROM calls UNION ALL SELECT agent, {_USAGE} FROM charges) GROUP BY agent"""
_DOCUMENTS = "SELECT id, content FROM documents WHERE id IN (SELECT value FROM json_each(?))"
_CALL_GROUPS = """
SELECT agent, json_extract(answer, '$.details.model'), count(*), min(time), max(time),
       json_extract(answer, '$.details.parameters')
FROM calls WHERE trial IN (SELECT trial FROM plan) GROUP BY 1, 2, 6 ORDER BY 1, 4"""


class StoredTrial(NamedTuple):
    """A trial of the current study. One that has not started is `incomplete`, with an empty record."""

    id: str
    cell: int
    setup: str
    repeat: int
    status: Status
    fault: str | None
    error: str | None
    record: dict[str, Any]
    kind: str
    factors: dict[str, Label]


class StoredCall(NamedTuple):
    key: CallKey
    agent: str
    request: dict[str, Any]
    """Its `messages` are (role, content)."""
    answer: dict[str, Any]
    starts: list[str]
    """Of each message, the part that recurs in many calls."""

    @property
    def exchange(self) -> list[tuple[str, str]]:
        """All that was sent and received, as (role, text). An answer that is not a model's reply is shown as JSON."""
        reasoning = [("reasoning", self.answer["reasoning"])] if self.answer.get("reasoning") else []
        sent = self.request["messages"] or ([("input", self.request["input"])] if "input" in self.request else [])
        return [*sent, *reasoning, ("reply", self.answer["text"] if "finish" in self.answer else to_json(self.answer))]


class Spend(NamedTuple):
    agent: str
    calls: int
    input_tokens: int
    output_tokens: int
    cached_tokens: int
    reasoning_tokens: int
    cost: float | None
    """US dollars, for the calls whose price is known."""
    unpriced: int
    """The number of the other calls."""


class CallGroup(NamedTuple):
    """Calls that were sent and served alike."""

    agent: str
    model: str | None
    """As the service named it."""
    calls: int
    first: float
    last: float
    parameters: dict[str, Any] | None
    """Those really sent, where they are on record."""


class FolderContents:
    """A folder that does not exist yet holds nothing."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def query(self, sql: str, *parameters: object) -> list[Any]:
        with storage_errors(self.folder):
            if not (self.folder / DATABASE).is_file():
                return []
            with closing(connect_to_read(self.folder)) as db:
                return db.execute(sql, parameters).fetchall() if stored_format(db, self.folder) else []

    def settled(self) -> set[str]:
        """The trials that running again leaves alone."""
        return {trial for (trial,) in self.query(SETTLED)}

    def answer_counts(self) -> dict[str, int]:
        """How many questions each trial has had answered, re-asks aside."""
        return dict(self.query(ANSWERED))

    def recall(self, key: str) -> Any:
        rows = self.query(MEMO, key)
        return orjson.loads(rows[0][0]) if rows else None


class StoredRun:
    """The trials are read once. Open the folder again to see what a running study has added."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._place = folder.resolve()  # a notebook may change its directory later
        if not (folder / DATABASE).is_file():
            lack = f"it has no {DATABASE}" if folder.exists() else "it does not exist"
            why = "it is a file" if folder.is_file() else lack
            raise InputError(f"{folder} is not a run folder: {why}. Name the folder that a run was saved in.")
        self._db: sqlite3.Connection | None = None
        self._setups: dict[str, dict[str, str]] = {}
        self._documents: dict[str, Any] = {}
        self._parsed: dict[tuple[str, type], Any] = {}
        with storage_errors(folder), closing(self._connect()) as db:
            if not stored_format(db, folder) or not db.execute("SELECT 1 FROM invocations").fetchone():
                raise InputError(f"{folder} holds no study yet")

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process sees the same trials as this one, even of a study that is still running."""
        return StoredRun, (self.folder,), {"trials": self.trials, "invocations": self.invocations}

    def _connect(self) -> sqlite3.Connection:
        return connect_to_read(self._place)

    def query(self, sql: str, *parameters: object) -> Iterator[Any]:
        with storage_errors(self.folder), nullcontext(self._db) if self._db else closing(self._connect()) as db:
            yield from db.execute(sql, parameters)

    @cached_property
    def invocations(self) -> list[dict[str, Any]]:
        rows = self.query("SELECT started, study, versions FROM invocations ORDER BY number")
        return [
            {"started": started, "study": orjson.loads(study), "versions": orjson.loads(versions)}
            for started, study, versions in rows
        ]

    @property
    def study(self) -> dict[str, Any]:
        """The current study, as resolved: at least its `name`."""
        study: dict[str, Any] = self.invocations[-1]["study"]
        return study

    @cached_property
    def trials(self) -> list[StoredTrial]:
        return self._select("ORDER BY position")

    def _select(self, clause: str, *parameters: object) -> list[StoredTrial]:
        levels = cache(orjson.loads)
        return [
            StoredTrial._make((*head, _compact(orjson.loads(record)), kind, levels(factors)))
            for *head, record, kind, factors in self.query(f"{_TRIALS} {clause}", *parameters)
        ]

    @cached_property
    def size(self) -> int:
        """The number of trials, without reading them."""
        return int(next(self.query("SELECT count(*) FROM plan"))[0])

    @cached_property
    def kinds(self) -> list[str]:
        if "trials" in vars(self):
            return list(dict.fromkeys(trial.kind for trial in self.trials))
        sql = "SELECT kind FROM plan JOIN cells ON cell = number GROUP BY kind ORDER BY min(position)"
        return [kind for (kind,) in self.query(sql)]

    def trials_of(self, kind: str) -> list[StoredTrial]:
        return [trial for trial in self.trials if trial.kind == kind]

    def trial(self, prefix: str) -> StoredTrial:
        """A trial by the start of its id."""
        found = self._select("WHERE instr(plan.trial, ?) = 1", prefix.strip().lower().encode(errors="replace").decode())
        if len(found) != 1:
            raise InputError(
                f'{len(found) or "no"} trials in {self.folder} have an id that starts with "{prefix}". '
                f"For the ids, run: harborco show {self.folder} --list"
            )
        return found[0]

    def first_trial(self, kinds: Sequence[str]) -> StoredTrial:
        """The first complete one, of the first of these kinds that has any. Failing that, the first of all."""
        for kind in kinds:
            if found := self._select("WHERE status = 'complete' AND kind = ? ORDER BY position LIMIT 1", kind):
                return found[0]
        return self._select("ORDER BY position LIMIT 1")[0]

    @cached_property
    def superseded(self) -> int:
        """How many trials are kept here that the current study no longer asks for."""
        return int(next(self.query(_SUPERSEDED))[0])

    def texts(self, trial: str) -> dict[str, Any]:
        rows = list(self.query("SELECT content FROM texts WHERE trial = ?", trial))
        return orjson.loads(rows[0][0]) if rows else {}

    def all_texts(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """The texts of the current study's trials that have any, in plan order, one trial in memory at a time."""
        for trial, content in self.query("SELECT trial, content FROM plan JOIN texts USING (trial) ORDER BY position"):
            yield trial, orjson.loads(content)

    def texts_of(self, trials: Iterable[str]) -> Iterator[tuple[str, dict[str, Any]]]:
        """The texts of those of these trials that have any, one trial in memory at a time."""
        sql = "SELECT trial, content FROM json_each(?) CROSS JOIN texts ON trial = value"
        for trial, content in self.query(sql, to_json(list(trials))):
            yield trial, orjson.loads(content)

    def shown_calls(self, trial: StoredTrial) -> list[StoredCall]:
        """What a participant typed before withdrawing stays in the journal, and is shown nowhere."""
        return self.calls(trial.id) if trial.record.get("left") != "withdrew" else []

    def calls(self, trial: str) -> list[StoredCall]:
        sql = "SELECT turn, purpose, attempt, agent, request, answer FROM calls WHERE trial = ? ORDER BY rowid"
        calls = [
            StoredCall(CallKey(*key), agent, orjson.loads(request), orjson.loads(answer), [])
            for *key, agent, request, answer in self.query(sql, trial)
        ]
        # Not through `document`: each trial can have starts of its own, such as personas, which would pile up there.
        wanted = list({start for call in calls for _, start, _ in call.request["messages"] if start})
        rows = self.query(_DOCUMENTS, to_json(wanted)) if wanted else ()
        starts = {start: orjson.loads(content) for start, content in rows}
        earlier = EarlierTexts()
        for call in calls:
            messages = [
                (role, starts.get(start, ""), earlier.unpack((role, start), rest))
                for role, start, rest in call.request["messages"]
            ]
            call.request["messages"] = [(role, start + rest) for role, start, rest in messages]
            call.starts.extend(start for _, start, _ in messages)
        return calls

    def call_groups(self) -> list[CallGroup]:
        """Of the current study's trials."""
        return [CallGroup._make((*head, sent and orjson.loads(sent))) for *head, sent in self.query(_CALL_GROUPS)]

    def spend(self) -> list[Spend]:
        """By agent, over every invocation, superseded trials included. The judges of this run follow."""
        judged = (row for folder in judging_folders(self._place) for row in FolderContents(folder).query(_SPEND))
        return [Spend(*row) for row in (*self.query(_SPEND), *judged)]

    def setup(self, setup: str) -> dict[str, Any]:
        """A setup's parts. Those at their default are absent."""
        return {name: self.document(document) for name, document in self._parts(setup).items()}

    def setups_of(self, kind: str) -> dict[str, dict[str, Any]]:
        """By id, in the study's order."""
        return {setup: self.setup(setup) for setup in dict.fromkeys(trial.setup for trial in self.trials_of(kind))}

    def part(self, setup: str, name: str, schema: type[PartT]) -> PartT:
        """One part of a setup, such as its game. Setups that share the part get the same object."""
        key = (self._parts(setup)[name], schema)
        if key not in self._parsed:
            self._parsed[key] = schema.model_validate(self.document(key[0]))
        part: PartT = self._parsed[key]
        return part

    def document(self, document: str) -> Any:
        if document not in self._documents:
            [(content,)] = self.query("SELECT content FROM documents WHERE id = ?", document)
            self._documents[document] = orjson.loads(content)
        return self._documents[document]

    def _parts(self, setup: str) -> dict[str, str]:
        """Whoever has read all trials will want all setups, which one query gives far sooner."""
        if setup not in self._setups:
            sql = "SELECT id, parts FROM setups"
            rows = self.query(sql) if "trials" in vars(self) else self.query(f"{sql} WHERE id = ?", setup)
            self._setups |= {name: orjson.loads(parts) for name, parts in rows}
        return self._setups[setup]


def _compact(record: dict[str, Any]) -> dict[str, Any]:
    """A record's lists repeat a few short texts, such as speakers and deals. Sharing them saves most of its memory."""
    for name, value in record.items():
        if isinstance(value, list) and value and isinstance(value[0], str):
            record[name] = [sys.intern(each) if type(each) is str else each for each in value]
    return record


@contextmanager
def kept_open(runs: Sequence[StoredRun]) -> Iterator[None]:
    """For many small queries. Otherwise each has its own connection, so that a loaded run holds no file open."""
    with ExitStack() as stack:
        for run in runs:
            stack.callback(setattr, run, "_db", run._db)
            with storage_errors(run.folder):
                run._db = stack.enter_context(closing(run._connect()))
        yield


def run_names(runs: Sequence[StoredRun]) -> list[str]:
    """Each folder's name, with as many of its parents as it takes to tell them all apart."""
    paths = [run.folder.resolve().parts for run in runs]
    if len(set(paths)) < len(paths):
        twice = next(run for run, path in zip(runs, paths, strict=True) if paths.count(path) > 1)
        raise InputError(f"{twice.folder} is named twice, and its trials would count twice")
    depth = 1
    while len({path[-depth:] for path in paths}) < len(paths):
        depth += 1
    return ["/".join(path[-depth:]) for path in paths]
