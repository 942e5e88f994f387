"""Fitting a table into a terminal's width, without ever cutting or breaking a number."""

from collections.abc import Iterator
from typing import NamedTuple

from rich.cells import cell_len

from harborco.reports.tables.text import TableText

GAP = 2
_NARROWEST_TEXT = 14

Widths = dict[int, int]
"""By column number."""


class Fit(NamedTuple):
    grid: TableText
    """With a column of row numbers after the table's own, which a part may use."""
    parts: list[Widths]
    constants: list[int]
    """Text columns that are the same in every row, and so can be said once instead."""


def fit(grid: TableText, room: int) -> Fit:
    columns = list(range(len(grid.headers)))
    grid = _numbered(grid)
    if total(widths := {column: _width(grid, column, wrap_header=False) for column in columns}) <= room:
        return Fit(grid, [widths], [])
    text = [column for column in columns if not grid.numeric[column]]
    constants = [column for column in text if len(text) < len(columns) and len({row[column] for row in grid.rows}) == 1]
    widths = {column: _width(grid, column, wrap_header=True) for column in columns if column not in constants}
    if total(squeezed := _squeeze(widths, room, text)) <= room:
        return Fit(grid, [squeezed], constants)
    # In several parts, each starts with the labels or, if those take too much of the line, with the row's number.
    first_number = next((column for column in widths if grid.numeric[column]), len(columns))
    key = {column: width for column, width in widths.items() if column < first_number}
    if not key or total(key) > room // 2:
        key = {len(columns): _width(grid, len(columns), wrap_header=False)}
    left = max(room - total(key) - GAP, _NARROWEST_TEXT)
    rest = {
        column: min(width, left) if column in text else width for column, width in widths.items() if column not in key
    }
    return Fit(grid, list(_parts(key, rest, room)), constants)


def total(widths: Widths) -> int:
    return sum(widths.values()) + GAP * (len(widths) - 1)


def _numbered(grid: TableText) -> TableText:
    rows = [[*row, str(number)] for number, row in enumerate(grid.rows, 1)]
    return TableText([*grid.groups, ""], [*grid.headers, "#"], rows, [*grid.numeric, True])


def _width(grid: TableText, column: int, wrap_header: bool) -> int:
    header = grid.headers[column].split() if wrap_header else [grid.headers[column]]
    group = grid.groups[column]
    share = -(-cell_len(group) // grid.groups.count(group))
    lines = (line for row in grid.rows for line in row[column].split("\n"))
    return max(1, share, *map(cell_len, (*header, *lines)))


def _squeeze(widths: Widths, room: int, text: list[int]) -> Widths:
    """Take from the widest text column until they fit, or it would be too narrow to read."""
    widths = {column: min(width, room) if column in text else width for column, width in widths.items()}
    while total(widths) > room and (loose := [c for c in widths if c in text and widths[c] > _NARROWEST_TEXT]):
        widths[max(loose, key=widths.__getitem__)] -= 1
    return widths


def _parts(key: Widths, rest: Widths, room: int) -> Iterator[Widths]:
    part = dict(key)
    for column, width in rest.items():
        if len(part) > len(key) and total(part | {column: width}) > room:
            yield part
            part = dict(key)
        part[column] = width
    yield part
