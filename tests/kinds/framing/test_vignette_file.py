import csv

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from harborco.errors import InputError
from harborco.kinds.framing.matrix import PRISONERS_DILEMMA
from harborco.kinds.framing.story import Story, Vignette
from harborco.kinds.framing.vignette_file import read_vignettes, write_vignettes
from tests.kinds.framing.fakes import STORY

FIRST = {"topic": "farming", **STORY.model_dump()}
SECOND = FIRST | {"topic": "Farming", "setting": 'Ana says: "no",\nand Bo; well.'}


def sheet(path, rows, title="", **dialect):
    with path.open("w", newline="", encoding="utf-8") as file:
        file.write(title)
        csv.writer(file, **dialect).writerows([list(rows[0]), *(row.values() for row in rows)])
    return path


def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path):
    clean = read_vignettes(sheet(tmp_path / "a.csv", [FIRST, SECOND]))
    typed = [{name.replace("_", " ").title(): f" {text}" for name, text in row.items()} for row in (FIRST, SECOND)]
    assert read_vignettes(sheet(tmp_path / "b.csv", typed, "\ufeffMy stories\r\n\r\n", delimiter=";")) == clean
    assert [(each.factors, each.source, each.matrix) for each in clean] == [
        ({"topic": "farming"}, "file", PRISONERS_DILEMMA)
    ] * 2


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([FIRST, FIRST | {"you_defect": "", "other": " "}], "a.csv:3: this vignette lacks other, you_defect"),
        ([{name: text for name, text in FIRST.items() if name != "defect"}], "a.csv:1: no column named defect"),
        ([FIRST | {"other": "Ana"}], "a.csv:2: a story needs two different characters"),
        ([FIRST, FIRST], "a.csv:3: this story is also at .*a.csv:2"),
        ([FIRST | {"both_defect": "Decision B fails."}], "a.csv:2: both_defect names an action by its label"),
        ([FIRST | {"matrix": "3,0,5,1"}], "a.csv:2: matrix: .* is ambiguous"),
        ([FIRST | {"matrix": "chicken"}, SECOND | {"matrix": ""}], "a.csv:3: this vignette lacks matrix"),
        ([FIRST | {"setting": "x" * 30_000}], "a.csv:2: setting: .* at most 20000 characters"),
    ],
)
def test_a_bad_file_is_named_with_its_line(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        read_vignettes(sheet(tmp_path / "a.csv", rows))


@given(st.text("ab =+-@'\",;|\t\r\né\u2028", min_size=1))
def test_any_story_reads_back_as_written_and_is_no_formula(tmp_path_factory, text):
    assume(text.strip())
    path = tmp_path_factory.getbasetemp() / "vignettes.csv"
    written = Vignette(Story(**STORY.model_dump() | {"setting": text}), PRISONERS_DILEMMA, "openai:x", {"topic": "=a"})
    write_vignettes(path, [written])
    assert read_vignettes(path) == [written]
    with path.open(newline="", encoding="utf-8-sig") as file:
        assert not any(cell.startswith(tuple("=+-@")) for row in csv.reader(file) for cell in row)


def test_the_users_edits_are_never_overwritten(tmp_path):
    path, vignettes = tmp_path / "vignettes.csv", [Vignette(STORY, PRISONERS_DILEMMA, "templates", {})]
    assert write_vignettes(path, vignettes * 2) is None
    assert write_vignettes(path, vignettes) is None
    path.write_bytes(edited := path.read_bytes().replace(b"dry", b"wet"))
    assert write_vignettes(path, vignettes).read_bytes() == edited
    assert read_vignettes(path) == vignettes
