"""Whole trials under `offers` and `votes`, and with caucuses and a mediator, against the fake server."""

import itertools
import json
import re
import sys
import tempfile

import jsonschema
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import harborco
from harborco import InputError, Move
from harborco.negotiation.prompts.wording import default_wording
from tests.fake_server import completion, error, prompt_of
from tests.negotiation.fake_negotiator import negotiator, speaker_of

GAME = """
issues: {A: {name: Size, options: [Small, Large]}, B: {name: Date, options: [Soon, Late]}}
parties:
  p: {name: P, threshold: 5, scores: {A: [6, 0], B: [0, 4]}}
  q: {name: Q, threshold: 5, scores: {A: [0, 6], B: [0, 4]}}
  r: {name: R, threshold: 5, scores: {A: [6, 0], B: [4, 0]}}
rules: {proposer: p, quorum: 2, bonus: 1}
"""
EVERYTHING = {"caucus": True, "mediator": "compatible:fake"}
PROTOCOLS = ["final_proposal", "offers", "votes"]
each_protocol = pytest.mark.parametrize("protocol", PROTOCOLS)


@pytest.fixture
def study(server, tmp_path):
    (game := tmp_path / "game.yaml").write_text(GAME)
    server.respond = negotiator
    return {"agent": "compatible:fake", "game": str(game), "base_url": server.url, "retry_wait": 0}


@pytest.fixture
def play(study, tmp_path):
    def run(out=None, batch=False, **settings):
        folder = tmp_path / out if out else tempfile.mkdtemp(dir=tmp_path)
        return harborco.run(study | settings, folder, progress=False, batch=batch)

    return run


@each_protocol
@pytest.mark.parametrize("reply_format", ["tags", "json", "constrained"])
def test_models_play_it_within_the_dry_runs_range_of_calls(server, study, play, protocol, reply_format):
    settings = {"protocol": protocol, "reply_format": reply_format, "repeats": 4, **EVERYTHING}
    estimate, run = harborco.dry_run(study | settings), play(**settings)
    assert run.complete and not run.turns.reasked.any() and run.trials.messages.sum() > 0
    assert estimate.fewest_calls <= len(server.requests) <= estimate.calls
    assert (estimate.fewest_calls == estimate.calls) == (protocol == "final_proposal")
    for body in server.requests:
        if "response_format" in body:
            jsonschema.validate(json.loads(negotiator(body)), body["response_format"]["json_schema"]["schema"])


def test_a_dry_run_gives_the_fewest_and_the_most_calls(study):
    # Under offers, the last turn can strike a deal, which the third party is then asked about.
    ranges = {"offers": (1, 4 * 3 + 1), "votes": (1 + 2 * 3 + 3, 1 + 4 * 3 + 3 * 3)}
    for protocol, (fewest, most) in ranges.items():
        estimate = harborco.dry_run(study | {"protocol": protocol})
        assert (estimate.fewest_calls, estimate.calls) == (fewest, most)
        assert f"{fewest} to {most} calls to make" in repr(estimate)


@each_protocol
def test_a_run_that_is_broken_off_or_batched_gives_the_same_results(server, play, protocol):
    settings = {"protocol": protocol, "repeats": 3, **EVERYTHING}
    direct, calls = play(**settings).turns, len(server.requests)
    for stop in (2, 5):
        count = itertools.count()
        server.respond = lambda body, n=count, stop=stop: negotiator(body) if next(n) < stop else error(401, "Bad key")
        assert not play("broken", **settings).complete
    server.respond = negotiator
    resumed = play("broken", **settings)
    assert resumed.turns.equals(direct)
    assert resumed.stored.spend()[0].calls == calls
    assert play(batch=True, **settings).turns.equals(direct)


def test_walking_away_on_every_turn_is_no_deal(server, play):
    server.respond = lambda body: "<ANSWER>I reject every offer and walk away. <DEAL>walk away</DEAL></ANSWER>"
    run = play(protocol="offers", seats={"p": "rule:conceder"})
    assert run.trials[["outcome", "final_success", "proposer_result"]].values.tolist() == [["walked_away", False, 5]]


@pytest.mark.parametrize(
    ("protocol", "reply"),
    [
        ("offers", "<ANSWER>Done. <DEAL>accept</DEAL></ANSWER>"),
        ("offers", "<ANSWER>I reject every offer and walk away.</ANSWER>"),
        ("votes", "<ANSWER>Why not. <DEAL>A1,B2</DEAL></ANSWER>"),
    ],
)
def test_a_move_that_is_not_allowed_is_asked_for_again_and_never_guessed(server, play, protocol, reply):
    server.respond = lambda body: reply
    run = play(protocol=protocol, rounds=1)
    asked_to_answer = run.turns[run.turns.task.isin(["bargain", "vote"])]
    assert asked_to_answer.unreadable.all() and asked_to_answer.act.isna().all()
    assert sum("could not be used" in prompt_of(body) for body in server.requests) == 2 * len(asked_to_answer)
    assert run.trials.outcome.tolist() == ["unreadable"]


