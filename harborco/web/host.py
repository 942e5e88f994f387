"""Plays a study in the server's event loop, and stands between its trials and the people that they ask."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

import orjson

from harborco.errors import HarborcoError, InputError
from harborco.files.text import printable
from harborco.store.layout import CallKey, Label, Result
from harborco.store.reader import StoredRun
from harborco.studies.plan import Plan, Trial, evenly
from harborco.studies.runner import Runner, RunOptions
from harborco.trials.session import Session

TICK_SECONDS = 0.2
"""How soon a change is noticed that no person caused, such as a model's move."""
Phase = Literal["queued", "playing", "paused", "failed", "over"]
_log = logging.getLogger(__name__)


class Refusal(HarborcoError):
    """An answer that was not taken. The message is for the person who gave it."""


@dataclass(eq=False)
class Asking:
    key: CallKey
    question: Any
    answer: "asyncio.Future[dict[str, Any]]" = field(default_factory=asyncio.Future)
    closed: asyncio.Event = field(default_factory=asyncio.Event)
    since: float = field(default_factory=time.monotonic)

    @property
    def step(self) -> str:
        """Sent back with a form, so that an answer can go only to the question that was on the page."""
        return f"{self.key.purpose}-{self.key.turn}"

    @property
    def minutes(self) -> int:
        return int(time.monotonic() - self.since) // 60


class Place(NamedTuple):
    """One person's part in one trial."""

    table: "Table"
    seat: str

    @property
    def asking(self) -> Asking | None:
        return self.table.asking.get(self.seat)


@dataclass(eq=False)
class Table:
    """A trial that has people in it."""

    number: int
    trial: Trial
    factors: dict[str, Label]
    phase: Phase = "queued"
    session: Session | None = None
    """While it is being played."""
    stored: Result = field(default_factory=Result)
    error: str | None = None
    asking: dict[str, Asking] = field(default_factory=dict)

    @property
    def setup(self) -> Any:
        return self.trial.planned.setup

    @property
    def is_negotiation(self) -> bool:
        return self.trial.planned.kind == "negotiation"

    @property
    def is_rated(self) -> bool:
        return self.trial.planned.kind == "ratings"

    @property
    def result(self) -> Result:
        return self.session.result if self.session else self.stored

    @property
    def places(self) -> list[Place]:
        if not self.is_negotiation:
            return [Place(self, "player")]
        return [Place(self, party) for party, seat in self.setup.speaking.items() if seat.agent == "human"]


