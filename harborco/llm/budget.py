"""Money: what is spent, what may still be billed, and whether another call or trial fits under the cap."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Protocol

from harborco.llm.brake import Brake

_MEMO = "unconfirmed dollars"
_MARGIN = 1.2
"""On the expected cost of the trials under way."""


class Ledger(Protocol):
    def spent(self) -> float: ...
    def charge(self, agent: str, reason: str, usage: Sequence[float | None]) -> None: ...
    def remember(self, key: str, content: Any) -> None: ...
    def recall(self, key: str) -> Any: ...


@dataclass
class _Promise:
    worst: float
    """The most that a trial's remaining calls can cost."""


_promise: ContextVar[_Promise | None] = ContextVar("promise", default=None)


class Budget:
    """A call holds its worst case from before it is sent, on disk too, so not even a crash can pass the cap."""

    def __init__(self, cap: float | None, ledger: Ledger, brake: Brake) -> None:
        self.cap, self._ledger, self._brake = cap, ledger, brake
        self.spent = ledger.spent()
        self.unconfirmed: float = ledger.recall(_MEMO) or 0.0
        """The worst case of calls whose bill we never saw: lost to a crash or a timeout, or answered without usage."""
        self.in_batches = 0.0
        """The worst case of calls that earlier invocations submitted, and that no trial has asked for since."""
        self._noted = self.unconfirmed
        self._held = self._held_direct = self._promised = self._largest = 0.0
        self._calls = self._trials = 0
        self._paid = self._feared = 0.0
        self._overrun = 1.0
        self._changed, self._call_queue, self._trial_queue = asyncio.Event(), asyncio.Lock(), asyncio.Lock()

    async def hold(self, worst: float, *, batch: bool = False, submitted: bool = False) -> None:
        """Wait until a call fits. Pair it with `settle`. A batch keeps its own note on disk."""
        if self.cap is not None and worst and not submitted and (self._call_queue.locked() or not self._fits(worst)):
            await self._brake.wait(self._room_for_call(worst))
        if worst and not batch:
            self._note(self.unconfirmed + self._held_direct + worst)
            self._held_direct += worst
        self._held += worst
        self._calls += worst > 0
        self._largest = max(self._largest, worst)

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

    def close(self) -> None:
        unsaved = round(self.spent - self._ledger.spent(), 9)  # replies that a full disk kept out of the journal
        self._note(self.unconfirmed + max(unsaved, 0))

    @asynccontextmanager
    async def trial(self, worst: float) -> AsyncIterator[None]:
        """Wait until a whole trial is likely to fit, so that the money ends in complete trials."""
        await self._brake.wait(self._room_for_trial(worst))
        token = _promise.set(promise := _Promise(worst))
        self._promised += worst
        self._trials += 1
        try:
            yield
        finally:
            _promise.reset(token)
            self._promised -= promise.worst
            self._trials -= 1
            self._changed.set()

    def _learn(self, worst: float, cost: float) -> None:
        self._paid += cost
        self._feared += worst
        self._overrun = max(self._overrun, cost / worst)  # a server that ignores the cap on replies
        if promise := _promise.get():
            used = min(promise.worst, worst)
            promise.worst -= used
            self._promised -= used

    async def _room_for_call(self, worst: float) -> None:
        async with self._call_queue:
            while not self._fits(worst):
                if not self._calls:
                    raise self._brake.pull(self._refusal(f"another call, which could cost ${worst:,.4f}"))
                await self._change()

    async def _room_for_trial(self, worst: float) -> None:
        async with self._trial_queue:
            while self._expected(self._promised + worst) + self._largest > self._left:
                if not self._trials and not self._feared:
                    return  # the first trial shows what trials cost
                if not self._trials:
                    raise self._brake.pull(self._refusal(f"another trial, at about ${self._expected(worst):,.4f}"))
                await self._change()

    async def _change(self) -> None:
        self._changed.clear()
        await self._changed.wait()

    def _expected(self, worst: float) -> float:
        return worst * (_MARGIN * self._paid / self._feared if self._feared else 1)

    def _fits(self, worst: float) -> bool:
        return (self._held + worst) * self._overrun <= self._left

    @property
    def _left(self) -> float:
        assert self.cap is not None
        return self.cap - self.spent - self.unconfirmed - self.in_batches

    def _refusal(self, what: str) -> str:
        unseen = self.unconfirmed + self.in_batches
        doubt = f", and calls whose bill never arrived may have cost ${unseen:,.4f}" if unseen > 1e-9 else ""
        return (
            f"The budget of ${self.cap:,.10g} has no room for {what}. ${self.spent:,.4f} is spent{doubt}. "
            "To go on, run again with a higher --budget."
        )

    def _note(self, dollars: float) -> None:
        if dollars != self._noted:
            self._ledger.remember(_MEMO, dollars)
            self._noted = dollars
