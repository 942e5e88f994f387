"""`harborco.env`: negotiations one move at a time, behind PettingZoo's interface."""

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

import harborco
from harborco import InputError, Move
from tests.fake_server import prompt_of
from tests.negotiation.fake_negotiator import negotiator

# PettingZoo advises numeric observations and names such as `player_0`, which talks between named parties do not have.
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
SETUPS = {
    "plain": {"game": "base"},
    "draws": {"game": "campsite", "caucus": True, "players": ["first", "second", "mediator"]},
    "rules": {"game": "base", "players": ["proposer"], "agent": "rule:conceder", "persona": "population"},
}


@pytest.mark.parametrize("protocol", ["final_proposal", "offers", "votes"])
@pytest.mark.parametrize("observe", ["text", "view"])
@pytest.mark.parametrize("setup", SETUPS)
def test_it_passes_pettingzoos_api_and_seed_tests(protocol, observe, setup):
    def make():
        return harborco.env(protocol=protocol, observe=observe, **SETUPS[setup])

    api_test(make(), num_cycles=100)
    seed_test(make, num_cycles=50)


def play(env, act, seed=0):
    """Return the reward and the information that each agent ends with."""
    env.reset(seed=seed)
    ends = {}
    for agent in env.agent_iter():
        observation, reward, terminated, _, info = env.last()
        if terminated:
            ends[agent] = (reward, info)
        env.step(None if terminated else act(observation))
    return ends


def test_each_party_is_paid_its_result():
    def haggle(observation):
        view = observation["view"]
        return Move(act="accept") if view.offer else Move("Take it.", "$9,000")

    ends = play(harborco.env("used-car", observe="view"), haggle)
    info = {"outcome": "passed", "deal": "Price: $9,000"}
    assert ends == {"seller": (3000, info), "buyer": (3000, info)}


def test_without_a_deal_each_is_paid_the_threshold_that_the_seed_drew():
    thresholds = {}

    def leave(observation):
        view = observation["view"]
        thresholds[view.party] = view.own.threshold
        return Move(act="walk_away") if view.offer else Move(deal=view.own.best_deal)

    env, paid = harborco.env("used-car", observe="view"), set()
    for seed in range(5):
        assert {party: reward for party, (reward, _) in play(env, leave, seed).items()} == thresholds
        paid.add(thresholds["seller"])
    assert len(paid) > 1


def test_text_play_gives_the_prompts_and_the_results_of_a_run(server, tmp_path):
    server.respond = negotiator
    settings = {"game": "base", "protocol": "offers", "caucus": True, "incentive": "greedy"}
    run = harborco.run({"agent": "compatible:fake", **settings}, tmp_path, base_url=server.url, progress=False)
    prompts = []

    def reply(observation):
        prompts.append(observation["prompt"])
        return negotiator({"messages": [{"content": observation["prompt"]}]})

    ends = play(harborco.env(**settings), reply)
    assert prompts == list(map(prompt_of, server.requests))
    assert [reward for reward, _ in ends.values()] == harborco.analysis.parties(run.stored).result.tolist()


def test_an_unreadable_reply_is_asked_for_again_and_is_then_no_move():
    env = harborco.env("used-car", reasks=1)
    env.reset(seed=0)
    env.step("I walk away.")
    assert env.agent_selection == "seller" and "could not be used" in env.last()[0]["prompt"]
    env.step("I walk away.")
    assert env.agent_selection == "buyer" and "(said nothing)" in env.last()[0]["prompt"]


@pytest.mark.parametrize("observe", ["text", "view"])
def test_a_move_that_is_not_allowed_changes_nothing(observe):
    env = harborco.env("used-car", observe=observe)
    env.reset(seed=0)
    for move, cause in ((Move(act="accept"), "nothing to accept"), (Move(deal="$9,001"), "steps of"), (7, "not a")):
        with pytest.raises(InputError, match=cause):
            env.step(move)
    env.step(Move(deal="$9,000"))
    assert env.agent_selection == "buyer"


def test_rules_fill_the_seats_that_name_them():
    env = harborco.env("campsite", observe="view", seats={"proposer": "rule:hardliner"})
    env.reset(seed=0)
    assert env.agents == ["second"] and env.last()[0]["view"].offer == (3, 3, 3)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"players": ["sellr"]}, 'unknown seat "sellr"'),
        ({"agent": "rule:random"}, "list the seats that you play"),
        ({"players": ["seller"]}, "no agent is named"),
        ({"seats": {"buyer": "openai:m"}}, "only rule-based negotiators"),
        ({"protokol": "votes"}, 'unknown key "protokol"'),
    ],
)
def test_bad_settings_are_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        harborco.env("used-car", **settings)


def test_a_numpy_seed_works_and_speech_that_is_no_text_leaves_the_turn_open():
    env = harborco.env("used-car")
    env.reset(seed=np.int64(3))
    first = env.agent_selection
    with pytest.raises(InputError, match="not text"):
        env.step(Move(5, "$9,000"))
    env.step(Move("Five.", "$9,000"))
    assert env.agent_selection != first
