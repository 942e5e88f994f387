"""The one queue for all attempts at a model: first tries, retries and re-asks alike."""

import asyncio
import heapq
import itertools
import time
from collections.abc import Mapping
from contextlib import suppress

from harborco.llm.brake import Brake

_GROWTH = 1 / 6
"""What a success adds to the limit, where a 429 takes one away. Stray 429s, up to one in seven, slow nothing."""
_CATCH_UP = 0.02
"""Seconds of lateness that may be made up for, so that timers' delays do not lower the rate."""


class Gate:
    """Lets the oldest trial go first, so that trials finish, and spaces calls evenly, since bursts trip limits."""

    def __init__(self, brake: Brake, most: int, requests: float | None = None, tokens: float | None = None) -> None:
        """`requests` and `tokens` are per minute."""
        self.limit = self.most = float(most)
        self._brake = brake
        self._given = {"requests": requests, "tokens": tokens}
        self._per_minute = dict(self._given)
        self._in_flight = 0
        self._opens = 0.0
        self._queue: list[tuple[int, int, int, asyncio.Future[None]]] = []
        self._arrivals = itertools.count()
        self._timer: asyncio.TimerHandle | None = None

    async def enter(self, rank: int, tokens: int) -> None:
        """Pair it with `leave`."""
        turn = asyncio.get_running_loop().create_future()
        heapq.heappush(self._queue, (rank, next(self._arrivals), tokens, turn))
        self._admit()
        if turn.done():
            return
        try:
            await self._brake.wait(turn)
        except BaseException:
            if not turn.cancelled():
                self.leave()
            raise

    def leave(self) -> None:
        self._in_flight -= 1
        if self._queue:  # not at once: the leaver may have a 429 to report, or its trial's next call to make
            asyncio.get_running_loop().call_soon(self._admit)

    def speed_up(self) -> None:
        self.limit = min(self.most, self.limit + _GROWTH)

    def slow_down(self, wait: float | None) -> None:
        """A wait that the service asks for holds for the account, so everyone keeps it."""
        # If even a lone call is refused, fewer calls at once are no cure, and would only slow the run to a crawl.
        is_alone = self.limit < 2 and not self._in_flight
        self.limit = self.most if is_alone else max(1, self.limit - 1)
        if wait:
            self._opens = max(self._opens, time.monotonic() + wait)

    def halve(self, most: float) -> None:
        """Allow for good only half of `most`, the limit under which calls crowded each other out."""
        self.most = min(self.most, max(1, most // 2))
        self.limit = min(self.limit, self.most)

    def heed(self, headers: Mapping[str, str]) -> None:
        """Keep to the account's rate once half of its allowance is used, and so before any 429."""
        for unit, given in self._given.items():
            with suppress(KeyError, ValueError):
                limit, left = (int(headers[f"x-ratelimit-{name}-{unit}"]) for name in ("limit", "remaining"))
                self._per_minute[unit] = min(limit, given or limit) if 0 <= left < limit / 2 else given

    def _admit(self) -> None:
        while self._queue and self._in_flight < int(self.limit):
            if (now := time.monotonic()) < self._opens:
                self._timer = self._timer or asyncio.get_running_loop().call_later(self._opens - now, self._reopen)
                return
            *_, tokens, turn = heapq.heappop(self._queue)
            if not turn.cancelled():
                self._in_flight += 1
                amounts = {"requests": 1, "tokens": tokens}
                gap = max((60 * amounts[unit] / rate for unit, rate in self._per_minute.items() if rate), default=0)
                self._opens = (self._opens if now - self._opens < _CATCH_UP else now) + gap
                turn.set_result(None)

    def _reopen(self) -> None:
        self._timer = None
        self._admit()
