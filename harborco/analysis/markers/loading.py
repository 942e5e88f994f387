"""Loads a lexicon: the built-in word lists, or the user's dictionary in either of LIWC's formats."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from harborco.analysis.markers.lexicon import Entry, Lexicon, parse_entry
from harborco.errors import InputError
from harborco.files.data import DATA
from harborco.files.sheets import column_name, read_rows
from harborco.files.text import MEGABYTE, read_text
from harborco.files.yaml import read_yaml

MAX_BYTES = 20 * MEGABYTE
OURS = "Harborco's own word lists, which are model-written, are not LIWC and are not validated"

# These are our categories' names in LIWC's editions of 2007, 2015 and 2022. The first that a dictionary has is used.
_LIWC_NAMES = {
    "cognitive": ("cogproc", "cogmech"),
    "tentative": ("tentat",),
    "discrepancy": ("discrep",),
    "differentiation": ("differ", "excl"),
    "exclusive": ("excl", "differ"),
    "personal_pronouns": ("ppron",),
    "first_person_singular": ("i",),
    "first_person_plural": ("we",),
    "second_person": ("you",),
    "third_person_singular": ("shehe",),
    "third_person_plural": ("they",),
    "informal": ("conversation",),
    "positive_emotion": ("posemo", "tone_pos"),
    "negative_emotion": ("negemo", "tone_neg"),
}

Listing = tuple[str, Sequence[str]]
"""A term as the file writes it, and the names of its categories."""


def load_lexicon(path: Path | None = None) -> Lexicon:
    """Load a `.dic` or `.dicx` file or, without a path, the built-in word lists.

    A LIWC category that has a built-in counterpart gets the built-in name.
    """
    if path is None:
        return _our_lexicon()
    own_names, listings = _read_dic(path) if path.suffix.lower() in (".dic", ".txt") else _read_dicx(path)
    names = _our_names(own_names)
    split = [(*_split_context(term), [name for own in owns for name in names[own]]) for term, owns in listings]
    entries, skipped = _entries((f"{context} {rest}", categories) for context, rest, categories in split)
    contexts = {
        entry: len(parse_entry(context) or ())
        for context, rest, _ in split
        if context and (entry := parse_entry(f"{context} {rest}"))
    }
    if not any(entries.values()):
        raise InputError(f"{path}: no word in this dictionary has a category")
    categories = [name for each in names.values() for name in each]
    return Lexicon(f"the user's dictionary {path.name}", categories, entries, skipped, contexts)


@cache
def _our_lexicon() -> Lexicon:
    lists = read_yaml(DATA / "personas/lexicons/harborco.yaml").data

    def terms(name: str) -> list[str]:
        included = [term for inner in lists[name].get("includes", ()) for term in terms(inner)]
        return [*lists[name].get("words", "").split(), *included]

    entries, _ = _entries((term, [name]) for name in lists for term in terms(name))
    # Only the most specific entry counts, so each takes on the categories of the wildcards that cover it.
    plain = Lexicon(OURS, list(lists), entries)
    for entry, names in entries.items():
        if len(entry) == 1:
            names.update(*(plain.entries.get((pattern,), ()) for pattern in plain.patterns(entry[0])))
    return Lexicon(OURS, list(lists), entries)


def _entries(listings: Iterable[Listing]) -> tuple[dict[Entry, set[str]], int]:
    """Return each entry's categories, and the number of terms that were skipped because they are not words."""
    entries: dict[Entry, set[str]] = defaultdict(set)
    skipped = 0
    for term, names in listings:
        if entry := parse_entry(term):
            entries[entry].update(names)
        else:
            skipped += 1
    return dict(entries), skipped


def _our_names(own_names: Sequence[str]) -> dict[str, list[str]]:
    """Map each of a dictionary's category names to the names under which it is reported."""
    names: dict[str, list[str]] = {own: [] for own in own_names}
    for ours, theirs in _LIWC_NAMES.items():
        found = [own for own in theirs if own in names]
        if found and ours not in names:
            names[found[0]].append(ours)
    # A category named "words" would clash with the column that counts all words.
    return {own: ours or ["words_category" if own == "words" else own] for own, ours in names.items()}


