"""One choice among labels."""

import re
from collections.abc import Iterable


def read_choice(answer: str, labels: Iterable[str]) -> str | None:
    """The one label that an answer names, as in `A`, `(b)` or `Option C`. None if it names none, or several."""
    by_spelling = {_spelling(label): label for label in labels}
    if exact := by_spelling.get(_spelling(answer.strip(" \t\r\n.!*_`\"'()[]"))):
        return exact
    patterns = [
        # In a sentence a letter must be written as its label is, and `A` or `I` must not be an English word.
        rf"(?-i:{re.escape(label)})" + (r"(?! (?!and\b|or\b|is\b|because\b)(?-i:[a-z]))" if label in "AIa" else "")
        if len(spelling) == 1
        else re.escape(spelling).replace(r"\ ", r"[\s_-]")
        for spelling, label in sorted(by_spelling.items(), key=lambda item: -len(item[0]))
    ]
    named = re.compile(
        rf"(?P<denied>(?:\bnot|n't|\bnever|\bnon)[ -](?:option )?\(?)?(?<![^\W_])(?<!\w['’.-])"
        rf"(?:(?:option|choice|choose|pick|select) (?P<letter>(?-i:[A-Z]))|(?P<label>{'|'.join(patterns)}))"
        r"(?![^\W_]|['’.]\w|-\d)",
        re.IGNORECASE,
    )
    found = {
        None if match["denied"] else by_spelling.get(_spelling(match["letter"] or match["label"]))
        for match in named.finditer(answer)
    }
    return found.pop() if len(found) == 1 else None


def _spelling(label: str) -> str:
    return " ".join(re.split(r"(?<=\w)[\s_-]+", label.lower()))
