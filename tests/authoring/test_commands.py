import json
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

import harborco
from harborco.api.games import json_schema, save_game
from harborco.cli.main import main
from harborco.files.yaml import parse_yaml, read_yaml
from harborco.games.loading import builtin_games, load_game
from tests.games.small_games import make_game


@pytest.fixture
def game(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(line, code=0):
        with pytest.raises(SystemExit) as stop:
            main(["game", *line.split()])
        printed = capsys.readouterr()
        assert stop.value.code == code, printed.err
        return printed.err if code == 2 else printed.out

    return run


def test_check_as_json(game):
    check = json.loads(game("check base --json --front"))
    keys = ("deals", "passing", "unanimous", "passing_with_bonus", "unanimous_with_bonus", "pareto")
    assert [check[key] for key in keys] == [720, 55, 12, 77, 34, 481]
    assert (len(check["front"]), check["front"][0]) == (check["pareto_passing"], check["solutions"]["max_welfare"])


def test_check_prints_and_plots(game):
    text = game("check base --plot base.svg --strict", code=1)
    assert all(part in text for part in ("Kalai-Smorodinsky", "opposed", "Mayor never matters"))
    assert "<svg" in Path("base.svg").read_text()


def test_a_game_without_a_passing_deal_is_checked_and_drawn(game):
    save_game(make_game([[[1, 0]], [[0, 0]]], [1, 1]), "g.yaml")
    assert "no deal passes" in game("check g.yaml --front --plot g.svg")
    assert set(json.loads(game("check g.yaml --json"))["solutions"].values()) == {None}


def test_list(game):
    assert {row["game"]: row["deals"] for row in json.loads(game("list --json"))}["seven"] == 2880


def test_tune_prints_the_counts_with_the_bonus_too(game):
    assert "Passing with bonus" in game("tune base --passing 30 --unanimous 4 --to hard.yaml")
    assert json.loads(game("check hard.yaml --json"))["passing"] == 30


@pytest.mark.parametrize(
    "line",
    [
        "new mine.yaml",
        "convert base --to mine.yaml",
        "tune base --passing 50 --to mine.yaml",
        "generate --to mine.yaml",
        "schema --to mine.yaml",
    ],
)
def test_no_command_overwrites_without_force(game, line):
    Path("mine.yaml").write_text("mine")
    assert "already exists" in game(line, code=2)
    assert Path("mine.yaml").read_text() == "mine"
    game(f"{line} --force")
    assert Path("mine.yaml").read_text("utf-8") != "mine"


def test_a_huge_game_is_generated_and_played_but_not_enumerated(game):
    game("generate --parties 3 --issues 20 --options 10 --to huge.yaml")
    assert "can be enumerated" in game("check huge.yaml", code=2)
    assert "can be enumerated" in game("tune huge.yaml --passing 5", code=2)
    Path("study.yaml").write_text("game: huge.yaml\nagent: rule:random\nrepeats: 1")
    assert harborco.run("study.yaml").complete


def test_a_study_plays_the_same_family_that_the_command_saves(game):
    game("generate --count 2 --parties 3 --to family")
    Path("study.yaml").write_text("game: {generate: {count: 2, parties: 3}}\nagent: rule:random\nrepeats: 1")
    files = sorted(Path("family").iterdir())
    assert sorted(harborco.run("study.yaml").trials["generated"]) == [file.stem for file in files]
    assert load_game(files[0]) != load_game(files[1])


def test_the_schema_takes_real_games_and_variants_and_finds_mistakes(game):
    game("new start")
    Draft202012Validator.check_schema(schema := json_schema())
    valid = Draft202012Validator(schema).is_valid
    assert all(valid(read_yaml(path).data) for path in (Path("start.yaml"), *builtin_games().values()))
    assert valid(parse_yaml("extends: base\nparties: {mayor: null, käufer: {threshold: 3}}", "").data)
    starter = Path("start.yaml").read_text("utf-8")
    for old, new in (("threshold: 55", ""), ("quorum", "qorum"), ("[0, 15, 25]", "high"), ("bonus: 10", "bonus: -1")):
        assert not valid(parse_yaml(starter.replace(old, new), "").data), old


def test_the_schema_knows_amounts_and_draws():
    valid, car = Draft202012Validator(json_schema()).is_valid, builtin_games()["used-car"].read_text("utf-8")
    assert valid(parse_yaml(car.replace("end: 12000", "end: '$12,000'"), "").data)
    variant = "extends: used-car\nissues: {A: {range: {step: 10}}}\ndraws: {parties.buyer.threshold: null}"
    assert valid(parse_yaml(variant, "").data)
    for old, new in (("end: 12000, ", ""), ("told: range", "told: all"), ("range: {", "options: [a, b]\n    range: {")):
        assert not valid(parse_yaml(car.replace(old, new), "").data), old


def test_the_schema_of_studies(game):
    assert json.loads(game("schema study"))["title"] == "Harborco study"


def test_a_game_of_offers_in_which_nobody_holds_a_veto(game):
    Path("g.yaml").write_text("extends: base\nrules: {protocol: offers, proposer_veto: false, veto: []}")
    validator = Draft202012Validator(json_schema())
    assert validator.is_valid(read_yaml(Path("g.yaml")).data)
    assert not validator.is_valid({"extends": "base", "rules": {"protocol": "auction"}})
    text = " ".join(game("check g.yaml --plot g.svg").split())
    assert all(part in text for part in ("The protocol is offers", "the proposer holds no veto"))
    assert "By chance" not in text
    text = game("convert g.yaml --to folder")
    assert all(part in text for part in ("SportCo, with no veto. Vetoes: none", "proposer_veto and protocol"))
    assert "Protocol: votes" in game("convert g.yaml --to g.html --protocol votes --votes 2 --caucus --mediator")
    assert "For the mediator" in Path("g.html").read_text("utf-8")


def test_the_commands_on_games_of_amounts_and_draws(game):
    game("new sale --price")
    text = game("check sale.yaml --strict --front --plot sale.svg")
    assert all(part in text for part in ("typical values", "Price: $1,500", "of 1,000 seeded draws", "played as it is"))
    assert "cannot hold this game's ranges (Price)" in game("new sale.csv --price", code=2)
    assert "seed 4. A deal is possible" in game("convert campsite --to class.html --seed 4")
    text = game("check campsite")
    assert "  Water: 1 for Green Tent, 2 for Orange Tent\n" in text and max(map(len, text.splitlines())) <= 120


def test_tuning_leaves_drawn_thresholds_and_their_draws_alone(game):
    assert "drawn anew for each trial" in game("tune used-car --passing 5", code=2)
    Path("g.yaml").write_text("extends: used-car\nparties: {buyer: {threshold: 2500}}")
    assert "typical values" in game("tune g.yaml --passing 5 --to tuned.yaml")
    tuned = load_game("tuned.yaml")
    assert (tuned.limit("seller"), tuned.limit("buyer")) == ("$8,000", "$8,200")
    assert list(tuned.draws) == ["parties.seller.threshold"]
