"""Reads CSV files and spreadsheets in the many ways that people save them."""

import csv
import io
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from harborco.errors import InputError
from harborco.files.text import MEGABYTE, check_file, read_text

WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}
MAX_EXPANSION = 100
"""How many times its own size a large zip may expand to. Real transcripts expand about tenfold."""
MAX_BYTES = 200 * MEGABYTE
MAX_CELLS = 5_000_000
_SAMPLE_ROWS = 500


class Row(NamedTuple):
    line: int
    cells: list[str]


class NamedRow(NamedTuple):
    """A row of a sheet, with its cells keyed by the names of their columns."""

    place: str
    """The row's `file:line`."""
    fields: dict[str, str]


SheetFilter = Callable[[list[Row]], bool]
"""A function that says whether these rows are the sheet that is wanted from a workbook."""
_Lines = Iterable[tuple[int, list[str]]]


def read_rows(path: Path, fits: SheetFilter = bool, limit: int = MAX_CELLS) -> list[Row]:
    """Return the rows that have any content, as stripped text, padded to the same width.

    From a workbook with several visible sheets, this reads the one that `fits` accepts, or else the longest. `limit` is
    the most cells that are allowed.
    """
    return _padded(path, _ragged_rows(path, fits, limit), limit)


def _ragged_rows(path: Path, fits: SheetFilter, limit: int) -> list[Row]:
    """Return the rows as `read_rows` does, but without padding them."""
    check_file(path, min(MAX_BYTES, 100 * limit))
    raw = _workbook_sheets(path) if path.suffix.lower() in WORKBOOKS else [("", _delimited_rows(path))]
    sheets = {name: rows for name, lines in raw if (rows := list(_rows_with_content(path, lines, limit)))}
    if not sheets:
        raise InputError(f"{path}: the file is empty")
    fitting = [name for name, rows in sheets.items() if len(sheets) > 1 and fits(rows)]
    if len(fitting) > 1:
        raise InputError(f"{path}: which sheet is meant: {', '.join(fitting)}? Hide or delete the others.")
    return sheets[fitting[0]] if fitting else max(sheets.values(), key=len)


def _rows_with_content(path: Path, lines: _Lines, limit: int) -> Iterator[Row]:
    size = 0
    for line, cells in lines:
        stripped = [cell.strip() for cell in cells]
        if any(stripped):
            size += len(stripped) - stripped.count("")
            _check_size(path, size, limit)
            yield Row(line, stripped)


def _padded(path: Path, rows: list[Row], limit: int = MAX_CELLS) -> list[Row]:
    width = max(len(row.cells) for row in rows)
    _check_size(path, len(rows) * width, limit)
    return [Row(line, cells + [""] * (width - len(cells))) for line, cells in rows]


def read_named_rows(path: Path, required: Collection[str], aliases: Mapping[str, str] = {}) -> list[NamedRow]:
    """Return the rows below the header, which is the first row that has every required column.

    Column names are turned into `snake_case`, and then replaced by their `aliases`.
    """

    def names(row: Row) -> list[str]:
        return [aliases.get(name, name) for name in map(column_name, row.cells)]

    rows = _ragged_rows(path, lambda rows: any({*required} <= {*names(row)} for row in rows[:50]), MAX_CELLS)
    header = max(rows[:50], key=lambda row: len({*names(row)} & {*required}))
    columns = names(header)
    if missing := [name for name in required if name not in columns]:
        found = ", ".join(filter(None, header.cells))[:200]
        raise InputError(f"{path}:{header.line}: no column named {', '.join(missing)}. The header has: {found}")
    columns = _without_codes(columns, [row for row in rows if row.line > header.line and row.cells != header.cells])
    if repeated := [name for name, count in Counter(columns).items() if name and count > 1]:
        raise InputError(f'{path}:{header.line}: two columns both mean "{repeated[0]}". Remove or rename one.')
    below = [row for row in rows if row.line > header.line]
    for line, cells in below:
        if any(cells[len(columns) :]):
            raise InputError(f"{path}:{line}: more cells than the header has. Put text with a separator in quotes.")
    header, *below = _padded(path, [header, *below])
    body = [row for row in below if row.cells != header.cells]
    return [
        NamedRow(f"{path}:{line}", {name: cell for name, cell in zip(columns, cells, strict=False) if name})
        for line, cells in body
    ]


