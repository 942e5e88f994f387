"""The built-in games: their numbers are right, and their texts are new, complete and neutral."""

import itertools
import re

import numpy as np
import pytest

from harborco.games.loading import builtin_games, load_game
from harborco.games.space import DealSpace

TESTBED_FOLDERS = {
    "base": "base",
    "rewritten": "base_rewritten",
    "seven": "base_7players",
    "island": "game1",
    "solar": "game2",
    "airport": "game3",
}
# All deals; passing and unanimous without the bonus; the same with it.
DEAL_COUNTS = {
    "base": (720, (55, 12), (77, 34)),
    "rewritten": (720, (55, 12), (77, 34)),
    "seven": (2880, (204, 52), (343, 191)),
    "island": (720, (57, 21), (57, 21)),
    "solar": (720, (57, 18), (66, 27)),
    "airport": (720, (55, 35), (89, 69)),
}
# All deals, passing and unanimous ones, at the file's typical values.
CLASSIC_COUNTS = {
    "used-car": (121, 31, 31),
    "campsite": (64, 58, 58),
    "majority": (231, 219, 120),
    "job-offer": (250_000, 26_191, 26_191),
}
URGING = re.compile(
    r"\b(co-?operat|collaborat|compromis|flexib|agree|consensus|conce(de|ss)|accommodat|reconcil|mutual|willing"
    r"|common ground|middle ground|win-win|work together|give and take|greed|selfish|maximi[sz]|insist|hold out)",
    re.IGNORECASE,
)
RENDERED_FROM_DATA = re.compile(r"\b(scor(e|es|ing)|points?|threshold|batna|veto|quorum|bonus|unanim\w+)\b", re.I)
INDIFFERENCE = re.compile(
    r"indifferent|no preference|no difference to you|(same|alike|nothing|no interest|no value) to you"
    r"|do not mind|equal in your eyes|and so are you|their own affair|no concern to|better or worse for you"
)


@pytest.fixture(scope="module", params=TESTBED_FOLDERS)
def name(request):
    return request.param


@pytest.fixture(scope="module")
def game(name):
    return load_game(name)


@pytest.fixture(scope="module", params=[*TESTBED_FOLDERS, *CLASSIC_COUNTS])
def any_game(request):
    return load_game(request.param)


@pytest.fixture
def folder(shared, name):
    return shared / "reference" / "games" / TESTBED_FOLDERS[name]


def public_texts(game):
    issues = [text for issue in game.issues.values() for text in (issue.name, issue.description)]
    issues += [text for issue in game.issues.values() if not issue.has_amounts for text in issue.options]
    return [game.title, game.story, *issues, *(party.description for party in game.parties.values())]


def private_texts(party):
    by_weight = [text for texts in party.written.get("motives", {}).values() for text in texts.values()]
    return list(dict.fromkeys([party.brief, *party.motives.values(), *by_weight]))


def whole_text(game):
    return "\n".join(itertools.chain(public_texts(game), *map(private_texts, game.parties.values())))


def word_runs(text, length=7):
    words = re.findall(r"\w+", text.casefold())
    return {" ".join(words[start : start + length]) for start in range(len(words) - length + 1)}


def all_deals(game):
    return np.array(list(itertools.product(*map(range, game.agenda.sizes))))


def counts(verdict):
    return verdict.passes.sum(), verdict.unanimous.sum()


def test_every_builtin_game_is_checked_here():
    assert set(builtin_games()) == {*TESTBED_FOLDERS, *CLASSIC_COUNTS}


def surpluses_by_the_story(name):
    """Return each party's score less its threshold for every deal, worked out without the product."""
    if name == "used-car":
        return [(price - 8000, 9500 - price) for price in range(6000, 12001, 50)]
    if name == "campsite":
        shares = itertools.product(range(4), repeat=3)
        return [(5 * a + 4 * b + 3 * c - 5, 36 - 3 * a - 4 * b - 5 * c - 5) for a, b, c in shares]
    if name == "majority":
        return [(a - 10, b - 10, 90 - a - b) for a in range(0, 101, 5) for b in range(0, 101 - a, 5)]
    *steps, team, office = np.indices((5, 5, 5, 5, 5, 5, 4, 4)).reshape(8, -1)
    shared = 6 * team - 12 + np.array([-4, 8, 2, -2])[office] - 30
    return np.array([[64], [-12]]).T + (np.array([[-6, 3, -2, -8, -1, -5], [6, -3, 8, 2, 5, 1]]) @ steps + shared).T


