"""Money: what is spent, what may still be billed, and whether another call or trial fits under the cap."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Protocol

from harborco.llm.brake import Brake

_MARGIN = 1.1
"""On the expected cost of the trials under way."""
_SLACK = 0.03
"""The note on disk runs this far ahead of the calls in flight, so that few of them need a write of their own."""


class Ledger(Protocol):
    def spent(self) -> float: ...
    def unpriced(self) -> Sequence[tuple[str, int, Sequence[int]]]: ...
    def served_model(self, agent: str) -> str | None: ...
    def charge(self, agent: str, reason: str, usage: Sequence[float | None]) -> None: ...
    def remember(self, key: str, content: Any) -> None: ...
    def recall(self, key: str) -> Any: ...


@dataclass(eq=False)
class _Trial:
    worst: float
    """The most that its remaining calls can cost."""
    calls: Iterator[float]
    """The same for each of them, in order."""


_current: ContextVar[_Trial | None] = ContextVar("trial", default=None)


class Budget:
    """A call holds its worst case from before it is sent, on disk too, so not even a crash can pass the cap.

    Trials are given the money in order of age, by what they are expected to cost, so that it ends in complete ones.
    """

    def __init__(self, cap: float | None, ledger: Ledger, brake: Brake, priced_since: float) -> None:
        """`priced_since` is the cost of the calls that were journalled before their price was given."""
        self.limit, self._ledger, self._brake = cap, ledger, brake
        self.spent, self._priced_since = ledger.spent() + priced_since, priced_since
        self.unconfirmed: float = ledger.recall("unconfirmed dollars") or 0.0
        """The worst case of calls whose bill we never saw: lost to a crash or a timeout, or answered without usage."""
        self.in_batches = 0.0
        """The worst case of calls that earlier invocations submitted, and that no trial has asked for since."""
        self._noted = self.unconfirmed
        self._calls, self._held, self._held_direct = 0, 0.0, 0.0
        self._trials: list[_Trial] = []
        self._promised = 0.0
        self._paid = self._feared = 0.0
        share, largest = ledger.recall("experience") or (None, 0.0)
        self._share: float | None = share
        """Of their forecast worst case, that calls turn out to cost."""
        self._largest: float = largest
        self._overrun = 1.0
        self._changed, self._call_queue, self._trial_queue = asyncio.Event(), asyncio.Lock(), asyncio.Lock()

    def close(self) -> None:
        # Replies that a full disk kept out of the journal.
        unsaved = round(self.spent - self._priced_since - self._ledger.spent(), 9)
        self._note(self.unconfirmed + max(unsaved, 0))
        if self._feared:
            self._ledger.remember("experience", (self._share, self._largest))

    async def hold(self, worst: float, *, batch: bool = False, submitted: bool = False) -> None:
        """Wait until a call fits. Pair it with `settle`. A batch keeps its own note on disk."""
        if self.limit is not None and worst and not submitted and (self._call_queue.locked() or not self._fits(worst)):
            await self._brake.wait(self._room_for_call(worst))
        if worst and not batch:
            needed, slack = self.unconfirmed + self._held_direct + worst, _SLACK * self._held_direct
            if not needed <= self._noted <= needed + 2 * slack:
                self._note(needed + slack)
            self._held_direct += worst
        self._held += worst
        self._calls += worst > 0

    def settle(self, worst: float, cost: float | None, *, batch: bool = False) -> None:
        """A `cost` of None is a bill that we never saw."""
        self._held -= worst
        self._held_direct -= 0 if batch else worst
        self._calls -= worst > 0
        self.spent += cost or 0
        self.unconfirmed += worst if cost is None else 0
        if worst and cost != 0:
            self._learn(worst, worst if cost is None else cost)
        self._changed.set()

    @asynccontextmanager
    async def trial(self, calls: Sequence[float]) -> AsyncIterator[None]:
        """Wait until a whole trial is likely to fit, given the worst case of each of its calls."""
        await self._brake.wait(self._room_for_trial(worst := sum(calls)))
        token = _current.set(trial := _Trial(worst, filter(None, calls)))
        self._trials.append(trial)
        self._promised += worst
        try:
            yield
        finally:
            _current.reset(token)
            self._trials.remove(trial)
            self._promised -= trial.worst
            self._changed.set()

    async def give_way(self) -> None:
        """If trials turn out dearer than it seemed when they began, the younger ones wait for the older."""
        while (trial := _current.get()) and not self._covers(self._promised):
            older = self._trials[: self._trials.index(trial)]
            if not older or self._covers(trial.worst + sum(each.worst for each in older)):
                return
            await self._brake.wait(self._change())

    def _learn(self, worst: float, cost: float) -> None:
        forecast = worst
        if trial := _current.get():
            forecast = next(trial.calls, 0)  # re-asks add to the cost alone
            trial.worst -= forecast
            self._promised -= forecast
        self._paid += cost
        self._feared += forecast
        self._share, self._largest = self._paid / self._feared, max(self._largest, worst)
        self._overrun = max(self._overrun, cost / worst)  # a server that ignores the cap on replies

    async def _room_for_call(self, worst: float) -> None:
        async with self._call_queue:
            while not self._fits(worst):
                if not self._calls:
                    raise self._brake.pull(self._refusal(f"another call, which could cost ${worst:,.4f}"))
                await self._change()

    async def _room_for_trial(self, worst: float) -> None:
        async with self._trial_queue:
            while not self._covers(self._promised + worst):
                if not self._trials and self._share is None:
                    return  # the first trial shows what trials cost
                if not self._trials:
                    needed = self._needed(worst)
                    raise self._brake.pull(self._refusal(f"another trial, which needs about ${needed:,.4f}"))
                await self._change()

    async def _change(self) -> None:
        self._changed.clear()
        await self._changed.wait()

    def _needed(self, worst: float) -> float:
        """The last call needs room for its worst case too."""
        return worst if self._share is None else worst * self._share * _MARGIN + self._largest

    def _covers(self, worst: float) -> bool:
        return self._needed(worst) <= self._left

    def _fits(self, worst: float) -> bool:
        return (self._held + worst) * self._overrun <= self._left

    @property
    def _left(self) -> float:
        assert self.limit is not None
        return self.limit - self.spent - self.unconfirmed - self.in_batches

    def _refusal(self, what: str) -> str:
        unseen = self.unconfirmed + self.in_batches
        doubt = f", and calls whose bill never arrived may have cost ${unseen:,.4f}" if unseen > 1e-9 else ""
        return (
            f"The budget of ${self.limit:,.10g} has no room for {what}. ${self.spent:,.4f} is spent{doubt}. "
            "To go on, run again with a higher --budget."
        )

    def _note(self, dollars: float) -> None:
        if dollars != self._noted:
            self._ledger.remember("unconfirmed dollars", dollars)
            self._noted = dollars
