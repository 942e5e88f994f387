"""A user's class that is handed models, on the fake server."""

import asyncio
import itertools
import json
import re
import signal
import subprocess
import sys
from collections import Counter

import pytest

import harborco
from tests.fake_server import default_reply, error, in_turn, prompt_of, tool_calls
from tests.test_docs import BLOCK, FILE_NAME, ROOT

OWN = "tests.negotiation.negotiators.own_agents"
PRICE = {"input": 1, "output": 1}


def study_of(name, server, **settings):
    return {"agent": f"{OWN}:{name}", "model": "compatible:m", "base_url": server.url, "retry_wait": 0.001} | settings


@pytest.fixture
def run(server, tmp_path, state):
    def run(name, budget=None, batch=False, **settings):
        study = study_of(name, server, **{"communication": "none"} | settings)
        return harborco.run(study, tmp_path / "run", progress=False, budget=budget, batch=batch)

    return run


def numbered():
    numbers = itertools.count()
    return lambda body: f"r{next(numbers)}"


def test_the_built_in_move_has_the_prompt_and_persona_that_the_study_previews(run, server):
    settings = {"persona": "agreeableness:low", "temperature": 0.3, "communication": "none"}
    result = run("Passing", **settings)
    [prompt], [sent] = harborco.prompts(study_of("Passing", server, **settings)), server.requests
    assert [(message["role"], message["content"]) for message in sent["messages"]] == prompt.messages
    assert prompt.messages[0][0] == "system" and sent["temperature"] == 0.3
    assert result.transcript().entries[0].notes["plan"].startswith("Plan")


def test_identical_requests_are_separate_calls_and_replay_to_the_same_places(run, server, state):
    server.respond = numbered()
    state |= {"delays": [0, 0.1, 0.2], "fails": True}
    assert not run("Racing").complete
    state |= {"delays": [0.2, 0.1, 0], "fails": False}
    assert run("Racing").complete
    first, replayed = state["said"]
    assert first == replayed
    assert len(set("+".join(first).split("+"))) == len(server.requests) == 6


def test_a_plain_move_asks_its_own_model_and_another(run, server):
    result = run("Plain", other_models={"judge": {"agent": "compatible:big", "temperature": 0}}, repeats=3)
    assert result.complete
    assert Counter((body["model"], body.get("temperature")) for body in server.requests) == {
        ("m", None): 3,
        ("big", 0): 3,
    }
    calls = result.stored.calls(result.stored.trials[0].id)
    assert [(call.key.purpose, call.agent) for call in calls] == [
        ("move #1", "compatible:m"),
        ("ask #2", "compatible:big"),
    ]


def test_keys_prices_and_limits_follow_from_the_seats_models(run, server, tmp_path):
    with pytest.raises(harborco.HarborcoError, match="OPENAI_API_KEY"):
        harborco.run({"agent": f"{OWN}:Plain", "model": "vllm:m", "other_models": {"judge": "openai:m"}}, tmp_path)
    with pytest.raises(harborco.HarborcoError, match="A budget needs the price of compatible:m"):
        run("BestOfThree", budget=1)
    assert not run("BestOfThree", budget=0, price=PRICE).complete
    assert not server.requests
    server.latency = 0.02
    assert run("BestOfThree", seats={"proposer": {"calls_at_once": 2}}, repeats=4).complete
    assert server.most_in_flight == 2


def test_a_budget_is_spent_on_whole_trials(run, server):
    result = run("BestOfThree", budget=0.3, price=PRICE, max_tokens=200, communication="full", rounds=1, repeats=30)
    [spend] = result.stored.spend()
    assert 0.2 < spend.cost <= 0.3
    assert 8 * 4 * (result.trials.status == "complete").sum() > 0.7 * spend.calls


def test_calls_made_at_once_share_a_batch(run, server):
    assert run("BestOfThree", batch=True, repeats=2, retry_wait=0.05).complete
    assert len(server.requests) == 8 and len(server.batches) <= 3


def test_the_dry_run_says_what_it_cannot_know(server):
    found = harborco.dry_run(study_of("BestOfThree", server))
    assert [(model.agent, model.calls) for model in found.models] == [("compatible:m", 26)]
    assert f"How many calls {OWN}:BestOfThree will make cannot be known" in repr(found)


