"""Loads a personality inventory, which is either built in or the user's CSV file or spreadsheet."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from harborco.errors import InputError
from harborco.files.data import USER_SUPPLIED, builtin_files, find_file, source_name
from harborco.files.document import Schema
from harborco.files.sheets import WORKBOOKS, NamedRow, read_named_rows
from harborco.personas.items import InventoryItem, trait_key

DEFAULT = "harborco-60"
MAX_ITEMS = 500

_ALIASES = {
    **dict.fromkeys(("no", "nr", "id", "item_no", "item_number"), "number"),
    **dict.fromkeys(("statement", "wording", "question", "item_text"), "text"),
    **{
        spelling.format(word): "domain"
        for word in ("domain", "trait", "scale", "factor", "dimension", "ocean", "big_five", "big5")
        for spelling in ("{}", "{}_name", "{}_label", "label_{}")
    },
    **dict.fromkeys(("subscale",), "facet"),
    **dict.fromkeys(("reversed", "reverse_keyed", "reverse_scored", "reverse_coded", "reverse_key"), "reverse"),
    **dict.fromkeys(("keyed", "keying", "direction", "sign"), "key"),
}
_MARKS = ("r", "(r)", "x")
# For each kind of column, this says which cells mean "reversed". A 1 means opposite things in the two kinds, so each
# refuses the other's codes.
_KEYS = {
    "reverse": {
        **dict.fromkeys(("0", "no", "n", "false"), False),
        **dict.fromkeys(("1", "yes", "y", "true", *_MARKS), True),
    },
    "key": {
        **dict.fromkeys(("+", "+1", "1", "plus", "positive", "forward"), False),
        **dict.fromkeys(("-", "-1", "minus", "negative", "reverse", "reversed", "r"), True),
    },
}
_KEY_ADVICE = {
    "reverse": "Write 1 for a reverse-keyed item, else 0.",
    "key": "Write - for a reverse-keyed item, else +.",
}
# Inventories print their statements without the stem. Each stem is recognised by the words that can follow it.
_STEMS = {"I see myself as someone who": {"is", "has", "tends"}, "I": {"am", "have", "feel", "don't", "love"}}
_SUBJECTS = frozenset(
    {"i", "my", "you", "your", "it", "there", "the", "a", "an", "most", "many", "some", "other", "others", "people"}
    | {"everyone", "nobody", "things", "life", "when", "if"}
)
"""A statement that opens with one of these is a whole sentence."""
# These are Goldberg's names for the domains. Intellect and Imagination keep their names as facets of the IPIP-NEO.
_OTHER_DOMAINS = {
    "surgency": "extraversion",
    **dict.fromkeys(
        ("intellect", "imagination", "intellect_imagination", "intellect_or_imagination"), "open_mindedness"
    ),
}
_OPPOSITE_DOMAINS = dict.fromkeys(("emotional_stability", "stability"), "negative_emotionality")


class Inventory(Schema):
    source: str
    """The inventory's built-in name, or `user-supplied`."""
    items: tuple[InventoryItem, ...]


def describe_inventory(source: str) -> str:
    """Return a phrase that says where an inventory's statements came from, for a methods paragraph."""
    if source == USER_SUPPLIED:
        return "an inventory supplied by the user"
    return f"{source.capitalize()} (the BFI-2's domains and facets, with model-written statements, not validated)"


def load_inventory(name: str | None, folder: Path = Path()) -> Inventory:
    """Load a built-in inventory by name, or a CSV file or spreadsheet. A relative path starts at `folder`."""
    name, known = name or DEFAULT, builtin_files("personas/inventories", ".csv")
    path = find_file("inventory", name, known, folder, {".csv", *WORKBOOKS})
    return Inventory(source=source_name(name, known), items=_read_items(path))


def _read_items(path: Path) -> tuple[InventoryItem, ...]:
    rows = read_named_rows(path, ("domain",), _ALIASES)
    if not 0 < len(rows) <= MAX_ITEMS:
        raise InputError(f"{path}: an inventory has 1 to {MAX_ITEMS} statements, and this has {len(rows):,}")
    columns = zip(_numbers(rows), _statements(rows), _traits(rows), _reversals(rows), strict=True)
    items = [
        InventoryItem(
            number=number,
            statement=statement,
            domain=_OPPOSITE_DOMAINS.get(domain, domain),
            facet=facet,
            reverse=reverse != (domain in _OPPOSITE_DOMAINS),
        )
        for number, statement, (domain, facet), reverse in columns
    ]
    return tuple(sorted(items, key=lambda item: item.number))


def _column(rows: Sequence[NamedRow], names: Iterable[str], advice: str) -> str:
    """Return the first of `names` that is a column of the sheet."""
    for name in names:
        if name in rows[0].fields:
            return name
    raise InputError(f"{rows[0].place.rpartition(':')[0]}: no column named {' or '.join(names)}. {advice}")


