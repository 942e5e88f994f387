import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harborco.errors import InputError
from harborco.files.yaml import dump_yaml, parse_yaml, read_yaml

TEXT = "name: Café Zürich\nlevels: [none, no, 2020-01-02]\n1: one\n"
DATA = {"name": "Café Zürich", "levels": ["none", "no", "2020-01-02"], "1": "one"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding, newline):
    (file := tmp_path / "a.yaml").write_bytes(TEXT.replace("\n", newline).encode(encoding))
    document = read_yaml(file)
    assert document.data == DATA
    assert document.where(("levels", 1)) == f"{file}:2"


def test_pasted_no_break_spaces_are_spaces_but_for_those_in_text():
    assert parse_yaml("a:\n\xa0\xa0b:\xa0x\xa0y\n", "a.yaml").data == {"a": {"b": "x\xa0y"}}


def test_a_legacy_code_page_is_named_not_guessed(tmp_path):
    (file := tmp_path / "a.yaml").write_bytes(TEXT.encode("cp1252"))
    with pytest.raises(InputError, match="not UTF-8"):
        read_yaml(file)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\na: 2\n", "a.yaml:2: .*duplicate key"),
        ("a:\n\tb: 1\n", "a.yaml:2: .*tab"),
        ("a: b: c\n", "a.yaml:1: .*quotes"),
        ("a: {{ name }}\n", "a.yaml:1: .*quotes"),
        ("```yaml\na: 1\n```\n", "a.yaml:1: .*fence"),
        ("", "found none"),
        ("- a\n", "key: value"),
        ("a: !!python/object/apply:os.getcwd []\n", "a.yaml:1: not valid YAML"),
        ("a: !!int x\n", "not valid YAML"),
        ("a: &a [*a]\n", "too large"),
        ("a: " + "[" * 5000, "nested|not valid"),
    ],
)
def test_bad_yaml_is_explained(text, message):
    with pytest.raises(InputError, match=message):
        parse_yaml(text, "a.yaml")


def test_an_alias_explosion_is_refused():
    layers = [f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 10)}]" for n in range(1, 12)]
    with pytest.raises(InputError, match="aliases expanded"):
        parse_yaml("\n".join(["l0: &l0 [x]", *layers]), "a.yaml")


text = st.text(st.characters(exclude_categories=["Cs"]), max_size=30)
values = st.recursive(
    st.none() | st.booleans() | st.integers(1 - 10**18, 10**18 - 1) | text,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(text, inner, max_size=3),
    max_leaves=6,
)


@given(values)
def test_what_is_written_reads_back(value):
    assert parse_yaml(dump_yaml({"value": value}), "a.yaml").data == {"value": value}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nstory: The lease of unit #4 is up", r'a.yaml:2: "#4" starts a comment'),
        ("title: Lot #5", "starts a comment"),
        ("brief: Post it under #harbour", "starts a comment"),
        ("a: 1\nb:2\nc: 3", "a.yaml:2: .*a space after the colon"),
        (r'game: "C:\Users\me"', "Windows path"),
        ("a: {{ name }} plans", "starts with a bracket or brace"),
        ("a: 1\n---\n", "a second `---`"),
        ("seed: 99999999999999999999", "at most 18 digits"),
        ("a: !!bool perhaps", "not valid YAML"),
        pytest.param("a: [" + "1," * 300_000 + "]", "200,000 values", id="long"),
    ],
)
def test_a_slip_is_named(text, message):
    with pytest.raises(InputError, match=message):
        parse_yaml(text, "a.yaml")


def test_comments_and_escapes_still_read():
    text = 'a: base #old\nb: two words # 1\nc: "Lot #5"\nd: 5 #5\ne: "\\ud83d\\ude00"\nf: ='
    assert parse_yaml(text, "a.yaml").data == {
        "a": "base",
        "b": "two words",
        "c": "Lot #5",
        "d": 5,
        "e": "😀",
        "f": "=",
    }


@pytest.mark.parametrize("start", [b"PK\x03\x04\xff", b"{\\rtf1"])
def test_a_word_processors_document_is_named_as_one(tmp_path, start):
    (tmp_path / "a.yaml").write_bytes(start)
    with pytest.raises(InputError, match="not plain text"):
        read_yaml(tmp_path / "a.yaml")


@pytest.mark.parametrize("values", ["[1,000, 2,500]", "[8,450, 9,450]", "[1,000]", "[$1,500, $2,500]"])
def test_thousands_in_a_list_are_not_read_as_more_values(values):
    with pytest.raises(InputError, match=r"game.yaml:1: .* would be read as two numbers"):
        parse_yaml(f"one_of: {values}", "game.yaml")


@pytest.mark.parametrize("values", ["[100,200,300]", "[0,100]", "[1, 200, 300]", '["1,000", "2,500"]', "[1,20, 3]"])
def test_other_lists_of_numbers_are_read_as_they_stand(values):
    assert parse_yaml(f"one_of: {values}", "game.yaml").data["one_of"] == json.loads(values)
