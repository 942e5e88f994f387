"""Finds where the parties, scores and thresholds are in a score sheet.

A sheet that has a row per party is first transposed, so that the rest of the code sees a column per party.
"""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from harborco.errors import InputError
from harborco.files.sheets import Row, column_name, read_number, read_rows
from harborco.games.agenda import issue_id
from harborco.games.sheet.rule_words import PROPOSER_VETO, PROTOCOL

MAX_CELLS = 200_000
THRESHOLD = re.compile(
    r"(\w+_)?(thresholds?|batna|reservation|walk_?away|no_deal|no_agreement|schwelle(nwert)?|seuil|umbral|soglia|limiar"
    r"|порог|阈值)(_\w+)?|min(imum)?_(acceptable_)?(score|points|total|needed|required)|minimum_to_accept|points_(needed|required)"
)
_MINIMUM = re.compile(r"min(imum)?")
TOTAL = re.compile(
    r"(sub_?)?total|sum|average|mean|max(imum)?|(max(imum)?|best|total)_(possible|score|points|total)\w*"
)
SETTING = re.compile(
    r"roles?|proposer|veto|bonus|quorum|opening|title|story|id|description|brief|(motive|about)_\w{1,3}"
    f"|{PROPOSER_VETO.pattern}|{PROTOCOL.pattern}"
)
_NOT_A_PARTY = re.compile(
    r"issues?|options?(_\w+)?|codes?|n[or]?|number|id|level|label|text|description|notes?|comments?|"
)
_NUMBER = re.compile(r"'?[-+\u2212\u2013]?\s*[.,]?\d[\d\s.,]*([eE][-+]?\d+)?")
_REMARK = re.compile(r":|\.$|(\s+\S+){4}")
_EXAMPLE = 'A sheet has a column per party, a row per option and a row named "Threshold", or the same turned sideways.'


class SheetCell(NamedTuple):
    """A cell's text, and its position in the file before any transposing."""

    text: str
    line: int
    column: int

    @property
    def address(self) -> str:
        """The cell's address as a spreadsheet shows it, such as `B7`."""
        return f"{issue_id(self.column)}{self.line}"

    @property
    def word(self) -> str:
        """The cell's text in `snake_case`, for comparing it with known labels."""
        return column_name(self.text)

    @property
    def value(self) -> float:
        """The cell's number, or NaN if it does not hold a plain number."""
        try:
            return read_number(self.text)
        except InputError:
            return math.nan

    @property
    def is_number(self) -> bool:
        return bool(_NUMBER.fullmatch(self.text))


class SheetLine(NamedTuple):
    """A row of the sheet, or a column if the sheet was transposed."""

    labels: list[SheetCell]
    """The cells to the left of the parties' columns."""
    values: list[SheetCell]
    """The cells in the parties' columns."""

    @property
    def word(self) -> str:
        """The line's label in `snake_case`, or an empty string unless it has exactly one."""
        named = [cell.word for cell in self.labels if cell.text]
        return named[0] if len(named) == 1 else ""

    @property
    def has_values(self) -> bool:
        return any(cell.text for cell in self.values)


@dataclass(frozen=True)
class SheetLayout:
    """A sheet's lines: the header with the parties' names, the thresholds, and the lines above and below those."""

    title: str
    header: SheetLine
    above: list[SheetLine]
    thresholds: SheetLine
    below: list[SheetLine]
    preamble: list[SheetCell]
    """The cells above the parties' names."""


CellRows = list[list[SheetCell]]


def place(path: Path, cell: SheetCell) -> str:
    return f"{path}:{cell.line}: cell {cell.address}"


def read_layout(path: Path) -> SheetLayout:
    grid = _labels_first(
        [
            [SheetCell(re.sub(r"^'(?=[=+@-])", "", text), line, column) for column, text in enumerate(cells)]
            for line, cells in read_rows(path, _has_thresholds, MAX_CELLS)
        ]
    )
    anchor = _threshold_label(path, grid)
    title = _title(grid[0])
    row, column = _position(grid, anchor)
    preamble: CellRows = []
    has_row_per_party = _count_numbers([cells[column] for cells in grid[row:]]) > _count_numbers(grid[row][column:])
    if has_row_per_party:
        top = row - 1 if _is_issue_row(grid, row) else row
        preamble = grid[:top]
        grid = [list(cells) for cells in zip(*grid[top:], strict=True)]
        if not preamble:
            title = ""
    row, column = _position(grid, anchor)
    filled = [index for index, cell in enumerate(grid[row]) if index > column and cell.is_number]
    top = _header_row(path, grid, filled or [column], anchor)
    body = grid[top + 1 :]
    columns = [
        index
        for index, name in enumerate(grid[top])
        if index > column and _is_party(name, grid[row][index], [cells[index] for cells in body])
    ]
    if not any(cells[column].word == "id" for cells in body):  # Harborco writes ids, and never writes totals.
        columns = _without_totals(path, grid[top], body, columns)
    if len(columns) < 2:
        raise InputError(f"{place(path, anchor)}: fewer than two parties have scores. {_EXAMPLE}")
    header, *lines = [SheetLine(cells[: columns[0]], [cells[index] for index in columns]) for cells in grid[top:]]
    at = row - top - 1
    before = [cell for cells in (*preamble, *grid[:top]) for cell in cells]
    return SheetLayout(title, header, lines[:at], lines[at], lines[at + 1 :], before)


