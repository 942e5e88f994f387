"""Reads a deal in a game that has ranges or splits, such as `Price: $8,450; Food: 2 for me, 1 for Bob; C2`."""

import re
from collections.abc import Mapping

from harborco.errors import InputError
from harborco.games.terms import SplitTerms, Terms, any_of

MOST_CHARACTERS = 20_000


def read_amounts(text: str, terms: Mapping[str, Terms], speaker: str | None) -> dict[str, int]:
    """Return the option that a text chooses for each of these issues, by the issue's id."""
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"a deal can have at most {MOST_CHARACTERS:,} characters")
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
    ids = {word.casefold(): key for key, own in terms.items() for word in (key, own.name)}
    label = rf"({any_of([own.name for own in terms.values()])}|(?-i:{any_of(list(terms))})(?=\s*[:=]))"
    before, *pieces = re.split(label, text, flags=re.IGNORECASE)
    if len(terms) == 1:
        return dict.fromkeys(terms, " ".join([before, *pieces[1::2]]))
    if re.search(r"\d", before):  # It is unclear which issue such a number belongs to.
        return {}
    parts: dict[str, str] = {}
    for word, piece in zip(pieces[::2], pieces[1::2], strict=True):
        key = ids[word.casefold()]
        parts[key] = f"{parts.get(key, '')} {piece}"
    return parts


def _by_party(text: str, terms: Mapping[str, Terms]) -> dict[str, str]:
    """Regroup splits that are listed by party, as in `I get 2 food and 1 water; Bob gets 1 food and 2 water`."""
    splits = {own.name.casefold(): key for key, own in terms.items() if isinstance(own, SplitTerms)}
    first = next(iter(terms.values()))
    if len(splits) < len(terms) or not isinstance(first, SplitTerms):
        return {}
    before, *pieces = re.split(f"({any_of(list(splits))})", text, flags=re.IGNORECASE)
    parts: dict[str, str] = {}
    party = ""
    for piece, name in zip([before, *pieces[1::2]], pieces[::2], strict=False):
        mentions = first.mentions(piece)
        if [bool(each["party"]) for each in mentions] not in (
            [False],
            [True, False],
        ):  # A share, perhaps after a party.
            return {}
        party, share = mentions[0]["party"] or party, mentions[-1]
        key = splits[name.casefold()]
        parts[key] = f"{parts.get(key, '')} {share[0]} for {party},"
    return {} if pieces and first.mentions(pieces[-1]) else parts
