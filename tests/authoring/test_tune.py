import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harborco.api.games import generate_games, tune_game
from harborco.errors import InputError
from tests.games import small_games as slow
from tests.games.small_games import games, make_game


@pytest.mark.parametrize("wanted", [(30, 4), (17, 2)])
def test_base_reaches_the_published_harder_counts(wanted):
    tuning = tune_game("base", *wanted)
    assert slow.counts(tuning.game, bonus=False) == wanted
    assert (tuning.reached, tuning.proven) == (True, True)


@settings(max_examples=60)
@given(games(any_rules=True, units=[1], most_parties=3), st.booleans(), st.data())
def test_no_thresholds_are_nearer_or_as_near_with_less_change(game, with_bonus, data):
    deals = slow.all_deals(game)
    passing = data.draw(st.integers(0, len(deals)))
    unanimous = data.draw(st.none() | st.integers(0, passing))
    scores, now = game.score_table.points(deals), game.score_table.thresholds
    ranges = [{*range(min(own.min(), start), own.max() + 1), start} for own, start in zip(scores, now, strict=True)]
    tuned = tune_game(game, passing, unanimous, with_bonus=with_bonus).game.score_table.thresholds
    thresholds = np.array([tuned, *itertools.product(*ranges)])
    verdict = game.public.voting.vote(scores[:, None] - thresholds.T[:, :, None], game.score_table.bonus * with_bonus)
    misses = abs(verdict.passes.sum(axis=1) - passing)
    if unanimous is not None:
        misses += abs(verdict.unanimous.sum(axis=1) - unanimous)
    ours, *every = zip(misses.tolist(), abs(thresholds - now).sum(axis=1).tolist(), strict=True)
    assert ours == min(every)


def test_the_nearest_counts_when_the_wanted_ones_do_not_exist():
    tuning = tune_game(make_game([[[0.5, 0.5, 0.5, 0]], [[1, 1, 1, 1]]], [0, 1]), 2)
    assert (tuning.after.passing, tuning.changes, tuning.reached, tuning.proven) == (3, {"p0": (0, 0.5)}, False, True)


def test_kept_thresholds_stay():
    tuning = tune_game("base", 30, keep=["sportco", "tourism"])
    assert tuning.reached
    assert not tuning.changes.keys() & {"sportco", "tourism"}


def test_a_search_that_is_cut_short_says_so():
    (game,) = generate_games(parties=8, issues=6, options=4).values()
    tuning = tune_game(game, 100, 10, effort=0.01)
    assert not tuning.proven
    assert tuning.after.passing == pytest.approx(100, rel=0.1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({}, "say how many"), ({"passing": 721}, "has 720"), ({"passing": 3, "unanimous": 4}, "every unanimous deal")],
)
def test_impossible_wishes(arguments, message):
    with pytest.raises(InputError, match=message):
        tune_game("base", **arguments)
