"""Games of amounts and draws, played by rules and by the fake server's models."""

import json
import re
from collections import Counter

import pytest

import harborco
from harborco import InputError, load_game
from harborco.games.drawing import Drawer
from tests.fake_server import error, prompt_of
from tests.negotiation.fake_negotiator import negotiator, speaker_of

CAR, CAMP = load_game("used-car"), load_game("campsite")
THRESHOLDS = ["drawn.parties.seller.threshold", "drawn.parties.buyer.threshold"]


def run(tmp_path, **study):
    return harborco.run({"agent": "rule:conceder", **study}, tmp_path / "run", progress=False)


def saved(game, tmp_path):
    harborco.save_game(game, tmp_path / "game.yaml")
    return str(tmp_path / "game.yaml")


def test_every_cell_meets_the_same_draws_and_another_seed_gives_others(tmp_path):
    factors = {"agent": ["rule:conceder", "rule:random"], "protocol": ["offers", "votes"]}
    trials = run(tmp_path, game="used-car", repeats=20, factors=factors).trials
    assert (trials.groupby("repeat")[["draw", *THRESHOLDS]].nunique() == 1).all(axis=None)
    assert trials[THRESHOLDS[0]].nunique() > 10 and trials.game_id.nunique() == 1
    other = run(tmp_path / "other", game="used-car", repeats=20, seed=1).trials
    assert other[THRESHOLDS[0]].tolist() != trials[THRESHOLDS[0]].tolist()[:20]


@pytest.mark.parametrize("rule", ["conceder", "consensus", "bayesian"])
def test_rules_close_every_possible_sale_and_walk_away_from_the_rest(tmp_path, rule):
    played = run(tmp_path, game="used-car", agent=f"rule:{rule}", repeats=60)
    trials, parties = played.trials, harborco.analysis.parties(played.stored)
    is_possible = trials[THRESHOLDS].sum(axis=1) <= 6000
    assert 0 < is_possible.sum() < 60
    assert trials.outcome.tolist() == ["passed" if each else "walked_away" for each in is_possible]
    assert parties.threshold.tolist() == trials[THRESHOLDS].to_numpy().ravel().tolist()
    prices = trials.final_deal.str.replace(r"\D", "", regex=True).astype(float)
    assert trials.proposer_result.tolist() == (prices - 6000).fillna(trials[THRESHOLDS[0]]).tolist()
    assert (parties.result >= parties.threshold).all()


@pytest.mark.parametrize("game", ["campsite", "majority", "job-offer"])
@pytest.mark.parametrize("rule", ["conceder", "consensus", "bayesian"])
def test_rules_close_deals_in_the_other_classic_games(tmp_path, game, rule):
    assert run(tmp_path, game=game, agent=f"rule:{rule}", repeats=3).trials.final_success.all()


def test_a_computed_vote_and_its_chance_use_each_trials_thresholds(tmp_path):
    trials = run(tmp_path, game="used-car", protocol="final_proposal", agent="rule:random", repeats=40).trials
    seller, buyer = (trials[name] for name in THRESHOLDS)
    above_start = trials.final_deal.str.replace(r"\D", "", regex=True).astype(float) - 6000
    assert trials.final_success.tolist() == (6000 - above_start >= buyer).tolist()
    passing = ((6000 - seller - buyer) / 50 + 1).clip(lower=0)
    assert trials.chance_final_success.tolist() == pytest.approx((passing / ((6000 - seller) / 50 + 1)).tolist())


def test_priorities_are_shuffled_evenly_and_the_motives_follow():
    drawer = Drawer(CAMP)
    games = [drawer.game_with(drawer.draw(0, repeat)) for repeat in range(600)]
    orders = Counter(tuple(max(scores) / 3 for scores in game.parties["first"].scores.values()) for game in games)
    assert len(orders) == 6 and all(sorted(order) == [3, 4, 5] and 70 < n < 130 for order, n in orders.items())
    for game in games[:20]:
        own = game.parties["first"]
        assert ("spoilt" in own.motives["A"]) == (max(own.scores["A"]) == 15)


def test_drawn_totals_and_values_are_played_scored_and_reported(tmp_path):
    draws = {"issues.A.split.total": {"start": 1, "end": 5}, "parties.second.scores.B": {"one_of": [0, 10]}}
    game = harborco.Game.model_validate(CAMP.model_dump() | {"draws": draws})
    played = run(tmp_path, game=saved(game, tmp_path), repeats=30)
    second = harborco.analysis.parties(played.stored).query("party == 'second'")
    for trial, score in zip(played.trials.to_dict("records"), second.score, strict=True):
        food_1, food, _, water, _, wood = map(int, re.findall(r"\d+", trial["final_deal"]))
        assert food_1 + food == trial["drawn.issues.A.split.total"]
        assert score == 3 * food + trial["drawn.parties.second.scores.B"] * water + 5 * wood
    assert "30 of 30 trials" in played.report().read_text()


