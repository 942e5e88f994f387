"""A real model, over HTTP. It cannot negotiate, so only structure is checked."""

import socket
import subprocess
import sys
import time
from urllib.parse import urlsplit

import pytest

import harborco
from harborco.llm.connection import Connection
from harborco.llm.local import check_weights
from harborco.store.writer import open_writer

pytestmark = pytest.mark.slow

TINY_GAME = """
title: The fence
story: Two neighbours share a fence.
rules: {proposer: north, quorum: 2}
issues:
  A: {name: Colour, options: [Green, White]}
parties:
  north: {name: North, threshold: 1, scores: {A: [3, 1]}}
  south: {name: South, threshold: 1, scores: {A: [1, 3]}}
"""


@pytest.fixture
def study(small_model, tmp_path):
    (tmp_path / "fence.yaml").write_text(TINY_GAME)
    model = {"agent": f"local:{small_model}", "threads": 1, "temperature": 0, "max_tokens": 300}
    return model | {"game": str(tmp_path / "fence.yaml"), "rounds": 1, "scratchpad": "none", "planning": False}


def test_a_real_model_plays_a_tiny_game_to_the_end(study, tmp_path):
    run = harborco.run(study, tmp_path / "run", reply_format="json", progress=False)
    assert run.complete
    assert len(run.turns) == 4
    assert run.trials.final_deal[0] in ("A1", "A2")
    [spend] = run.stored.spend()
    assert spend.input_tokens > spend.cached_tokens > 0 < spend.output_tokens


def test_a_prompt_beyond_the_context_is_an_overflow(study, tmp_path):
    run = harborco.run(study, tmp_path / "run", context=256, progress=False)
    assert [trial.fault for trial in run.stored.trials] == ["overflow"]


def test_a_damaged_file_stops_the_run_with_a_message(study, small_model, tmp_path):
    with small_model.open("rb") as whole:
        (tmp_path / "cut.gguf").write_bytes(whole.read(3_000_000))
    run = harborco.run(study, tmp_path / "run", agent=f"local:{tmp_path / 'cut.gguf'}", progress=False)
    assert "could not load the model" in run.notes[-1]


def test_the_server_ends_when_its_parent_is_killed(small_model):
    script = (
        "import asyncio, sys; from harborco.llm.local import *;"
        "server = LocalServer('local:' + sys.argv[1], Connection(threads=1, context=256));"
        "print(asyncio.run(server.route()).address, flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, small_model], **pipes, text=True) as parent:
        address = urlsplit(parent.stdout.readline().strip())
        socket.create_connection((address.hostname, address.port)).close()
        parent.kill()
    with pytest.raises(ConnectionError):
        for _ in range(300):
            socket.create_connection((address.hostname, address.port)).close()
            time.sleep(0.1)


def test_other_weights_under_the_same_name_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("harborco.llm.local.require_extra", lambda *_: None)
    file, connection = tmp_path / "model.gguf", Connection()
    with open_writer(tmp_path / "run") as ledger:
        file.write_bytes(b"GGUF first")
        check_weights(f"local:{file}", connection, ledger)
        check_weights(f"local:{file}", connection, ledger)
        file.write_bytes(b"GGUF other")
        with pytest.raises(harborco.HarborcoError, match="not the file that the run began with"):
            check_weights(f"local:{file}", connection, ledger)
