"""The time left, and turns as they are spoken."""

import asyncio
import json
import re
import subprocess
import sys

import pytest

import harborco
from harborco.api.running import make_plan
from harborco.studies.plan import evenly
from harborco.studies.progress import Progress
from tests.fake_server import default_reply


@pytest.mark.parametrize(("in_journal", "left"), [(0, 19), (5, 14)])
def test_the_time_left_follows_the_pace_of_slow_calls(in_journal, left):
    [trial], now = evenly(make_plan({"agent": "openai:m"}, {}).cells), 0
    progress = Progress(total=1, clock=lambda: now)
    progress.begin_calls([trial], {trial.id: in_journal})
    assert progress.seconds_left is None
    for _ in range(7):
        now += 70
        progress.count_answer()
    assert progress.seconds_left == left * 70
    now += 20
    assert progress.seconds_left == left * 70 - 20


def test_a_turn_is_printed_before_the_next_is_answered_and_without_its_notes(server, tmp_path, capsys):
    printed = []

    async def respond(body):
        for _ in range(500):
            printed.append(capsys.readouterr().out)
            if len(server.requests) == 1 or "0. SportCo" in "".join(printed):
                return default_reply(body)
            await asyncio.sleep(0.01)
        return "The opening was never printed."

    server.respond = respond
    study = {"agent": "compatible:m", "base_url": server.url, "rounds": 0, "reasks": 0}
    run = harborco.run(study, tmp_path, watch=True, progress=False)
    output = "".join(printed) + capsys.readouterr().out
    assert f"Final proposal {run.trials.final_deal[0]}: " in output
    assert len(re.findall(r"[✓✗] Mayor \d+/30", output)) == 2
    assert "Here is offer" in output
    assert not re.search("Thought|Plan", output)


def test_watching_leaves_json_on_standard_output_whole(tmp_path):
    options = ["--agent", "rule:conceder", "--repeats", "2", "--set", "scratchpad=none", "--out", tmp_path]
    command = [sys.executable, "-m", "harborco", "run", "quickstart", "--watch", "--json", *options]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout)
    assert len(set(re.findall(r"^\[(\w{6})\] 25\. SportCo", done.stderr, re.MULTILINE))) == 2
