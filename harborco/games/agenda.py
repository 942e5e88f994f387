"""A game's issues, and its deals. A deal chooses one option for each issue."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import Annotated

from pydantic import BeforeValidator, Field, StringConstraints

from harborco.errors import InputError
from harborco.files.document import Schema
from harborco.games.read_only import ReadOnlyDict, ReadOnlyObject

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
    name: str
    description: OptionalText = ""
    """What every party is told about the issue."""
    options: tuple[Annotated[str, BeforeValidator(_option_as_text)], ...] = Field(min_length=2, max_length=MAX_OPTIONS)
    """The issue's options, in order. The first option of issue A has the code A1."""


class Agenda(ReadOnlyObject):
    """The ids and option counts of a game's issues. It translates between deals and codes such as `A1,B3,C2`."""

    __slots__ = ("codes", "deal_count", "issues", "options", "sizes")

    def __init__(self, sizes: Mapping[str, int]) -> None:
        """`sizes` maps each issue's id to its number of options."""
        self.issues = tuple(sizes)
        self.sizes = tuple(sizes.values())
        self.deal_count = math.prod(self.sizes)
        self.codes = tuple(
            tuple(f"{issue}{option + 1}" for option in range(size))
            for issue, size in zip(self.issues, self.sizes, strict=True)
        )
        """The codes of each issue's options, such as `(("A1", "A2"), ("B1", "B2"))`."""
        self.options = ReadOnlyDict(
            (code, (issue, option)) for issue, codes in enumerate(self.codes) for option, code in enumerate(codes)
        )
        """The index of the issue and of the option that each code stands for."""

    def format(self, deal: Iterable[int]) -> str:
        return ",".join([codes[option] for codes, option in zip(self.codes, deal, strict=True)])

    def parse(self, text: str) -> Deal:
        """Read a deal that a person typed: codes in either letter case, separated by commas, semicolons or spaces."""
        return self.from_codes(re.findall(r"[^\s,;]+", text.upper()))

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
