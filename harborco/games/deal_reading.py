"""Reads a deal in a game that has ranges or splits, such as `Price: $8,450; Food: 2 for me, 1 for Bob; C2`."""

import re
from collections.abc import Mapping, Sequence

from harborco.errors import InputError
from harborco.games.terms import SplitTerms, Terms, any_of, ids_by_word

MOST_CHARACTERS = 20_000
_OWNER_FOLLOWS = re.compile(r" +(?:for|to|goes|go)\b", re.IGNORECASE)
"""In `1 water for Bob and 2 wood`, Bob belongs to the share before him, and not to the one after."""


def read_deal(
    text: str, listed: Sequence[str], terms: Mapping[str, Terms], speaker: str | None
) -> tuple[list[str], dict[str, int]]:
    """Return the codes that a text gives for the `listed` issues, and the option that it chooses for each other."""
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"a deal can have at most {MOST_CHARACTERS:,} characters")
    code = rf"(?<![\w$])(?:{'|'.join(listed) or '(?!)'})\d+(?:[./]\d+)?\b"
    names = [*(own.name for own in terms.values()), *_party_names(terms)]
    pieces = _cut(text, code, [name for name in names if not re.fullmatch(code, name, re.IGNORECASE)])
    return [each.upper() for each in pieces[1::2]], _amounts(" ".join(pieces[::2]), terms, speaker)


def _party_names(terms: Mapping[str, Terms]) -> list[str]:
    return next((list(own.names.values()) for own in terms.values() if isinstance(own, SplitTerms)), [])


def _not_issues(names: Sequence[str], terms: Mapping[str, Terms]) -> list[str]:
    issues = {own.name.casefold() for own in terms.values()}
    return [name for name in names if name.casefold() not in issues]


def _cut(text: str, pattern: str, names: Sequence[str]) -> list[str]:
    """Cut a text at a pattern, as `re.split` does, but never inside a longer name, such as `Water` in `Water Board`."""
    holders = [name for name in names if re.search(pattern, name, re.IGNORECASE)]
    pieces, done = [], 0
    for found in re.finditer(f"{any_of(holders) if holders else '(?!)'}|({pattern})", text, re.IGNORECASE):
        if found[1]:
            pieces += [text[done : found.start()], found[1]]
            done = found.end()
    return [*pieces, text[done:]]


def _amounts(text: str, terms: Mapping[str, Terms], speaker: str | None) -> dict[str, int]:
    """Return the option that a text chooses for each of these issues, by the issue's id."""
    try:
        return _read(_by_issue(text, terms), terms, speaker)
    except InputError as error:
        try:
            return _read(_by_party(text, terms), terms, speaker)
        except InputError:
            raise error from None


def _read(parts: Mapping[str, str], terms: Mapping[str, Terms], speaker: str | None) -> dict[str, int]:
    if missing := [own.name for key, own in terms.items() if key not in parts]:
        raise InputError(f"the deal says nothing of {', '.join(missing)}")
    return {key: own.read(parts[key], speaker) for key, own in terms.items()}


def _by_issue(text: str, terms: Mapping[str, Terms]) -> dict[str, str]:
    """Return the text that follows each issue's name or id. A game's only such issue need not be named."""
    ids = ids_by_word({key: own.name for key, own in terms.items()})
    parties = _party_names(terms)
    letters = [key for key in terms if key not in parties]
    label = any_of([own.name for own in terms.values()])
    label += rf"|(?-i:{any_of(letters)})(?=\s*+[:=])" if letters else ""
    before, *pieces = _cut(text, label, _not_issues(parties, terms))
    if len(terms) == 1:
        return dict.fromkeys(terms, " ".join([before, *pieces[1::2]]))
    if re.search(r"\d", before):  # It is unclear which issue such a number belongs to.
        return {}
    parts: dict[str, str] = {}
    for word, piece in zip(pieces[::2], pieces[1::2], strict=True):
        key = ids.get(word.casefold(), "")
        parts[key] = f"{parts.get(key, '')} {piece}"
    return parts


def _by_party(text: str, terms: Mapping[str, Terms]) -> dict[str, str]:
    """Regroup splits that are listed by party, as in `I get 2 food and 1 water; Bob gets 1 food and 2 water`."""
    splits = {own.name.casefold(): key for key, own in terms.items() if isinstance(own, SplitTerms)}
    first = next(iter(terms.values()))
    if len(splits) < len(terms) or not isinstance(first, SplitTerms):
        return {}
    label = any_of([own.name for own in terms.values()])
    before, *pieces = _cut(text, label, _not_issues(_party_names(terms), terms))
    parts: dict[str, str] = {}
    party = ""
    for piece, name in zip([before, *pieces[1::2]], pieces[::2], strict=False):
        mentions = first.mentions(piece)
        is_share = [bool(each["party"]) for each in mentions] in ([False], [True, False])  # Perhaps after a party.
        if not is_share or (party and _OWNER_FOLLOWS.match(piece)):
            return {}
        party, share = mentions[0]["party"] or party, mentions[-1]
        key = splits.get(name.casefold(), "")
        parts[key] = f"{parts.get(key, '')} {share.string[share.start() :]} for {party},"
    return {} if pieces and first.mentions(pieces[-1]) else parts
