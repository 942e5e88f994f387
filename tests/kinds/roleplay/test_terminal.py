"""A person at the keyboard, played through a pipe."""

import signal
import subprocess
import sys

import pytest

import harborco
from tests.fake_server import prompt_of

pytestmark = pytest.mark.slow


@pytest.fixture
def start(server, tmp_path):
    server.respond = lambda body: "SECRET" if "Do not reply" in prompt_of(body) else "Dear \x1b[2J[bold]Sam."

    def start(study="{kind: roleplay, partner: human, emotion: appraisal, exchanges: 2, repeats: 2}"):
        (tmp_path / "study.yaml").write_text(study)
        options = ["--out", tmp_path / "run", "--agent", "compatible:fake", "--base-url", server.url]
        command = [sys.executable, "-m", "harborco", "run", tmp_path / "study.yaml", *options]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(command, **pipes, encoding="utf-8")

    return start


def test_the_end_of_input_stops_and_the_same_command_resumes(start, server, tmp_path):
    _, shown = (first := start()).communicate("one\n\n  \ntwo\nthrée\n", timeout=60)
    assert first.returncode == 1
    assert "the input ended" in shown
    assert shown.count("[bold]Sam.") == 5
    assert not any(hidden in shown for hidden in ("SECRET", "\x1b", "marry"))
    _, shown = (second := start()).communicate("four\n", timeout=60)
    assert second.returncode == 0
    assert "Sam: thrée" in shown
    typed = harborco.load(tmp_path / "run").turns.query("speaker == 'player'")
    assert typed["text"].tolist() == ["one", "two", "thrée", "four"]
    assert len(server.requests) == 2 * 6


def test_ctrl_c_stops_without_waiting_for_a_line(start, server):
    with start() as process:
        next(line for line in process.stderr if line.startswith("Noor:"))
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == 130
        assert "Traceback" not in process.stderr.read()
    assert len(server.requests) == 2


def test_a_negotiation_still_needs_the_browser(start):
    _, shown = start("{game: base, seats: {mayor: human}}").communicate("", timeout=60)
    assert "harborco serve" in shown
