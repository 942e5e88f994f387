"""Stopping a run without losing a paid call: whatever waits gives up, and whatever is in flight finishes."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from typing import TypeVar

from harborco.llm.faults import Halt

ValueT = TypeVar("ValueT")


class Brake:
    def __init__(self) -> None:
        self.reason: str | None = None
        self._waits: set[asyncio.Timeout] = set()
        self._loop: asyncio.AbstractEventLoop | None = None

    def pull(self, reason: str) -> Halt:
        """The first reason stands. Safe in a signal handler or another thread."""
        if self.reason is None:
            self.reason = reason
            if self._loop is not None:
                with suppress(RuntimeError):  # the loop has closed, so nothing waits
                    self._loop.call_soon_threadsafe(self._end_waits)
        return Halt(self.reason)

    def check(self) -> None:
        if self.reason is not None:
            raise Halt(self.reason)

    async def wait(self, waiting: Awaitable[ValueT]) -> ValueT:
        """Raises `Halt` if the brake is pulled before the wait ends."""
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
