"""Runs llama.cpp's server for a `local:` model, on loopback, in a process that ends when ours does."""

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
from harborco.llm.diagnosis import printable
from harborco.llm.local.hardware import Allowance
from harborco.llm.local.weights import Weights
from harborco.llm.routes import Route

_READY = "listening at "
_ENVIRONMENT = {"GOMP_SPINCOUNT": "500"}
"""This makes a waiting thread give up its core soon. Otherwise any other busy program slows the model many times."""


class ServerProcess:
    """Starts the server in a child process, which runs this module and reads its settings from standard input."""

    def __init__(self, agent: str, weights: Weights, allowance: Allowance) -> None:
        self._agent, self._key = agent, secrets.token_hex(16)  # The key keeps the machine's other users out.
        self.folder = Path(tempfile.mkdtemp(prefix="harborco-"))
        """The server saves the states of prompts in this folder, which is removed when it ends."""
        settings = allowance._asdict() | {"file": str(weights.file), "name": weights.name}
        settings |= {"key": self._key, "folder": str(self.folder)}
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the process
        # The process gets a session of its own, so that Ctrl-C does not reach it and calls in flight can finish.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=_ENVIRONMENT | os.environ,
            start_new_session=True,
        )
        assert self._process.stdin is not None
        self._process.stdin.write(json.dumps(settings).encode() + b"\n")
        self._process.stdin.flush()

    async def route(self) -> Route:
        """Wait for the model to load, and return the server's address and key."""
        assert self._process.stdout is not None
        while line := (await asyncio.to_thread(self._process.stdout.readline)).decode(errors="replace"):
            if line.startswith(_READY):
                return Route(f"{line.removeprefix(_READY).strip()}/v1", self._key)
        self._log.seek(0)
        log = self._log.read().decode(errors="replace").splitlines()
        errors = (line for line in log if "error" in line.lower() or "failed" in line.lower())
        cause = next(errors, log[-1] if log else "it gave no reason")
        raise HarborcoError(
            f"{self._agent}: llama.cpp could not load the model ({printable(cause)}). Check that the file is whole, "
            "and that there is memory for it."
        )

    def close(self) -> None:
        with self._process, self._log:
            self._process.kill()
        shutil.rmtree(self.folder, ignore_errors=True)


def _parameters(settings: dict[str, Any]) -> Any:
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path, params.model_alias, params.api_keys = settings["file"], {settings["name"]}, [settings["key"]]
    params.hostnames, params.port = ["127.0.0.1"], 0
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = settings["threads"]
    params.n_parallel, params.n_ctx = settings["slots"], settings["slots"] * settings["context"]
    # `slots.py` keeps the prompts that recur. A model with a sliding window can reuse one only if it holds all of it.
    params.cache_ram_mib, params.slot_save_path, params.swa_full = 0, settings["folder"] + os.sep, True
    return params


def _serve() -> None:
    import threading

    import xllamacpp

    settings = json.loads(sys.stdin.readline())

    def end_with_parent() -> None:
        sys.stdin.read()  # The pipe closes however the parent ends.
        shutil.rmtree(settings["folder"], ignore_errors=True)
        os._exit(0)

    watcher = threading.Thread(target=end_with_parent, daemon=True)
    watcher.start()
    server = xllamacpp.Server(_parameters(settings))
    print(f"\n{_READY}{server.listening_address}", flush=True)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # Nobody reads the pipe from here on.
    watcher.join()


if __name__ == "__main__":
    _serve()