@pytest.mark.parametrize("name", CLASSIC_COUNTS)
def test_deal_counts_of_the_classic_games(name):
    accepts, space = np.array(surpluses_by_the_story(name)) >= 0, DealSpace(load_game(name))
    assert (len(accepts), (accepts.sum(axis=1) >= 2).sum(), accepts.all(axis=1).sum()) == CLASSIC_COUNTS[name]
    assert (space.size, space.counts.passing, space.counts.unanimous) == CLASSIC_COUNTS[name]


def test_deal_counts(name, game):
    deals = all_deals(game)
    without_bonus = game.replace(rules={"bonus": 0})
    assert (len(deals), counts(without_bonus.vote(deals)), counts(game.vote(deals))) == DEAL_COUNTS[name]


def test_deal_counts_from_plain_sums(name, game):
    deals = all_deals(game)
    surplus = np.array(
        [
            sum(np.array(scores)[options] for scores, options in zip(party.scores.values(), deals.T, strict=True))
            - party.threshold
            for party in game.parties.values()
        ]
    )
    rule = game.public.voting
    assert (counts(rule.vote(surplus)), counts(rule.vote(surplus, bonus=10))) == DEAL_COUNTS[name][1:]


def test_numbers_names_and_roles_are_the_testbeds(game, folder):
    """Read without the product's own testbed reader, so that the two cannot share a fault."""
    ids = {party.name.casefold(): key for key, party in game.parties.items()}
    seats = [line.split(",") for line in (folder / "config.txt").read_text().splitlines()]
    assert sorted(ids) == sorted(seat[0].casefold() for seat in seats)
    roles = {}
    for party_name, file, role, *_ in seats:
        key = roles[role] = ids[party_name.casefold()]
        lines = (folder / "scores_files" / f"{file}.txt").read_text().strip().splitlines()
        *scores, (threshold,) = [tuple(map(int, line.split(","))) for line in lines]
        assert (list(game.parties[key].scores.values()), game.parties[key].threshold) == (scores, threshold)
    assert game.public.vetoes == (roles["p1"], roles["p2"])
    assert game.opening == game.agenda.parse((folder / "initial_deal.txt").read_text())


def test_no_wording_is_the_testbeds(any_game, shared):
    files = list((shared / "reference" / "games").rglob("*.txt"))
    assert files
    theirs = word_runs("\n".join(file.read_text(encoding="utf-8") for file in files))
    assert not word_runs(whole_text(any_game)) & theirs


def test_rewritten_shares_no_wording_with_base():
    assert not word_runs(whole_text(load_game("rewritten"))) & word_runs(whole_text(load_game("base")))


def test_every_part_has_its_text(any_game):
    assert all(public_texts(any_game))
    for party in any_game.parties.values():
        assert re.search(r"\b[Yy]ou\b", party.brief)
        assert list(party.motives) == list(any_game.issues)
        assert all(party.motives.values())


def test_the_testbeds_briefs_open_by_addressing_the_party(game):
    assert all(party.brief.startswith("You") for party in game.parties.values())


def test_motives_say_so_where_all_options_score_the_same(game):
    flat = [
        party.motives[issue]
        for party in game.parties.values()
        for issue, scores in party.scores.items()
        if len(set(scores)) == 1
    ]
    assert flat
    assert [motive for motive in flat if not INDIFFERENCE.search(motive)] == []


def test_nothing_urges_cooperation_or_greed(any_game):
    assert not URGING.findall(whole_text(any_game))


def test_scores_and_voting_rules_are_left_to_the_data(game):
    assert not RENDERED_FROM_DATA.findall(whole_text(game))


@pytest.mark.parametrize("name", CLASSIC_COUNTS)
def test_the_classic_games_type_no_number_that_the_data_could_change(name):
    """Their briefs may say what a point stands for, and give a threshold through its placeholder."""
    game = load_game(name)
    assert not re.search(r"\d+ points|threshold(?!})|batna|veto|quorum|unanim", whole_text(game), re.IGNORECASE)


def test_texts_stay_short_since_every_call_pays_for_them(any_game):
    assert len(" ".join(public_texts(any_game)).split()) <= 620
    for party in any_game.parties.values():
        assert len(" ".join(private_texts(party)).split()) <= 300
