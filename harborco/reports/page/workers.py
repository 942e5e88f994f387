"""Makes the parts of a large report in several processes, since they do not depend on each other."""

import gc
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from typing import Any

from joblib import effective_n_jobs
from joblib.externals.loky import ProcessPoolExecutor

from harborco.files.processes import end_with_parent

FEWEST_TRIALS = 100
"""With fewer trials than this, starting the processes would cost more than they save."""
_MOST_WORKERS = 4

Start = Callable[..., Callable[[], Any]]
"""Starts a call, given a function and its arguments, and returns a function that waits for the result."""


@contextmanager
def workers(trials: int) -> Iterator[Start]:
    """Yield a way to start calls. It uses Loky's processes, which do not run the user's script again as Python's do."""
    cores = 1 if trials < FEWEST_TRIALS else effective_n_jobs(-1)
    if cores == 1:
        yield partial
        return
    pool = ProcessPoolExecutor(min(cores, _MOST_WORKERS), initializer=_prepare, initargs=(os.getpid(),))
    try:
        yield lambda *call: pool.submit(*call).result
    finally:
        pool.shutdown(kill_workers=True)  # After an error, none may go on writing.


def _prepare(parent: int) -> None:
    """Set up a worker.

    It imports matplotlib while the tables are still being made, so that no figure waits for that.
    """
    end_with_parent(parent)
    gc.set_threshold(100_000)  # A run is many lasting objects, with next to no garbage cycles.
    import_module("matplotlib.figure")