def _cells(rows: Sequence[NamedRow], column: str, advice: str) -> list[str]:
    """Return a column's cells, and refuse an empty one."""
    for place, fields in rows:
        if not fields[column]:
            raise InputError(f'{place}: the "{column}" cell is empty. {advice}')
    return [" ".join(row.fields[column].split()) for row in rows]


def _numbers(rows: Sequence[NamedRow]) -> list[int]:
    """Return the items' numbers from the sheet, or their positions if it has no numbers or has codes such as E1."""
    cells = [fields.get("number", fields.get("item", "")).removesuffix(".0").rstrip(".") for _, fields in rows]
    if not any(cells) or not all(re.fullmatch(r"[0-9]{0,9}", cell) for cell in cells):
        return list(range(1, len(rows) + 1))
    _cells(rows, "number" if "number" in rows[0].fields else "item", "Number all items, or none.")
    places: dict[int, str] = {}
    for row, number in zip(rows, map(int, cells), strict=True):
        if places.setdefault(number, row.place) != row.place:
            raise InputError(f"{row.place}: item {number} is also at {places[number]}. Give each its own number.")
    return list(places)


def _statements(rows: Sequence[NamedRow]) -> list[str]:
    """Return each statement as a whole sentence, with its stem (the opening words) in front where it needs one."""
    advice = "Each item needs the wording of its statement."
    column = _column(rows, ("text", "item"), advice)
    texts = [text.strip(". …") for text in _cells(rows, column, advice)]
    for row, text in zip(rows, texts, strict=True):
        if not any(map(str.isalpha, text)):
            raise InputError(f'{row.place}: "{row.fields[column]}" is no statement. {advice}')
    openings = [text.replace("’", "'").casefold().split()[0] for text in texts]
    usual = _usual_stem(texts, openings)
    statements = []
    for row, text, opening in zip(rows, texts, openings, strict=True):
        is_whole_sentence = opening.partition("'")[0] in _SUBJECTS
        stem = row.fields.get("stem", "" if is_whole_sentence else usual).rstrip(". …")
        statements.append(f"{stem} {text[0].lower()}{text[1:]}" if stem else text)
    return statements


def _usual_stem(texts: Sequence[str], openings: Sequence[str]) -> str:
    """Infer the words that an inventory leaves out before its statements, from the words that they start with."""
    words = {word for text in texts for word in re.findall("[a-z]+", text.casefold())}
    speaks_to_reader = "are" in openings or (words & {"your", "yourself"} and not words & {"i", "am", "my", "myself"})
    if speaks_to_reader and not {"is", "has", "tends"} & {*openings}:
        return "You"
    return next((stem for stem, first_words in _STEMS.items() if first_words.intersection(openings)), "")


def _traits(rows: Sequence[NamedRow]) -> list[tuple[str, str]]:
    """Return each item's domain and facet."""
    domains = [trait_key(cell) for cell in _cells(rows, "domain", "Name the trait that this item measures.")]
    domains = [_OTHER_DOMAINS.get(domain, domain) for domain in domains]
    owners = {domain: domain for domain in domains}
    traits = []
    for (place, fields), domain in zip(rows, domains, strict=True):
        facet = trait_key(fields.get("facet", ""))
        if not domain:
            raise InputError(f'{place}: "{fields["domain"]}" is no domain. Name the trait that this item measures.')
        if facet and owners.setdefault(facet, domain) != domain:
            raise InputError(f'{place}: "{facet}" is under both {owners[facet]} and {domain}. Rename one of them.')
        traits.append((domain, "" if facet == trait_key(fields["domain"]) else facet))
    return traits


def _reversals(rows: Sequence[NamedRow]) -> list[bool]:
    """Return whether each item is reverse-keyed."""
    column = _column(rows, _KEYS, f"Each item needs its key. {_KEY_ADVICE['reverse']}")
    meanings: Mapping[str, bool] = _KEYS[column]
    cells = [re.sub("[−–]", "-", fields[column]).casefold().lstrip("'").removesuffix(".0") for _, fields in rows]
    if any(cells) and set(cells) <= {"", *_MARKS}:  # Only the reversed items are marked.
        return [bool(cell) for cell in cells]
    for (place, fields), cell in zip(rows, cells, strict=True):
        if cell not in meanings:
            wording = fields.get("text") or fields["item"]
            cause = f'cannot be "{fields[column]}"' if cell else "is missing"
            raise InputError(f'{place}: the key ("{column}") of "{wording:.60}" {cause}. {_KEY_ADVICE[column]}')
    return [meanings[cell] for cell in cells]
