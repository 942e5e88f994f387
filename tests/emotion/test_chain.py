"""The three architectures at the negotiating table. Replies come from the fake server."""

import itertools
import re

import pytest

import harborco
from harborco.emotion.chain import read_prose
from harborco.llm.messages import Reply
from tests.fake_server import default_reply, prompt_of


def play(server, tmp_path, feel=lambda number: f"FEELING-{number}.", **study):
    numbers = itertools.count()
    server.respond = lambda body: feel(next(numbers)) if "Do not reply" in prompt_of(body) else default_reply(body)
    study |= {"game": "base", "rounds": 2, "agent": "compatible:fake", "base_url": server.url}
    calls = harborco.dry_run(study, tmp_path).calls
    return harborco.run(study, tmp_path, progress=False), calls


def prompts(run, purpose):
    calls = run.stored.calls(run.stored.trials[0].id)
    return [call.request["messages"][-1][1] for call in calls if call.key.purpose == purpose]


def test_a_party_sees_its_own_whole_chain_and_nobody_elses(server, tmp_path):
    run, forecast = play(server, tmp_path, emotion="appraisal", persona="agreeableness:low", window="all")
    assert forecast == len(server.requests) == 2 * 14
    speakers = run.turns["speaker"].tolist()
    for turn, (appraisal, move) in enumerate(zip(prompts(run, "appraisal"), prompts(run, "move"), strict=True)):
        own = [f"FEELING-{n}" for n in range(turn + 1) if speakers[n] == speakers[turn]]
        assert re.findall(r"FEELING-\d+", move) == own
        assert re.findall(r"FEELING-\d+", appraisal) == own[:-1]
    assert all(body["messages"][0]["role"] == "system" for body in server.requests), "the persona appraises too"
    assert not run.turns["public"].str.contains("FEELING").any()


def test_only_the_chosen_seat_appraises(server, tmp_path):
    run, forecast = play(server, tmp_path, seats={"mayor": {"emotion": "appraisal"}})
    assert forecast == len(server.requests) == 14 + 2
    assert run.turns.dropna(subset="appraisal")["speaker"].tolist() == ["mayor", "mayor"]


def test_without_memory_a_party_sees_one_turn_and_no_plan(server, tmp_path):
    run, _ = play(server, tmp_path, emotion="no_memory")
    offers = run.turns["public"].str.extract(r"(offer \d+)")[0].tolist()
    for turn, prompt in enumerate(prompts(run, "move")):
        assert re.findall(r"offer \d+|Plan \d+", prompt) == offers[max(0, turn - 1) : turn]


def test_a_party_moves_even_if_its_appraisal_is_unreadable(server, tmp_path):
    run, _ = play(server, tmp_path, feel=lambda _: "<think>Hm.</think>", emotion="appraisal", reasks=0)
    assert run.complete
    assert run.turns["deal"].notna().all()
    assert not any("How you have felt" in prompt for prompt in prompts(run, "move"))


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Reasoning: she is hurt.", "Reasoning: she is hurt."),
        ("I fear for my plans for next year.", "I fear for my plans for next year."),
        ("<think>Hm.</think>Calm.", "Calm."),
        ("<SCRATCHPAD>Hm.</SCRATCHPAD><ANSWER>Calm.</ANSWER>", "Calm."),
        ("<think>Hm.", None),
    ],
)
def test_an_appraisal_is_all_but_tagged_reasoning(text, kept):
    assert read_prose(Reply(text)) == kept
