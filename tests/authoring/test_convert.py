import html
import re

import pytest
from hypothesis import given, settings
from openpyxl import load_workbook

from harborco.api.games import save_game
from harborco.errors import InputError
from harborco.games.drawing import Drawer
from harborco.games.loading import builtin_games, load_game
from tests.games.small_games import games, make_game, numbers_of

TARGETS = ["g.yaml", "g.csv", "g.tsv", "g.xlsx", "folder"]


def again(game, path):
    return load_game(save_game(game, path, force=True))


BEYOND_LISTS = {
    "used-car": "ranges (Price); draws (parties.seller.threshold, parties.buyer.threshold, allow_no_deal)",
    "campsite": "splits (Food, Water, Firewood); motives by weight (Green Tent, Orange Tent); draws (parties.first.",
    "majority": "splits (Grant).",
    "job-offer": "ranges (Salary, Notice, Home working, Vacation, Moving costs, Bonus).",
}


@pytest.mark.parametrize("name", builtin_games())
def test_builtin_games_come_back_word_for_word_or_are_refused_with_what_would_be_lost(name, tmp_path):
    game = load_game(name)
    for target in TARGETS:
        if name in BEYOND_LISTS and target != "g.yaml":
            with pytest.raises(InputError, match=re.escape(f"cannot hold this game's {BEYOND_LISTS[name]}")):
                save_game(game, tmp_path / target)
            assert not (tmp_path / target).exists()
        else:
            assert again(game, tmp_path / target).model_dump() == game.model_dump(), target


@pytest.mark.parametrize(
    ("change", "lost"),
    [
        ({"draws": {"parties.mayor.threshold": {"one_of": [1, 2]}}}, "draws"),
        ({"parties": {"mayor": {"motives": {"A": {"0": "Little.", "20": "Much."}}}}}, "motives by weight"),
    ],
)
def test_a_game_of_listed_options_does_not_lose_its_draws_or_motives_either(tmp_path, change, lost):
    for target in TARGETS[1:]:
        with pytest.raises(InputError, match=f"cannot hold this game's {lost}"):
            save_game(load_game("base").replace(**change), tmp_path / target)


@settings(max_examples=25)
@given(games(any_rules=True, units=(1, 10, 3, 0.001)))
def test_any_games_numbers_come_back(tmp_path_factory, game):
    folder = tmp_path_factory.mktemp("convert")
    for target in ("g.yaml", "g.csv", "folder"):
        assert numbers_of(again(game, folder / target)) == numbers_of(game), target


@pytest.mark.parametrize("target", TARGETS)
def test_awkward_text_comes_back(tmp_path, target):
    names = ['=SUM(1), "Ltd"', "Общество; 工会", "Total", "Bank (veto)", "7"]
    game = make_game([[[n, 1.125], [-0.5, 1000]] for n in range(5)], [1] * 5, opening="A1,B2").replace(
        title="Threshold",
        story="@all\n\nIssue A: is in the story",
        issues={"A": {"name": "Bonus", "options": ["Minimum", "+1"]}, "B": {"name": "B2", "options": ["C3", "Total"]}},
        parties={f"p{n}": {"name": name, "motives": {"B": "- one\n- two"}} for n, name in enumerate(names)},
    )
    assert again(game, tmp_path / target).model_dump() == game.model_dump()


def test_text_never_becomes_a_formula(tmp_path):
    game = load_game("base").replace(parties={"mayor": {"name": "=1+1"}})
    assert ",'=1+1," in save_game(game, tmp_path / "g.csv").read_text("utf-8")
    sheet = load_workbook(save_game(game, tmp_path / "g.xlsx")).active
    assert {cell.data_type for row in sheet.iter_rows() for cell in row} == {"s", "n"}


def test_the_testbed_gets_its_own_format(tmp_path):
    folder = save_game("base", tmp_path / "folder")
    assert (folder / "config.txt").read_text().startswith("SportCo,sportco,p1,cooperative,")
    assert (folder / "scores_files/mayor.txt").read_text().splitlines()[-2:] == ["0, 2, 4, 7, 10", "30"]
    assert "A3 (#A3_NUM)" in (folder / "individual_instructions/cooperative/mayor.txt").read_text()


