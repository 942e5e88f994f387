"""Runs a user's plain function away from the event loop, so that other trials go on while it works or waits."""

import asyncio
import contextvars
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

ValueT = TypeVar("ValueT")

_QUICK_SECONDS = 0.002
"""A function is slow if its recent calls have taken longer than this each, and `_SPARE_SECONDS` more in all."""
_SPARE_SECONDS = 0.05
_MOST_COMPUTING = 0.1
"""A function mostly waits if it computes for less than this share of its time."""


async def in_thread(function: Callable[..., ValueT], *arguments: Any) -> ValueT:
    """Return what the function gives, having run it in a thread of its own.

    `asyncio.to_thread` would run only a few at once, and one that hangs would keep the program from ending on Ctrl-C.
    """
    loop, context, ended = asyncio.get_running_loop(), contextvars.copy_context(), asyncio.Event()
    outcome: Future[ValueT] = Future()

    def work() -> None:
        try:
            outcome.set_result(context.run(function, *arguments))
        except BaseException as error:
            outcome.set_exception(error)
        with suppress(RuntimeError):  # The loop has closed, so nothing is waiting.
            loop.call_soon_threadsafe(ended.set)

    threading.Thread(target=work, daemon=True).start()
    await ended.wait()
    if error := outcome.exception():
        raise error  # Raised here, its traceback has no frames of `Future`.
    return outcome.result()


class Pace:
    """How long the plain methods of one class have taken, which decides where the next one runs.

    A quick one is called directly, since a thread would take longer than it does. Slow ones get threads, but run side
    by side only if they mostly wait, as for a server. Those that compute would gain nothing, and may share state.
    """

    def __init__(self) -> None:
        self._seconds_to_spare = _SPARE_SECONDS
        self._slow_seconds = self._computing_seconds = 0.0
        self._one_at_a_time = threading.Lock()

    @property
    def is_quick(self) -> bool:
        return self._seconds_to_spare > 0

    def call(self, function: Callable[[Any], ValueT], argument: Any) -> ValueT:
        start = time.perf_counter()
        try:
            return function(argument)
        finally:
            left = self._seconds_to_spare + _QUICK_SECONDS - (time.perf_counter() - start)
            self._seconds_to_spare = max(-_SPARE_SECONDS, min(left, _SPARE_SECONDS))

    def call_slow(self, function: Callable[[Any], ValueT], argument: Any) -> ValueT:
        """Call the function from a thread, alone unless such calls have been seen to wait."""
        with self._one_at_a_time:
            has_waited = self._slow_seconds > _SPARE_SECONDS + self._computing_seconds / _MOST_COMPUTING
            if not has_waited:
                start, computed = time.perf_counter(), time.thread_time()
                try:
                    return self.call(function, argument)
                finally:
                    self._slow_seconds += time.perf_counter() - start
                    self._computing_seconds += time.thread_time() - computed
        return self.call(function, argument)


@cache
def pace_of(owner: type) -> Pace:
    return Pace()
