"""Keeps count of what is spent and what may still be billed, and decides whether another call or trial fits."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Protocol

from harborco.llm.halting import HaltSignal

_MARGIN = 1.1
"""The expected cost of the trials under way is multiplied by this, to be on the safe side."""
_SLACK = 0.03
"""The sum saved on disk exceeds that of the calls in flight by this share, so that few calls need a write."""


class Ledger(Protocol):
    """What the client reads from the run folder and writes to it. `store.writer.RunWriter` describes each method."""

    def spent(self) -> float: ...
    def unpriced(self) -> Sequence[tuple[str, int, Sequence[int]]]: ...
    def served_model(self, agent: str) -> str | None: ...
    def charge(self, agent: str, reason: str, usage: Sequence[float | None]) -> None: ...
    def remember(self, key: str, content: Any) -> None: ...
    def recall(self, key: str) -> Any: ...


@dataclass(eq=False)
class _TrialForecast:
    """The most that the remaining calls of a trial can cost, in all and one by one."""

    total: float
    calls: Iterator[float]


_current_forecast: ContextVar[_TrialForecast | None] = ContextVar("forecast", default=None)
is_forecast: ContextVar[bool] = ContextVar("is_forecast", default=True)
"""False for all but the first call that a user's code makes in a turn, since a forecast holds only that one."""


