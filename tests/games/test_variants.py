"""A variant of a game with amounts or draws, from a file that `extends` it and from `Game.replace`."""

import json

import pytest

from harborco import InputError, load_game, save_game

SELLER, BUYER = "parties.seller.threshold", "parties.buyer.threshold"


@pytest.fixture(params=["extends", "replace"])
def variant(request, tmp_path):
    def make(parent, **changes):
        game = load_game(parent) if isinstance(parent, str) else parent
        if request.param == "replace":
            return game.replace(**changes)
        name = parent if isinstance(parent, str) else save_game(game, tmp_path / "parent.yaml", force=True).name
        (tmp_path / "variant.yaml").write_text(json.dumps({"extends": name, **changes}))
        return load_game(tmp_path / "variant.yaml")

    return make


def test_a_ranges_points_and_motives_by_weight_are_replaced_whole(variant):
    kinked = variant("used-car", parties={"seller": {"scores": {"A": {"6000": 0, "7000": 5000, "12000": 6000}}}})
    straight = variant(kinked, parties={"seller": {"scores": {"A": {"6000": 0, "12000": 6000}}}})
    assert (kinked.parties["seller"].scores["A"][20], straight.parties["seller"].scores["A"][20]) == (5000, 1000)
    camper = variant("campsite", parties={"first": {"motives": {"A": {"0": "Little.", "4": "Much."}}}}).parties["first"]
    assert (camper.motives["A"], camper.motives["B"][:15]) == ("Much.", "You have enough")


def test_an_issue_or_a_draw_takes_another_form_and_keeps_the_rest(variant):
    listed = variant("used-car", issues={"A": {"options": ["Low", "High"]}}, parties=LISTED_SCORES)
    assert (listed.issues["A"].name, listed.agenda.sizes) == ("Price", (2,))
    assert variant("used-car", issues={"A": {"range": {"step": 500}}}).agenda.sizes == (13,)
    draws = variant("used-car", draws={SELLER: {"one_of": [1, 2]}, BUYER: {"told": "value"}}).draws
    assert draws[SELLER].model_dump(exclude_defaults=True) == {"one_of": (1, 2), "told": "range"}
    assert (draws[BUYER].extremes, draws[BUYER].told) == ((1600, 4000), "value")


LISTED_SCORES = {"seller": {"scores": {"A": [0, 6000]}}, "buyer": {"scores": {"A": [6000, 0]}}}


def test_a_value_that_a_variant_gives_is_no_longer_drawn(variant):
    assert list(variant("used-car", parties={"seller": {"threshold": 1500}}).draws) == [BUYER]
    assert len(variant("used-car", parties={"seller": {"threshold": 1500}}, draws={SELLER: {}}).draws) == 2
    assert len(variant("campsite", parties={"first": {"scores": {"A": 9}}}).draws) == 2


def test_null_removes_draws_and_whatever_needs_a_removed_part(variant):
    assert list(variant("used-car", draws={SELLER: None}).draws) == [BUYER]
    assert variant("used-car", draws=None).draws == {}
    with pytest.raises(InputError, match=r'no "parties\.seler\.threshold" to remove'):
        variant("used-car", draws={"parties.seler.threshold": None})
    assert {draw.shuffle for draw in variant("campsite", issues={"B": None}).draws.values()} == {("A", "C")}
    assert variant("campsite", issues={"B": None, "C": None}).draws == {}
    drawn = variant("majority", draws={"parties.lower.threshold": {"one_of": [5, 10]}})
    assert variant(drawn, parties={"lower": None}).draws == {}


def test_the_opening_loses_a_removed_range(variant):
    job = load_game("job-offer")
    opening = job.agenda.format((1, 2, 3, 4, 0, 1, 2, 3))
    assert variant(job.replace(rules={"opening": opening}), issues={"A": None, "G": None}).opening == (2, 3, 4, 0, 1, 3)
