"""The model calls that a user's own code makes during one turn, in any number and any order.

The journal knows a call by its *place*: `#2` is the second thing that the code started in this turn, and `#2.1` is the
first thing that was started by the task in place `#2`. Places follow from the code alone, and not from which answer
arrives first. So identical requests stay apart, and each gets its own answer back when a trial is resumed.
"""

import asyncio
import itertools
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager
from contextvars import Context, ContextVar, copy_context
from typing import Any

from harborco.errors import InputError
from harborco.llm.budget import is_forecast
from harborco.llm.faults import CALL_FAULTS
from harborco.store.layout import PLACE, CallKey, StorageError

Work = Callable[[CallKey], Awaitable[Any]]


class CallAbandoned(BaseException):
    """A call failed for good, or the run is stopping. Like a cancellation, this passes `except Exception`."""


class _Branch:
    """Numbers the calls and tasks that one task starts."""

    def __init__(self, turn: "_Turn", place: str = "") -> None:
        self.turn, self.place, self._numbers = turn, place, itertools.count(1)

    def next(self) -> "_Branch":
        return _Branch(self.turn, f"{self.place}.{next(self._numbers)}".removeprefix("."))

    def context(self) -> Context:
        """Return a copy of the current context, in which this is the current branch."""
        context = copy_context()
        context.run(_current_branch.set, self)
        return context


_current_branch: ContextVar[_Branch | None] = ContextVar("branch", default=None)


def _task_in_a_branch(loop: asyncio.AbstractEventLoop, coroutine: Any, **options: Any) -> asyncio.Task[Any]:
    """Make a task as the event loop would. One that a user's code starts, as with `gather`, gets the next place."""
    if options.get("context") is None and (parent := _current_branch.get()):
        options["context"] = parent.next().context()
    return asyncio.Task(coroutine, loop=loop, **options)


class _Turn:
    def __init__(self, number: int) -> None:
        self.number, self.loop, self.root = number, asyncio.get_running_loop(), _Branch(self)
        self.calls: list[asyncio.Task[Any]] = []
        self.fault: Exception | None = None
        self.is_over = False

    async def make_call(self, work: Work, key: CallKey, branch: _Branch) -> Any:
        if self.fault or self.is_over:
            raise CallAbandoned
        call = self.loop.create_task(self._guarded(work, key, is_first=not self.calls), context=branch.context())
        self.calls.append(call)
        return await asyncio.shield(call)  # A call that is paid for is journalled, even if nobody waits for it.

    async def _guarded(self, work: Work, key: CallKey, is_first: bool) -> Any:
        is_forecast.set(is_first)
        try:
            return await work(key)
        except (*CALL_FAULTS, StorageError) as fault:
            self.fault = self.fault or fault
            raise CallAbandoned from None


class OwnCalls:
    """Makes the calls of one seat's code, to all of that seat's models."""

    def __init__(self) -> None:
        self._turn: _Turn | None = None

    @asynccontextmanager
    async def during_turn(self, number: int) -> AsyncIterator[None]:
        """Run the user's code inside this. It ends when all calls have, and raises the fault that any of them met.

        So a move that the code makes up in place of a failed call is never played.
        """
        turn = self._turn = _Turn(number)
        turn.loop.set_task_factory(_task_in_a_branch)
        token = _current_branch.set(turn.root)
        try:
            yield
        finally:
            _current_branch.reset(token)
            turn.is_over, self._turn = True, None
            ending = asyncio.gather(*turn.calls, return_exceptions=True)
            if is_cancelled():  # The user pressed Ctrl-C twice.
                ending.cancel()
            await ending
            if turn.fault and not is_cancelled():
                raise turn.fault

    def start(self, purpose: str, work: Work) -> Any:
        """Give a call its place. In async code, return something to await. In plain code, wait for its result."""
        if (turn := self._turn) is None:
            raise InputError("a model can be asked only during `move`")
        parent = _current_branch.get()
        branch = (parent if parent and parent.turn is turn else turn.root).next()
        call: Coroutine[Any, Any, Any] = turn.make_call(
            work, CallKey(turn.number, f"{purpose} {PLACE}{branch.place}"), branch
        )
        if (loop := _running_loop()) is turn.loop:
            return call
        # The copy of this thread's context keeps the trial's rank and budget. The call takes no further place.
        context = copy_context()
        context.run(_current_branch.set, None)
        outcome = context.run(asyncio.run_coroutine_threadsafe, call, turn.loop)
        return asyncio.wrap_future(outcome) if loop else outcome.result()


def is_cancelled() -> bool:
    """Return whether the current task was told to end, as opposed to having awaited something that was."""
    task = asyncio.current_task()
    return task is not None and task.cancelling() > 0


def _running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None