def test_a_draw_without_a_deal_is_drawn_again_unless_it_is_allowed(tmp_path):
    possible = saved(CAR.replace(allow_no_deal=False), tmp_path)
    assert run(tmp_path, game=possible, repeats=60).trials.final_success.all()
    hopeless = CAR.replace(allow_no_deal=False, draws={"parties.buyer.threshold": {"start": 5500, "end": 6000}})
    with pytest.raises(InputError, match="no deal could pass in any of 1,000 draws"):
        harborco.dry_run({"agent": "rule:random", "game": saved(hopeless, tmp_path / "other")})


def test_a_fork_keeps_its_originals_draw(tmp_path):
    original = run(tmp_path, game="used-car", repeats=10, seed=3)
    fork = harborco.fork(original, tmp_path / "fork", at=2, progress=False).trials
    assert fork[["draw", *THRESHOLDS, "final_deal"]].equals(original.trials[["draw", *THRESHOLDS, "final_deal"]])
    assert fork.original_proposer_result.tolist() == original.trials.proposer_result.tolist()


def test_a_brief_gives_the_partys_own_draw_and_only_what_is_told_of_the_others(server, tmp_path):
    server.respond = lambda body: "<ANSWER>Hm. <DEAL>none</DEAL></ANSWER>"
    game = CAR.replace(draws={"parties.seller.threshold": {"start": 1234, "end": 1234, "told": "nothing"}})
    run(tmp_path, game=saved(game, tmp_path), agent="compatible:fake", base_url=server.url, rounds=1)
    seller, buyer = map(prompt_of, server.requests)
    assert "promised in writing to pay $7,250" in seller and "Your threshold is 1234" in seller
    assert "7,250" not in buyer and "1234" not in buyer and "limit of Seller" not in buyer
    assert "limit of Buyer for Price, beyond which it is better off with no deal, was drawn" in seller


@pytest.mark.parametrize("protocol", ["offers", "final_proposal"])
@pytest.mark.parametrize("reply_format", ["tags", "json"])
def test_an_amount_between_two_steps_is_asked_for_again(server, tmp_path, protocol, reply_format):
    def respond(body):
        price = "$8,450" if "could not be used" in prompt_of(body) else "$8,475"
        if reply_format == "tags":
            return f"<ANSWER>So. <DEAL>{price}</DEAL></ANSWER>"
        return json.dumps(
            {"answer": "So.", "deal": {"Price": price}, "move": {"act": "offer", "deal": {"Price": price}}}
        )

    server.respond = respond
    settings = {"protocol": protocol, "reply_format": reply_format, "rounds": 1}
    turns = run(tmp_path, game="used-car", agent="compatible:fake", base_url=server.url, **settings).turns
    assert turns.reasked.all() and set(turns.deal) == {"Price: $8,450"}


@pytest.mark.parametrize("game", ["used-car", "campsite", "majority", "job-offer"])
@pytest.mark.parametrize("protocol", ["final_proposal", "offers", "votes"])
def test_constrained_models_play_each_game_and_are_shown_no_code_of_an_amount(server, tmp_path, game, protocol):
    server.respond = negotiator
    settings = {"protocol": protocol, "reply_format": "constrained", "mediator": "compatible:fake", "advisor": True}
    played = run(tmp_path, game=game, agent="compatible:fake", base_url=server.url, rounds=2, **settings)
    assert played.complete and not played.turns.reasked.any()
    shown = [*map(json.dumps, server.requests), repr(played.transcript().entries)]
    assert not re.search(r"\b[A-F]\d+\b", " ".join(shown))
    assert len(set(map(speaker_of, server.requests))) > 1


def test_a_limit_that_does_not_exist_is_never_made_up(tmp_path):
    game = saved(CAR.replace(parties={"seller": {"threshold": 7000}}), tmp_path)
    with pytest.raises(InputError, match="no one amount is its limit"):
        harborco.dry_run({"agent": "openai:m", "game": game})


def test_a_contrast_is_left_out_where_one_protocol_lacks_the_metric(tmp_path):
    study = {"game": "used-car", "agent": "rule:conceder", "repeats": 8, "factors": {"protocol": ["offers", "votes"]}}
    tables = harborco.run(study, tmp_path, progress=False).summary().tables
    [contrasts] = [table for table in tables if table.name == "contrasts"]
    assert contrasts.data["metric"].tolist() == ["final_success"]
    assert contrasts.notes[0].startswith("Test: sign test, by draw. ")


def test_a_contrast_stays_where_one_side_has_no_complete_trial(server, tmp_path):
    server.respond = lambda body: error(400, "Filtered", code="content_filter")
    study = {"rounds": 0, "repeats": 2, "factors": {"agent": ["rule:random", "rule:conceder", "compatible:m"]}}
    tables = harborco.run(study, tmp_path, base_url=server.url, progress=False).summary().tables
    [contrasts] = [table for table in tables if table.name == "contrasts"]
    assert (contrasts.data["first_n"] * contrasts.data["second_n"] == 0).any()
