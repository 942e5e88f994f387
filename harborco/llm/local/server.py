"""llama.cpp's server for a `local:` model, on loopback, in a process that ends when ours does."""

import asyncio
import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from harborco.errors import HarborcoError
from harborco.llm.diagnosis import plain
from harborco.llm.local.hardware import Allowance
from harborco.llm.local.weights import Weights
from harborco.llm.routes import Route

_READY = "listening at "
_ENVIRONMENT = {"GOMP_SPINCOUNT": "500"}
"""A thread that waits for another soon gives up its core, or any other busy program would slow the model manyfold."""


class LocalServer:
    def __init__(self, agent: str, weights: Weights, allowance: Allowance) -> None:
        self._agent, self._key = agent, secrets.token_hex(16)  # the key keeps the machine's other users out
        self.folder = Path(tempfile.mkdtemp(prefix="harborco-"))
        """For the saved states of prompts. It is removed when the server ends."""
        order = allowance._asdict() | {"file": str(weights.file), "name": weights.name}
        order |= {"key": self._key, "folder": str(self.folder)}
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the process
        # In a session of its own, Ctrl-C does not reach it, so calls in flight can finish.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=_ENVIRONMENT | os.environ,
            start_new_session=True,
        )
        assert self._process.stdin is not None
        self._process.stdin.write(json.dumps(order).encode() + b"\n")
        self._process.stdin.flush()

    async def route(self) -> Route:
        """Waits for the model to load."""
        assert self._process.stdout is not None
        while line := (await asyncio.to_thread(self._process.stdout.readline)).decode(errors="replace"):
            if line.startswith(_READY):
                return Route(f"{line.removeprefix(_READY).strip()}/v1", self._key)
        self._log.seek(0)
        log = self._log.read().decode(errors="replace").splitlines()
        faults = (line for line in log if "error" in line.lower() or "failed" in line.lower())
        cause = next(faults, log[-1] if log else "it gave no reason")
        raise HarborcoError(
            f"{self._agent}: llama.cpp could not load the model ({plain(cause)}). Check that the file is whole, "
            "and that there is memory for it."
        )

    def close(self) -> None:
        with self._process, self._log:
            self._process.kill()
        shutil.rmtree(self.folder, ignore_errors=True)


def _parameters(order: dict[str, Any]) -> Any:
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path, params.model_alias, params.api_keys = order["file"], {order["name"]}, [order["key"]]
    params.hostnames, params.port = ["127.0.0.1"], 0
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = order["threads"]
    params.n_parallel, params.n_ctx = order["slots"], order["slots"] * order["context"]
    # `slots.py` keeps the prompts that recur. A model with a sliding window can reuse one only if it holds all of it.
    params.cache_ram_mib, params.slot_save_path, params.swa_full = 0, order["folder"] + os.sep, True
    return params


def _serve() -> None:
    import threading

    import xllamacpp

    order = json.loads(sys.stdin.readline())

    def end_with_parent() -> None:
        sys.stdin.read()  # the pipe closes however the parent ends
        shutil.rmtree(order["folder"], ignore_errors=True)
        os._exit(0)

    watcher = threading.Thread(target=end_with_parent, daemon=True)
    watcher.start()
    server = xllamacpp.Server(_parameters(order))
    print(f"\n{_READY}{server.listening_address}", flush=True)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # nobody reads the pipe from here on
    watcher.join()


if __name__ == "__main__":
    _serve()
