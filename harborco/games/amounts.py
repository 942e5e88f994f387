"""Issues whose options are amounts: a range such as a price, and a split of some units among the parties.

Both are written, shown and read as numbers. Underneath, each is a finite list of options like any other issue.
"""

import math
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from harborco.errors import InputError
from harborco.files.document import Problems, Schema, blaming
from harborco.games.numbers import CURRENCIES, exact, read_number, show_number

MAX_AMOUNTS = 10_001
"""The most options that a range or a split can have. That is enough for 0 to 10,000 in steps of 1."""
_PLURAL_ENDING = re.compile(r"(?:(?<=x)|(?<=ch|sh|ss))es$|(?<=[a-z][^\Waisu])(?<!ie)s$")


def written_amount(value: object, unit: str = "") -> object:
    if isinstance(value, bool):
        raise InputError(f"should be a number, not {str(value).lower()}")
    return float(read_number(value, unit)) if isinstance(value, str) else value


Amount = Annotated[float, Field(ge=-1e12, le=1e12), BeforeValidator(lambda value: written_amount(value))]
"""A number in a game file. It can be written with its unit, as in `"$8,450"`."""


def with_unit(amount: Decimal, unit: str) -> str:
    """Return an amount as people write it: `$8,450`, `6%`, `1 day`, `€5 million`."""
    number = show_number(abs(amount))
    sign = "-" if amount < 0 else ""
    if unit[:1] in tuple(CURRENCIES):
        return f"{sign}{unit[0]}{number}{unit[1:]}"
    if abs(amount) == 1:
        unit = _PLURAL_ENDING.sub("", unit)
    return f"{sign}{number}{unit}" if unit[:1] in ("", "%") else f"{sign}{number} {unit}"


def count_steps(start: float, end: float, step: float) -> int:
    """Return how many steps lead from `start` to `end`. Raise `Problems` unless they lead there exactly."""
    steps, rest = divmod(exact(end) - exact(start), exact(step))
    if rest:
        first, last, size = (show_number(exact(number)) for number in (start, end, step))
        raise Problems.at("step", cause=f"steps of {size} do not lead from {first} to {last}")
    return int(steps)


class _InUnit(Schema):
    @model_validator(mode="before")
    @classmethod
    def _count_in_the_unit(cls, data: Any) -> Any:
        """Read amounts that are written as text, so that `€5 million` is 5 where the unit is `€ million`."""
        if not isinstance(data, dict) or not isinstance(data.get("unit"), str):
            return data
        amounts = {}
        for key in ("start", "end", "total", "step"):
            if isinstance(data.get(key), str):
                with blaming(key):
                    amounts[key] = written_amount(data[key], data["unit"])
        return data | amounts


class Range(_InUnit):
    """The amounts from a start to an end, in equal steps."""

    start: Amount
    end: Amount
    step: Annotated[Amount, Field(ge=1e-6)] = 1
    unit: str = ""
    """A currency sign such as `$`, or `%`, or a word such as `days`."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.end <= self.start:
            raise Problems.at("end", cause="the end of a range must be above its start")
        if self.count > MAX_AMOUNTS:
            cause = f"this range has {self.count:,} amounts, and the limit is {MAX_AMOUNTS:,}. Use a larger step."
            raise Problems.at("step", cause=cause)
        return self

    @property
    def count(self) -> int:
        return count_steps(self.start, self.end, self.step) + 1

    def amounts(self) -> list[Decimal]:
        start, step = exact(self.start), exact(self.step)
        return [start + number * step for number in range(self.count)]

    def show(self, amount: float | Decimal) -> str:
        return with_unit(exact(amount), self.unit)


class Split(_InUnit):
    """A total that is divided among all the parties, with nothing left over."""

    total: Annotated[Amount, Field(gt=0)]
    step: Annotated[Amount, Field(ge=1e-6)] = 1
    """The smallest share that can change hands."""
    unit: str = ""
    """What is divided: a currency sign such as `$`, or a word such as `packages`."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        count_steps(0, self.total, self.step)
        return self

    def count(self, parties: int) -> int:
        """Return in how many ways the total can be divided. Raise `Problems` if that is past the limit."""
        count = math.comb(count_steps(0, self.total, self.step) + parties - 1, parties - 1)
        if count > MAX_AMOUNTS:
            ways = f"{count:,}" if count <= 10**9 else "over a billion"
            cause = f"{parties} parties can divide this in {ways} ways, and the limit is {MAX_AMOUNTS:,}."
            raise Problems.at("total", cause=f"{cause} Use a larger step.")
        return count

    def divisions(self, parties: int) -> list[tuple[Decimal, ...]]:
        """Return every way to divide the total, as each party's share. The first party's share rises from 0."""
        steps, step = count_steps(0, self.total, self.step), exact(self.step)
        return [tuple(step * share for share in shares) for shares in _compositions(steps, parties)]

    def show(self, amount: float | Decimal) -> str:
        """Return a share. A unit that is a word is left to the issue's name, as in `Food: 2 for Ann`."""
        return with_unit(exact(amount), "" if self.unit[:1].isalpha() else self.unit)


def _compositions(total: int, parts: int) -> Iterator[tuple[int, ...]]:
    if parts == 1:
        yield (total,)
        return
    for first in range(total + 1):
        yield from ((first, *rest) for rest in _compositions(total - first, parts - 1))