def test_a_role_sheet_has_its_own_secrets_and_no_others(tmp_path):
    game = load_game("base").replace(story="<script>alert(1)</script>")
    folder = save_game(game, tmp_path / "class", format="roles")
    for key, party in game.parties.items():
        page = (folder / f"{key}.html").read_text("utf-8")
        assert [other for other in game.parties if game.parties[other].brief in html.unescape(page)] == [key]
        shown = sorted(map(float, re.findall(r'<td class="score">(.*?)<', page)))
        assert shown == sorted(score for scores in party.scores.values() for score in scores)
        assert "<script" not in page


def test_nothing_is_written_if_anything_would_be_replaced(tmp_path):
    (tmp_path / "initial_deal.txt").write_text("mine")
    with pytest.raises(InputError, match=r"initial_deal.txt: already exists.*--force"):
        save_game("base", tmp_path, format="testbed")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("protocol", ["offers", "votes"])
def test_the_protocol_and_a_proposer_without_a_veto_come_back_and_can_be_extended(tmp_path, target, protocol):
    game = load_game("base").replace(rules={"proposer": "mayor", "proposer_veto": False, "protocol": protocol})
    assert again(game, tmp_path / target).model_dump() == game.model_dump()
    variant = tmp_path / "variant.yaml"
    variant.write_text(f"extends: {target}\nrules: {{bonus: 3}}")
    assert load_game(variant).rules == game.replace(rules={"bonus": 3}).rules
    variant.write_text(f"extends: {target}\nrules: {{proposer_veto: true, protocol: final_proposal}}")
    assert load_game(variant).rules == load_game("base").replace(rules={"proposer": "mayor"}).rules


def test_role_sheets_state_the_chosen_talks_and_the_mediator_gets_one_without_secrets(tmp_path):
    talks = {"protocol": "votes", "rounds": 6, "votes": 2, "caucus": True, "mediator": True}
    folder = save_game("base", tmp_path / "class", format="roles", **talks)
    pages = {file.stem: html.unescape(file.read_text("utf-8")) for file in folder.iterdir()}
    game = load_game("base")
    assert pages.keys() == {*game.parties, "mediator"}
    for page in pages.values():
        assert all(part in page for part in ("after rounds 3 and 6", "private messages", "A mediator speaks"))
    assert [seat for seat, page in pages.items() if "You are the mediator" in page] == ["mediator"]
    assert not any(party.brief in pages["mediator"] for party in game.parties.values())
    assert '<td class="score">' not in pages["mediator"]
    assert "before the final proposal: 2." in save_game("base", tmp_path / "g.html", rounds=2).read_text("utf-8")


@pytest.mark.parametrize(
    ("target", "talks", "cause"),
    [
        ("g.html", {"protocol": "offers", "rounds": 0}, "at least one"),
        ("g.html", {"protocol": "offers", "rounds": 1, "mediator": True}, "2 or more rounds"),
        ("g.html", {"protocol": "ofers"}, "offers"),
        ("g.html", {"rounds": -1}, "rounds"),
        ("g.html", {"votes": 2}, "needs the protocol votes"),
        ("g.yaml", {"caucus": True}, "only for role sheets"),
    ],
)
def test_talks_that_cannot_be_held_or_saved_are_refused(tmp_path, target, talks, cause):
    with pytest.raises(InputError, match=cause):
        save_game("base", tmp_path / target, **talks)
    assert not list(tmp_path.iterdir())


def test_role_sheets_have_one_draw_and_describe_amounts_as_prompts_do(tmp_path):
    drawer, limits = Drawer(load_game("used-car")), set()
    for seed in (0, 1, 2):
        drawn = drawer.game_with(drawer.draw(seed, 0))
        folder = save_game("used-car", tmp_path / str(seed), format="roles", seed=seed, mediator=True)
        seller, buyer, mediator = (
            (folder / f"{seat}.html").read_text("utf-8") for seat in (*drawn.parties, "mediator")
        )
        assert f"in writing to pay {drawn.limit('seller')}" in seller and drawn.limit("seller") not in buyer + mediator
        assert "0 at $6,000, 6000 at $12,000. Each $50 more adds 50." in seller
        assert "drawn at random between $7,000 and $9,400" in buyer
        assert not re.search(r"\bA\d+\b|{limit}", seller + buyer + mediator)
        limits.add(drawn.limit("seller"))
    assert len(limits) > 1
    for game, target in (("base", "g.html"), ("used-car", "g.yaml")):
        with pytest.raises(InputError, match="seed"):
            save_game(game, tmp_path / target, seed=1)
