import csv
import io
import re

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harborco.errors import InputError
from harborco.files import sheets
from harborco.files.sheets import as_text_cell, read_named_rows, read_number, read_rows


@pytest.fixture
def write(tmp_path):
    def write(text, name="a.csv"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write


cell_text = st.text('ab ,;"\n|é', max_size=8).map(str.strip)


@given(st.lists(st.tuples(cell_text, cell_text, cell_text).filter(any), max_size=6), st.sampled_from(",;\t"))
def test_what_a_spreadsheet_saves_reads_back(tmp_path_factory, rows, delimiter):
    rows, text = [("one", "two", "three"), *rows], io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    path = tmp_path_factory.getbasetemp() / "saved.csv"
    path.write_bytes(text.getvalue().encode("utf-8-sig"))
    assert [tuple(row.cells) for row in read_rows(path)] == rows


def test_records_skip_titles_empty_rows_and_repeated_headers(write):
    path = write('sep=;\nA title\n\nParty Name;SCORE;\n"two\nlines";1,5\n;;\nParty Name;SCORE\nb; 2 \n')
    assert read_named_rows(path, ["party", "score"], {"party_name": "party"}) == [
        (f"{path}:5", {"party": "two\nlines", "score": "1,5"}),
        (f"{path}:9", {"party": "b", "score": "2"}),
    ]


def test_a_workbook_gives_its_first_sheet_with_content(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.create_sheet()
    sheet["B3"], sheet["C3"] = 2.0, 0.5
    book.save(tmp_path / "a.xlsx")
    assert read_rows(tmp_path / "a.xlsx") == [(3, ["", "2", "0.5"])]


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        ("\n,,\n", "a.csv", "the file is empty"),
        ("x,b\n1,2\n", "a.csv", "a.csv:1: no column named a. The header has: x, b"),
        ("a,A\n1,2\n", "a.csv", 'two columns both mean "a"'),
        ('a,b\n1,"open\n2,3\n', "a.csv", "a.csv:2: a quotation mark is never closed"),
        ('a,b\n"open,1\n2,3', "a.csv", "a.csv:2: a quotation mark is never closed"),
        ('a,b\n1,"open\n2,"shut"\n', "a.csv", "a.csv:2: a quotation mark is never closed"),
        ("a,b\nloud, at times,2\n", "a.csv", "a.csv:2: more cells than the header has"),
        ("a,b\n", "a.xlsx", "not a readable spreadsheet"),
    ],
)
def test_faults_are_named(write, text, name, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read_named_rows(write(text, name), ["a"])


def test_too_many_cells_are_refused(write):
    with pytest.raises(InputError, match="limit of 5 cells"):
        read_rows(write("a,b,c\n1\n"), limit=5)


@pytest.mark.parametrize(("text", "number"), [("1,5", 1.5), ("−2", -2), ("1 000", 1000), ("0,125", 0.125), ("'3", 3)])
def test_numbers(text, number):
    assert read_number(text) == number


@pytest.mark.parametrize("text", ["1,234", "", "nan", "1e999", "5%", "1.2.3", "1 2"])
def test_unclear_numbers_are_refused(text):
    with pytest.raises(InputError):
        read_number(text)


def test_formulas_stay_text():
    assert [as_text_cell(text) for text in ("=1+1", " @a", "a=1")] == ["'=1+1", "' @a", "a=1"]


def test_names_ignore_the_unicode_form():
    assert sheets.column_name("Cafe\u0301 Ｓize") == "café_size"


def test_of_a_workbook_the_one_visible_sheet_that_fits_is_read(tmp_path):
    book, file = openpyxl.Workbook(), tmp_path / "a.xlsx"
    book.active.append(["Read me first"])
    for name in ("Export Summary", "old", "new"):
        sheet = book.create_sheet(name)
        sheet.append(["key"])
        sheet.append([name])
    book.save(file)
    with pytest.raises(InputError, match=r"which sheet is meant: old, new\?"):
        read_named_rows(file, ["key"])
    book["old"].sheet_state = "hidden"
    book.save(file)
    assert [record.fields for record in read_named_rows(file, ["key"])] == [{"key": "new"}]