class Host:
    def __init__(self, plan: Plan, folder: Path, options: RunOptions) -> None:
        self.plan, self.folder, self._options = plan, folder, replace(options, people=self)
        self.tables = {table.trial.id: table for table in _tables(plan)}
        if not self.tables:
            raise InputError(
                "This study has no seat for a person. Add `seats: {proposer: human}`, or use harborco run."
            )
        self.runner = Runner(plan, folder, self._options)
        self.trouble: str | None = None
        """Why every table stands still."""
        self.closing: Callable[[], bool] = lambda: False
        self._playing: asyncio.Task[None] | None = None
        self._changed, self._restarting = asyncio.Event(), asyncio.Lock()

    async def start(self) -> None:
        """Returns once the trials stand where they stood. Raises what keeps the study from starting."""
        self._playing = asyncio.create_task(self._play())
        while not (self._playing.done() or self.runner.progress.playing):
            await asyncio.sleep(0.01)
        if self._playing.done():
            self._playing.result()
        self._follow_all(afresh=True)

    async def stop(self, reason: str, hurried: Callable[[], bool] = lambda: False) -> None:
        """Waits for the calls in flight, which are paid for."""
        assert self._playing is not None
        self.trouble = self.trouble or reason
        self.runner.stop(reason)
        while not self._playing.done():
            if hurried():
                self._playing.cancel()
            await asyncio.wait([self._playing], timeout=TICK_SECONDS)

    async def retry(self) -> None:
        """As a restart of the server: every trial replays its journal, and those that failed go on."""
        async with self._restarting:
            await self.stop("Retrying.")
            if not self.closing():
                self.runner, self.trouble = Runner(self.plan, self.folder, self._options), None
                try:
                    await self.start()
                except HarborcoError as error:
                    self.trouble = str(error)

    async def ask(self, session: Session, key: CallKey, seat: str, question: Any) -> dict[str, Any]:
        table, asking = self.tables[session.trial], Asking(key, question)
        table.session, table.phase, table.asking[seat] = session, "playing", asking
        self._changed.set()
        try:
            return await asking.answer
        finally:
            table.asking.pop(seat, None)
            asking.closed.set()

    def awaited(self, place: Place, step: str) -> Asking:
        if place.table.phase in ("paused", "queued"):
            raise Refusal("That was not sent, because play is paused. Send it again when play goes on.")
        if not place.asking or place.asking.step != step or place.asking.answer.done():
            raise Refusal("That was not sent: it is not your turn, or this turn has been answered already.")
        return place.asking

    async def answer(self, place: Place, step: str, answer: dict[str, Any]) -> None:
        """Returns only once the answer is in the journal."""
        asking = self.awaited(place, step)
        del place.table.asking[place.seat]
        asking.answer.set_result(answer)
        await asking.closed.wait()  # the trial journals the answer before it next gives way
        self._changed.set()
        sql = "SELECT 1 FROM calls WHERE trial = ? AND turn = ? AND purpose = ?"
        if not list(self._stored.query(sql, place.table.trial.id, *asking.key[:2])):
            raise Refusal("That could not be saved, and play is paused. Send it again when play goes on.")

    async def wait_until(self, happened: Callable[[], bool], seconds: float) -> None:
        end = time.monotonic() + seconds
        while not (happened() or self.closing()) and time.monotonic() < end:
            self._changed.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), TICK_SECONDS)

    def follow(self, table: Table) -> None:
        """Notice at once if its trial has just ended, so that no page shows it in between."""
        if table.session and table.session not in self.runner.progress.playing:
            self._set(table, None)

    async def _play(self) -> None:
        run = asyncio.create_task(self.runner.run())
        try:
            while not run.done():
                await asyncio.wait([run], timeout=TICK_SECONDS)
                if self.runner.stopped and not self.trouble:
                    self.trouble = self.runner.stopped
                    _log.warning("All play is paused: %s", printable(self.trouble))
                self._follow_all()
            run.result()
        finally:
            run.cancel()
            await asyncio.wait([run])

    def _follow_all(self, afresh: bool = False) -> None:
        sessions = {session.trial: session for session in self.runner.progress.playing}
        for trial, table in self.tables.items():
            if afresh or table.session is not sessions.get(trial) or (self.trouble and table.phase == "queued"):
                self._set(table, sessions.get(trial))

    def _set(self, table: Table, session: Session | None) -> None:
        was_playing, table.session, table.error = table.session, session, None
        table.phase = "playing" if session else self._ending(table)
        if was_playing and table.error:
            _log.warning("Table %d has stopped. See the researcher's page. %s", table.number, printable(table.error))
        self._changed.set()

    def _ending(self, table: Table) -> Phase:
        sql = "SELECT status, fault, error, record, content FROM trials JOIN texts ON trial = id WHERE id = ?"
        if not (rows := list(self._stored.query(sql, table.trial.id))):
            return "paused" if self.trouble else "queued"
        [(status, fault, table.error, record, texts)] = rows
        table.stored = Result(orjson.loads(record), orjson.loads(texts))
        return "over" if status == "complete" else "paused" if fault in (None, "service") else "failed"

    @cached_property
    def _stored(self) -> StoredRun:
        return StoredRun(self.folder)


def _tables(plan: Plan) -> Iterator[Table]:
    cells = [cell for cell in plan.cells if any("human" in planned.agents for planned in cell.setups)]
    factors = {planned: cell.factors for cell in cells for planned in cell.setups}
    trials = (trial for trial in evenly(cells) if "human" in trial.planned.agents)
    return (Table(number, trial, factors[trial.planned]) for number, trial in enumerate(trials, 1))