def _read_dic(path: Path) -> tuple[list[str], list[Listing]]:
    """Return the category names and the listings of a `.dic` file.

    The file has numbered categories between two `%` lines, and then a term and its categories' numbers on each line.
    """
    lines = [(f"{path}:{n}", line.strip()) for n, line in enumerate(read_text(path, MAX_BYTES).split("\n"), 1)]
    lines = [(place, line) for place, line in lines if line]
    marks = [position for position, (_, line) in enumerate(lines) if line == "%"]
    if len(marks) < 2:
        raise InputError(f"{path}: a .dic file lists its numbered categories between two lines that hold only %")
    names: dict[int, str] = {}
    for place, line in lines[marks[0] + 1 : marks[1]]:
        if re.fullmatch(r"[^\W\d]\w*\s*\([^()]*\)", line):  # This is a heading, which has no words of its own.
            continue
        found = re.match(r"([0-9]{1,9})\s+(\w[^\t(]*)", line)
        if not found:
            raise InputError(f'{place}: expected a category\'s number and name, not "{line:.60}"')
        if int(found[1]) in names:
            raise InputError(f"{place}: the category number {found[1]} is used twice")
        names[int(found[1])] = column_name(found[2])
    listings = [_dic_listing(place, line, names) for place, line in lines[marks[1] + 1 :]]
    return list(names.values()), list(_with_contexts_spelt_out(listings, names))


def _with_contexts_spelt_out(listings: Sequence[Listing], names: dict[int, str]) -> Iterator[Listing]:
    """Replace a term such as `(53) like*` with one `(WORD) like*` for each word of category 53."""
    for term, categories in listings:
        context, rest = _split_context(term)
        if context.isdecimal():
            words = (word for word, owns in listings if names.get(int(context)) in owns and "(" not in word)
            yield from ((f"({word}) {rest}", categories) for word in words)
        else:
            yield term, categories


def _split_context(term: str) -> tuple[str, str]:
    """Split a term such as `(we) like*` into the words that must come first, and the words that are counted."""
    found = re.fullmatch(r"\(([^()]{1,100})\)\s*(\w.*)", term)
    return (found[1], found[2]) if found else ("", term)


def _dic_listing(place: str, line: str, names: dict[int, str]) -> Listing:
    term, *rest = re.split(r"\t" if "\t" in line else r"\s+(?=[0-9])", line)
    # LIWC2007 has `<of>131/125` and `(02 134)125/464`. What follows the slash applies where the condition does not.
    codes = re.sub(r"[(<][^()<>]*[)>][0-9]+/?", " ", " ".join(rest)).split()
    if not rest:
        raise InputError(f'{place}: "{term:.60}" has no category. Put a tab and its categories\' numbers after it.')
    for code in codes:
        if not re.fullmatch(r"[0-9]{1,9}", code) or int(code) not in names:
            raise InputError(
                f'{place}: "{term:.60}" is in category {code:.20}, which is not listed between the % lines'
            )
    return term, [names[int(code)] for code in codes]


def _read_dicx(path: Path) -> tuple[list[str], Iterator[Listing]]:
    """Return the category names and the listings of a `.dicx` sheet.

    The sheet has a row for each term and a column for each category, with an X where the term is in the category.
    """
    rows = read_rows(path)
    start = next((n for n, row in enumerate(rows[:50]) if "dicterm" in map(column_name, row.cells)), None)
    if start is None:
        raise InputError(f'{path}: not a .dic file, nor a .dicx sheet, whose first column is named "DicTerm"')
    header = [column_name(cell) for cell in rows[start].cells]
    columns = [(position, name) for position, name in enumerate(header) if name not in ("", "dicterm")]

    def listings() -> Iterator[Listing]:
        for line, cells in rows[start + 1 :]:
            marks = [(name, cells[position]) for position, name in columns if cells[position] not in ("", "0", "0.0")]
            for name, mark in marks:
                if mark not in ("X", "x", "1", "1.0"):
                    raise InputError(
                        f'{path}:{line}: "{mark:.20}" under {name}. Write X or nothing, or remove that column.'
                    )
            yield cells[header.index("dicterm")], [name for name, _ in marks]

    return [name for _, name in columns], listings()