def test_a_voters_request_does_not_depend_on_an_earlier_vote(server, play):
    requests = {}
    for vote in ("accept", "reject"):
        server.requests.clear()
        reply = f"<ANSWER>{vote}</ANSWER><MESSAGE to='R'>I vote {vote}</MESSAGE>"
        server.respond = lambda body, said=reply: said if "## Your vote" in prompt_of(body) else negotiator(body)
        play(protocol="votes", rounds=1, caucus=True)
        requests[vote] = [body for body in server.requests if "## Your vote" in prompt_of(body)]
    assert [speaker_of(body) for body in requests["accept"]] == ["Q", "R"]
    assert requests["accept"] == requests["reject"]


def test_a_failed_vote_is_shown_to_all_whatever_their_window(server, play):
    server.respond = lambda body: "<ANSWER>reject</ANSWER>" if "## Your vote" in prompt_of(body) else negotiator(body)
    run = play(protocol="votes", rounds=2, votes=2, window=0)
    assert run.trials.outcome.tolist() == ["rejected"]
    assert ["Rejected by: Q" in prompt_of(body) for body in server.requests] == [False] * 7 + [True] * 6


@st.composite
def replies_with_a_message(draw):
    """A reply with a message to Q that holds XYZZY, broken in the ways that real replies are."""
    opener = draw(st.sampled_from(['<MESSAGE to="Q">', "<message to=q>", "<MESSAGE to Q>", "[MESSAGE to Q]", ""]))
    closer = draw(st.sampled_from(["</MESSAGE>", "</message>", "[/MESSAGE]", ""]))
    message = f"{opener or draw(st.sampled_from(['Private message to Q: ', '**Message to Q:** ']))}XYZZY{closer}"
    to_r = draw(st.sampled_from(["", '<MESSAGE to="R">hello</MESSAGE>', '<MESSAGE to="R">hello']))
    pieces = ["<SCRATCHPAD>", "thinking", "</SCRATCHPAD>", "<ANSWER>", "Hi.", "<DEAL>A1,B1</DEAL>", "</ANSWER>", to_r]
    pieces += ["<PLAN>", "later", "</PLAN>"]
    pieces.insert(draw(st.integers(0, len(pieces))), message)
    if (lost := draw(st.none() | st.integers(0, len(pieces) - 1))) is not None and pieces[lost] != message:
        del pieces[lost]
    text = "\n".join(pieces)
    cut = draw(st.none() | st.integers(1, len(text)))
    return text[:cut], "stop" if cut is None else "length"


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from(["final_proposal", "offers", "votes"]), st.lists(replies_with_a_message(), min_size=4, max_size=4)
)
def test_a_message_reaches_no_third_partys_request(server, play, protocol, replies):
    script = itertools.cycle(replies)
    server.requests.clear()
    server.respond = lambda body: completion(*next(script)) if speaker_of(body) == "P" else negotiator(body)
    play(protocol=protocol, rounds=2, window="all", reasks=1, **EVERYTHING)
    assert {speaker_of(body) for body in server.requests if "XYZZY" in json.dumps(body)} <= {"P", "Q"}


def test_a_sound_message_reaches_its_recipients_next_request(server, play):
    reply = '<ANSWER>Hi. <DEAL>A1,B1</DEAL></ANSWER><MESSAGE to="Q">XYZZY</MESSAGE>'
    server.respond = lambda body: reply if speaker_of(body) == "P" else negotiator(body)
    play(rounds=1, window=0, caucus=True)
    assert [speaker_of(body) for body in server.requests if "From P to you:\n> XYZZY" in prompt_of(body)] == ["Q"]


def test_a_mediator_has_no_scores_and_is_in_no_measure_of_the_parties(server, play):
    run = play(rounds=1, persona="agreeableness:low", incentive="greedy", **EVERYTHING)
    [body] = [body for body in server.requests if speaker_of(body) == "Mediator"]
    assert not re.search(r"A1 = |threshold is|highest score", prompt_of(body)) and len(body["messages"]) == 1
    assert harborco.analysis.parties(run.stored).party.tolist() == ["p", "q", "r"]
    assert run.turns.speaker.tolist().index("mediator") == 4
    assert run.trials.proposals.tolist() == [5]


