from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import harborco
from harborco.api.forking import fork
from harborco.api.importing import import_logs
from harborco.games.generate import GameFamily
from harborco.games.voting import VotingRule
from harborco.negotiation.agents.rules.beliefs import Assumptions, Beliefs
from harborco.negotiation.agents.rules.outlook import Outlook, chance_of_passing
from harborco.negotiation.agents.rules.trial_vote import stances
from harborco.negotiation.view import FormalVote, PublicTurn
from tests.negotiation.tables import play, proposal, small_game, view_after

GAME = GameFamily(seed=5).game(1)
SAID = [(speaker, move.deal) for speaker, move in play(GAME, agent="rule:conceder")[:-1]]
EVEN = small_game([[[2, 1, 0], [2, 1, 0]]] * 3, [0, 0, 0], quorum=3)


def acceptance(said, *deals):
    deals = np.array([EVEN.agenda.parse(deal) for deal in deals])
    return Beliefs(view_after(EVEN, said), Assumptions()).acceptance(deals)


def test_a_party_that_keeps_changing_an_issue_is_thought_to_need_it():
    [changer, _] = acceptance([("p1", "A1,B1"), ("p2", "A3,B1")] * 4, "A3,B2", "A1,B2")
    assert changer[0] > 0.8 > 0.3 > changer[1]


def test_repeating_the_table_says_less_than_departing_from_it():
    [departs, _] = acceptance([("p1", "A1,B1")] * 6 + [("p2", "A3,B3")], "A3,B3", "A1,B1")
    [repeats, _] = acceptance([("p1", "A3,B3")] * 6 + [("p2", "A3,B3")], "A3,B3", "A1,B1")
    assert departs[0] - departs[1] > 2 * (repeats[0] - repeats[1])


def test_backing_a_deal_raises_its_odds_and_opposing_it_lowers_them():
    view = view_after(EVEN, [("p1", "A1,B1")] * 4 + [("p2", "A3,B3"), ("p3", "A3,B3")])
    without, counted = (Beliefs(view, Assumptions(stance=n)).acceptance(np.array([(0, 0), (2, 2)])) for n in (1, 3))
    assert counted / (1 - counted) == pytest.approx(without / (1 - without) * [[1 / 3, 3], [1, 3]])


def test_stances_count_only_late_and_only_while_nobody_contradicts_itself():
    said = [("p1", "A1,B1"), ("p3", "A2,B2")] * 3 + [("p1", "A1,B1"), ("p2", None), ("p2", "A3,B3")]
    for window in (3, "all"):
        assert stances(view_after(EVEN, said, turns_left=1, window=window)) == {
            (0, 0): {"p2": False},
            (2, 2): {"p2": True},
        }
    assert stances(view_after(EVEN, said, turns_left=20)) == {}
    assert stances(view_after(EVEN, [*said, ("p1", "A1,B1"), ("p2", "A1,B1")])) == {}


def test_late_in_the_talks_it_seconds_a_deal_that_it_accepts():
    game = EVEN.replace(parties={"p1": {"threshold": 1}})
    assert proposal("bayesian", view_after(game, [("p2", "A3,B2")] * 3, turns_left=1)) == (2, 1)
    assert proposal("bayesian", view_after(game, [("p2", "A3,B3")] * 3, turns_left=1)) != (2, 2)
    assert proposal("bayesian", view_after(game, [("p2", "A3,B2")] * 3, turns_left=30)) != (2, 1)


def test_it_gives_a_veto_holder_what_it_asks_for():
    said = [("p1", "A2,B2"), ("p2", "A3,B3"), ("p3", "A1,B1")] * 3
    for holder, wanted in (("p2", (2, 2)), ("p3", (0, 0))):
        game = EVEN.replace(rules={"quorum": 2, "veto": [holder]})
        assert proposal("bayesian", view_after(game, said), greed=0) == wanted


@given(st.data())
def test_the_chance_of_passing_follows_the_voting_rule(data):
    chances = np.array(data.draw(st.lists(st.floats(0, 1), min_size=1, max_size=5)))
    vetoes = np.array([data.draw(st.booleans()) for _ in chances])
    quorum = data.draw(st.integers(1, len(chances) + 1))
    votes = np.array(list(product([True, False], repeat=len(chances)))).T
    surplus = np.vstack([np.ones(votes.shape[1]), np.where(votes, 1, -1)])
    passes = VotingRule(0, (0, *(1 + np.flatnonzero(vetoes))), quorum).vote(surplus).passes
    expected = np.where(votes.T, chances, 1 - chances).prod(axis=1)[passes].sum()
    assert chance_of_passing(chances[:, None], vetoes, quorum - 1)[0] == pytest.approx(expected)


