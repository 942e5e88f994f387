"""Plays a study in the server's event loop, and passes questions and answers between its trials and people."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import orjson

from harborco.errors import HarborcoError, InputError
from harborco.files.text import printable
from harborco.store.layout import CallKey, Result
from harborco.store.reader import StoredRun
from harborco.studies.plan import Plan, evenly
from harborco.studies.runner import Runner, RunOptions
from harborco.trials.session import Session
from harborco.web.rooms import HostedKind, PendingQuestion, Phase, Place, Refusal, Room

TICK_SECONDS = 0.2
"""How often the host looks for changes that no person caused, such as a model's move."""
_log = logging.getLogger(__name__)


class Host:
    """Runs a plan, with a room for each trial that has people in it. Those trials ask their people through it."""

    def __init__(self, plan: Plan, folder: Path, options: RunOptions, kinds: Mapping[str, HostedKind]) -> None:
        self.plan, self.folder, self._options = plan, folder, replace(options, people=self)
        self.rooms = {room.trial.id: room for room in _rooms(plan, kinds)}
        if not self.rooms:
            raise InputError(
                "This study has no seat for a person. Add `seats: {proposer: human}`, or use harborco run."
            )
        self.runner = Runner(plan, folder, self._options)
        self.pause_reason: str | None = None
        """Why all play is paused, or None while it goes on."""
        self.closing: Callable[[], bool] = lambda: False
        """Says whether the server is shutting down."""
        self._playing: asyncio.Task[None] | None = None
        self._changed, self._restarting = asyncio.Event(), asyncio.Lock()

    async def start(self) -> None:
        """Start playing, and return once the trials have replayed their journals. Raise if the study cannot start."""
        self._playing = asyncio.create_task(self._play())
        while not (self._playing.done() or self.runner.progress.playing):
            await asyncio.sleep(0.01)
        if self._playing.done():
            self._playing.result()
        self._update_rooms(afresh=True)

    async def stop(self, reason: str, hurried: Callable[[], bool] = lambda: False) -> None:
        """Stop playing. The calls in flight are paid for, so they are waited for until `hurried` returns true."""
        assert self._playing is not None
        self.pause_reason = self.pause_reason or reason
        self.runner.stop(reason)
        while not self._playing.done():
            if hurried():
                self._playing.cancel()
            await asyncio.wait([self._playing], timeout=TICK_SECONDS)

    async def retry(self) -> None:
        """Stop and start again, as after a restart. Every trial replays its journal, and those that failed go on."""
        async with self._restarting:
            await self.stop("Retrying.")
            if not self.closing():
                self.runner, self.pause_reason = Runner(self.plan, self.folder, self._options), None
                try:
                    await self.start()
                except HarborcoError as error:
                    self.pause_reason = str(error)

    async def ask(self, session: Session, key: CallKey, seat: str, question: Any) -> dict[str, Any]:
        """Show a trial's question to the person in this seat, and wait for their answer."""
        room, asking = self.rooms[session.trial], PendingQuestion(key, question)
        room.session, room.phase = session, "playing"
        room.asking[seat] = asking
        self._changed.set()
        try:
            return await asking.answer
        finally:
            room.asking.pop(seat, None)
            asking.closed.set()

    def pending_question(self, place: Place, step: str) -> PendingQuestion:
        """Return the question named `step` if it waits for this person's answer, and otherwise raise a `Refusal`."""
        if place.room.phase in ("paused", "queued"):
            raise Refusal("That was not sent, because play is paused. Send it again when play goes on.")
        if not place.asking or place.asking.step != step or place.asking.answer.done():
            raise Refusal("That was not sent: it is not your turn, or this turn has been answered already.")
        return place.asking

    async def answer(self, place: Place, step: str, answer: dict[str, Any]) -> None:
        """Give a person's answer to their trial, and return only once it is in the journal."""
        asking = self.pending_question(place, step)
        del place.room.asking[place.seat]
        asking.answer.set_result(answer)
        await asking.closed.wait()  # The trial journals the answer before it next yields to the event loop.
        self._changed.set()
        sql = "SELECT 1 FROM calls WHERE trial = ? AND turn = ? AND purpose = ?"
        if not list(self._stored.query(sql, place.room.trial.id, *asking.key[:2])):
            raise Refusal("That could not be saved, and play is paused. Send it again when play goes on.")

    async def wait_until(self, happened: Callable[[], bool], seconds: float) -> None:
        """Wait until `happened` returns true, the server closes, or so many seconds have passed."""
        end = time.monotonic() + seconds
        while not (happened() or self.closing()) and time.monotonic() < end:
            self._changed.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), TICK_SECONDS)

    def follow(self, room: Room) -> None:
        """Update a room at once if its trial has just ended, so that no page shows it as still being played."""
        if room.session and room.session not in self.runner.progress.playing:
            self._update(room, None)

    async def _play(self) -> None:
        run = asyncio.create_task(self.runner.run())
        try:
            while not run.done():
                await asyncio.wait([run], timeout=TICK_SECONDS)
                if self.runner.stopped and not self.pause_reason:
                    self.pause_reason = self.runner.stopped
                    _log.warning("All play is paused: %s", printable(self.pause_reason))
                self._update_rooms()
            run.result()
        finally:
            run.cancel()
            await asyncio.wait([run])

    def _update_rooms(self, afresh: bool = False) -> None:
        """Update each room whose trial has begun or stopped, or every room if `afresh` is true."""
        sessions = {session.trial: session for session in self.runner.progress.playing}
        for trial, room in self.rooms.items():
            if afresh or room.session is not sessions.get(trial) or (self.pause_reason and room.phase == "queued"):
                self._update(room, sessions.get(trial))

    def _update(self, room: Room, session: Session | None) -> None:
        was_playing = room.session is not None
        room.session, room.error = session, None
        room.phase = "playing" if session else self._stored_phase(room)
        if was_playing and room.error:
            _log.warning("Table %d has stopped. See the researcher's page. %s", room.number, printable(room.error))
        self._changed.set()

    def _stored_phase(self, room: Room) -> Phase:
        """Load what is stored of a trial that is not being played into its room, and return its phase."""
        sql = "SELECT status, fault, error, record, content FROM trials JOIN texts ON trial = id WHERE id = ?"
        if not (rows := list(self._stored.query(sql, room.trial.id))):
            return "paused" if self.pause_reason else "queued"
        [(status, fault, room.error, record, texts)] = rows
        room.stored = Result(orjson.loads(record), orjson.loads(texts))
        if status == "complete":
            return "over"
        return "paused" if fault in (None, "service") else "failed"

    @cached_property
    def _stored(self) -> StoredRun:
        return StoredRun(self.folder)


def _rooms(plan: Plan, kinds: Mapping[str, HostedKind]) -> Iterator[Room]:
    """Yield a room for each trial that has people in it, in the order of play."""
    cells = [cell for cell in plan.cells if any(planned.has_people for planned in cell.setups)]
    factors = {planned: cell.factors for cell in cells for planned in cell.setups}
    trials = (trial for trial in evenly(cells) if trial.planned.has_people)
    for number, trial in enumerate(trials, 1):
        pages = kinds[trial.planned.kind].pages()
        assert pages is not None, "a kind that lets people take part has pages for them"
        yield Room(number, trial, factors[trial.planned], pages)
