"""Keeps worker processes from outliving the command that started them."""

import os
import threading
import time

_CHECK_SECONDS = 0.5


def end_with_parent(parent: int) -> None:
    """Make this worker process exit once the process with the id `parent` has ended.

    A parent that is killed has no chance to end its workers itself.
    """

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_CHECK_SECONDS)
        os._exit(1)

    # On Windows, a launcher may stand between the two processes, and an orphan keeps its parent's id.
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
