"""A game's issues, and its deals. A deal chooses one option for each issue."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Self

from pydantic import (
    BeforeValidator,
    Field,
    SerializerFunctionWrapHandler,
    StringConstraints,
    model_serializer,
    model_validator,
)

from harborco.errors import InputError
from harborco.files.document import Schema
from harborco.games.amounts import Range, Split
from harborco.games.deal_reading import read_deal
from harborco.games.read_only import ReadOnlyDict, ReadOnlyObject
from harborco.games.terms import RangeTerms, SplitTerms, Terms

Deal = tuple[int, ...]
"""The index of the chosen option for each issue, counted from 0."""

OptionalText = Annotated[str, BeforeValidator(lambda text: "" if text is None else text)]
"""Text that may be left out. A YAML key with no value is read as an empty string."""

MAX_OPTIONS = 1000
IssueId = Annotated[str, StringConstraints(pattern=r"^[A-Za-z]{1,3}$", to_upper=True)]


def issue_id(index: int) -> str:
    """Return the letters of the issue at an index: A for 0, Z for 25, then AA, AB and so on."""
    last_letter = chr(ord("A") + index % 26)
    if index < 26:
        return last_letter
    return issue_id(index // 26 - 1) + last_letter


def _option_as_text(option: object) -> object:
    """Restore an option's text where YAML read it as a mapping (`- Loan: $2 billion`) or a boolean (`- true`)."""
    if isinstance(option, dict) and len(option) == 1:
        ((label, text),) = option.items()
        if isinstance(text, str | int | float):
            return f"{label}: {text}"
    return str(option).lower() if isinstance(option, bool) else option


class Issue(Schema):
    """One question that a deal must settle. It has either a list of `options`, a `range` or a `split`."""

    name: str
    description: OptionalText = ""
    """What every party is told about the issue."""
    options: tuple[Annotated[str, BeforeValidator(_option_as_text)], ...] = Field(
        (), min_length=2, max_length=MAX_OPTIONS
    )
    """The issue's options, in order. The first option of issue A has the code A1."""
    range: Range | None = None
    """The amounts that can be agreed, such as `{start: 6000, end: 12000, step: 50, unit: $}`."""
    split: Split | None = None
    """What the parties divide among them, such as `{total: 3, unit: packages}`."""

    @property
    def has_amounts(self) -> bool:
        """Whether it is a range or a split. In a `Game`, its `options` are then the amounts, as text."""
        return bool(self.range or self.split)

    def terms(self, party_names: Mapping[str, str]) -> Terms | None:
        """Return how its amounts are written and read, or None if it has a list of options."""
        if self.range:
            return RangeTerms(self.name, self.range)
        return SplitTerms(self.name, self.split, party_names) if self.split else None

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        if sum(map(bool, (self.options, self.range, self.split))) != 1:
            raise InputError('an issue needs exactly one of "options", "range" and "split"')
        return self

    @model_serializer(mode="wrap")
    def _as_written(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """Leave out the forms that it does not have, and the options that its amounts were expanded to."""
        absent = {"options"} if self.has_amounts else set()
        return {key: value for key, value in serialize(self).items() if value is not None and key not in absent}


class Agenda(ReadOnlyObject):
    """The ids and option counts of a game's issues. It translates between deals and the text that names them.

    That text is codes such as `A1,B3,C2`. Ranges and splits are written as amounts: `Price: $8,450; B3; C2`.
    """

    __slots__ = ("codes", "deal_count", "issues", "options", "sizes", "terms")

    def __init__(self, sizes: Mapping[str, int], terms: Mapping[str, Terms] = {}) -> None:
        """`sizes` maps each issue's id to its number of options. `terms` has the issues that are ranges or splits."""
        self.issues = tuple(sizes)
        self.sizes = tuple(sizes.values())
        self.terms = ReadOnlyDict(terms)
        self.deal_count = math.prod(self.sizes)
        self.codes = tuple(
            tuple(f"{issue}{option + 1}" for option in range(size))
            for issue, size in zip(self.issues, self.sizes, strict=True)
        )
        """The codes of each issue's options, such as `(("A1", "A2"), ("B1", "B2"))`. Those of amounts are not shown."""
        self.options = ReadOnlyDict(
            (code, (issue, option)) for issue, codes in enumerate(self.codes) for option, code in enumerate(codes)
        )
        """The index of the issue and of the option that each code stands for."""

    def format(self, deal: Iterable[int], reader: str | None = None) -> str:
        """Write a deal. If `reader` is a party's id, its share of a split is given as "for you"."""
        if not self.terms:
            return ",".join([codes[option] for codes, option in zip(self.codes, deal, strict=True)])
        return "; ".join(
            f"{terms.name}: {terms.show(option, reader)}" if (terms := self.terms.get(issue)) else codes[option]
            for issue, codes, option in zip(self.issues, self.codes, deal, strict=True)
        )

    def parse(self, text: str, speaker: str | None = None) -> Deal:
        """Read a deal that someone wrote. `speaker` is the id of the party that "me" means.

        Codes can be in either letter case, and separated by commas, semicolons or spaces.
        """
        if not self.terms:
            return self.from_codes(re.findall(r"[^\s,;]+", text.upper()))
        codes, amounts = read_deal(text, [key for key in self.issues if key not in self.terms], self.terms, speaker)
        return self.from_codes([*codes, *(f"{key}{option + 1}" for key, option in amounts.items())])

    def from_codes(self, codes: Iterable[str]) -> Deal:
        """Return the deal that the codes name. Raise `InputError` unless they name exactly one option per issue."""
        chosen: dict[int, int] = {}
        for code in codes:
            if code not in self.options:
                raise InputError(f'"{code}" is not an option of this game')
            issue, option = self.options[code]
            if chosen.setdefault(issue, option) != option:
                raise InputError(f"the deal has two options for issue {self.issues[issue]}")
        if missing := [name for issue, name in enumerate(self.issues) if issue not in chosen]:
            raise InputError(f"the deal has no option for issue {', '.join(missing)}")
        return tuple(chosen[issue] for issue in range(len(self.issues)))
