"""CSV files and spreadsheets, as people save them."""

import csv
import io
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from harborco.errors import InputError
from harborco.files.text import MEGABYTE, check_file, read_text

WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}
MAX_BYTES = 200 * MEGABYTE
MAX_CELLS = 5_000_000
_SAMPLE_ROWS = 500


class Row(NamedTuple):
    line: int
    cells: list[str]


class Record(NamedTuple):
    place: str
    """`file:line`."""
    fields: dict[str, str]


def read_rows(path: Path) -> list[Row]:
    """The rows that have content, as stripped text of equal width. A workbook gives its first sheet with content."""
    return _padded(path, _ragged_rows(path))


def _ragged_rows(path: Path) -> list[Row]:
    raw = _workbook_rows(path) if path.suffix.lower() in WORKBOOKS else _delimited_rows(path)
    rows = [Row(line, stripped) for line, cells in raw if any(stripped := [cell.strip() for cell in cells])]
    if not rows:
        raise InputError(f"{path}: the file is empty")
    return rows


def _padded(path: Path, rows: list[Row]) -> list[Row]:
    width = max(len(row.cells) for row in rows)
    _check_size(path, len(rows) * width)
    return [Row(line, cells + [""] * (width - len(cells))) for line, cells in rows]


def read_records(path: Path, required: Collection[str], aliases: Mapping[str, str] = {}) -> list[Record]:
    """The rows under the header, which is the first row with every required column. Names are in `snake_case`."""
    rows = _ragged_rows(path)

    def names(row: Row) -> list[str]:
        return [aliases.get(name, name) for name in map(column_name, row.cells)]

    header = max(rows[:50], key=lambda row: len({*names(row)} & {*required}))
    columns = names(header)
    if missing := [name for name in required if name not in columns]:
        found = ", ".join(filter(None, header.cells))[:200]
        raise InputError(f"{path}:{header.line}: no column named {', '.join(missing)}. The header has: {found}")
    if repeated := [name for name, count in Counter(columns).items() if name and count > 1]:
        raise InputError(f'{path}:{header.line}: two columns both mean "{repeated[0]}". Remove or rename one.')
    for line, cells in (below := [row for row in rows if row.line > header.line]):
        if any(cells[len(columns) :]):
            raise InputError(f"{path}:{line}: more cells than the header has. Put text with a separator in quotes.")
    header, *below = _padded(path, [header, *below])
    body = [row for row in below if row.cells != header.cells]
    return [
        Record(f"{path}:{line}", {name: cell for name, cell in zip(columns, cells, strict=False) if name})
        for line, cells in body
    ]


def column_name(header: str) -> str:
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", header).casefold()).strip("_")


def read_number(text: str) -> float:
    """A number with a decimal point or a decimal comma. `1,234` could be either kind, so it is refused."""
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
    """Keep a spreadsheet from running a CSV cell as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r")) else text


def check_zip(path: Path, limit: int) -> None:
    """Refuse an archive that expands past a limit. Python never reads more than an entry declares."""
    with zipfile.ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > limit:
            raise InputError(f"{path}: expands to more than the limit of {limit / MEGABYTE:,.0f} MB")


def _check_size(path: Path, cells: int) -> None:
    if cells > MAX_CELLS:
        raise InputError(f"{path}: more than the limit of {MAX_CELLS:,} cells")


def _delimited_rows(path: Path) -> list[tuple[int, list[str]]]:
    text = re.sub(r'\A"?sep=."?\n', "\n", read_text(path, MAX_BYTES))
    delimiter = max("\t;|,", key=lambda candidate: _regularity(text[:MEGABYTE], candidate))
    lines = io.StringIO(text).readlines()
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows, line = [], 1
    try:
        for cells in reader:
            if reader.line_num > line:
                _check_quotes(lines[line - 1 : reader.line_num], delimiter)
            rows.append((line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}:{line}: {error}") from None
    return rows


def _check_quotes(lines: list[str], delimiter: str) -> None:
    """A cell may span lines, but a stray quotation mark must not swallow the rows below it."""
    try:
        next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        raise csv.Error("a quotation mark is never closed") from None


def _regularity(sample: str, delimiter: str) -> int:
    """How well a delimiter splits all rows into equally many cells. Commas also stand in text, so they lose ties."""
    try:
        rows = islice(csv.reader(io.StringIO(sample), delimiter=delimiter, skipinitialspace=True), _SAMPLE_ROWS)
        widths = Counter(len(cells) for cells in rows if cells)
    except csv.Error:
        return 0
    unsplit = widths.pop(1, 0)
    perfect = len(widths) == 1 and not unsplit
    return widths.total() + max(widths.values(), default=0) + perfect * 2 * _SAMPLE_ROWS


def _workbook_rows(path: Path) -> Iterable[tuple[int, list[str]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    check_file(path, MAX_BYTES)
    try:
        if zipfile.is_zipfile(path):
            check_zip(path, MAX_BYTES)
        with CalamineWorkbook.from_path(path) as workbook:
            for name in workbook.sheet_names:
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
                if sheet.height:
                    _check_size(path, (sheet.total_height + 1) * (sheet.total_width + 1))
                    rows = sheet.to_python(skip_empty_area=False)
                    return enumerate(([_cell_text(cell) for cell in cells] for cells in rows), start=1)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: not a readable spreadsheet ({error})") from None
    return []


def _cell_text(cell: object) -> str:
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
