import re
from collections import Counter
from fnmatch import fnmatchcase

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harborco.analysis import markers
from harborco.analysis.markers import Lexicon, count_markers, load_lexicon, valence
from harborco.analysis.markers.lexicon import tokens
from harborco.errors import InputError
from harborco.reports.negotiation.markers import TABLE_1

DIC = "%\n1\ti\n\t2\ttentat (Tentative)\n3\tposemo\n%\ni\t1\nI’m\t1\nkind of\t2\nkind*\t3\nkindl*\t2\t3\n:)\t3\n"
DICX = "DicTerm,i,tentat,posemo\ni,X,,\nI’m,X,,\nkind of,,X,\nkind*,,,X\nkindl*,,x,1\n:),,,X\n"


def counts(text, lexicon=None):
    row = count_markers([text], lexicon).iloc[0]
    return {name: round(share * row["words"] / 100) for name, share in row.iloc[1:].items() if share}, row["words"]


@pytest.fixture
def read(tmp_path):
    def read(text, name="mine.dic"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return load_lexicon(tmp_path / name)

    return read


def test_ours_covers_both_papers_and_says_what_it_is():
    lexicon = load_lexicon()
    wanted = {*TABLE_1, "affect", "positive_emotion", "negative_emotion", "exclusive"}
    assert wanted <= set().union(*lexicon.entries.values())
    assert "not LIWC" in lexicon.description


def test_a_category_counts_its_parts_once():
    found, words = counts("If **we’re** happy, I can’t be sad—but they might. <DEAL>A1, B2</DEAL> 1,000.50")
    assert words == 13
    assert found == {
        **{"social": 2, "drives": 1, "affiliation": 1},
        **{"cognitive": 4, "tentative": 2, "discrepancy": 1, "differentiation": 3, "exclusive": 1},
        **{"personal_pronouns": 3, "first_person_singular": 1, "first_person_plural": 1, "third_person_plural": 1},
        **{"affect": 2, "positive_emotion": 1, "negative_emotion": 1},
    }


def test_texts_without_words_have_no_shares_and_a_series_keeps_its_index():
    frame = count_markers(pd.Series(["", "we", None, "?!"], index=list("abcd")))
    assert frame["words"].to_dict() == {"a": 0, "b": 1, "c": 0, "d": 0}
    assert frame["social"].dropna().to_dict() == {"b": 100}
    assert count_markers([]).columns.equals(frame.columns)
    assert count_markers(["we \ud800 we"])["words"].tolist() == [2]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (DIC, "mine.dic"),
        ("\ufeff" + DIC.replace("\n", "\t\t\r\n"), "MINE.DIC"),
        (DIC.replace("\t", " "), "mine.dic"),
        (DIC.replace("kind*\t3", "kind*\t<of>1/03"), "mine.dic"),
        (DICX, "mine.dicx"),
        ("My words\n\n" + DICX.replace(",", ";"), "mine.csv"),
    ],
)
def test_the_users_dictionary(read, text, name):
    lexicon = read(text, name)
    assert lexicon.skipped == 1
    found = counts("I'm kind of kind. Of course I’m kindly :)", lexicon)
    assert found == ({"first_person_singular": 2, "tentative": 3, "positive_emotion": 2}, 8)


def test_one_liwc_category_can_stand_for_two_of_ours(read):
    assert counts("but", read("%\n1\tdiffer\n%\nbut\t1"))[0] == {"differentiation": 1, "exclusive": 1}


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        ("we\t1\n", "a.dic", "between two lines that hold only %"),
        (DIC + "we\t9\n", "a.dic", 'a.dic:12: "we" is in category 9'),
        (DIC + "we\n", "a.dic", 'a.dic:12: "we" has no category'),
        ("%\nsocial\n%\n", "a.dic", "a.dic:2: expected a category's number and name"),
        ("%\n1\ta\n1\tb\n%\n", "a.dic", "a.dic:3: the category number 1 is used twice"),
        ("%\n1\ta\n%\n", "a.dic", "no word in this dictionary has a category"),
        (DICX + "we,0.4,,\n", "a.dicx", 'a.dicx:8: "0.4" under i'),
        ("word,kind\nwe,social\n", "a.csv", '"DicTerm"'),
    ],
)
def test_faults_are_named(read, text, name, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(text, name)


def count_plainly(text, lexicon):
    words, found, position = tokens(text), Counter(), 0
    while position < len(words):
        matches = [
            entry
            for entry in lexicon.entries
            if len(part := words[position : position + len(entry)]) == len(entry)
            and all(word and fnmatchcase(word, pattern) for word, pattern in zip(part, entry, strict=True))
        ]
        longest = max(map(len, matches), default=1)
        if entry := lexicon.best(entry for entry in matches if len(entry) == longest):
            found.update(dict.fromkeys(lexicon.entries[entry], longest))
        position += longest
    return [total := sum(map(bool, words)), *(100 * found[name] / total if total else np.nan for name in "xyz")]


patterns = st.sampled_from(["a", "b", "ab", "a*", "ab*", "*b", "a'b", "é"])
entries = st.dictionaries(st.lists(patterns, min_size=1, max_size=3).map(tuple), st.sets(st.sampled_from("xyz")))
pieces = st.sampled_from(["a ", "b ", "A", "b", "É ", "’", ". ", "\n", "-", "\u00a0", "<b>"])


@given(entries, st.lists(st.lists(pieces, max_size=20).map("".join), min_size=1, max_size=4))
def test_arrays_count_as_a_plain_loop_does(entries, texts):
    lexicon = Lexicon("", "xyz", entries)
    np.testing.assert_allclose(count_markers(texts, lexicon), [count_plainly(text, lexicon) for text in texts])


def test_batches_change_nothing(monkeypatch):
    texts = ["We help each", "other", "each other, perhaps", "", "I think"]
    whole = count_markers(texts)
    monkeypatch.setattr(markers, "BATCH_CHARACTERS", 6)
    pd.testing.assert_frame_equal(count_markers(iter(texts)), whole)
    assert whole["affiliation"][1] == 0


def test_valence_sees_negation_with_a_curly_apostrophe():
    good, curly, straight, empty = valence(["It is good", "It isn’t good", "It isn't good", " "])
    assert curly == straight < 0 < good
    assert np.isnan(empty)
