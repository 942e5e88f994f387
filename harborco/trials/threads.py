"""Runs a user's plain function away from the event loop, so that other trials go on while it works or waits."""

import asyncio
import contextvars
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, TypeVar

ValueT = TypeVar("ValueT")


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
    return outcome.result()
