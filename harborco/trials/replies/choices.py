"""One choice among labels."""

import re
from collections.abc import Iterable

_DENIAL = r"(?:\bnot|n't|\bnever|\bnon)[ -](?:option )?\(?"
_ANNOUNCED_LETTER = r"(?:option|choice|choose|pick|select) (?P<letter>(?-i:[A-Z]))"
_WORD_START, _WORD_END = r"(?<![^\W_])(?<!\w['’.-])", r"(?![^\W_]|['’.]\w|-\d)"
_SENTENCE_GOES_ON = re.compile(r" (?!(?:and|or|is|because)\b)[a-z]")


def read_choice(answer: str, labels: Iterable[str]) -> str | None:
    """The one label that an answer names, as in `A`, `(b)` or `Option C`. None if it names none, or several."""
    by_spelling = {_spelling(label): label for label in labels}
    if exact := by_spelling.get(_spelling(answer.strip(" \t\r\n.!*_`\"'()[]"))):
        return exact
    patterns = "|".join(map(_pattern, sorted(by_spelling.values(), key=len, reverse=True)))
    mention = rf"(?P<denied>{_DENIAL})?{_WORD_START}(?:{_ANNOUNCED_LETTER}|(?P<label>{patterns})){_WORD_END}"
    named: set[str | None] = set()
    certain = False
    for match in re.finditer(mention, answer, re.IGNORECASE):
        named.add(None if match["denied"] else by_spelling.get(_spelling(match["letter"] or match["label"])))
        # The A of "A beats B" and of "A fair choice" look alike, so it can spoil a choice but not make one.
        certain |= not (match["label"] in ("A", "a", "I") and _SENTENCE_GOES_ON.match(answer, match.end()))
    return named.pop() if certain and len(named) == 1 else None


def _pattern(label: str) -> str:
    """In a sentence, a single letter counts only in its label's own case."""
    if len(label) == 1:
        return f"(?-i:{re.escape(label)})"
    return re.escape(_spelling(label)).replace(r"\ ", r"[\s_-]")


def _spelling(label: str) -> str:
    return " ".join(re.split(r"(?<=\w)[\s_-]+", label.lower()))
