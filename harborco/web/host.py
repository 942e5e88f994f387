"""Plays a study in the server's event loop, and stands between its trials and the people that they ask."""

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
"""How soon a change is noticed that no person caused, such as a model's move."""
_log = logging.getLogger(__name__)


class Host:
    def __init__(self, plan: Plan, folder: Path, options: RunOptions, kinds: Mapping[str, HostedKind]) -> None:
        self.plan, self.folder, self._options = plan, folder, replace(options, people=self)
        self.rooms = {room.trial.id: room for room in _rooms(plan, kinds)}
        if not self.rooms:
            raise InputError(
                "This study has no seat for a person. Add `seats: {proposer: human}`, or use harborco run."
            )
        self.runner = Runner(plan, folder, self._options)
        self.trouble: str | None = None
        """Why every room stands still."""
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
        room, asking = self.rooms[session.trial], PendingQuestion(key, question)
        room.session, room.phase, room.asking[seat] = session, "playing", asking
        self._changed.set()
        try:
            return await asking.answer
        finally:
            room.asking.pop(seat, None)
            asking.closed.set()

    def awaited(self, place: Place, step: str) -> PendingQuestion:
        if place.room.phase in ("paused", "queued"):
            raise Refusal("That was not sent, because play is paused. Send it again when play goes on.")
        if not place.asking or place.asking.step != step or place.asking.answer.done():
            raise Refusal("That was not sent: it is not your turn, or this turn has been answered already.")
        return place.asking

    async def answer(self, place: Place, step: str, answer: dict[str, Any]) -> None:
        """Returns only once the answer is in the journal."""
        asking = self.awaited(place, step)
        del place.room.asking[place.seat]
        asking.answer.set_result(answer)
        await asking.closed.wait()  # the trial journals the answer before it next gives way
        self._changed.set()
        sql = "SELECT 1 FROM calls WHERE trial = ? AND turn = ? AND purpose = ?"
        if not list(self._stored.query(sql, place.room.trial.id, *asking.key[:2])):
            raise Refusal("That could not be saved, and play is paused. Send it again when play goes on.")

    async def wait_until(self, happened: Callable[[], bool], seconds: float) -> None:
        end = time.monotonic() + seconds
        while not (happened() or self.closing()) and time.monotonic() < end:
            self._changed.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), TICK_SECONDS)

    def follow(self, room: Room) -> None:
        """Notice at once if its trial has just ended, so that no page shows it in between."""
        if room.session and room.session not in self.runner.progress.playing:
            self._set(room, None)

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
        for trial, room in self.rooms.items():
            if afresh or room.session is not sessions.get(trial) or (self.trouble and room.phase == "queued"):
                self._set(room, sessions.get(trial))

    def _set(self, room: Room, session: Session | None) -> None:
        was_playing, room.session, room.error = room.session, session, None
        room.phase = "playing" if session else self._ending(room)
        if was_playing and room.error:
            _log.warning("Table %d has stopped. See the researcher's page. %s", room.number, printable(room.error))
        self._changed.set()

    def _ending(self, room: Room) -> Phase:
        sql = "SELECT status, fault, error, record, content FROM trials JOIN texts ON trial = id WHERE id = ?"
        if not (rows := list(self._stored.query(sql, room.trial.id))):
            return "paused" if self.trouble else "queued"
        [(status, fault, room.error, record, texts)] = rows
        room.stored = Result(orjson.loads(record), orjson.loads(texts))
        return "over" if status == "complete" else "paused" if fault in (None, "service") else "failed"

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
