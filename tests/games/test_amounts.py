"""Ranges and splits: how a game file gives them, and how their amounts are written and read."""

import itertools
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harborco import Game, InputError, load_game
from harborco.games.solutions import Solutions
from harborco.games.space import DealSpace

CAR, CAMP, GRANT, JOB = map(load_game, ("used-car", "campsite", "majority", "job-offer"))


def random_amount_game(rng):
    """Return a game's data, and the same game with every option and score listed by brute force."""
    parties = [f"p{number}" for number in range(rng.randint(2, 3))]
    issues, listed, scores, expanded = {}, {}, {p: {} for p in parties}, {p: {} for p in parties}
    for key in "ABC"[: rng.randint(1, 3)]:
        if rng.random() < 0.5:
            start, step, steps = rng.randint(-5, 5), rng.choice([0.1, 0.5, 1, 250]), rng.choice([2, 4])
            ends = {"start": start, "end": round(start + steps * step, 6), "step": step}
            issues[key] = {"name": f"Issue{key}", "range": ends | {"unit": rng.choice(["$", "%", "days", "m", ""])}}
            for party in parties:
                low, middle, high = (2 * rng.randint(-4, 4) for _ in range(3))
                scores[party][key] = {start: low, round(start + steps // 2 * step, 6): middle, ends["end"]: high}
                halves = [low, (low + middle) / 2, middle, (middle + high) / 2, high]
                expanded[party][key] = halves[:: 4 // steps]
        else:
            total = rng.randint(1, 4)
            issues[key] = {"name": f"Issue{key}", "split": {"total": total}}
            ways = [way for way in itertools.product(range(total + 1), repeat=len(parties)) if sum(way) == total]
            for seat, party in enumerate(parties):
                scores[party][key] = rng.randint(-1, 5)
                expanded[party][key] = [scores[party][key] * way[seat] for way in ways]
        listed[key] = {"name": key, "options": ["text"] * len(expanded["p0"][key])}
    thresholds, rules = (
        {party: rng.randint(-4, 6) for party in parties},
        {"proposer": "p0", "bonus": rng.choice([0, 2])},
    )

    def game(own_issues, own_scores):
        sheets = {party: {"scores": own_scores[party], "threshold": thresholds[party]} for party in parties}
        return Game.model_validate({"issues": own_issues, "parties": sheets, "rules": rules})

    return game(issues, scores), game(listed, expanded)


@given(st.integers())
def test_counts_fronts_and_solutions_equal_those_of_the_game_written_out(seed):
    game, written_out = random_amount_game(random.Random(seed))
    assert [party.scores for party in game.parties.values()] == [party.scores for party in written_out.parties.values()]
    ours, theirs = DealSpace(game), DealSpace(written_out)
    assert (ours.counts, ours.front.tolist()) == (theirs.counts, theirs.front.tolist())
    for point in ("nash", "kalai_smorodinsky", "max_welfare"):
        assert getattr(Solutions(ours), point) == getattr(Solutions(theirs), point)


@given(st.integers())
def test_every_deal_is_read_back_as_any_party_is_shown_it(seed):
    rng = random.Random(seed)
    game = random_amount_game(rng)[0]
    deal = tuple(rng.randrange(size) for size in game.agenda.sizes)
    for party in (None, *game.parties):
        assert game.agenda.parse(game.agenda.format(deal, party), party) == deal


@given(st.integers())
def test_a_game_is_stored_as_it_was_written(seed):
    game = random_amount_game(random.Random(seed))[0]
    stored = game.model_dump(mode="json", exclude_defaults=True)
    assert not any("options" in issue for issue in stored["issues"].values())
    assert Game.model_validate(stored) == game


@given(st.text("0123456789.,$k -:;AFoodmeyou", max_size=30), st.sampled_from([CAR, CAMP, GRANT, JOB]))
def test_any_text_is_a_deal_or_a_clear_error(text, game):
    try:
        deal = game.agenda.parse(text, game.rules.proposer)
    except InputError:
        return
    assert all(0 <= option < size for option, size in zip(deal, game.agenda.sizes, strict=True))


@pytest.mark.parametrize(
    "text",
    [
        "Price: $8,450",
        "8450",
        "$8450.00",
        "price = 8,450 dollars",
        "**USD 8 450**",
        "8.45k",
        "8.450",
        "8.450,00 $",
        "A: 8450",
        "Price - $8,450.",
        "8,450 ($8,450)",
    ],
)
def test_a_price_is_read_as_people_write_it(text):
    assert CAR.agenda.format(CAR.agenda.parse(text)) == "Price: $8,450"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("$8,475", "in steps of $50"),
        ("$13,000", "from $6,000 to $12,000"),
        ("-8450", "from $6,000 to $12,000"),
        ("$8,400 or $8,450", "exactly one amount"),
        ("8400-8450", "exactly one amount"),
        ("A50", "exactly one amount"),
        ("a fair one", "exactly one amount"),
    ],
)
def test_a_price_is_never_rounded_or_guessed(text, cause):
    with pytest.raises(InputError) as raised:
        CAR.agenda.parse(text)
    assert cause in str(raised.value)


@pytest.mark.parametrize(
    "text",
    [
        "Food: 2 for Green Tent, 1 for Orange Tent; Water: 0 for Green Tent, 3 for Orange Tent; Firewood: 3 for first",
        "Food: 2 for me, 1 for you. Water: 0 for me, 3 for you. Firewood: 3 for me, 0 for you.",
        "Food: 2 for you, 1 for them; Water: 0 for you, 3 for them; Firewood: 3 for you, 0 for them",
        "firewood: all for me\nfood: two for Green Tent (me), one for Orange Tent\nwater: none for me",
        "Food: Orange Tent 1, Green Tent 2; Water: Orange Tent: 3; Firewood: me: 3 packages",
        "I get 2 food, 0 water and 3 firewood",
        "Green Tent: 2 Food, 0 Water, 3 Firewood. Orange Tent: 1 Food, 3 Water, 0 Firewood.",
    ],
)
def test_a_division_is_read_as_people_write_it(text):
    assert CAMP.agenda.parse(text, "first") == (2, 0, 3)


@pytest.mark.parametrize(
    "food",
    [
        "2",
        "2 for you",
        "2 for me, 2 for you",
        "2 for me, 1 for me",
        "4 for me",
        "1.5 for me",
        "2 or 3 for me",
        "for me",
    ],
)
def test_a_division_is_never_guessed(food):
    with pytest.raises(InputError, match="Food"):
        CAMP.agenda.parse(f"Food: {food}; Water: 0 for me; Firewood: 3 for me", "first")


@pytest.mark.parametrize(
    "text", ["Upperford $55k, Middleby $45k", "$55,000 for me, $45,000 for middle, nothing for lower"]
)
def test_a_party_that_is_left_out_of_a_full_division_gets_nothing(text):
    shown = GRANT.agenda.format(GRANT.agenda.parse(text, "upper"), "middle")
    assert shown == "Grant: $55,000 for Upperford, $45,000 for you, $0 for Netherstead"


def test_amounts_and_codes_mix_in_any_order():
    text = "Team: G4, bonus 3%, Salary: 88k, H2; notice 4 weeks; Home working: 1 day; Vacation 20; Moving costs: 75 %"
    expected = "Salary: $88,000; Notice: 4 weeks; Home working: 1 day; Vacation: 20 days; Moving costs: 75%; Bonus: 3%"
    assert JOB.agenda.format(JOB.agenda.parse(text)) == f"{expected}; G4; H2"


FILE = """issues:
  A:
    name: Price
    range: {start: 100, end: 200, step: 5, unit: $}
  B:
    name: Hats
    split: {total: 3}
parties:
  seller:
    threshold: 20
    scores: {A: [0, 100], B: 1}
  buyer:
    threshold: 30
    scores: {A: {100: 100, $150: 20, 200: 0}, B: 2}
rules: {proposer: seller}
draws:
  parties.seller.threshold: {start: 10, end: 40}
"""


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("step: 5", "step: 7", 4, "steps of 7 do not lead from 100 to 200"),
        ("step: 5", "step: 0.001", 4, "100,001 amounts, and the limit is 10,001"),
        ("end: 200", "end: 50", 4, "must be above its start"),
        ("total: 3", "total: 1000000000", 7, "the limit is 10,001"),
        ("total: 3", "total: 3, step: 2", 7, "steps of 2 do not lead from 0 to 3"),
        ("    split: {total: 3}", "    split: {total: 3}\n    options: [a, b]", 5, "exactly one of"),
        ("name: Hats", "name: price", 6, "needs a name of its own"),
        ("[0, 100]", "[0, 50, 100]", 11, "give the scores at $100 and at $200"),
        ("[0, 100]", "[0, 1e10]", 11, "at most 1,000,000,000"),
        ("B: 1", "B: 1, b: 2", 11, "are the same issue"),
        ("$150: 20", "$1,50: 20", 14, "has a comma in quotes"),
        ("threshold: 20", "threshold: 20\n    motives: {B: {0: Hm., 9: [x]}}", 11, "a text for each weight"),
        ("threshold: 20", "threshold: 20\n    written: {}", 11, 'unknown key "written"'),
        ("{start: 10, end: 40}", "{one_of: [1, 2], step: 5}", 17, "a step goes only with"),
        ("B: 1", "B: [0, 1, 2, 3]", 11, "give one number"),
        (", B: 1", "", 11, "give one number"),
        ("200: 0", "190: 0", 14, "must reach from $100 to $200"),
        ("{proposer: seller}", "{proposer: seller, opening: 'Price: 102; Hats: 1 for buyer'}", 15, "in steps of $5"),
        ("parties.seller.threshold", "parties.seler.threshold", 17, 'unknown party "seler"'),
        ("parties.seller.threshold", "parties.seller.brief", 17, "cannot be drawn"),
        ("parties.seller.threshold", "parties.seller.scores.Z", 17, 'unknown issue "Z"'),
        ("parties.seller.threshold", "issues.A.split.total", 17, "is not a split"),
        ("parties.seller.threshold: {start: 10, end: 40}", "issues.B.split.total: {one_of: [2, 20000]}", 17, "limit"),
        ("threshold: {start: 10, end: 40}", "scores: {shuffle: [A, B]}", 17, "not on one scale"),
        ("{start: 10, end: 40}", "{start: 10, end: 40, step: 7}", 17, "steps of 7 do not lead from 10 to 40"),
        ("{start: 10, end: 40}", "{start: 10}", 17, "a draw needs exactly one"),
    ],
)
def test_a_fault_is_given_with_its_file_line_and_cause(tmp_path, old, new, line, cause):
    (file := tmp_path / "game.yaml").write_text(FILE.replace(old, new))
    with pytest.raises(InputError) as raised:
        load_game(file)
    [message] = str(raised.value).splitlines()
    assert f"game.yaml:{line}:" in message and cause in message
