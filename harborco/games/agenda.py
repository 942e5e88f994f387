"""The issues of a game, and deals as one option per issue."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import Annotated

from pydantic import BeforeValidator, Field, StringConstraints

from harborco.errors import InputError
from harborco.files.document import Schema

Deal = tuple[int, ...]
"""The chosen option of each issue, counted from 0."""

Text = Annotated[str, BeforeValidator(lambda text: "" if text is None else text)]
"""Optional words. A key with nothing after it is empty text."""

MAX_OPTIONS = 1000
IssueId = Annotated[str, StringConstraints(pattern=r"^[A-Za-z]{1,3}$", to_upper=True)]


def issue_id(index: int) -> str:
    """A, B, ..., Z, AA, AB, ..."""
    return (issue_id(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def _as_typed(option: object) -> object:
    """YAML reads `- Loan: $2 billion` as a mapping, and `- true` as a switch."""
    if isinstance(option, dict) and len(option) == 1:
        ((label, text),) = option.items()
        if isinstance(text, str | int | float):
            return f"{label}: {text}"
    return str(option).lower() if isinstance(option, bool) else option


class Issue(Schema):
    name: str
    description: Text = ""
    """What every party is told about the issue."""
    options: tuple[Annotated[str, BeforeValidator(_as_typed)], ...] = Field(min_length=2, max_length=MAX_OPTIONS)
    """In order. The first option of issue A is A1."""


class Agenda:
    """Translates between deals and their codes, such as `A1,B3,C2`."""

    def __init__(self, sizes: Mapping[str, int]) -> None:
        """`sizes` holds the number of options of each issue."""
        self.issues, self.sizes = tuple(sizes), tuple(sizes.values())
        self.deal_count = math.prod(self.sizes)
        self.codes = tuple(
            tuple(f"{issue}{option + 1}" for option in range(size))
            for issue, size in zip(self.issues, self.sizes, strict=True)
        )
        self.options = {
            code: (issue, option) for issue, codes in enumerate(self.codes) for option, code in enumerate(codes)
        }

    def format(self, deal: Iterable[int]) -> str:
        return ",".join([codes[option] for codes, option in zip(self.codes, deal, strict=True)])

    def parse(self, text: str) -> Deal:
        """A deal as a person types it in a file or form."""
        return self.from_codes(re.findall(r"[^\s,;]+", text.upper()))

    def from_codes(self, codes: Iterable[str]) -> Deal:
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
