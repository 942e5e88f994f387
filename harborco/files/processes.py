"""Worker processes that do not outlive the command that started them."""

import os
import threading
import time

_CHECK_SECONDS = 0.5


def end_with_parent(parent: int) -> None:
    """Call it in a worker, with its parent's process id. A parent that is killed cannot end its workers itself."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_CHECK_SECONDS)
        os._exit(1)

    if os.name == "posix":  # elsewhere a launcher may stand between the two, and an orphan keeps its parent's id
        threading.Thread(target=watch, daemon=True).start()
