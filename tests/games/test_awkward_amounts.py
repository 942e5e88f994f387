"""Amounts in games and replies that are unlike the built-in ones."""

import itertools

import pytest

from harborco import Game, InputError
from harborco.files.document import Document
from harborco.games.amounts import Range


def span(name, start, end, step=1, unit=""):
    return {"name": name, "range": {"start": start, "end": end, "step": step, "unit": unit}}


def split(name, total, unit=""):
    return {"name": name, "split": {"total": total, "unit": unit}}


def game_of(*issues, names=("Ann", "Bob"), scores=None, **more):
    by_id = dict(zip("ABCDEFGHIJKLMNOPQRSTUVWXYZ", issues, strict=False))
    own = {key: 1 if "split" in issue else [0, 10] for key, issue in by_id.items()} | (scores or {})
    parties = {f"p{n}": {"name": name, "scores": own, "threshold": 0} for n, name in enumerate(names)}
    return Document.of({"issues": by_id, "parties": parties, "rules": {"proposer": "p0"}, **more}, "game").parse(Game)


def read(game, text):
    return game.agenda.format(game.agenda.parse(text, "p0"))


FEE = game_of(span("Fee", -1000, 1000, 1, "$"))
SALE = game_of(span("Sale", 0, 2000, 0.5, "€ million"))
NOTICE = game_of(span("Notice", 0, 10, 1, "weeks"))
DEPTH = game_of(span("Depth", 0, 10, 0.001, "m"))
PIE = game_of(split("Pie", 200))
TRIO = game_of(split("Pie", 4), names=("Ann", "Bob", "Cy"))
CAMP = game_of(split("Food", 3), split("Water", 3), split("Wood", 3), names=("Ann", "Water Board"))
LISTED = {"name": "Colour", "options": ["Red", "Blue"]}


@pytest.mark.parametrize(
    ("game", "texts", "expected"),
    [
        (FEE, ["-$500", "$-500", "−500", "–500", "minus $500", "negative 500", "-.5k"], "Fee: -$500"),
        (FEE, ["500 ($500.00)", "- Fee: 500", "0.5 grand"], "Fee: $500"),
        (SALE, ["€5m", "5", "€5 million", "€5,000,000", "5 Mio. €", "5 mn", "5000k"], "Sale: €5 million"),
        (SALE, ["1.5 billion", "€1,500m", "1500"], "Sale: €1,500 million"),
        (NOTICE, ["two weeks", "Notice: two", "a 2-week notice"], "Notice: 2 weeks"),
        (DEPTH, ["5 m", "5m", "5"], "Depth: 5 m"),
        (PIE, ["150 for me,50 for you", "150 for me, the rest for Bob"], "Pie: 150 for Ann, 50 for Bob"),
        (PIE, ["all 200 for me"], "Pie: 200 for Ann, 0 for Bob"),
        (TRIO, ["1 for me and the rest for Cy"], "Pie: 1 for Ann, 0 for Bob, 3 for Cy"),
        (
            game_of(split("Fund", 4, "€ million")),
            ["€3m for me, €1,000,000 for Bob"],
            "Fund: €3 million for Ann, €1 million for Bob",
        ),
    ],
)
def test_an_amount_is_read_with_its_sign_and_in_the_issues_unit(game, texts, expected):
    assert {text: read(game, text) for text in texts} == dict.fromkeys(texts, expected)


@pytest.mark.parametrize(
    ("game", "text"),
    [
        *((FEE, text) for text in ("- $500", "-5 or 5", "1 or 1k", "1e3", "2½", "€500", "500 €", "5%")),
        (NOTICE, "2 months"),
        (NOTICE, "two months"),
        (DEPTH, "5000"),
        (PIE, "50% for me"),
        (TRIO, "2 for me, the rest for Bob, the rest for Cy"),
        (CAMP, "I get 2 food; 1 water for Water Board and 2 wood"),
        (game_of(span("İzin", 1, 5), span("Pay", 1, 5)), "izin: 2; Pay: 3"),
    ],
)
def test_an_amount_in_doubt_or_in_another_unit_is_refused(game, text):
    with pytest.raises(InputError):
        read(game, text)


