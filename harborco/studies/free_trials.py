"""Plays trials that ask no model or person.

They only need CPU time, so they can be spread over processes or a cluster.
"""

import asyncio
import os
import sys
import time
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import ExitStack, suppress

from harborco.errors import HarborcoError, require_extra
from harborco.files.processes import end_with_parent
from harborco.store.layout import TrialRow
from harborco.studies.plan import Trial
from harborco.trials.agents import describe_agent
from harborco.trials.session import Listener

SAVE_EVERY_SECONDS = 0.25
CHUNKS_PER_JOB = 16
MAX_CHUNK = 1000


async def play_free(
    trials: Sequence[Trial], jobs: int | str, listener: Listener | None = None
) -> AsyncIterator[list[TrialRow]]:
    """Yield finished trials in batches, for the caller to save. With a listener, all are played in this process."""
    if jobs != 1 and trials and not listener:
        for rows in _fan_out(trials, jobs):
            yield rows
        return
    rows, due = [], time.monotonic() + SAVE_EVERY_SECONDS
    for trial in trials:
        rows.append(await _play(trial, listener))
        if time.monotonic() > due:
            yield rows
            rows, due = [], time.monotonic() + SAVE_EVERY_SECONDS
    yield rows


async def _play(trial: Trial, listener: Listener | None = None) -> TrialRow:
    session = trial.session(listener=listener)
    await trial.planned.procedure.play(trial.planned.setup, session)
    return TrialRow(trial.id, trial.planned.id, trial.repeat, "complete", session.result)


def _play_chunk(trials: Sequence[Trial], import_path: Sequence[str]) -> list[TrialRow]:
    """Play trials in a worker. It must find a user's own agents where the process that planned them did."""
    sys.path += [place for place in import_path if place not in sys.path]

    async def play_all() -> list[TrialRow]:
        return [await _play(trial) for trial in trials]

    return asyncio.run(play_all())


def _fan_out(trials: Sequence[Trial], jobs: int | str) -> Iterator[list[TrialRow]]:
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
        agents = {agent for planned in {trial.planned for trial in trials} for agent in planned.agents}
        import_path = sys.path if any(describe_agent(agent).runs_users_code for agent in agents) else []
        calls = (delayed(_play_chunk)(chunk, import_path) for chunk in chunks)
        yield from Parallel(count, return_as="generator_unordered")(calls)
