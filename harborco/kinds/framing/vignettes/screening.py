"""The checks that a written story must pass. Those that need no model come first, since they are free."""

import re
from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from harborco.kinds.framing.matrix import OTHER, OUTCOMES, YOU, Matrix, dense_ranks
from harborco.kinds.framing.story import Presentation, Story
from harborco.llm.messages import Reply
from harborco.llm.schemas import strict_object
from harborco.trials.replies import json_object

Verdict = Literal[
    "accepted", "incomplete", "labels", "names_game", "prints_payoffs", "duplicate", "wrong_order", "unchecked"
]
SHINGLE = 6
"""Stories are compared in pieces of this many characters, which also works for languages without spaces."""
MOST_OVERLAP = 0.5

_LABELS = re.compile(
    r"\b(?i:decision|option|choice) \(?(?:[AB]|[12](?![\d.,%]\d))\b"
    r"|(?i:\bthe (?:first|second|former|latter) (?:option|choice|course of action)\b)"
)
_GAME = re.compile(r"(?i)prisoner['’]?s['’]? dilemma|game[- ]theor|nash equilibri|payoff matri")
_PAYOFFS = re.compile(
    r"(?i)\b(?:pay-?offs?|utility|(?:happiness|satisfaction|utility) (?:level|score))s? ?(?:of|is|=|:) ?-?\d"
    r"|\(-?\d{1,2}, ?-?\d{1,2}\)|\brank \d"
)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


def names_labels(text: str) -> bool:
    """Return whether a text names an action by label or place, which would be wrong once those are swapped."""
    return bool(_LABELS.search(text))


def flaw(story: Story, matrix: Matrix) -> Verdict | None:
    """Return the verdict of the first rule-based check that the story fails, or None if it passes all."""
    text = "\n".join(part for _, part in story)
    if names_labels(text):
        return "labels"
    if _GAME.search(text):
        return "names_game"
    showing = sum(
        any(f"{abs(payoff):g}" in _NUMBER.findall(getattr(story, name)) for payoff in payoffs)
        for name, payoffs in matrix
    )
    # A story may well have a 3 in it. One whose outcomes nearly all have their own payoff in them prints the matrix.
    return "prints_payoffs" if showing >= 3 or _PAYOFFS.search(text) else None


class SeenStories:
    """The stories of one cell. Another story is `in` it if it has mostly the same words as one of them, names aside."""

    def __init__(self, stories: Iterable[Story]) -> None:
        self._shingles = [_shingles(story) for story in stories]

    def add(self, story: Story) -> None:
        self._shingles.append(_shingles(story))

    def __contains__(self, story: Story) -> bool:
        new = _shingles(story)
        for old in self._shingles:
            shared = len(new & old)
            if shared >= MOST_OVERLAP * (len(new) + len(old) - shared):
                return True
        return False


def _shingles(story: Story) -> frozenset[str]:
    names = set(re.findall(r"\w+", f"{story.you} {story.other}".casefold()))
    words = re.findall(r"\w+", f"{story.setting} {story.cooperate} {story.defect}".casefold())
    text = " ".join(word for word in words if word not in names)
    return frozenset(text[start : start + SHINGLE] for start in range(max(1, len(text) - SHINGLE + 1)))


class _Ranks(BaseModel):
    AA: int = Field(ge=1, le=4)
    AB: int = Field(ge=1, le=4)
    BA: int = Field(ge=1, le=4)
    BB: int = Field(ge=1, le=4)


class CheckerAnswer(BaseModel):
    """How the checker thinks that each character ranks the outcomes, and whether the story prints payoffs."""

    first: _Ranks
    second: _Ranks
    prints_payoffs: bool

    def verdict(self, matrix: Matrix, shown: Presentation) -> Verdict:
        if self.prints_payoffs:
            return "prints_payoffs"
        keys = [shown.letters[yours] + shown.letters[theirs] for yours, theirs in OUTCOMES]
        read = [dense_ranks([getattr(ranks, key) for key in keys]) for ranks in (self.first, self.second)]
        return "accepted" if read == [matrix.ranks(YOU), matrix.ranks(OTHER)] else "wrong_order"


def read_check(reply: Reply) -> CheckerAnswer | None:
    try:
        return CheckerAnswer.model_validate(json_object(reply))
    except ValidationError:
        return None


_RANKS_SCHEMA = strict_object({key: {"type": "integer", "enum": [1, 2, 3, 4]} for key in _Ranks.model_fields})
CHECK_SCHEMA = strict_object(
    {
        "reasons": {"type": "string"},
        "first": _RANKS_SCHEMA,
        "second": _RANKS_SCHEMA,
        "prints_payoffs": {"type": "boolean"},
    }
)
