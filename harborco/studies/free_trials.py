"""Plays trials that ask no model or person.

They only need CPU time, so they can be spread over processes or a cluster.
"""

import asyncio
import os
import sys
import time
from collections import deque
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import ExitStack, suppress

from harborco.errors import HarborcoError, require_extra
from harborco.files.processes import end_with_parent
from harborco.store.layout import TrialRow
from harborco.studies.plan import Trial
from harborco.trials.agents import AgentFault
from harborco.trials.session import Listener

SAVE_EVERY_SECONDS = 0.25
CHUNKS_PER_JOB = 16
MAX_CHUNK = 1000


async def play_free(
    trials: Sequence[Trial], jobs: int | str, concurrency: int, listener: Listener | None = None
) -> AsyncGenerator[list[TrialRow], None]:
    """Yield ended trials in batches, for the caller to save. With a listener, all are played in this process.

    A user's class may wait, so up to `concurrency` of its trials are in progress at once. No other trial ever waits.
    """
    if jobs != 1 and trials and not listener:
        for rows in _fan_out(trials, jobs, concurrency):
            yield rows
        return
    queue, playing = deque(trials), set[asyncio.Task[TrialRow]]()
    rows, due = [], time.monotonic() + SAVE_EVERY_SECONDS
    try:
        while queue or playing:
            if not queue or len(playing) >= concurrency:
                ended, playing = await asyncio.wait(playing, timeout=SAVE_EVERY_SECONDS, return_when="FIRST_COMPLETED")
                rows += (task.result() for task in ended)
                if any(task.result().fault for task in ended):  # The caller may want to stop.
                    due = 0
            elif queue[0].planned.users_classes:
                playing.add(asyncio.create_task(_play(queue.popleft(), listener)))
            else:
                rows.append(await _play(queue.popleft(), listener))
            if time.monotonic() > due:
                yield rows
                rows, due = [], time.monotonic() + SAVE_EVERY_SECONDS
        yield rows
    finally:
        for task in playing:
            task.cancel()


async def _play(trial: Trial, listener: Listener | None) -> TrialRow:
    session = trial.session(listener=listener)
    try:
        await trial.planned.procedure.play(trial.planned.setup, session)
    except AgentFault as fault:
        return TrialRow(trial.id, trial.planned.id, trial.repeat, "failed", session.result, fault.cause, str(fault))
    return TrialRow(trial.id, trial.planned.id, trial.repeat, "complete", session.result)


def _play_chunk(trials: Sequence[Trial], concurrency: int, import_path: Sequence[str]) -> list[TrialRow]:
    """Play trials in a worker. It must find a user's own agents where the process that planned them did."""
    sys.path += [place for place in import_path if place not in sys.path]

    async def play_all() -> list[TrialRow]:
        return [row async for rows in play_free(trials, 1, concurrency) for row in rows]

    return asyncio.run(play_all())


def _fan_out(trials: Sequence[Trial], jobs: int | str, concurrency: int) -> Iterator[list[TrialRow]]:
    from joblib import Parallel, delayed, effective_n_jobs, parallel_config

    # A terminal sends Ctrl-C to the workers too. The main thread deals with it, so their echo only ends the fan-out.
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        if isinstance(jobs, str):
            require_extra("cluster", "distributed")
            from distributed import Client

            try:
                stack.enter_context(Client(jobs))
            except (OSError, ValueError) as error:
                raise HarborcoError(f"No Dask scheduler answers ({error}). Give --jobs as tcp://HOST:8786.") from None
            stack.enter_context(parallel_config(backend="dask"))
        else:
            stack.enter_context(parallel_config("loky", initializer=end_with_parent, initargs=(os.getpid(),)))
        count = -1 if isinstance(jobs, str) else jobs
        size = max(1, min(MAX_CHUNK, len(trials) // (effective_n_jobs(count) * CHUNKS_PER_JOB)))
        chunks = (trials[start : start + size] for start in range(0, len(trials), size))
        import_path = sys.path if any(trial.planned.users_classes for trial in trials) else []
        calls = (delayed(_play_chunk)(chunk, concurrency, import_path) for chunk in chunks)
        yield from Parallel(count, return_as="generator_unordered")(calls)
