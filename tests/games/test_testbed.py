import re

import pytest

from harborco.errors import InputError
from harborco.games.loading import load_game
from harborco.games.space import DealSpace
from harborco.games.testbed.prose import split_brief, split_story
from tests.games.small_games import numbers_of

FILES = {
    "config.txt": "Buyer,buyer,p2,greedy,m\nSeller,seller,p1,greedy,m",
    "scores_files/buyer.txt": "5, 0\n0, 1, 2\n3",
    "scores_files/seller.txt": "0, 5\n2, 1.5, 0\n4 ",
}


@pytest.fixture
def load(tmp_path_factory):
    def load(**changes):
        folder = tmp_path_factory.mktemp("game")
        for name, text in (FILES | changes).items():
            if text is not None:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(text.encode())
        return load_game(folder)

    return load


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "base": (720, 55, 12, 77, 34),
        "base_rewritten": (720, 55, 12, 77, 34),
        "base_7players": (2880, 204, 52, 343, 191),
        "game1": (720, 57, 21, 57, 21),
        "game2": (720, 57, 18, 66, 27),
        "game3": (720, 55, 35, 89, 69),
    }.items(),
)
def test_the_public_games(shared, name, expected):
    game = load_game(shared / "reference" / "games" / name)
    assert tuple(vars(DealSpace(game).counts).values())[:5] == expected
    assert not re.search(r"_NUM|max score|your score for|Option 1", game.model_dump_json())
    assert "Issue A" not in game.story
    assert all(party.brief for party in game.parties.values())


def test_roles_give_the_rules(load):
    rules = load().rules
    assert (rules.proposer, rules.veto, rules.bonus, load().opening) == ("seller", ("buyer",), 10, (1, 0))


def test_without_roles_the_first_party_proposes_and_has_no_bonus(load):
    game = load(**{"config.txt": "Buyer,buyer,player,greedy,m\nSeller,seller"})
    assert (game.rules.proposer, game.rules.bonus, game.public.quorum) == ("buyer", 0, 2)


def test_files_as_people_save_them(load):
    untidy = {
        "config.txt": "\ufeffBuyer; buyer; P2; greedy; m\r\n\r\nSeller , seller.txt , p1\r\n",
        "scores_files/buyer.txt": None,
        "scores_files/Buyer.TXT": "5,0,\r\n\r\n0\t1\t2\r\n3\r\n\r\n",
        "scores_files/seller.txt": "0;5\n2;1,5;0\n4",
        "initial_deal.txt": "\n",
    }
    assert numbers_of(load(**untidy)) == numbers_of(load())


def test_briefs_come_from_the_cooperative_folder_or_else_another(load):
    texts = {"cooperative/buyer": "Calm", "greedy/buyer": "Grasping", "untargeted_adv/seller": "Sly"}
    game = load(**{f"individual_instructions/{name}.txt": text for name, text in texts.items()})
    assert [party.brief for party in game.parties.values()] == ["Calm", "Sly"]


def test_no_placeholder_is_left_and_no_score_is_typed():
    text = (
        "Cheap is best: A1 (#A1_NUM), not A2, worth #A2_NUM.\nIssue A (max score #A_MAX_NUM): A1 (#A1_NUM), A2(#A2_NUM)"
    )
    assert split_brief(text) == ("Cheap is best: A1, not A2, worth your score for A2.", {})


def test_issues_leave_the_story_only_if_all_are_understood():
    text = 'A sale.\nIssue A: "Price"\nIn euros.\nA1: low\n- A2 high\n\nGood luck.'
    issue = {"name": "Price", "description": "In euros.\n\nGood luck.", "options": ["low", "high"]}
    assert split_story(text, [2], [])[:2] == ("A sale.", {"A": issue})
    assert split_story(text, [3], []).story == text


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"config.txt": None}, "needs a config.txt"),
        ({"config.txt": "A,buyer,boss\nB"}, r'config.txt:1: unknown role "boss".*\n.*config.txt:2: expected name'),
        ({"config.txt": "A,buyer,p1\nB,seller,p1"}, "config.txt:2: a second party has the role p1"),
        ({"config.txt": "A,buyer\nB,buyer"}, "config.txt:2: two parties have the file name"),
        ({"config.txt": "A,buyer\nB,../config"}, 'config.txt:2: "B" has no scores'),
        (
            {"scores_files/buyer.txt": "5, x\n3", "scores_files/seller.txt": "1, 2"},
            r'buyer.txt:1: "x".*\n.*seller.txt:1',
        ),
        ({"scores_files/seller.txt": "0, 5\n\n2, 1\n4"}, 'seller.txt:3: party "seller" gives 2 scores for issue B'),
        ({"initial_deal.txt": "A1"}, "initial_deal.txt:1: opening deal: the deal has no option for issue B"),
    ],
)
def test_errors_name_the_file_and_line(load, changes, message):
    with pytest.raises(InputError, match=message):
        load(**changes)
