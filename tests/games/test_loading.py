import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harborco.api.games import save_game
from harborco.errors import InputError
from harborco.files.document import Document
from harborco.games.game import Game
from harborco.games.loading import load_game
from tests.games.small_games import make_game

PORT = """\
issues:
  A: {name: Price, options: [low, high]}
  B: {name: Date, options: [May, June, July]}
parties:
  port:
    scores: {A: [0, 0.1], B: [0, 0.2, 1]}
    threshold: 0.3
  union:
    scores:
      A: [5, -1]
      B: [3, 2, 0]
    threshold: 1
rules:
  proposer: port
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(text, name="port.yaml"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, "utf-8")
        return load_game(name)

    return load


def errors(load, *arguments):
    with pytest.raises(InputError) as raised:
        load(*arguments)
    return str(raised.value).splitlines()


def test_a_fractional_score_at_the_threshold_is_accepted(load):
    assert load(PORT).vote((1, 1)).passes
    assert (
        make_game([[[1 / 3, 0]] * 3, [[999_999_999.1, 0], [0.2, 0], [0, 0]]], [1, 999_999_999.3]).vote((0, 0, 0)).passes
    )


def test_faults_in_values_and_between_them_come_at_once(load):
    text = (
        PORT.replace("[3, 2, 0]", "[3, 2]").replace("threshold: 0.3", "treshold: 0.3").replace("[5, -1]", "[5, true]")
    )
    assert set(errors(load, text.replace("proposer: port", "proposer: prot\n  quorum: 3\n  opening: A1,B9"))) >= {
        'port.yaml:5: "parties.port.threshold" is missing',
        'port.yaml:7: unknown key "treshold". Did you mean "threshold"?',
        "port.yaml:10: parties.union.scores.A.2: should be a number, not true",
        'port.yaml:11: party "union" gives 2 scores for issue B, which has 3 options',
        'port.yaml:14: unknown party "prot". Did you mean "port"?',
        "port.yaml:15: the quorum is 3, but there are only 2 parties",
        'port.yaml:16: opening deal: "B9" is not an option of this game',
    }


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("      B: [3, 2, 0]", "      b: [3, 2]", ":11: .* gives 2 scores for issue B"),
        ("      B: [3, 2, 0]", "      B: [3, 2, 0]\n      b: [1, 1, 1]", ':12: "B" and "b" are the same issue'),
        ("      B: [3, 2, 0]", "      B: [3, 2, 0]\n      Z: [1]", ':12: unknown issue "Z"'),
        ("  union:", "  union:\n    name: PORT", ':9: parties "port" and "union" have the same name'),
        ("  union:", "  proposer:", ":8: only the proposer"),
        ("threshold: 1", "threshold: .nan", ":12: .*(finite|equal)"),
    ],
)
def test_an_error_names_the_line(load, old, new, message):
    assert re.match(f"port.yaml{message}", errors(load, PORT.replace(old, new))[0])


def test_shorthands_as_people_type_them(load):
    text = (
        PORT.replace("[low, high]", "[Loan: 5, 7]").replace("B:", "b:") + "  veto: Union\n  opening: [a2, b1]\ntitle:\n"
    )
    game = load(text)
    assert (game.issues["A"].options, game.rules.veto, game.opening) == (("Loan: 5", "7"), ("union",), (1, 0))


JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["A", "scores", "x"]), inner),
    max_leaves=4,
)


@given(st.data(), JUNK)
def test_any_value_anywhere_gives_a_game_or_a_message(data, junk):
    part = whole = make_game([[[1, 2]], [[2, 1]]], [1, 1], opening="A1").model_dump()
    while (
        isinstance(part[key := data.draw(st.sampled_from(list(part)))], dict) and part[key] and data.draw(st.booleans())
    ):
        part = part[key]
    part[key] = junk
    try:
        game = Document.of(whole, "file").parse(Game)
    except InputError as error:
        assert str(error).startswith("file: ")
    else:
        assert game.vote(game.opening).accepts.shape == (2,)


def test_a_variant_changes_only_what_it_names(load):
    base = load_game("base")
    variant = load("extends: base\nparties: {mayor: {threshold: 40}}\nissues: {a: {name: Site}}")
    assert variant == base.replace(parties={"mayor": {"threshold": 40}}, issues={"A": {"name": "Site"}})


def test_null_removes_a_party_or_an_issue_and_what_depends_on_it(load):
    game = load("extends: base\nparties: {tourism: null}\nissues: {c: null}")
    assert (game.rules.veto, game.public.quorum, game.agenda.format(game.opening)) == ((), 4, "A1,B1,D1,E5")
    assert list(game.parties["mayor"].motives) == list("ABDE")


def test_a_chain_is_followed_from_each_files_own_folder_and_may_end_in_a_sheet(load):
    save_game("base", "inner/scores.csv")
    load("extends: scores.csv\ntitle: Inner", "inner/middle.yaml")
    game = load("extends: inner/middle.yaml\nrules: {bonus: 0}")
    assert (game.title, game.rules.bonus, game.parties["mayor"].threshold) == ("Inner", 0, 30)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("extends: port.yaml", "port.yaml:1: these games extend each other in a circle"),
        ("extends: bse", 'port.yaml:1: "bse" is neither a built-in game nor a file. Did you mean "base"?'),
        ("extends: base\nparties:\n  major: null", 'port.yaml:3: there is no "major" to remove. Did you mean "mayor"?'),
        (
            "extends: base\nparties:\n  mayor:\n    scores: {A: [1]}",
            'port.yaml:4: party "mayor" gives 1 scores for issue A, which has 3 options',
        ),
    ],
)
def test_errors_of_a_variant_point_into_it(load, text, message):
    assert errors(load, text) == [message]


def test_a_folder_is_never_mistaken_for_the_builtin_of_its_name(load):
    save_game(load(PORT), "base")
    assert list(load_game("./base").parties) == list(load_game(Path("base")).parties) == ["port", "union"]
    assert "both a built-in game and a folder" in errors(load_game, "base")[0]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("other.yaml", "story: SECRET"),
        ("other.yaml", "SECRET: 1"),
        ("other.yaml", "a: SECRET\na: SECRET"),
        ("other.yaml", "extends: SECRET"),
        ("other.csv", "site,SECRET,SECRETS\nSECRET,1,SECRET\nmin,1,2"),
    ],
)
def test_extends_shows_nothing_of_a_file_that_is_no_game(load, name, text):
    Path(name).write_text(text)
    assert errors(load, f"extends: {name}\n{PORT}") == [
        f"port.yaml:1: {name} is not a valid game. To see why, run: harborco game check {name}"
    ]


def test_a_game_folder_cannot_link_to_a_file_outside_it(load):
    story = save_game(load(PORT), "folder") / "global_instructions.txt"
    story.unlink()
    story.symlink_to("../port.yaml")
    with pytest.raises(InputError, match="outside the game's folder"):
        load_game("folder")
