"""Reads which one of several labelled options a model chose."""

import re
from collections.abc import Iterable

_DENIAL = r"(?:\bnot|n't|\bnever|\bnon)[ -](?:option )?\(?"
_ANNOUNCED_LETTER = r"(?:option|choice|choose|pick|select) (?P<letter>(?-i:[A-Z]))"
_WORD_START, _WORD_END = r"(?<![^\W_])(?<!\w['’.-])", r"(?![^\W_]|['’.]\w|-\d)"
_SENTENCE_GOES_ON = re.compile(r" (?!(?:and|or|is|because)\b)[a-z]")


def read_choice(answer: str, labels: Iterable[str]) -> str | None:
    """Return the label that an answer names, as in `A`, `(b)` or `Option C`, or None if it names none or several."""
    by_spelling = {_spelling(label): label for label in labels}
    if exact := by_spelling.get(_spelling(answer.strip(" \t\r\n.!*_`\"'()[]"))):
        return exact
    patterns = "|".join(map(_pattern, sorted(by_spelling.values(), key=len, reverse=True)))
    mention = rf"(?P<denied>{_DENIAL})?{_WORD_START}(?:{_ANNOUNCED_LETTER}|(?P<label>{patterns})){_WORD_END}"
    named: set[str | None] = set()
    certain = False
    for match in re.finditer(mention, answer, re.IGNORECASE):
        named.add(None if match["denied"] else by_spelling.get(_spelling(match["letter"] or match["label"])))
        # The A of "A beats B" looks like that of "A fair choice". It can make a choice unclear, but cannot make one.
        may_be_a_word = match["label"] in ("A", "a", "I") and _SENTENCE_GOES_ON.match(answer, match.end())
        if not may_be_a_word:
            certain = True
    return named.pop() if certain and len(named) == 1 else None


def _pattern(label: str) -> str:
    """Return a regular expression for a label in a sentence, where a single letter must be in the label's own case."""
    if len(label) == 1:
        return f"(?-i:{re.escape(label)})"
    return re.escape(_spelling(label)).replace(r"\ ", r"[\s_-]")


def _spelling(label: str) -> str:
    """Return a label in lower case, with a single space between its words."""
    return " ".join(re.split(r"(?<=\w)[\s_-]+", label.lower()))
