"""`local:FILE.gguf`: llama.cpp's server, on loopback, in a process that ends when ours does."""

import asyncio
import hashlib
import json
import os
import secrets
import subprocess
import sys
import tempfile
from pathlib import Path

from harborco.errors import HarborcoError, require_extra
from harborco.llm.budget import Ledger
from harborco.llm.connection import Connection
from harborco.llm.diagnosis import plain
from harborco.llm.routes import Route
from harborco.llm.services import model_of

_READY = "listening at "
_SAMPLES = 1000
"""Blocks that are read to recognise a file. Hashing many gigabytes would delay every start."""


def model_file(agent: str, connection: Connection) -> Path:
    file = (connection.file or Path(model_of(agent))).expanduser()
    try:
        with file.open("rb") as opened:
            is_gguf = opened.read(4) == b"GGUF"
    except OSError as error:
        raise HarborcoError(f"{agent}: cannot read {file} ({error.strerror}). Name a model's GGUF file.") from None
    if not is_gguf:
        raise HarborcoError(f"{agent}: {file} is not a GGUF file. Download the model in that format.")
    require_extra("local", "xllamacpp")
    return file.resolve()


def check_weights(agent: str, connection: Connection, ledger: Ledger) -> None:
    """Trial ids hold only the file's name, so other weights under that name would mix with the folder's results."""
    with model_file(agent, connection).open("rb") as file:
        size, samples = file.seek(0, os.SEEK_END), hashlib.sha256()
        for offset in range(0, size, size // _SAMPLES + 1):
            file.seek(offset)
            samples.update(file.read(4096))
    key, weights = f"weights of {agent}", f"{size} {samples.hexdigest()}"
    if ledger.recall(key) not in (None, weights):
        raise HarborcoError(f"{agent}: this is not the file that the run began with. Rename it, or use another --out.")
    ledger.remember(key, weights)


class LocalServer:
    def __init__(self, agent: str, connection: Connection) -> None:
        self._agent, self._key = agent, secrets.token_hex(16)  # the key keeps the machine's other users out
        order = connection.model_dump(include={"threads", "slots", "context"})
        order |= {"file": str(model_file(agent, connection)), "key": self._key}
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the process
        # In a session of its own, Ctrl-C does not reach it, so calls in flight can finish.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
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
        cause = next((line for line in log if "error" in line.lower()), log[-1] if log else "it gave no reason")
        raise HarborcoError(
            f"{self._agent}: llama.cpp could not load the model ({plain(cause)}). Check that the file is whole, "
            "and that there is memory for it."
        )

    def close(self) -> None:
        with self._process, self._log:
            self._process.kill()


def _serve() -> None:
    import threading

    import xllamacpp

    order = json.loads(sys.stdin.readline())

    def end_with_parent() -> None:
        sys.stdin.read()  # the pipe closes however the parent ends
        os._exit(0)

    watcher = threading.Thread(target=end_with_parent, daemon=True)
    watcher.start()
    params = xllamacpp.CommonParams()
    params.model.path, params.api_keys = order["file"], [order["key"]]
    params.hostnames, params.port = ["127.0.0.1"], 0
    params.n_parallel, params.n_ctx = order["slots"], order["slots"] * order["context"]
    if order["threads"]:
        params.cpuparams.n_threads = params.cpuparams_batch.n_threads = order["threads"]
    server = xllamacpp.Server(params)
    print(f"\n{_READY}{server.listening_address}", flush=True)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # nobody reads the pipe from here on
    watcher.join()


if __name__ == "__main__":
    _serve()
