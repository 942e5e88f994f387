"""Reads tests of emotional understanding: the built-in one, a sheet such as the STEU, or EmoBench's JSON Lines."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from string import ascii_uppercase
from typing import Any

import orjson

from harborco.errors import InputError
from harborco.files.data import builtin_files, find_file, source_name
from harborco.files.document import Schema
from harborco.files.sheets import read_named_rows
from harborco.files.text import MEGABYTE, read_text

DEFAULT = "harborco-24"
MAX_ITEMS = 2000
LETTERS = ascii_uppercase[:8]

_COLUMNS = ascii_uppercase[:12].lower()  # more than LETTERS, so that too many options are refused and not dropped
_ALIASES = {
    **dict.fromkeys(("answer", "correct", "correct_answer", "correct_option", "answer_key", "solution"), "key"),
    **dict.fromkeys(("scenario", "vignette", "story", "description", "text", "item_text", "stem"), "situation"),
    "choices": "options",
    **{
        f"{prefix}{mark}": letter
        for number, letter in enumerate(_COLUMNS, start=1)
        for prefix in ("", "option", "option_", "choice", "choice_", "answer_", "response_")
        for mark in (letter, number)
    },
}
_INLINE_LETTER = re.compile(r"(?<!\S)[(\[]?([a-z])[)\]]", re.IGNORECASE)


class EmotionItem(Schema):
    question: str
    """The situation, and what is asked about it."""
    options: tuple[str, ...]
    key: int
    """The place of the right option, from 0."""


class ItemSet(Schema):
    """The items of one test."""

    source: str
    """The test's built-in name, or a fixed word for any file of the user's."""
    items: tuple[EmotionItem, ...]


def load_test(name: str, folder: Path = Path()) -> ItemSet:
    """Read a test by its built-in name or from a file. A relative path starts at `folder`."""
    known = builtin_files("personas/tests", ".csv")
    path = find_file("test", name, known, folder, {".csv", ".xlsx", ".jsonl"})
    read = _emobench_rows if path.suffix.lower() in (".jsonl", ".ndjson", ".json") else _sheet_rows
    places: dict[tuple[str, frozenset[str]], str] = {}
    items = []
    for place, question, options, key in read(path):
        try:
            item = make_item(question, options, key)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
        items.append(item)
        first = places.setdefault((item.question, frozenset(item.options)), place)
        if first != place:
            raise InputError(f"{place}: this item is also at {first}. Remove one.")
        if len(items) > MAX_ITEMS:
            raise InputError(f"{path}: more than the limit of {MAX_ITEMS:,} items")
    if not items:
        raise InputError(f"{path}: there are no items")
    return ItemSet(source=source_name(name, known), items=tuple(items))


def make_item(question: str, options: Sequence[str], key: str) -> EmotionItem:
    """Check an item and return it. `key` is the right option's letter, its number from 1, or its text."""
    question, *options = (" ".join(text.split()) for text in (question, *options))
    if not any(map(str.isalpha, question)):
        raise InputError("this item has no situation. Put its text in a column named situation.")
    if not 2 <= len(options) <= len(LETTERS) or len({*map(plain, options)} - {""}) < len(options):
        raise InputError(
            f"an item needs 2 to {len(LETTERS)} different options, without gaps, in columns named A, B and so on. "
            f"This has {options!r:.200}."
        )
    given = plain(key.removesuffix(".0"))
    right = [place for place, option in enumerate(options) if given in (*spellings(place, option), str(place + 1))]
    if len(right) != 1:
        cause = "is missing" if not given else f'"{key:.60}" fits {"several options" if right else "no option"}'
        raise InputError(f"the key {cause}. Give the right option's letter, from A to {LETTERS[len(options) - 1]}.")
    return EmotionItem(question=question, options=tuple(options), key=right[0])


def plain(text: str) -> str:
    """Return the words of a text in lower case, without punctuation."""
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def spellings(place: int, option: str) -> tuple[str, ...]:
    """Return the ways in which plain text can name an option: by letter, by its text, or by both."""
    letter, text = LETTERS[place].lower(), plain(option)
    return letter, text, f"{letter} {text}", f"{text} {letter}"


def _sheet_rows(path: Path) -> Iterator[tuple[str, str, list[str], str]]:
    """Yield the place, question, options and key of each item in a sheet."""
    for place, fields in read_named_rows(path, ("key",), _ALIASES):
        if fields.keys() & {"0", "option_0", "option0", "choice_0", "choice0", "answer_0"}:
            raise InputError(f"{path}: the options count from 0. Name them A, B and so on, and give keys as letters.")
        # `item` is the wording in some sheets, and a number or a code in others.
        wording = [fields["item"]] if len(fields.get("item", "").split()) > 2 else []
        texts = [*wording, *(fields[name] for name in ("situation", "question") if name in fields)]
        question = " ".join(text for text in texts if not text.rstrip(".").isdigit())
        if fields.get("situation") == "":
            raise InputError(f"{place}: this item has no situation. Fill its cell.")
        options = [fields.get(letter, "") for letter in _COLUMNS]
        while options and not options[-1]:
            options.pop()
        if not options:  # "... feel? (a) happy (b) angry", as tests are printed
            before, *parts = _INLINE_LETTER.split(f"{question} {fields.get('options', '')}")
            if ascii_uppercase.startswith("".join(parts[::2]).upper()):
                question, options = before, [option.strip(" \n,;") for option in parts[1::2]]
        yield place, question, options, fields["key"]


def _emobench_rows(path: Path) -> Iterator[tuple[str, str, list[str], str]]:
    """Yield EmoBench's items on which emotion is felt. If a file also has them in Chinese, only English is taken."""
    lines = enumerate(read_text(path, 20 * MEGABYTE).split("\n"), start=1)
    rows = {f"{path}:{number}": _json(line, f"{path}:{number}") for number, line in lines if line.strip()}
    english = {place: row for place, row in rows.items() if plain(str(row.get("language"))) != "zh"}
    for place, row in (english or rows).items():
        match row:
            case {"scenario": str(scenario), "subject": str(subject), "emotion_choices": [*options]}:
                question = f"{scenario} What does {subject} feel in the end?" if scenario.strip() else ""
                yield place, question, [str(option or "") for option in options], str(row.get("emotion_label") or "")
            case _:
                raise InputError(
                    f"{place}: an item needs scenario, subject, emotion_choices (a list) and emotion_label"
                )


def _json(line: str, place: str) -> Mapping[str, Any]:
    try:
        if isinstance(row := orjson.loads(line), dict):
            return row
    except orjson.JSONDecodeError:
        pass
    raise InputError(f"{place}: not a JSON object. Put each item on one line, as EmoBench's EU.jsonl does.")
