"""Whole trials against the fake server: who is asked, and what each is shown."""

import itertools
import json
import random
import re
import tempfile
from collections import Counter

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import harborco
from harborco.games.generate import GameFamily
from harborco.negotiation.protocols.final_proposal import speaking_order
from tests.fake_server import completion, prompt_of

PASSING = "A2,B3,C3,D2,E3"


def play(server, out, **study):
    return harborco.run({"agent": "compatible:fake", **study}, out=out, base_url=server.url, progress=False)


def speaker_of(body):
    return re.search(r"You represent (.*)\.", prompt_of(body))[1]


@given(st.integers(2, 8), st.integers(0, 5), st.integers())
def test_everyone_speaks_once_a_round_and_nobody_twice_in_a_row(parties, rounds, seed):
    game = GameFamily(parties=parties, issues=3, options=3, difficulty=3).game(1)
    order = speaking_order(game, rounds, random.Random(seed))
    assert order[0] == order[-1] == game.rules.proposer
    assert len(order) == 2 + rounds * parties
    for start in range(1, len(order) - 1, parties):
        assert sorted(order[start : start + parties]) == sorted(game.parties)
    repeats = [number for number, (one, other) in enumerate(itertools.pairwise(order)) if one == other]
    assert repeats == ([len(order) - 2] if parties == 2 or rounds == 0 else [])


@pytest.mark.parametrize("reply_format", ["tags", "json"])
def test_a_base_trial_makes_26_calls(server, tmp_path, reply_format):
    run = play(server, tmp_path, reply_format=reply_format)
    assert run.complete
    assert len(server.requests) == 26
    assert sorted(Counter(map(speaker_of, server.requests)).values()) == [4, 4, 4, 4, 4, 6]
    prompts = list(map(prompt_of, server.requests))
    assert "opening proposal: A1,B1,C4,D1,E5" in prompts[0]
    assert [number for number, prompt in enumerate(prompts) if "You now make the final" in prompt] == [25]
    assert sum("your last turn" in prompt for prompt in prompts) == 5
    assert all([message["role"] for message in body["messages"]] == ["user"] for body in server.requests)


def test_a_party_sees_its_window_and_its_own_last_plan(server, tmp_path):
    turn = itertools.count()
    server.respond = lambda body: "<ANSWER>said{0}. <DEAL>{1}</DEAL></ANSWER><PLAN>plan{0}.</PLAN>".format(
        next(turn), PASSING
    )
    play(server, tmp_path, seats={"mayor": {"window": "all", "planning": False}})
    speakers = list(map(speaker_of, server.requests))
    for number, body in enumerate(server.requests):
        mayor = speakers[number] == "Mayor"
        own = [str(earlier) for earlier in range(number) if speakers[earlier] == speakers[number]]
        shown = range(0 if mayor else max(0, number - 6), number)
        assert re.findall(r"said(\d+)", prompt_of(body)) == list(map(str, shown))
        assert re.findall(r"plan(\d+)", prompt_of(body)) == ([] if mayor else own[-1:])


def test_each_seat_has_its_own_agent_and_settings(server, tmp_path):
    seats = {"proposer": {"agent": "compatible:big", "temperature": 0.5}, "union": "rule:hardliner"}
    play(server, tmp_path, seats=seats, rounds=1)
    sent = {speaker_of(body): (body["model"], body.get("temperature")) for body in server.requests}
    assert sent.pop("SportCo") == ("big", 0.5)
    assert list(sent.values()) == [("fake", None)] * 4


def test_an_unreadable_final_is_asked_for_again_and_is_no_rejection(server, tmp_path):
    server.respond = lambda body: "<ANSWER>Either A1 or A2 suits me.</ANSWER>"
    run = play(server, tmp_path, rounds=0)
    assert len(server.requests) == 1 + 3
    assert "could not be used" in prompt_of(server.requests[-1])
    assert run.trials[["status", "outcome", "final_success"]].values.tolist() == [["complete", "unreadable", False]]
    assert [call.key.attempt for call in run.stored.calls(run.trials.trial[0])] == [0, 0, 1, 2]


