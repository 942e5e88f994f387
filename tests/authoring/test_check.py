import numpy as np
import pytest
from hypothesis import given, settings

from harborco.api.games import check_game, new_game
from harborco.games.loading import builtin_games, load_game
from tests.games import small_games as slow
from tests.games.small_games import games, make_game


def kinds(game):
    return [warning.kind for warning in check_game(game).warnings]


@settings(max_examples=60)
@given(games(any_rules=True))
def test_blocking_and_alignment_match_brute_force(game):
    check, deals = check_game(game), slow.all_deals(game)
    votes = [slow.accepting(game, deal) for deal in deals]
    for key, party in check.parties.items():
        content = game.replace(parties={key: {"threshold": -1e6}})
        changes = [(old, slow.accepting(content, deal)) for old, deal in zip(votes, deals, strict=True)]
        assert party.accepts == sum(key in voters for voters in votes)
        assert party.blocks == sum(slow.passes(game, new) and not slow.passes(game, old) for old, new in changes)
        assert party.spoils == sum(len(old) < len(new) == len(game.parties) for old, new in changes)
    first, second = game.score_table.points(deals)[:2]
    expected = pytest.approx(np.corrcoef(first, second)[0, 1], abs=1e-9) if np.ptp(first) and np.ptp(second) else None
    assert check.alignment["p0"]["p1"] == expected


def test_the_starter_has_no_faults(tmp_path):
    assert kinds(new_game(tmp_path / "game")) == kinds(new_game(tmp_path / "game.xlsx")) == []


@pytest.mark.parametrize("name", builtin_games())
def test_builtin_games_raise_no_false_alarm(name):
    # In the published numbers, the mayor accepts every deal that could pass.
    assert kinds(name) == (["idle_party"] if name in ("base", "rewritten") else [])


@pytest.mark.parametrize(
    ("scores", "thresholds", "expected"),
    [
        ([[[2, 1, 0]], [[0, 1, 2]]], [2, 2], ["no_passing_deal"]),
        ([[[2, 1, 0]], [[0, 1, 2]]], [3, 2], ["no_passing_deal", "accepts_nothing"]),
        ([[[2, 1, 0]], [[0, 1, 2]]], [1, 1], ["trivial"]),
        ([[[3, 2, 1, 0]], [[1, 0, 0, 1]]], [1, 1], ["opening_passes"]),
        ([[[3, 2, 1, 0]], [[0, 1, 2, 3]], [[1, 1, 1, 1]]], [1, 2, 0], ["idle_party"]),
        ([[[3, 2, 1, 0], [0, 0]], [[0, 1, 2, 3], [0, 0]]], [1, 2], ["idle_issue"]),
    ],
)
def test_faults_in_the_numbers(scores, thresholds, expected):
    assert kinds(make_game(scores, thresholds, veto=["p1"])) == expected


@pytest.mark.parametrize(
    ("story", "leaks"),
    [
        ("The Department of Tourism needs 65.", True),
        ("Nobody signs for under 55 points.", True),
        ("The developer rates the loans 35, 29, 20 and 0.", True),
        ("It wants D1 (35), of course.", True),
        ("SportCo has raised $55 million, and 55% of the votes.", False),
        ("The harbour closed 55 years ago. Scores of ships left.", False),
        ("D1: 35 new berths", False),
    ],
)
def test_confidential_numbers_in_the_common_text(story, leaks):
    assert ("leak" in kinds(load_game("base").replace(story=story))) == leaks


def test_a_warning_names_its_line(tmp_path):
    (file := tmp_path / "g.yaml").write_text("extends: base\nparties:\n  union:\n    brief: Get 50 points.\n")
    (warning,) = check_game(file).warnings[1:]
    assert (warning.kind, warning.place) == ("typed_score", f"{file}:4")


@given(games(any_rules=True))
def test_chance_is_over_the_deals_that_the_proposer_accepts_and_only_where_nobody_chooses(game):
    votes = [slow.accepting(game, deal) for deal in slow.all_deals(game)]
    picks = [slow.passes(game, voters) for voters in votes if game.rules.proposer in voters]
    expected = sum(picks) / max(1, len(picks)) if game.rules.protocol == "final_proposal" else None
    assert check_game(game).chance_of_success == expected


def test_faults_follow_the_protocol():
    scores = [[[3, 2, 1, 0]], [[1, 0, 0, 1]]]
    assert kinds(make_game(scores, [1, 1], protocol="votes")) == ["opening_passes"]
    assert kinds(make_game(scores, [1, 1], protocol="offers")) == []
    for protocol in ("offers", "votes"):
        assert kinds(make_game([[[2, 1, 0]], [[0, 1, 2]]], [1, 1], protocol=protocol)) == []
    assert "impossible_protocol" in kinds(make_game(scores, [1, 1], protocol="offers", quorum=1))


def test_a_check_says_what_is_drawn_and_how_often_a_deal_is_possible(tmp_path):
    check = check_game("used-car")
    assert [party.limit for party in check.parties.values()] == ["$8,000", "$9,500"]
    assert check.draws.drawn[0].values == "1000 to 3400, in steps of 50 (a limit of $7,000 to $9,400)"
    pairs = [seller + buyer <= 6000 for seller in range(1000, 3401, 50) for buyer in range(1600, 4001, 50)]
    assert (check.draws.sample, check.draws.deal_possible) == (1000, pytest.approx(np.mean(pairs), abs=0.035))
    assert check_game(load_game("used-car").replace(allow_no_deal=False)).draws.deal_possible < 0.9
    assert check_game("base").draws is None
    assert kinds(new_game(tmp_path / "sale", price=True)) == []


@pytest.mark.parametrize(
    ("name", "change", "expected"),
    [
        ("used-car", {"draws": {"parties.buyer.threshold": {"one_of": [5500]}}}, ["no_passing_draw"]),
        ("used-car", {"story": "A dealer has offered $8,000."}, ["leak"]),
        ("used-car", {"story": "It cost $8,000,000, and has 50 points of rust."}, []),
        ("used-car", {"story": "It is worth {limit}."}, ["placeholder"]),
        ("used-car", {"parties": {"seller": {"brief": "A dealer will pay $8,000."}}}, ["typed_score"]),
        ("used-car", {"draws": {"parties.buyer.threshold": {"one_of": [0, 6050]}}}, ["placeholder"]),
        ("majority", {"parties": {"upper": {"brief": "You need {limit}."}}}, ["placeholder"]),
        ("campsite", {"parties": {"first": {"motives": {"A": {"0": "Worth 5 points.", "5": "Hm."}}}}}, ["typed_score"]),
    ],
)
def test_faults_of_amounts_and_draws(name, change, expected):
    assert kinds(load_game(name).replace(**change)) == expected


def test_a_game_of_listed_options_is_warned_that_its_placeholder_stays():
    assert "placeholder" in kinds(load_game("base").replace(parties={"union": {"brief": "You need {threshold}."}}))
