"""While a model answers nobody, retries go out one at a time. So trials outlast an outage, and few calls are lost."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

_FAILURES_IN_A_ROW = 10


class Outage:
    def __init__(self, pause: Callable[[int], float]) -> None:
        """`pause` gives the seconds before the first, second, and each further retry of an outage."""
        self._pause = pause
        self._failures = self._probes = 0
        self._began = 0.0
        self._turn, self._over = asyncio.Lock(), asyncio.Event()

    @property
    def is_on(self) -> bool:
        return self._failures >= _FAILURES_IN_A_ROW

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began if self.is_on else 0

    def failed(self) -> None:
        if not self._failures:
            self._began = time.monotonic()
            self._over.clear()
        self._failures += 1

    def answered(self) -> None:
        self._failures = self._probes = 0
        self._over.set()

    async def wait_for_turn(self) -> None:
        async with self._turn:
            if self.is_on:
                self._probes += 1
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._over.wait(), self._pause(self._probes))
