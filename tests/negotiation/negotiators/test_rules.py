"""What every rule promises, and what each of the simple ones does."""

from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import harborco
from harborco.games.generate import GameFamily
from harborco.negotiation.agents.lookup import RULES
from tests.negotiation.tables import play, proposal, small_game, view_after

BASE = harborco.load_game("base")


@st.composite
def games(draw):
    """With negative, fractional and equal scores, and thresholds that nothing or everything meets."""
    sizes, parties = draw(st.lists(st.integers(2, 4), min_size=1, max_size=3)), draw(st.integers(2, 4))
    score = st.sampled_from([0, 0, 0.1, 0.2, 1, 7, -3, 1e6])
    scores = [[[draw(score) for _ in range(size)] for size in sizes] for _ in range(parties)]
    thresholds = [draw(st.sampled_from([-10, 0, 0.3, 5, 1e7])) for _ in scores]
    rules = {"quorum": draw(st.integers(1, parties)), "bonus": draw(st.sampled_from([0, 2]))}
    return small_game(scores, thresholds, veto=draw(st.sampled_from([[], ["p2"]])), **rules)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("rule", RULES)
@settings(max_examples=30)
@given(game=games())
def test_a_rule_proposes_only_what_it_accepts_or_else_its_best(rule, game):
    turns = play(game, agent=f"rule:{rule}", rounds=1)
    assert turns[0].move.deal == game.opening
    for number, (speaker, move) in enumerate(turns[1:], 2):
        row = list(game.parties).index(speaker)
        bonus = game.score_table.bonus if rule == "bayesian" and number == len(turns) else 0
        surplus, best = game.score_table.surplus([move.deal, game.parties[speaker].best_deal])[row]
        assert surplus + bonus >= 0 or surplus == best
        assert not move.text


@pytest.mark.parametrize("rule", RULES)
def test_other_parties_hidden_scores_change_no_move(rule):
    said = [(speaker, move.deal) for speaker, move in play(BASE, agent="rule:random")[:-1]]
    for party in ("sportco", "union"):
        changes = {
            other: {"scores": {issue: scores[::-1] for issue, scores in own.scores.items()}, "threshold": 1}
            for other, own in BASE.parties.items()
            if other != party
        }
        changed = BASE.replace(parties=changes)
        for turns in (3, 12, 25):
            views = [view_after(game, said[:turns], party, 25 - turns) for game in (BASE, changed)]
            assert proposal(rule, views[0]) == proposal(rule, views[1])


@pytest.mark.parametrize("rule", RULES)
def test_a_rule_plays_a_game_too_large_to_list(rule):
    game = GameFamily(parties=3, issues=14, options=5, difficulty=3).game(1)
    final = play(game, agent=f"rule:{rule}", rounds=1)[-1].move.deal
    assert game.score_table.surplus(final)[0] + game.score_table.bonus >= 0


@pytest.mark.parametrize("rule", RULES)
def test_a_rule_decides_alone_and_after_speech_without_deals(rule):
    [(speaker, move)] = play(BASE, agent=f"rule:{rule}", communication="none")
    assert speaker == "sportco"
    assert proposal(rule, view_after(BASE, [("sportco", None), ("union", None)])) is not None
    assert BASE.score_table.surplus(move.deal)[0] >= -10


def test_random_varies_with_the_trial_and_only_with_it():
    assert play(BASE, "1") == play(BASE, "1") != play(BASE, "2")
    assert len({move.deal for _, move in play(BASE)}) > 20


LINE = small_game([[[40, 30, 20, 10, 0], [0, 0, 0]]] * 3, [10, 0, 0])


def test_a_hardliner_follows_only_where_it_costs_nothing():
    assert proposal("hardliner", view_after(LINE, [("p2", "A5,B3")])) == (0, 2)


def test_a_conceder_gives_way_evenly_down_to_its_threshold():
    def answers(turn):
        said = [[("p2", f"A{option},B1")] * turn for option in range(1, 6)]
        return max(proposal("conceder", view_after(LINE, each, turns_left=6 - turn))[0] for each in said)

    assert [answers(turn) for turn in (1, 3, 5, 6)] == [0, 1, 2, 3]


def test_a_conceder_meets_the_others_latest_proposals_in_the_middle():
    assert proposal("conceder", view_after(LINE, [("p2", "A5,B3"), ("p2", "A1,B1"), ("p3", "A3,B3")])) == (1, 1)


def test_consensus_takes_the_mean_of_the_others_as_far_as_it_can():
    assert proposal("consensus", view_after(LINE, [("p1", "A1,B1"), ("p2", "A1,B1"), ("p3", "A5,B3")])) == (2, 1)
    assert proposal("consensus", view_after(LINE, [("p2", "A5,B3")])) == (3, 2)


def test_the_oracle_takes_the_passing_deal_that_pays_it_most():
    for game in [BASE, *GameFamily(count=5).games().values()]:
        final = play(game, seats={"proposer": "rule:oracle"})[-1].move.deal
        deals = list(product(*map(range, game.agenda.sizes)))
        verdict = game.vote(deals)
        payoffs = game.score_table.scores(deals)[0] + game.rules.bonus * verdict.unanimous
        assert game.vote(final).passes
        assert payoffs[deals.index(final)] == payoffs[verdict.passes].max()


def test_the_oracle_keeps_its_best_deal_where_nothing_passes():
    game = small_game([[[0, 1]], [[1, 0]]], [1, 1])
    assert play(game, agent="rule:oracle")[-1].move.deal == (1,)


def test_a_study_with_the_oracle_says_that_it_is_an_upper_bound(tmp_path):
    run = harborco.run({"agent": "rule:oracle"}, tmp_path, progress=False)
    assert any("upper bound" in note for note in run.stored.study["notes"])


@pytest.mark.parametrize(
    ("study", "message"),
    [
        ({"agent": "rule:baysian"}, 'Did you mean "bayesian"'),
        ({"agent": "rule:oracle", "game": {"generate": {"issues": 20}}}, "tries every deal"),
        ({"agent": "rule:oracel"}, 'Did you mean "oracle"'),
        ({"agent": "rule:bayesian", "options": {"gred": 1}}, "gred"),
        ({"agent": "rule:bayesian", "options": {"greed": "much"}}, "a number from 0 up"),
        ({"agent": "rule:bayesian", "options": {"greed": -1}}, "a number from 0 up"),
    ],
)
def test_a_wrong_rule_is_refused_before_the_run(study, message):
    with pytest.raises(harborco.InputError, match=message):
        harborco.dry_run(study)
