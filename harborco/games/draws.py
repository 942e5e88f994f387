"""Values that are drawn anew for each trial, as a game file describes them.

Each draw is listed under the path of what it replaces, and the value in the file stands for a typical one:

    parties.seller.threshold: {start: 7000, end: 9000, step: 50, told: range}
    parties.ann.scores.A: {one_of: [1, 2, 5]}        the value of one unit of a split
    parties.ann.scores: {shuffle: [A, B, C]}         which of these issues has which of their weights
    issues.A.split.total: {start: 1, end: 4}
"""

import random
import re
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from harborco.errors import InputError
from harborco.files.document import Problems, Schema
from harborco.games.agenda import IssueId
from harborco.games.amounts import Amount, count_steps
from harborco.games.numbers import exact

Drawn = float | tuple[str, ...]
"""A drawn number, or for a shuffle, the issue whose weight each of the shuffled issues takes."""
_PATH = re.compile(
    r"parties\.(?P<party>[^.]+)\.(?:(?P<threshold>threshold)|scores(?:\.(?P<valued>\w+))?)"
    r"|issues\.(?P<split>\w+)\.split\.total"
)


class Target(NamedTuple):
    """What a draw replaces."""

    kind: Literal["threshold", "value", "priorities", "total"]
    party: str = ""
    issue: str = ""

    @classmethod
    def at(cls, path: str) -> "Target":
        if not (found := _PATH.fullmatch(path)):
            raise InputError(
                f'"{path}" cannot be drawn. Draw parties.PARTY.threshold, parties.PARTY.scores.ISSUE, '
                "parties.PARTY.scores or issues.ISSUE.split.total."
            )
        if found["split"]:
            return cls("total", issue=found["split"].upper())
        if found["valued"]:
            return cls("value", found["party"], found["valued"].upper())
        return cls("threshold" if found["threshold"] else "priorities", found["party"])


class Draw(Schema):
    """How one value is drawn: evenly from `start` to `end`, as `one_of` a list, or as a `shuffle` of priorities."""

    start: Amount | None = None
    end: Amount | None = None
    step: Annotated[Amount, Field(ge=1e-6)] = 1
    one_of: Annotated[tuple[Amount, ...], Field(max_length=10_000)] = ()
    """The values that can be drawn. List one several times to make it likelier."""
    shuffle: tuple[IssueId, ...] = ()
    """The issues among which the party's weights are shuffled."""
    told: Literal["nothing", "range", "value"] = "nothing"
    """What every party is told: `nothing`, the `range` of values that can be drawn, or the `value` that was drawn."""

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        has_span = self.start is not None and self.end is not None
        if sum((has_span, bool(self.one_of), bool(self.shuffle))) != 1 or (self.start is None) != (self.end is None):
            raise InputError('a draw needs exactly one of these: "start" with "end", "one_of", or "shuffle"')
        if self.start is not None and self.end is not None:
            if self.end < self.start:
                raise Problems.at("end", cause="the end of a draw cannot be below its start")
            count_steps(self.start, self.end, self.step)
        elif self.step != 1:
            raise Problems.at("step", cause='a step goes only with "start" and "end"')
        if self.shuffle and len(set(self.shuffle)) < max(2, len(self.shuffle)):
            raise Problems.at("shuffle", cause="list at least two issues, each once")
        return self

    @property
    def extremes(self) -> tuple[float, float]:
        """The lowest and the highest number that can be drawn."""
        values = self.one_of or (self.start or 0, self.end or 0)
        return min(values), max(values)

    def sample(self, rng: random.Random) -> Drawn:
        if self.shuffle:
            return tuple(rng.sample(self.shuffle, len(self.shuffle)))
        if self.one_of:
            return rng.choice(self.one_of)
        start, end = self.extremes
        return float(exact(start) + exact(self.step) * rng.randint(0, count_steps(start, end, self.step)))
