"""Looking at a stranger's study or run never runs its Python."""

import subprocess
import sys

import pytest

MODULE = """
from pathlib import Path
Path("imported").touch()
from harborco import Move

class Agent:
    def move(self, view):
        return Move("", view.own.best_deal)
"""


@pytest.fixture
def command(tmp_path):
    (package := tmp_path / "theirs").mkdir()
    (package / "__init__.py").write_text("open('imported', 'w').close()")
    (package / "agents.py").write_text(MODULE)
    (tmp_path / "study.yaml").write_text("{agent: 'rule:random', seats: {proposer: 'theirs.agents:Agent'}}")

    def command(*arguments):
        (tmp_path / "imported").unlink(missing_ok=True)
        done = subprocess.run(
            [sys.executable, "-m", "harborco", *arguments], cwd=tmp_path, capture_output=True, text=True
        )
        return done.stdout + done.stderr, (tmp_path / "imported").exists()

    return command


def test_only_playing_imports_a_studys_python(command):
    assert command("run", "study.yaml", "--out", "run")[1]
    seat = ["--seat", "proposer=theirs.agents:Agent"]
    for arguments, expected in [
        (["run", "study.yaml", "--out", "run", "--dry-run"], "(1 already done)"),
        (["prompt", "study.yaml", "--agent", "openai:m"], "## Your turn"),
        (["fork", "run", "--dry-run", *seat], "1 trials"),
        (["fork", "run"], "If you trust it, add --seat"),
        (["run", "study.yaml", "--dry-run", "--agent", "opnai:m"], 'Did you mean "openai"'),
    ]:
        output, imported = command(*arguments)
        assert (expected in output, imported) == (True, False), output
    assert command("fork", "run", *seat)[1]