def _title(first_row: list[SheetCell]) -> str:
    """Return the text of the first row if it is a single cell, unless that is the "Table 1" that Numbers adds."""
    texts = [cell.text for cell in first_row if cell.text]
    if len(texts) != 1 or re.fullmatch(r"Table \d+", texts[0]):
        return ""
    return texts[0]


def _has_thresholds(rows: list[Row]) -> bool:
    words = (column_name(text) for row in rows for text in row.cells if len(text) < 40)
    has_numbers = any(_NUMBER.fullmatch(text) for row in rows for text in row.cells)
    return has_numbers and any(THRESHOLD.fullmatch(word) or _MINIMUM.fullmatch(word) for word in words)


def _labels_first(grid: CellRows) -> CellRows:
    """Move the columns that are headed Party, Issue, Code or Option to the front, in that order."""
    header = next((cells for cells in grid if _count_filled(cells) > 2), grid[0])
    words = [cell.word for cell in header]
    first = [words.index(word) for word in ("party", "issue", "code", "option") if word in words]
    filled = [index for index, word in enumerate(words) if word and not _NOT_A_PARTY.fullmatch(word)]
    if not first or max(first) <= min(filled, default=len(words)):
        return grid
    order = [*first, *(index for index in range(len(words)) if index not in first)]
    return [[cells[index] for index in order] for cells in grid]


def _position(grid: CellRows, cell: SheetCell) -> tuple[int, int]:
    return next((row, cells.index(cell)) for row, cells in enumerate(grid) if cell in cells)


def _count_numbers(cells: list[SheetCell]) -> int:
    return sum(cell.is_number for cell in cells)


def _count_filled(cells: list[SheetCell]) -> int:
    return sum(1 for cell in cells if cell.text)


def _threshold_label(path: Path, grid: CellRows) -> SheetCell:
    """Return the cell that labels the thresholds.

    It is the last one that has such a name and numbers beside or under it, since an option may be called "Minimum" too.
    """
    for pattern in (THRESHOLD, _MINIMUM):
        found = [
            cell
            for index, cells in enumerate(grid)
            for column, cell in enumerate(cells)
            if len(cell.text) < 40 and not cell.is_number and pattern.fullmatch(cell.word)
            if _count_numbers(cells[column:]) or _count_numbers([below[column] for below in grid[index : index + 3]])
        ]
        if found:
            return found[-1]
    raise InputError(f"{path}: no thresholds were found, as plain numbers. {_EXAMPLE}")


def _is_issue_row(grid: CellRows, header: int) -> bool:
    """Return whether the row above the options names their issues. A title starts in the parties' column instead."""
    if not header:
        return False
    first_party = grid[min(header + 1, len(grid) - 1)]
    names = next(index for index, cell in enumerate(first_party) if cell.text)
    above = grid[header - 1]
    return above[names].word in ("", "issue", "issues", "party", "parties") and any(cell.text for cell in above)


def _header_row(path: Path, grid: CellRows, columns: list[int], anchor: SheetCell) -> int:
    """Return the index of the row with the most names above the first row of numbers. A tie goes to the last."""
    names = {}
    for index, cells in enumerate(grid):
        values = [cells[column] for column in columns]
        if 2 * _count_numbers(values) > len(values) or anchor in cells:
            break
        if not any(SETTING.fullmatch(cell.word) for cell in cells[: columns[0]][:1]):
            names[index] = sum(bool(cell.text) and not cell.is_number for cell in values)
    header = max(reversed(names), key=names.__getitem__, default=None)
    if header is None or 2 * names[header] < len(columns) or not names[header]:
        raise InputError(f"{place(path, anchor)}: the parties' names were not found before the scores. {_EXAMPLE}")
    return header


def _without_totals(path: Path, header: list[SheetCell], body: CellRows, columns: list[int]) -> list[int]:
    """Return the columns without those that are labelled as totals.

    A party may be called "Total", so it is an error if such a column's numbers do not follow from the others.
    """
    parties = [column for column in columns if not TOTAL.fullmatch(header[column].word)]
    if not parties:
        return []
    totals = [column for column in columns if column not in parties]
    for column in totals:
        for cells in body:
            values = [cells[party].value for party in parties]
            figures = (sum(values), max(values), sum(values) / len(values))
            if all(abs(cells[column].value - figure) > 0.05 for figure in figures):
                cause = "this could be a party or a total. Give the party a longer name, or remove the total."
                raise InputError(f"{place(path, header[column])}: {cause}")
    return parties


def _is_party(name: SheetCell, threshold: SheetCell, cells: list[SheetCell]) -> bool:
    """Return whether a column is a party's.

    One that lacks a threshold, or has only a name, still counts, so that it is reported and not silently dropped.
    """
    if _NOT_A_PARTY.fullmatch(name.word) or TOTAL.fullmatch(name.word):
        return threshold.is_number
    if not any(cell.text for cell in cells):
        return not _REMARK.search(name.text)
    return threshold.is_number or 2 * _count_numbers(cells) > _count_filled(cells)