@pytest.mark.parametrize(
    "game",
    [
        CAMP,
        game_of(span("B", 1, 3), span("A", 11, 13)),
        game_of(span("Fare", 1, 3, 1, "$ per 100 km"), span("Area (m2)", 1, 3, 1, "m2")),
        game_of(span("B2 rate", 1, 3), LISTED),
        game_of(split("Pie", 2), LISTED, names=("B2 Ltd", "A")),
        game_of(split("Pie", 2), names=("p1", "p0")),
        game_of(split("Pie", 2), names=("One", "US", "Team 7")),
        game_of(span("价格", 1, 3, 1, "元"), split("Straße", 2)),
    ],
)
def test_every_deal_is_read_back_whatever_the_names(game):
    for deal in itertools.product(*map(range, game.agenda.sizes)):
        for party in (None, *game.parties):
            assert game.agenda.parse(game.agenda.format(deal, party), party) == deal


@pytest.mark.parametrize("names", [("1", "2"), ("B1", "Bob"), ("You", "Bob"), ("Pie", "Bob")])
def test_names_that_make_a_deal_ambiguous_are_refused(names):
    with pytest.raises(InputError, match="could not be read back"):
        game_of(split("Pie", 4), LISTED, names=names)


def test_a_files_amounts_are_counted_in_the_issues_unit():
    issue = span("Sale", "€1 million", "€3m", "€500k", "€ million")
    game = game_of(issue, scores={"A": {"€1m": 0, "€2 million": 8, "3": 10}})
    assert (game.issues["A"].options[1], game.parties["p0"].scores["A"]) == ("€1.5 million", (0, 4, 8, 9, 10))
    with pytest.raises(InputError, match="an amount has two scores"):
        game_of(issue, scores={"A": {"€1m": 0, "1": 8, "3": 10}})
    with pytest.raises(InputError, match='one number of weeks, not "3 months"'):
        game_of(span("Notice", 1, "3 months", 1, "weeks"))


def test_tiny_amounts_are_stored_as_they_were_written():
    game = game_of(span("Rate", 0.00001, 0.00003, 0.00001))
    assert Game.model_validate(game.model_dump(mode="json")) == game


@pytest.mark.parametrize(
    ("unit", "one"), [("days", "day"), ("boxes", "box"), ("tonnes", "tonne"), ("gas", "gas"), ("cookies", "cookies")]
)
def test_a_unit_is_made_singular_only_where_that_is_safe(unit, one):
    assert Range(start=0, end=2, unit=unit).show(1) == f"1 {one}"


def test_the_limits_of_a_game_of_amounts():
    assert game_of(span("Price", 0, 10_000)).agenda.deal_count == 10_001
    many = [f"Party {letter}{other}" for letter in "ABCDEFGHIJ" for other in "abcdefghij"]
    assert game_of(split("Seat", 1), names=many).agenda.deal_count == 100
    with pytest.raises(InputError, match="1,000,100 scores for 100 parties, and the limit is 500,000"):
        game_of(span("Price", 0, 10_000), names=many)
    with pytest.raises(InputError, match="in over a billion ways"):
        game_of(split("Sum", 1e12), names=many)
    with pytest.raises(InputError, match=r"with the largest totals, .* the limit is 500,000"):
        game_of(split("Seat", 1), names=many, draws={"issues.A.split.total": {"one_of": [1, 2]}})


@pytest.mark.parametrize(
    ("draws", "cause"),
    [
        ({"parties.p0.scores.a": {"one_of": [1]}}, "draw the same value"),
        ({"parties.p0.scores": {"shuffle": ["A", "B"], "told": "range"}}, "give away the other"),
        ({"parties.p0.scores.B": {"one_of": [1, 1e9]}}, "times the total"),
    ],
)
def test_draws_that_clash_are_refused_before_any_is_drawn(draws, cause):
    with pytest.raises(InputError, match=cause):
        game_of(split("Hats", 3), split("Books", 3), draws={"parties.p0.scores.A": {"one_of": [1, 2]}, **draws})


@pytest.mark.parametrize("threshold", [4, 5, 4.5, 4.999999, 5.000001, -0.1])
def test_a_drawn_threshold_votes_as_a_written_one_does(threshold):
    game, deals = game_of(span("Days", 0, 10)), [[option] for option in range(11)]
    accepts = game.with_thresholds({"p1": threshold}).vote(deals).accepts[1]
    assert accepts.tolist() == [option >= threshold for option in range(11)]
    assert game.vote(deals).unanimous.all()
