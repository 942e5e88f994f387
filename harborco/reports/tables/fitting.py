"""Fitting a table into a terminal's width, without ever cutting or breaking a number."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from rich.cells import cell_len

from harborco.reports.tables.text import TableText

GAP = 2
_NARROWEST_TEXT = 14
"""A column of text is never squeezed to fewer characters than this."""

Widths = dict[int, int]
"""The width of each column that is shown, by the column's number."""


class Fit(NamedTuple):
    """How a table is laid out in the terminal."""

    plain: TableText
    """The table with a last column of row numbers added, which a part may show in place of the rows' labels."""
    parts: list[Widths]
    """The columns of each part. The parts are printed one below the other."""
    constants: list[int]
    """The text columns that are the same in every row. They are printed once, above the table."""


def fit(plain: TableText, room: int) -> Fit:
    """Lay a table out in `room` characters: as it is if that fits, else with wrapped text, else in several parts."""
    columns = list(range(len(plain.headers)))
    plain = _numbered(plain)
    widths = {column: _width(plain, column, wrap_header=False) for column in columns}
    if total(widths) <= room:
        return Fit(plain, [widths], [])
    text_columns = [column for column in columns if not plain.numeric[column]]
    has_numbers = len(text_columns) < len(columns)
    constants = [column for column in text_columns if has_numbers and len({row[column] for row in plain.rows}) == 1]
    widths = {column: _width(plain, column, wrap_header=True) for column in columns if column not in constants}
    squeezed = _squeeze(widths, room, text_columns)
    if total(squeezed) <= room:
        return Fit(plain, [squeezed], constants)
    # In several parts, each starts with the labels or, if those take too much of the line, with the row's number.
    first_number = next((column for column in widths if plain.numeric[column]), len(columns))
    key = {column: width for column, width in widths.items() if column < first_number}
    if not key or total(key) > room // 2:
        key = {len(columns): _width(plain, len(columns), wrap_header=False)}
    left = max(room - total(key) - GAP, _NARROWEST_TEXT)
    rest = {
        column: min(width, left) if column in text_columns else width
        for column, width in widths.items()
        if column not in key
    }
    return Fit(plain, list(_parts(key, rest, room)), constants)


def total(widths: Widths) -> int:
    """Return the width of these columns together, with the gaps between them."""
    return sum(widths.values()) + GAP * (len(widths) - 1)


def _numbered(plain: TableText) -> TableText:
    rows = [[*row, str(number)] for number, row in enumerate(plain.rows, 1)]
    return TableText([*plain.groups, ""], [*plain.headers, "#"], rows, [*plain.numeric, True])


def _width(plain: TableText, column: int, wrap_header: bool) -> int:
    """Return the width that a column needs for its entries, its header and its share of a spanning header."""
    header = plain.headers[column].split() if wrap_header else [plain.headers[column]]
    group = plain.groups[column]
    share = math.ceil(cell_len(group) / plain.groups.count(group))
    lines = (line for row in plain.rows for line in row[column].split("\n"))
    return max(1, share, *map(cell_len, (*header, *lines)))


def _squeeze(widths: Widths, room: int, text_columns: list[int]) -> Widths:
    """Narrow the widest text column again and again, until all fit or the text would be too narrow to read."""
    widths = {column: min(width, room) if column in text_columns else width for column, width in widths.items()}
    while total(widths) > room:
        loose = [column for column in widths if column in text_columns and widths[column] > _NARROWEST_TEXT]
        if not loose:
            break
        widths[max(loose, key=widths.__getitem__)] -= 1
    return widths


def _parts(key: Widths, rest: Widths, room: int) -> Iterator[Widths]:
    """Yield groups of the columns in `rest` that each fit the room, with the `key` columns in front of each."""
    part = dict(key)
    for column, width in rest.items():
        if len(part) > len(key) and total(part | {column: width}) > room:
            yield part
            part = dict(key)
        part[column] = width
    yield part
