"""Stops a run without losing a paid call: calls that are waiting give up, and calls in flight finish."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from typing import TypeVar

from harborco.llm.faults import Halt

ValueT = TypeVar("ValueT")


class HaltSignal:
    """Tells every call of a run that the run is stopping, and why."""

    def __init__(self) -> None:
        self.reason: str | None = None
        self._waits: set[asyncio.Timeout] = set()
        self._loop: asyncio.AbstractEventLoop | None = None

    def trigger(self, reason: str) -> Halt:
        """Stop the run, and return a `Halt` for the caller to raise.

        Only the first reason is kept. This is safe to call from a signal handler or another thread.
        """
        if self.reason is None:
            self.reason = reason
            if self._loop is not None:
                with suppress(RuntimeError):  # The loop has closed, so nothing is waiting.
                    self._loop.call_soon_threadsafe(self._end_waits)
        return Halt(self.reason)

    def check(self) -> None:
        """Raise `Halt` if the run is stopping."""
        if self.reason is not None:
            raise Halt(self.reason)

    async def unless_halted(self, waiting: Awaitable[ValueT]) -> ValueT:
        """Return the result of `waiting`, or cancel it and raise `Halt` if the run is stopped first."""
        self._loop = asyncio.get_running_loop()
        timeout = asyncio.timeout(None if self.reason is None else 0)
        try:
            async with timeout:
                self._waits.add(timeout)
                return await waiting
        except TimeoutError:
            self.check()
            raise
        finally:
            self._waits.discard(timeout)

    def _end_waits(self) -> None:
        for timeout in self._waits:
            if not timeout.expired():
                timeout.reschedule(0)