class Budget:
    """Keeps a run's spending under a limit in dollars. Without a limit, it only keeps count.

    The most that a call can cost is reserved before it is sent, on disk too, so not even a crash can pass the limit.
    The oldest trials get the money first, by what they are expected to cost, so that it is spent on complete trials.
    """

    def __init__(self, limit: float | None, ledger: Ledger, halt: HaltSignal, priced_later: float) -> None:
        """`priced_later` is the cost of the calls that were journalled before their price was given."""
        self.limit, self._ledger, self._halt = limit, ledger, halt
        self.spent, self._priced_later = ledger.spent() + priced_later, priced_later
        self.unconfirmed: float = ledger.recall("unconfirmed dollars") or 0.0
        """The worst cost of calls whose bill we never saw: lost to a crash or a timeout, or answered without usage."""
        self.in_earlier_batches = 0.0
        """The worst cost of calls that earlier commands submitted in batches, and that no trial has asked for since."""
        self._saved_unconfirmed = self.unconfirmed

        self._reserved_calls = 0
        self._reserved = 0.0
        self._reserved_unbatched = 0.0
        self._overrun = 1.0
        """The highest multiple of its reserved sum that a call has cost. A server that ignores the cap raises it."""

        self._trials: list[_TrialForecast] = []
        """The trials under way, oldest first."""
        self._remaining_forecast = 0.0
        """The most that the remaining calls of all trials under way can cost."""
        self._actual_cost = self._forecast_cost = 0.0
        """What this command's finished calls have cost, and the most that they were forecast to cost."""
        cost_ratio, largest_reservation = ledger.recall("experience") or (None, 0.0)
        self._cost_ratio: float | None = cost_ratio
        """The share of their forecast that calls turn out to cost, or None before any call has been paid for."""
        self._largest_reservation: float = largest_reservation

        self._changed, self._call_queue, self._trial_queue = asyncio.Event(), asyncio.Lock(), asyncio.Lock()

    def close(self) -> None:
        """Save the unconfirmed sum and what calls turned out to cost, for the next command on this run folder."""
        # This is the cost of any replies that a full disk kept out of the journal.
        unsaved = round(self.spent - self._priced_later - self._ledger.spent(), 9)
        self._save_unconfirmed(self.unconfirmed + max(unsaved, 0))
        if self._forecast_cost:
            self._ledger.remember("experience", (self._cost_ratio, self._largest_reservation))

    async def reserve(self, worst_cost: float, *, batch: bool = False, submitted: bool = False) -> None:
        """Wait until a call fits, and set its worst cost aside. Call `settle` when it has ended.

        A call that was already `submitted` in a batch never waits. Batches save their own reservations on disk.
        """
        if not worst_cost:
            return
        if self.limit is not None and not submitted and (self._call_queue.locked() or not self._call_fits(worst_cost)):
            await self._halt.unless_halted(self._wait_until_call_fits(worst_cost))
        if not batch:
            at_risk = self.unconfirmed + self._reserved_unbatched + worst_cost
            slack = _SLACK * self._reserved_unbatched
            if not at_risk <= self._saved_unconfirmed <= at_risk + 2 * slack:
                self._save_unconfirmed(at_risk + slack)
            self._reserved_unbatched += worst_cost
        self._reserved += worst_cost
        self._reserved_calls += 1

    def settle(self, reserved: float, cost: float | None, *, batch: bool = False) -> None:
        """Replace a call's reserved sum with its cost. If the cost is None, all of that sum counts as unconfirmed."""
        if cost is None:
            self.unconfirmed += reserved
        else:
            self.spent += cost
        if reserved:
            self._reserved -= reserved
            self._reserved_calls -= 1
            if not batch:
                self._reserved_unbatched -= reserved
            if cost != 0:
                self._update_forecasts(reserved, reserved if cost is None else cost)
        self._changed.set()

    @asynccontextmanager
    async def trial(self, worst_costs: Sequence[float]) -> AsyncIterator[None]:
        """Wait until a whole trial is likely to fit, given the worst cost of each of its calls. Play it inside this."""
        trial = _TrialForecast(sum(worst_costs), (cost for cost in worst_costs if cost))
        await self._halt.unless_halted(self._wait_until_trial_fits(trial.total))
        token = _current_forecast.set(trial)
        self._trials.append(trial)
        self._remaining_forecast += trial.total
        try:
            yield
        finally:
            _current_forecast.reset(token)
            self._trials.remove(trial)
            self._remaining_forecast -= trial.total
            self._changed.set()

    async def wait_for_older_trials(self) -> None:
        """Hold the current trial back while the money left is unlikely to finish both it and the older trials."""
        trial = _current_forecast.get()
        while trial and not self._forecast_fits(self._remaining_forecast):
            older = self._trials[: self._trials.index(trial)]
            if not older or self._forecast_fits(trial.total + sum(each.total for each in older)):
                return
            await self._halt.unless_halted(self._wait_for_change())

    def _update_forecasts(self, reserved: float, cost: float) -> None:
        """Take a finished call off its trial's forecast, and learn from what it cost."""
        forecast = reserved
        if trial := _current_forecast.get():
            forecast = next(trial.calls, 0) if is_forecast.get() else 0  # Any other call adds to the cost alone.
            trial.total -= forecast
            self._remaining_forecast -= forecast
        self._actual_cost += cost
        self._forecast_cost += forecast
        if self._forecast_cost:
            self._cost_ratio = self._actual_cost / self._forecast_cost
        self._largest_reservation = max(self._largest_reservation, reserved)
        self._overrun = max(self._overrun, cost / reserved)

    async def _wait_until_call_fits(self, worst_cost: float) -> None:
        async with self._call_queue:
            while not self._call_fits(worst_cost):
                if not self._reserved_calls:
                    raise self._halt.trigger(self._no_room_for(f"another call, which could cost ${worst_cost:,.4f}"))
                await self._wait_for_change()

    async def _wait_until_trial_fits(self, forecast: float) -> None:
        async with self._trial_queue:
            while not self._forecast_fits(self._remaining_forecast + forecast):
                if not self._trials and self._cost_ratio is None:
                    return  # The first trial always starts, since it shows what trials cost.
                if not self._trials:
                    needed = self._likely_need(forecast)
                    raise self._halt.trigger(self._no_room_for(f"another trial, which needs about ${needed:,.4f}"))
                await self._wait_for_change()

    async def _wait_for_change(self) -> None:
        self._changed.clear()
        await self._changed.wait()

    def _likely_need(self, forecast: float) -> float:
        """Return what calls with this forecast are likely to cost, plus enough to reserve for the last of them."""
        if self._cost_ratio is None:
            return forecast
        return forecast * self._cost_ratio * _MARGIN + self._largest_reservation

    def _forecast_fits(self, forecast: float) -> bool:
        return self._likely_need(forecast) <= self._dollars_left

    def _call_fits(self, worst_cost: float) -> bool:
        return (self._reserved + worst_cost) * self._overrun <= self._dollars_left

    @property
    def _dollars_left(self) -> float:
        assert self.limit is not None
        return self.limit - self.spent - self.unconfirmed - self.in_earlier_batches

    def _no_room_for(self, what: str) -> str:
        """Return the message with which the run stops at the limit."""
        unseen = self.unconfirmed + self.in_earlier_batches
        doubt = f", and calls whose bill never arrived may have cost ${unseen:,.4f}" if unseen > 1e-9 else ""
        return (
            f"The budget of ${self.limit:,.10g} has no room for {what}. ${self.spent:,.4f} is spent{doubt}. "
            "To go on, run again with a higher --budget."
        )

    def _save_unconfirmed(self, dollars: float) -> None:
        """Save the sum that the next command must count as unconfirmed if this one ends now."""
        if dollars != self._saved_unconfirmed:
            self._ledger.remember("unconfirmed dollars", dollars)
            self._saved_unconfirmed = dollars
