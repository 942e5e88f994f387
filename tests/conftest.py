import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

# A shell's background jobs ignore Ctrl-C, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def no_real_keys(monkeypatch):
    """A test must never spend a developer's money."""
    for name in list(os.environ):
        if name.endswith(("_API_KEY", "_BASE_URL", "_ENDPOINT")) and not name.startswith("HF_"):
            monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def shared():
    """The folder of outside data: public games, real transcripts and questionnaire responses."""
    if not (folder := os.environ.get("HARBORCO_TEST_DATA")):
        pytest.skip("HARBORCO_TEST_DATA does not name the folder of outside test data")
    return Path(folder)


@pytest.fixture
def server():
    """A fake model service on loopback. Use it as `compatible:NAME` with `base_url=server.url`."""
    from tests.fake_server import FakeServer

    with FakeServer() as fake:
        yield fake


@pytest.fixture(scope="session")
def small_model():
    """For slow tests, a real model from the hub. Use `agent=f"local:{small_model}"` with `threads=1`."""
    return "HuggingFaceTB/SmolLM2-135M-Instruct"