def test_a_second_attempt_that_reads_counts(server, tmp_path):
    good = f"<ANSWER>Here. <DEAL>{PASSING}</DEAL></ANSWER>"
    server.respond = lambda body: good if "could not be used" in prompt_of(body) else "My minimum is 55."
    run = play(server, tmp_path, rounds=0)
    assert run.trials.outcome.tolist() == ["passed"]
    assert run.stored.trials[0].record["flags"] == {"0": ["reasked"], "1": ["reasked"]}


def test_without_communication_the_proposer_decides_alone(server, tmp_path):
    play(server, tmp_path, communication="none")
    [body] = server.requests
    assert "There are no talks" in prompt_of(body)


def test_deals_only_passes_on_no_speech(server, tmp_path):
    server.respond = lambda body: f"<ANSWER>Trust me. <DEAL>{PASSING}</DEAL></ANSWER>"
    play(server, tmp_path, communication="deals_only", rounds=1)
    assert not any("Trust me" in prompt_of(body) for body in server.requests)
    assert prompt_of(server.requests[-1]).count(PASSING) == 6


GAME = """
issues: {A: {name: Size, options: [Small, Large]}, B: {name: Date, options: [Soon, Late]}}
parties:
  p: {name: P, brief: secretP, motives: {A: secretP}, threshold: 7101, scores: {A: [7102, 0], B: [0, 7103]}}
  q: {name: Q, brief: secretQ, motives: {B: secretQ}, threshold: 7201, scores: {A: [0, 7202], B: [0, 7203]}}
  r: {name: R, brief: secretR, motives: {A: secretR}, threshold: 7301, scores: {A: [7302, 0], B: [7303, 0]}}
rules: {proposer: p}
"""
MARKERS = {"P": ("secretP", "710"), "Q": ("secretQ", "720"), "R": ("secretR", "730")}


@st.composite
def malformed_replies(draw):
    """A reply whose private parts hold SECRET, broken in the ways that real ones are."""

    def block(tag, text, may_lose):
        name = draw(st.sampled_from([tag, tag.lower(), tag.title()]))
        lost = draw(st.sampled_from([None, None, *may_lose]))
        return (f"<{name}>" if lost != "open" else "") + text + (f"</{name}>" if lost != "close" else "")

    either = ("open", "close")
    plan = draw(st.sampled_from([block("PLAN", "SECRET", either), "\nPlan: SECRET", "\n**Plan:** SECRET"]))
    speech = draw(st.sampled_from(["I propose <DEAL>A1,B2</DEAL>", "I propose A1, B2.", "No deal yet.", ""]))
    nested = draw(st.sampled_from(["", block("PLAN", "SECRET", ["close"]), block("SCRATCHPAD", "SECRET", ["close"])]))
    draft = draw(st.sampled_from(["", "<SCRATCHPAD>I could say <ANSWER>SECRET</ANSWER>, but no.</SCRATCHPAD>"]))
    think = draw(st.sampled_from(["", block("think", "SECRET <ANSWER>SECRET</ANSWER> ", either)]))
    answer = block("ANSWER", speech + nested, either)
    text = "\n".join([think, draft, block("SCRATCHPAD", "SECRET", either), answer, plan])
    # Any cut is reported as one, and "SECRE" is not looked for.
    cut = draw(st.none() | st.integers(1, len(text)))
    return text[:cut], "stop" if cut is None else "length"


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(malformed_replies(), min_size=8, max_size=8))
def test_no_secret_reaches_another_party(server, tmp_path, replies):
    (game := tmp_path / "game.yaml").write_text(GAME)
    script = itertools.cycle(replies)

    def respond(body):
        text, finish = next(script)
        secret = MARKERS[speaker_of(body)][0]
        return completion(text.replace("SECRET", secret), finish=finish, reasoning_content=secret)

    server.requests.clear()
    server.respond = respond
    play(server, tempfile.mkdtemp(dir=tmp_path), game=game, rounds=2, window="all", reasks=1, retry_wait=0)
    assert len(server.requests) >= 8
    for body in server.requests:
        sent = json.dumps(body)
        assert {party for party, markers in MARKERS.items() if any(map(sent.__contains__, markers))} == {
            speaker_of(body)
        }
