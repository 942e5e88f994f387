import math
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from harborco.games import pareto, space
from harborco.games.loading import load_game
from harborco.games.solutions import Solutions
from harborco.games.space import DealSpace, TooManyDeals
from tests.games import small_games as slow
from tests.games.small_games import games, make_game


def efficient(points):
    return [not any(b != a and all(x >= y for x, y in zip(b, a, strict=True)) for b in points) for a in points]


@given(games(any_rules=True), st.sampled_from([1, 5, 1000]))
def test_counts_and_fronts_match_brute_force(game, chunk):
    deals = slow.all_deals(game)
    front = efficient([list(slow.totals(game, deal).values()) for deal in deals])
    votes = [slow.accepting(game, deal) for deal in deals]
    passing = [number for number, voters in enumerate(votes) if slow.passes(game, voters)]
    with patch.object(space, "_CHUNK", chunk):
        found = DealSpace(game)
        assert (found.counts.passing, found.counts.unanimous) == slow.counts(game, bonus=False)
        assert (found.counts.passing_with_bonus, found.counts.unanimous_with_bonus) == slow.counts(game, bonus=True)
        assert found.counts.proposer_accepts == sum(game.rules.proposer in voters for voters in votes)
        assert found.passing_front.tolist() == [number for number in passing if front[number]]
        assert found.is_efficient(deals).tolist() == front
        with patch.object(space, "MAX_FRONT", 0):
            assert DealSpace(game).front is None
            assert DealSpace(game).is_efficient(deals).tolist() == front


@given(games(any_rules=True), st.sampled_from([3, 1000]))
def test_solutions_match_brute_force(game, chunk):
    deals = slow.all_deals(game)
    gains = {deal: list(slow.gains(game, deal).values()) for deal in deals}
    unanimous = [deal for deal in deals if min(gains[deal]) >= 0]
    ideal = [max(own) for own in zip(*(gains[deal] for deal in unanimous), strict=True)]

    def best(among, value):
        return max(among, key=lambda deal: (value(gains[deal]), sum(slow.totals(game, deal).values())), default=None)

    def smallest_share(own):
        return min((gain / most for gain, most in zip(own, ideal, strict=True) if most), default=1)

    with patch.object(space, "_CHUNK", chunk):
        found = Solutions(DealSpace(game))
        assert found.nash == best(unanimous, math.prod)
        assert found.egalitarian == best(unanimous, min)
        assert found.kalai_smorodinsky == best(unanimous, smallest_share)
        assert found.max_welfare == best([d for d in deals if slow.passes(game, slow.accepting(game, d))], len)


@given(
    arrays(np.int8, st.tuples(st.integers(1, 5), st.integers(0, 90)), elements=st.integers(-3, 3), fill=st.nothing())
)
def test_the_front_is_the_same_across_blocks(points):
    for block in (7, 70):
        with patch.object(pareto, "_BLOCK", block), patch.object(pareto, "_SLICE", 33):
            assert pareto.undominated(points).tolist() == efficient(points.T.tolist())


@pytest.mark.parametrize(
    ("name", "size"),
    {"base": 481, "rewritten": 481, "seven": 1360, "island": 241, "solar": 454, "airport": 141}.items(),
)
def test_fronts_of_the_builtin_games(name, size):
    assert len(DealSpace(load_game(name)).front) == size


def test_chance_is_among_the_deals_that_the_proposer_accepts():
    counts = DealSpace(make_game([[[3, 2, 1, 0]], [[0, 0, 5, 5]]], [1, 5])).counts
    assert (counts.chance_of_success, counts.chance_of_any_success(2)) == pytest.approx((1 / 3, 5 / 9))


def test_strict_acceptance_needs_more_than_the_threshold():
    game = make_game([[[1, 1]], [[5, 6]]], [1, 5])
    assert [DealSpace(game, rule).counts.passing for rule in ("default", "strict")] == [2, 1]


def test_ratios_to_the_best_deal():
    found = Solutions(DealSpace(make_game([[[4, 2, 9]], [[3, 3, 0]]], [0, 1])))
    assert found.nash_ratio([(0,), (1,), (2,)]) == pytest.approx([1, 0.5, 0])
    assert found.welfare_ratio([(0,), (1,)]) == pytest.approx([1, 5 / 7])
    hopeless = Solutions(DealSpace(make_game([[[1, 0]], [[0, 1]]], [1, 1])))
    assert np.isnan([hopeless.nash_ratio((0,)), hopeless.welfare_ratio((0,))]).all()


@pytest.mark.parametrize("top", [127, 128, 32767, 32768, 3e8])
def test_no_total_overflows(top):
    game = make_game([[[top, -top]] * 3, [[top, 0]] * 3], [-top, 3 * top], bonus=1e9)
    assert (DealSpace(game).counts.passing, Solutions(DealSpace(game)).nash) == (1, (0, 0, 0))


def test_a_huge_game_plays_but_is_not_enumerated():
    game = make_game([[[0, 1, 2, 3, 4, 5]] * 26] * 2, [1, 1])
    assert game.vote(game.opening).passes
    with pytest.raises(TooManyDeals, match="at most 100,000,000"):
        DealSpace(game)
