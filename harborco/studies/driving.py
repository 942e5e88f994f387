"""Runs a `Runner` from code that is not async.

Its event loop has a thread of its own, so it works in a notebook too.
"""

import asyncio
import gc
import signal
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn
from rich.table import Column

from harborco.studies.runner import Runner
from harborco.trials.session import Listener

GRACE_SECONDS = 30
"""How long Ctrl-C waits for the calls in flight."""
CLOSING_SECONDS = 5
LOG_EVERY_SECONDS = 60
STOPPING = f"Stopping: the calls in flight get {GRACE_SECONDS} s to be saved. Press Ctrl-C again to drop them."
BATCH_WARNING = (
    "Note: with --batch, each turn can take up to a day. You can stop at any time: the same command picks up the "
    "batches that were submitted."
)


def drive(runner: Runner, show_progress: bool, show_turn: Listener) -> None:
    """Run to the end, showing progress. Ctrl-C waits for the calls in flight, and a second Ctrl-C drops them."""
    with _terminate_as_interrupt():
        runner.prepare()
    if runner.options.batch and show_progress:
        print(BATCH_WARNING, file=sys.stderr)
    loop = asyncio.new_event_loop()
    task = loop.create_task(runner.run())
    ended: Future[None] = Future()
    threading.Thread(target=_run_loop, args=(loop, task, ended), daemon=True).start()
    try:
        with _terminate_as_interrupt():
            _show_progress(runner, ended, show_progress, show_turn)
    except BaseException:  # also a closed pipe, as after `--watch | head`
        print(STOPPING, file=sys.stderr)
        with suppress(KeyboardInterrupt, RuntimeError):  # RuntimeError: the loop has just ended by itself
            loop.call_soon_threadsafe(runner.stop, "interrupted")
            wait([ended], GRACE_SECONDS)
        with suppress(RuntimeError):
            loop.call_soon_threadsafe(task.cancel)
        wait([ended], CLOSING_SECONDS)
        raise
    task.result()


@contextmanager
def _terminate_as_interrupt() -> Iterator[None]:
    """Treat SIGTERM like Ctrl-C. That is how a cluster's scheduler, Docker and `kill` ask a job to end."""
    if threading.current_thread() is not threading.main_thread() or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _run_loop(loop: asyncio.AbstractEventLoop, task: asyncio.Task[None], ended: Future[None]) -> None:
    try:
        with _rarer_collections(), asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(asyncio.wait([task]))
    finally:
        ended.set_result(None)


@contextmanager
def _rarer_collections() -> Iterator[None]:
    """Collect garbage less often. By default, scanning the calls in flight takes a tenth of our CPU time."""
    usual = gc.get_threshold()
    gc.set_threshold(max(usual[0], 20_000), *usual[1:])
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _show_progress(runner: Runner, ended: Future[None], show_progress: bool, show_turn: Listener) -> None:
    """Show progress until the run ends, as a bar in a terminal or a line a minute in a log, with any watched turns."""
    console, progress = Console(stderr=True, force_jupyter=False), runner.progress
    hidden = not (show_progress and console.is_terminal)
    columns = (BarColumn(20), TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=False)))
    with Progress(*columns, console=console, transient=True, disable=hidden) as bar:
        task, logged, running = bar.add_task("", total=progress.total), time.monotonic(), True
        while running:
            running = bool(wait([ended], 0.2).not_done)
            if progress.spoken:
                with _hidden(bar):
                    while progress.spoken:
                        show_turn(*progress.spoken.popleft())
            bar.update(task, total=progress.total, completed=progress.done, description=_status(runner))
            if show_progress and hidden and time.monotonic() > logged + LOG_EVERY_SECONDS:
                print(_status(runner), file=sys.stderr)
                logged = time.monotonic()


@contextmanager
def _hidden(bar: Progress) -> Iterator[None]:
    """Hide the progress bar for a while, since it would write over whatever goes to standard output."""
    bar.live.stop()
    yield
    bar.start()


def _status(runner: Runner) -> str:
    progress = runner.progress
    parts = [f"{progress.ended:,}/{progress.total:,} trials"]
    if progress.failed:
        parts.append(f"{progress.failed:,} failed")
    outages = []
    if runner.client:
        stats, budget = runner.client.stats, runner.client.budget
        parts += [f"{stats.calls:,} calls", f"{stats.retries:,} retries"]
        outages = [f"waiting for {agent}: {error}" for agent, error in stats.outages.copy().items()]
        if budget.spent or budget.limit is not None:  # an unknown price is not shown as $0.00
            parts.append(f"${budget.spent:,.2f}" + ("" if budget.limit is None else f" of ${budget.limit:,.2f}"))
    if (seconds_left := progress.seconds_left) and not (runner.options.batch or outages):
        parts.append(f"{timedelta(seconds=min(seconds_left, 10**9))} left")
    return "\n".join([" · ".join(parts), *outages])
