"""Made-up files in the layouts of public ones. They lie with the outside test data, beside their right results."""

import pytest

import harborco
from harborco.analysis.markers import count_markers, load_lexicon
from harborco.personas.inventory import load_inventory


@pytest.fixture
def cases(shared):
    return shared / "cases"


@pytest.mark.parametrize(
    ("logs", "game", "turns"),
    [
        ("logs-spare-slots", "stall-three", 7),
        ("logs-fewer-players", "stall-three", 5),
        ("logs-public-only", "stall", 3),
    ],
)
def test_logs_are_complete_and_passed(cases, tmp_path, logs, game, turns):
    trials = harborco.import_logs(cases / logs, cases / f"{game}.yaml", tmp_path / "run").trials
    assert trials[["status", "final_success", "turns"]].values.tolist() == [["complete", True, turns]]


def test_statements_in_the_second_person_read_as_english(cases):
    items = load_inventory(str(cases / "inventory-second-person.csv")).items
    assert [item.statement for item in items[:2]] == ["You lend your tools gladly", "You are patient in a queue"]
    assert [(item.domain, item.reverse) for item in items] == [("agreeableness", n == 2) for n in range(4)]


def test_a_whole_sentence_takes_no_stem(tmp_path):
    (tmp_path / "mine.csv").write_text("text,trait,key\nAm kind,A,+\nMost people can be trusted,A,+\n")
    statements = [item.statement for item in load_inventory("mine.csv", tmp_path).items]
    assert statements == ["I am kind", "Most people can be trusted"]


def test_numbered_scales_take_their_names(cases):
    items = load_inventory(str(cases / "inventory-numbered-scales.csv")).items
    assert [(item.domain, item.reverse) for item in items] == [
        ("extraversion", False),
        ("agreeableness", False),
        ("conscientiousness", False),
        ("negative_emotionality", True),
        ("open_mindedness", False),
    ]


@pytest.mark.parametrize(
    ("sheet", "label", "place"),
    [("sheet-subtotals", "Best", "cell B4"), ("sheet-joint-column", "Joint value", "cell E1")],
)
@pytest.mark.parametrize("new_label", [None, "Zeta"])
def test_totals_are_known_by_their_numbers(cases, tmp_path, sheet, label, place, new_label):
    (file := tmp_path / "sheet.csv").write_text((cases / f"{sheet}.csv").read_text().replace(label, new_label or label))
    with pytest.raises(harborco.InputError, match=f'{place}: "{new_label or label}": this .* follows from'):
        harborco.load_game(file)


def test_a_dictionary_with_headings_and_conditions(cases):
    lexicon = load_lexicon(cases / "dictionary-headings.dic")
    counts = count_markers(["We liked", "They liked"], lexicon)
    assert counts[["words", "pronoun", "positive_emotion"]].values.tolist() == [[2, 50, 50], [2, 0, 0]]


def test_a_condition_can_name_a_category(tmp_path):
    (file := tmp_path / "mine.dic").write_text("%\n1\tpronoun\n2\taffect\n%\nwe\t1\n(1) like*\t2\n")
    assert count_markers(["we like", "just like"], load_lexicon(file)).affect.tolist() == [50, 0]