def test_a_mediator_can_be_a_factor_with_its_own_settings_and_address(server, study, play):
    mediator = {"agent": "compatible:wise", "temperature": 0.5, "base_url": server.url}
    run = play(rounds=1, factors={"mediator": {"nobody": "none", "rule": "rule:consensus", "model": mediator}})
    assert run.turns.groupby("mediator").speaker.nunique().tolist() == [3, 4, 4]
    assert [body["temperature"] for body in server.requests if body["model"] == "wise"] == [0.5]


def test_the_new_wording_urges_no_cooperation():
    new = re.compile(r"offers_|votes_|ballot|messag|caucus|payoff_by_choice|rules_without_veto|mediator$")
    urging = re.compile(r"cooperat|compromis|common ground|consensus|flexib|conced|fair|accommodat|together|should")
    assert not [name for name, text in default_wording().items() if new.match(name) and urging.search(text.lower())]


@pytest.mark.parametrize("protocol", ["offers", "votes"])
@pytest.mark.parametrize("rule", ["random", "hardliner", "conceder", "consensus", "bayesian", "oracle"])
def test_rules_never_accept_a_loss(tmp_path, protocol, rule):
    study = {
        "agent": f"rule:{rule}",
        "protocol": protocol,
        "repeats": 2,
        "factors": {"mediator": ["none", "rule:bayesian"]},
    }
    trials = harborco.run(study, tmp_path, progress=False).trials
    assert trials.outcome.isin(["passed", "rejected", "no_agreement", "walked_away"]).all()
    assert trials.accepted_below_threshold.sum() == trials.wrong_deals.sum() == 0


class Haggler:
    def __init__(self, act=None):
        self.act = act

    def move(self, view):
        if self.act:
            return Move(act=self.act)
        if view.voting or view.offer:
            return Move("Very well.", act="accept", messages={"r": "Between us."})
        return Move("Try this.", "A2,B1")


@pytest.fixture
def haggler(monkeypatch):
    monkeypatch.setitem(sys.modules, "haggling", sys.modules[__name__])
    return "haggling:Haggler"


def test_a_users_class_bargains_votes_and_is_held_to_its_word(play, haggler):
    run = play(agent=haggler, protocol="offers", caucus=True)
    assert run.turns[["speaker", "task", "act"]].fillna("").values.tolist() == [
        ["p", "bargain", ""],
        ["q", "bargain", "accept"],
        ["r", "vote", "accept"],
    ]
    columns = ["outcome", "unanimous", "proposer_result", "accepted_below_threshold", "turns_to_agreement", "messages"]
    assert run.trials[columns].values.tolist() == [["passed", True, 1, 1, 2, 1]]
    assert run.transcript().entries[1].notes == {"message to R": "Between us."}


@pytest.mark.parametrize(
    ("protocol", "act", "cause"),
    [
        ("offers", "accept", "nothing to accept"),
        ("votes", "walk_away", "is for speaking"),
        ("offers", "yes", "An act is"),
    ],
)
def test_a_users_class_is_told_why_its_move_is_not_allowed(play, haggler, protocol, act, cause):
    [error] = set(play(agent=haggler, options={"act": act}, protocol=protocol).trials["error"])
    assert cause in error


@each_protocol
@pytest.mark.parametrize("at", [0, 3, "final"])
def test_a_fork_with_nothing_changed_repeats_a_deterministic_original(server, play, tmp_path, protocol, at):
    # Most of the fake's talks under `offers` are over in three turns, so it takes many to have some that go on.
    original = play("original", protocol=protocol, repeats=20, persona="population", **EVERYTHING)
    fork = harborco.fork(original, tmp_path / "fork", at=at, base_url=server.url, progress=False)
    columns = ["turn", "round", "speaker", "task", "act", "deal", "public"]
    assert fork.turns[columns].equals(original.turns[columns])
    assert fork.trials.original_outcome.tolist() == original.trials.outcome.tolist()
    assert fork.trials.original_proposer_result.tolist() == original.trials.proposer_result.tolist()


def test_a_fork_cannot_change_the_rules(play, tmp_path):
    with pytest.raises(InputError, match="cannot change"):
        harborco.fork(play(agent="rule:random"), tmp_path / "fork", protocol="votes")


def test_a_mediator_that_does_not_speak_again_needs_no_address_in_a_fork(play, tmp_path):
    original = play(agent="rule:random", mediator="compatible:m", protocol="votes", rounds=1)
    assert harborco.fork(original, tmp_path / "fork", at="final", progress=False).complete


def test_forks_and_feelings_of_a_run_that_has_none_are_refused_in_words(play):
    run = play(agent="rule:random")
    for table, cause in ((harborco.analysis.forks, "is a fork"), (harborco.analysis.feelings, "no appraisals")):
        with pytest.raises(InputError, match=cause):
            table(run)
