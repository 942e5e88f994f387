"""The parts that a report is made of. All their text is plain, and is escaped where it is written out."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeVar, get_args

from harborco.errors import InputError, unknown
from harborco.games.voting import Acceptance

if TYPE_CHECKING:
    import matplotlib.figure
    import pandas as pd

Tests = Literal["default", "paper"]
"""`paper` asks for a paper's own tests, in place of the sound ones."""


@dataclass(frozen=True)
class Options:
    acceptance: Acceptance = "default"
    tests: Tests = "default"
    dictionary: Path | None = None
    """The user's LIWC dictionary, in place of our word lists."""

    def __post_init__(self) -> None:
        for name, choices in (("acceptance", get_args(Acceptance)), ("tests", get_args(Tests))):
            if getattr(self, name) not in choices:
                raise unknown(f"choice of {name}", getattr(self, name), choices)
        if self.dictionary and not self.dictionary.is_file():
            raise InputError(f"{self.dictionary}: no such dictionary file")


@dataclass(frozen=True)
class Table:
    name: str
    """The stem of its files."""
    caption: str
    shown: "pd.DataFrame"
    """Cells as people read them. The index is not shown. Two column levels give a spanning header."""
    data: "pd.DataFrame"
    """The numbers behind it, tidy and unrounded, for CSV and `--json`."""
    bold: frozenset[tuple[int, int]] = frozenset()
    """(row, column) positions in `shown`."""
    notes: Sequence[str] = ()

    def placed(self, where: str) -> "Table":
        """One of several alike, told apart by an ending such as ` (gpt-4)`."""
        return replace(self, name=self.name + where, caption=self.caption + where)


@dataclass(frozen=True)
class Figure:
    name: str
    caption: str
    draw: "Callable[[], matplotlib.figure.Figure]"
    """Called under the house style, only when the figure is wanted."""


@dataclass(frozen=True)
class Section:
    title: str
    paragraphs: Sequence[str] = ()
    exhibits: Sequence[Table | Figure] = ()
    findings: Sequence[str] = ()
    """Sentences for the top of the report."""
    methods: Sequence[str] = ()
    """Sentences for its methods paragraph."""


ExhibitT = TypeVar("ExhibitT", bound=Table | Figure)


def named_apart(exhibits: Iterable[ExhibitT], taken: set[str]) -> list[ExhibitT]:
    """With names that any file system takes, and that are not in `taken`, which learns them."""
    renamed = []
    for exhibit in exhibits:
        stem = re.sub(r"[^a-z0-9_]+", "-", exhibit.name.lower())[:80].strip("-") or "exhibit"
        name = next(name for name in chain([stem], (f"{stem}-{n}" for n in count(2))) if name not in taken)
        taken.add(name)
        renamed.append(replace(exhibit, name=name))
    return renamed