def test_a_model_changes_no_trial_in_which_no_class_takes_it(tmp_path):
    plain, given = (
        harborco.run({"agent": "rule:random"} | extra, tmp_path, progress=False).trials.trial.tolist()
        for extra in ({}, {"model": "openai:m"})
    )
    assert plain == given


def test_a_model_cannot_be_mistaken_for_the_agent():
    with pytest.raises(harborco.InputError, match="vllm:a plays here, and not vllm:b"):
        harborco.dry_run({"agent": "vllm:a", "model": "vllm:b"})
    study = {"model": "vllm:a", "factors": {"agent": ["vllm:a", f"{OWN}:Passing"]}}
    assert len(harborco.dry_run(study).cells) == 2


@pytest.mark.parametrize("gathers", [False, True])
@pytest.mark.parametrize(("answer", "status"), [(error(500), "failed"), (error(401), "incomplete")])
def test_a_failed_call_cannot_be_swallowed_into_a_result(run, server, state, gathers, answer, status):
    state["gathers"], server.respond = gathers, lambda body: answer
    assert run("Forgiving", retries=0).trials.status.tolist() == [status]


def test_a_call_that_the_class_gave_up_on_is_journalled(run, server):
    server.latency = 0.1
    result = run("Hasty")
    assert result.trials.fault.tolist() == ["agent"]
    assert [spend.calls for spend in result.stored.spend()] == [1]


@pytest.mark.parametrize("protocol", ["final_proposal", "offers", "votes"])
def test_a_models_unreadable_move_stays_unreadable(run, server, protocol):
    server.respond = lambda body: "No tags."
    result = run("Passing", protocol=protocol, communication="full", rounds=1, reasks=0)
    assert result.trials.outcome.tolist() == ["unreadable"]


def test_tools_are_described_checked_run_once_and_shown(run, server, state):
    calls = [("count", {"word": "four"}), ("count", {"word": 4}), ("count", {"word": ""})]
    server.respond, state["fails"] = in_turn(tool_calls(*calls)), True
    run("WithTools")
    state["fails"] = False
    result = run("WithTools")
    count = server.requests[0]["tools"][0]["function"]
    assert (count["description"], count["parameters"]["required"]) == ("Count the letters of a word.", ["word"])
    assert count["parameters"]["properties"]["case"]["enum"] == ["upper", "lower"]
    assert state["ran"] == ["four", ""] and len(server.requests) == 3
    assert result.transcript().entries[0].notes["results"].splitlines() == [
        '{"letters":4,"inverse":0.25}',
        "Error: word: Input should be a valid string",
        "Error: ZeroDivisionError('division by zero')",
    ]
    shown = [part for call in result.stored.calls(result.stored.trials[0].id) for part in call.exchange]
    assert ("input", 'count({"word":"four"})') in shown and ("result", '{"letters":4,"inverse":0.25}') in shown


