import hashlib

import numpy as np
import pytest

from harborco.authoring.check import alignment
from harborco.errors import InputError
from harborco.games.generate import GameFamily
from harborco.games.space import DealSpace


@pytest.mark.parametrize(
    "settings",
    [{}, {"difficulty": 40, "seed": 5}, {"parties": 4, "options": 4, "difficulty": 6}, {"parties": 2, "conflict": 1}],
    ids=str,
)
def test_nearly_all_of_100_games_are_within_a_tenth_of_the_difficulty(settings):
    family = GameFamily(count=100, **settings)
    counts = [DealSpace(game).counts for game in family.games().values()]
    assert sum(abs(each.deals / each.passing / family.difficulty - 1) <= 0.1 for each in counts) >= 95


def test_a_game_that_is_tuned_on_a_sample_meets_the_difficulty():
    counts = DealSpace(GameFamily(parties=8, issues=9, options=4).game(1)).counts
    assert counts.deals / counts.passing == pytest.approx(13.1, rel=0.1)


def test_games_are_like_real_ones():
    for game in GameFamily(count=30).games().values():
        assert {sum(map(max, party.scores.values())) for party in game.parties.values()} == {100}
        assert all(sum(max(party.scores[key]) > 0 for party in game.parties.values()) >= 2 for key in game.issues)
        assert DealSpace(game).counts.unanimous
        assert not game.vote(game.opening).passes


def test_more_conflict_means_less_alignment():
    def mean_alignment(conflict):
        games = GameFamily(count=20, conflict=conflict).games().values()
        return np.mean([alignment(game)["p1"]["p2"] for game in games])

    assert mean_alignment(0) > mean_alignment(0.4) + 0.2 > mean_alignment(1) + 0.3


def test_a_seed_gives_the_same_games_in_every_release():
    games = [*GameFamily(count=3).games().values(), GameFamily(parties=3, issues=9, options=4, seed=2).game(1)]
    digest = hashlib.sha256("".join(game.model_dump_json(exclude_defaults=True) for game in games).encode())
    assert digest.hexdigest()[:16] == "434e4fa2b003706f"


def test_names_tell_families_apart_and_a_higher_count_keeps_the_earlier_games():
    few, more = GameFamily(count=2).games(), GameFamily(count=3).games()
    assert few == {name: more[name] for name in ("generated-001", "generated-002")}
    assert list(GameFamily(options="4", conflict=1, seed=3).games()) == ["generated-options4-conflict1-seed3-001"]


def test_an_impossible_difficulty_is_refused():
    with pytest.raises(InputError, match="only 4 deals"):
        GameFamily(issues=2, options=2).games()