def test_the_search_finds_the_best_of_all_deals():
    deals = np.array(list(product(*map(range, GAME.agenda.sizes))))
    for turns in (6, 15, 25):
        outlook = Outlook(view_after(GAME, SAID[:turns]), Assumptions())
        assert outlook.prospects(np.array(outlook.best(0))).passing[0] == outlook.prospects(deals).passing.max()


@pytest.mark.parametrize(("factor", "shift"), [(0.01, 0), (1000, 0), (1, -50)])
def test_the_unit_and_the_zero_of_scores_do_not_matter(factor, shift):
    parties = {
        key: {
            "scores": {issue: [factor * each + shift for each in scores] for issue, scores in party.scores.items()},
            "threshold": factor * party.threshold + shift * len(GAME.issues),
        }
        for key, party in GAME.parties.items()
    }
    rescaled = GAME.replace(parties=parties, rules={"bonus": factor * GAME.rules.bonus})
    for turns in (4, 12, 25):
        first, second = (view_after(game, SAID[:turns], turns_left=25 - turns) for game in (GAME, rescaled))
        assert proposal("bayesian", first) == proposal("bayesian", second)


def test_a_window_hides_the_earlier_turns():
    early, late = [("p1", "A1,B1"), ("p2", "A3,B3"), ("p3", "A3,B3")] * 4, [("p2", None)] * 6
    assert proposal("bayesian", view_after(EVEN, early + late, window=6)) == proposal(
        "bayesian", view_after(EVEN, late)
    )
    assert proposal("bayesian", view_after(EVEN, early + late)) != proposal("bayesian", view_after(EVEN, late))


def test_more_greed_buys_a_higher_score():
    scores = [
        GAME.score_table.scores(proposal("bayesian", view_after(GAME, SAID), greed=greed))[0] for greed in (0, 3, 1e4)
    ]
    assert scores[0] <= scores[1] <= scores[2] == 100 > scores[0]


def test_it_counts_on_the_bonus_only_at_the_vote():
    game = small_game([[[10, 5]], [[0, 1]], [[0, 1]]], [10, 1, 1], bonus=5)
    said = [("p1", "A1"), ("p2", "A2"), ("p3", "A2")] * 3
    assert proposal("bayesian", view_after(game, said)) == (1,)
    assert proposal("bayesian", view_after(game, said, turns_left=1)) == (0,)


@pytest.mark.slow
def test_one_process_and_many_agree(tmp_path):
    study = {"agent": "rule:bayesian", "game": {"generate": {"count": 12}}}
    one, many = (harborco.run(study, tmp_path / str(jobs), jobs=jobs, progress=False).turns for jobs in (1, 2))
    assert one.deal.tolist() == many.deal.tolist()


@pytest.mark.slow
@pytest.mark.parametrize("game", ["base", "rewritten", "seven", "island", "solar", "airport", "generated"])
def test_a_table_of_them_closes_nine_deals_in_ten(game, tmp_path):
    games = {"game": {"generate": {"count": 100}}} if game == "generated" else {"game": game, "repeats": 100}
    assert (
        harborco.run({"agent": "rule:bayesian", **games}, tmp_path, progress=False).trials.final_success.mean() >= 0.9
    )


def test_it_closes_more_of_a_models_talks_than_the_model(shared, tmp_path):
    original = import_logs(shared / "reference/logs/gpt4_island.zip", "island", tmp_path / "logs")
    forked = fork(original, tmp_path / "fork", seats={"proposer": "rule:bayesian"}, progress=False)
    assert forked.trials.final_success.sum() > original.trials.final_success.sum()


@pytest.mark.parametrize("evidence", ["votes", "turns"])
def test_it_learns_from_a_refusal_about_that_deal_and_deals_like_it(evidence):
    game = harborco.load_game("base")
    blind = view_after(game, [])._replace(protocol="votes")
    deal, veto = proposal("bayesian", blind), game.rules.veto[0]
    similar = (*deal[:-1], (deal[-1] + 1) % game.agenda.sizes[-1])
    refusals = {
        "votes": [FormalVote(0, deal, (blind.party,), (veto,))],
        "turns": [PublicTurn(veto, "", None, "reject", deal)],
    }
    refused = blind._replace(**{evidence: refusals[evidence]})
    before, after = (Beliefs(view, Assumptions()) for view in (blind, refused))
    chances = [each.acceptance(np.array([deal, similar]))[each.others.index(veto)] for each in (before, after)]
    assert chances[1][0] < 0.1 and chances[1][1] < chances[0][1] - 0.1
    assert proposal("bayesian", refused) != deal