def test_mended_code_can_keep_its_trials_and_answers(server, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    code = f"import {OWN} as own\nclass Mine(own.Passing):\n async def move(self, v): return await self.model.move(v)"
    study = study_of("", server, agent="mended:Mine", communication="none")

    def run(ending, **settings):
        (tmp_path / "mended.py").write_text(code + ending)
        (tmp_path / "study.yaml").write_text(json.dumps(study | settings))
        return harborco.run(tmp_path / "study.yaml", tmp_path / "run", progress=False)

    kept = json.loads(re.search("same_code_as: (.*)", run(" and 1 / 0").notes[0])[1])
    assert run("", same_code_as=kept).complete and len(server.requests) == 1
    del sys.modules["mended"]


def test_a_fork_seats_a_class_with_a_model_and_the_originals_persona(server, tmp_path):
    options = {"base_url": server.url, "progress": False}
    harborco.run({"agent": "compatible:m", "rounds": 1, "persona": "agreeableness:low"}, tmp_path / "a", **options)
    last = server.requests[-1]
    harborco.fork(tmp_path / "a", tmp_path / "b", seats={"proposer": f"{OWN}:Passing"}, model="compatible:m", **options)
    assert len(server.requests) == 9 and server.requests[-1]["messages"] == last["messages"]


@pytest.mark.parametrize("name", ["BestOfThree", "WithTools"])
def test_another_partys_secrets_reach_none_of_its_calls_or_tools(server, tmp_path, state, name):
    data = harborco.load_game("base").model_dump(mode="json")
    data["parties"]["union"]["brief"] += " MARKER"
    data["parties"]["union"]["threshold"] = 31.4159
    (tmp_path / "game.yaml").write_text(json.dumps(data))

    def respond(body):
        if body["model"] == "other" and "MARKER" in prompt_of(body):
            return default_reply(body).replace("Thought", "MARKER").replace("Plan", "MARKER")
        if "tools" in body and body["messages"][-1]["role"] != "tool":
            return tool_calls(("look", {}), ("score_deal", {"deal": "A1,B1,C1,D1,E1"}))
        return default_reply(body)

    server.respond = respond
    seat = {"agent": f"{OWN}:{name}", "model": "compatible:own", "calculator": "tool", "advisor": True, "window": "all"}
    study = {"game": str(tmp_path / "game.yaml"), "agent": "compatible:other", "seats": {"proposer": seat}, "rounds": 2}
    assert harborco.run(study, tmp_path / "run", base_url=server.url, progress=False).complete
    own, others = (json.dumps([body for body in server.requests if body["model"] == m]) for m in ("own", "other"))
    assert "Your score for" in own and ("View(" in own) == (name == "WithTools")
    for secret in ("MARKER", "31.4159"):
        assert secret in others and secret not in own


def test_the_manuals_agents_play(server, tmp_path, monkeypatch):
    """`test_docs.py` has no model to ask, so it gives these examples only a dry run."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    for _, code in BLOCK.findall((ROOT / "docs/extending.md").read_text("utf-8")):
        if named := FILE_NAME.match(code):
            (tmp_path / named[1]).write_text(code.replace("openai:", "compatible:"))

    def respond(body):
        may_call = "tools" in body and body["messages"][-1]["role"] != "tool"
        return tool_calls(("supporters", {"option": "A1"})) if may_call else default_reply(body)

    server.respond, options = respond, {"base_url": server.url, "progress": False, "rounds": 1}
    assert harborco.run(tmp_path / "best.yaml", tmp_path / "best", **options).complete
    assert len(server.requests) == 5 + 3 * 4
    counted = harborco.run({"agent": "counting:Counting", "model": "compatible:m"}, tmp_path / "counting", **options)
    first = counted.turns[counted.turns.deal.str.contains("A1")].iloc[0]
    assert counted.turns.tools[first.turn + 1] == f'supporters({{"option":"A1"}}): ["{first.speaker}"]'


@pytest.mark.slow
def test_best_of_three_killed_three_times_under_a_budget_equals_a_clean_run(server, tmp_path):
    at_once, kill_at, process = 4, None, None

    async def respond(body):
        if len(server.requests) == kill_at:
            process.send_signal(signal.SIGKILL)
        await asyncio.sleep(len(server.requests) % 5 / 500)  # Answers overtake each other.
        return default_reply(body)

    server.respond = respond
    study = study_of("BestOfThree", server, rounds=1, repeats=4, price=PRICE, max_tokens=300, calls_at_once=at_once)
    (tmp_path / "study.yaml").write_text(json.dumps(study))
    clean = harborco.run(tmp_path / "study.yaml", tmp_path / "clean", progress=False)
    needed = len(server.requests)
    server.requests.clear()
    command = [sys.executable, "-m", "harborco", "run", tmp_path / "study.yaml", "--out", tmp_path / "killed"]
    for kill_at in (20, 61, 103, None):
        process = subprocess.Popen([*command, "--budget", "0.5"], stdout=subprocess.DEVNULL)
        assert process.wait(120) == (-signal.SIGKILL if kill_at else 0)
    killed = harborco.load(tmp_path / "killed")
    assert killed.trials.equals(clean.trials) and killed.turns.equals(clean.turns)
    [spend] = killed.stored.spend()
    assert spend.calls == needed == 4 * 8 * 4 and spend.cost <= 0.5
    assert needed + 3 <= len(server.requests) <= needed + 3 * at_once