def _without_codes(columns: list[str], rows: list[Row]) -> list[str]:
    """Return the column names, with an empty name for a column of numbers that repeats a column of words.

    A sheet may give both a trait's number and its name, for example. Only the name is then read.
    """

    def has_words(place: int) -> bool:
        return any(character.isalpha() for row in rows for character in "".join(row.cells[place : place + 1]))

    counts = Counter(columns)
    in_words = {place: has_words(place) for place, name in enumerate(columns) if name and counts[name] > 1}
    named = {columns[place] for place, is_in_words in in_words.items() if is_in_words}
    return ["" if name in named and not in_words[place] else name for place, name in enumerate(columns)]


def column_name(header: str) -> str:
    """Return a heading in `snake_case`."""
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", header).casefold()).strip("_")


def read_number(text: str) -> float:
    """Read a number with a decimal point or a decimal comma. `1,234` could mean two things, so it is refused."""
    plain = (
        re.sub(r"(?<!\d)\s|\s(?!\d)|\s(?=\d{3}\b)", "", text.strip())
        .replace("\u2212", "-")
        .replace("\u2013", "-")
        .removeprefix("'")
    )
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", plain):
        raise InputError(f'"{text}" is ambiguous. Write {plain.replace(",", "")} or {plain.replace(",", ".")}.')
    if not re.fullmatch(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d{1,2})?", plain):
        raise InputError(f'"{text}" is not a plain number')
    return float(plain.replace(",", "."))


def as_text_cell(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would otherwise run as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r")) else text


def check_zip(path: Path, limit: int) -> None:
    """Refuse an archive that would expand past a limit.

    The sizes that its entries declare can be trusted, because Python never reads more than that.
    """
    limit = min(limit, max(MAX_BYTES, MAX_EXPANSION * path.stat().st_size))
    with zipfile.ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > limit:
            raise InputError(f"{path}: expands to more than the limit of {limit / MEGABYTE:,.0f} MB")


def _check_size(path: Path, cells: int, limit: int) -> None:
    if cells > limit:
        raise InputError(f"{path}: more than the limit of {limit:,} cells")


def _delimited_rows(path: Path) -> _Lines:
    text = re.sub(r'\A"?sep=."?\n', "\n", read_text(path, MAX_BYTES))
    # The comma comes last so that it loses ties, because commas also occur in ordinary text.
    delimiter = max("\t;|,", key=lambda candidate: _regularity(text[:MEGABYTE], candidate))
    lines = io.StringIO(text).readlines()
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if reader.line_num > line:
                _check_quotes(lines[line - 1 : reader.line_num], delimiter)
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}:{line}: {error}") from None


def _check_quotes(lines: list[str], delimiter: str) -> None:
    """Refuse a row that spans several lines only because a stray quotation mark swallowed the rows below it."""
    try:
        next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        raise csv.Error("a quotation mark is never closed") from None


def _regularity(sample: str, delimiter: str) -> int:
    """Return a score for how well a delimiter splits all rows into the same number of cells."""
    try:
        rows = islice(csv.reader(io.StringIO(sample), delimiter=delimiter, skipinitialspace=True), _SAMPLE_ROWS)
        widths = Counter(len(cells) for cells in rows if cells)
    except csv.Error:
        return 0
    unsplit = widths.pop(1, 0)
    score = widths.total() + max(widths.values(), default=0)
    if len(widths) == 1 and not unsplit:  # A delimiter that splits every row alike beats any that does not.
        score += 2 * _SAMPLE_ROWS
    return score


def _workbook_sheets(path: Path) -> Iterator[tuple[str, _Lines]]:
    """Yield the name and rows of each visible sheet, except the table of contents that Numbers adds to its exports."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        if zipfile.is_zipfile(path):
            check_zip(path, MAX_BYTES)
        with CalamineWorkbook.from_path(path) as workbook:
            size = 0
            for about in workbook.sheets_metadata:
                is_shown = about.visible == SheetVisibleEnum.Visible and about.typ == SheetTypeEnum.WorkSheet
                if is_shown and about.name != "Export Summary":
                    sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
                    size += (sheet.total_height + 1) * (sheet.total_width + 1)
                    _check_size(path, size, MAX_CELLS)
                    rows = sheet.to_python(skip_empty_area=False)
                    yield about.name, enumerate(([_cell_text(cell) for cell in cells] for cells in rows), start=1)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: not a readable spreadsheet ({error})") from None


def _cell_text(cell: object) -> str:
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
