"""Personality inventories: ours, or the user's CSV file or spreadsheet."""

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
# Whether a cell means "reversed". 1 means the opposite in the two kinds of column, so each refuses the other's codes.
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
# Inventories print their statements without the opening words. These first words give the opening away.
_STEMS = {"I see myself as someone who": {"is", "has", "tends"}, "I": {"am", "have", "feel", "don't", "love"}}
_SUBJECTS = frozenset(
    {"i", "my", "you", "your", "it", "there", "the", "a", "an", "most", "many", "some", "other", "others", "people"}
    | {"everyone", "nobody", "things", "life", "when", "if"}
)
"""A statement that opens with one of these is a whole sentence."""
# Goldberg's names for the Big Five. As facets, in the IPIP-NEO, Intellect and Imagination keep their own names.
_OTHER_DOMAINS = {
    "surgency": "extraversion",
    **dict.fromkeys(
        ("intellect", "imagination", "intellect_imagination", "intellect_or_imagination"), "open_mindedness"
    ),
}
_OPPOSITE_DOMAINS = dict.fromkeys(("emotional_stability", "stability"), "negative_emotionality")


class Inventory(Schema):
    source: str
    """A built-in name, or USER_SUPPLIED."""
    items: tuple[InventoryItem, ...]


def describe_inventory(source: str) -> str:
    """Where the statements came from, for a methods paragraph."""
    if source == USER_SUPPLIED:
        return "an inventory supplied by the user"
    return f"{source.capitalize()} (the BFI-2's domains and facets, with model-written statements, not validated)"


def load_inventory(name: str | None, folder: Path = Path()) -> Inventory:
    """A built-in name, or a CSV file or spreadsheet. A relative path starts at `folder`."""
    name, known = name or DEFAULT, builtin_files("personas/inventories", ".csv")
    path = find_file("inventory", name, known, folder, {".csv", *WORKBOOKS})
    return Inventory(source=source_name(name, known), items=_read_items(path))


def _read_items(path: Path) -> tuple[InventoryItem, ...]:
    records = read_named_rows(path, ("domain",), _ALIASES)
    if not 0 < len(records) <= MAX_ITEMS:
        raise InputError(f"{path}: an inventory has 1 to {MAX_ITEMS} statements, and this has {len(records):,}")
    columns = zip(_numbers(records), _statements(records), _traits(records), _reversals(records), strict=True)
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


def _column(records: Sequence[NamedRow], names: Iterable[str], advice: str) -> str:
    """The first of `names` that the sheet has."""
    for name in names:
        if name in records[0].fields:
            return name
    raise InputError(f"{records[0].place.rpartition(':')[0]}: no column named {' or '.join(names)}. {advice}")


def _cells(records: Sequence[NamedRow], column: str, advice: str) -> list[str]:
    for place, fields in records:
        if not fields[column]:
            raise InputError(f'{place}: the "{column}" cell is empty. {advice}')
    return [" ".join(record.fields[column].split()) for record in records]


def _numbers(records: Sequence[NamedRow]) -> list[int]:
    """The sheet's own numbers, or positions if it has none or uses codes such as E1."""
    cells = [fields.get("number", fields.get("item", "")).removesuffix(".0").rstrip(".") for _, fields in records]
    if not any(cells) or not all(re.fullmatch(r"[0-9]{0,9}", cell) for cell in cells):
        return list(range(1, len(records) + 1))
    _cells(records, "number" if "number" in records[0].fields else "item", "Number all items, or none.")
    places: dict[int, str] = {}
    for record, number in zip(records, map(int, cells), strict=True):
        if places.setdefault(number, record.place) != record.place:
            raise InputError(f"{record.place}: item {number} is also at {places[number]}. Give each its own number.")
    return list(places)


def _statements(records: Sequence[NamedRow]) -> list[str]:
    advice = "Each item needs the wording of its statement."
    column = _column(records, ("text", "item"), advice)
    texts = [text.strip(". …") for text in _cells(records, column, advice)]
    for record, text in zip(records, texts, strict=True):
        if not any(map(str.isalpha, text)):
            raise InputError(f'{record.place}: "{record.fields[column]}" is no statement. {advice}')
    openings = [text.replace("’", "'").casefold().split()[0] for text in texts]
    usual = _usual_stem(texts, openings)
    stems = [
        fields.get("stem", "" if opening.partition("'")[0] in _SUBJECTS else usual).rstrip(". …")
        for (_, fields), opening in zip(records, openings, strict=True)
    ]
    return [f"{stem} {text[0].lower()}{text[1:]}" if stem else text for stem, text in zip(stems, texts, strict=True)]


def _usual_stem(texts: Sequence[str], openings: Sequence[str]) -> str:
    words = {word for text in texts for word in re.findall("[a-z]+", text.casefold())}
    speaks_to_reader = "are" in openings or (words & {"your", "yourself"} and not words & {"i", "am", "my", "myself"})
    if speaks_to_reader and not {"is", "has", "tends"} & {*openings}:
        return "You"
    return next((stem for stem, first_words in _STEMS.items() if first_words.intersection(openings)), "")


def _traits(records: Sequence[NamedRow]) -> list[tuple[str, str]]:
    domains = [trait_key(cell) for cell in _cells(records, "domain", "Name the trait that this item measures.")]
    domains = [_OTHER_DOMAINS.get(domain, domain) for domain in domains]
    owners = {domain: domain for domain in domains}
    traits = []
    for (place, fields), domain in zip(records, domains, strict=True):
        facet = trait_key(fields.get("facet", ""))
        if not domain:
            raise InputError(f'{place}: "{fields["domain"]}" is no domain. Name the trait that this item measures.')
        if facet and owners.setdefault(facet, domain) != domain:
            raise InputError(f'{place}: "{facet}" is under both {owners[facet]} and {domain}. Rename one of them.')
        traits.append((domain, "" if facet == trait_key(fields["domain"]) else facet))
    return traits


def _reversals(records: Sequence[NamedRow]) -> list[bool]:
    column = _column(records, _KEYS, f"Each item needs its key. {_KEY_ADVICE['reverse']}")
    meanings: Mapping[str, bool] = _KEYS[column]
    cells = [re.sub("[−–]", "-", fields[column]).casefold().lstrip("'").removesuffix(".0") for _, fields in records]
    if any(cells) and set(cells) <= {"", *_MARKS}:  # only the reversed items are marked
        return [bool(cell) for cell in cells]
    for (place, fields), cell in zip(records, cells, strict=True):
        if cell not in meanings:
            wording = fields.get("text") or fields["item"]
            cause = f'cannot be "{fields[column]}"' if cell else "is missing"
            raise InputError(f'{place}: the key ("{column}") of "{wording:.60}" {cause}. {_KEY_ADVICE[column]}')
    return [meanings[cell] for cell in cells]
