"""Writes frames as CSV, Parquet or JSON Lines, for other tools."""

import codecs
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import pandas as pd

from harborco.errors import HarborcoError, InputError
from harborco.files.writing import check_free

# A spreadsheet runs a cell that starts with one of these as a formula. A plain number is safe.
_FORMULA = r"(?s)^(\s*[=+\-@＝＋－＠].*|[\t\r].*)$"
_NUMBER = r"[+-]?\d+(\.\d+)?"
_ROWS_AT_ONCE = 20_000


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    _write_csv([frame], path)


def _write_csv(pieces: Iterable[pd.DataFrame], path: Path) -> None:
    """Write CSV, with a byte-order mark unless it is plain ASCII.

    Excel misreads accents without the mark, but some other readers stumble over it.
    """
    is_ascii = True
    with tempfile.TemporaryFile(dir=path.parent) as rows, path.open("wb") as file:
        for number, piece in enumerate(pieces):
            header = _as_text(pd.Series(list(map(str, piece.columns)), dtype="str")).tolist()
            text = _without_formulas(piece).to_csv(
                index=False, header=header if number == 0 else False, lineterminator="\r\n"
            )
            is_ascii = is_ascii and text.isascii()
            rows.write(text.encode())
        rows.seek(0)
        file.write(b"" if is_ascii else codecs.BOM_UTF8)
        shutil.copyfileobj(rows, file)


def _without_formulas(frame: pd.DataFrame) -> pd.DataFrame:
    safe = frame.copy()
    for place, (_, column) in enumerate(frame.items()):
        if not pd.api.types.is_numeric_dtype(column):
            safe.isetitem(place, _as_text(column).array)
    return safe


def _as_text(column: "pd.Series[Any]") -> "pd.Series[str]":
    """Return a column as text, with an apostrophe in front of whatever a spreadsheet would run as a formula."""
    text = column.astype("str")
    risky = text.str.match(_FORMULA) & ~text.str.fullmatch(_NUMBER)
    return text.mask(risky, "'" + text[risky])


def records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """Return the rows as JSON data, with every digit kept. What is missing or infinite becomes null."""
    rows: list[dict[str, Any]] = orjson.loads(b"[" + b",".join(_json_rows(frame)) + b"]")
    return rows


def _json_rows(frame: pd.DataFrame) -> list[bytes]:
    def plain(value: object) -> object:
        if value is pd.NA:
            return None
        return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)

    names = list(map(str, frame.columns))
    rows = zip(*(column.tolist() for _, column in frame.items()), strict=True)
    return [orjson.dumps(dict(zip(names, row, strict=True)), default=plain) for row in rows]


def _write_json_lines(pieces: Iterable[pd.DataFrame], path: Path) -> None:
    with path.open("wb") as file:
        for piece in pieces:
            file.writelines(row + b"\n" for row in _json_rows(piece))


def _write_parquet(pieces: Iterable[pd.DataFrame], path: Path) -> None:
    import pyarrow.parquet

    tables = (pyarrow.Table.from_pandas(piece, preserve_index=False) for piece in pieces)
    first = next(tables)
    with pyarrow.parquet.ParquetWriter(path, first.schema, compression="zstd") as writer:
        for table in chain([first], tables):
            writer.write_table(table)


_WRITERS = {".csv": _write_csv, ".parquet": _write_parquet, ".jsonl": _write_json_lines, ".ndjson": _write_json_lines}


def export(pieces: Iterator[pd.DataFrame], path: Path, force: bool = False) -> Path:
    """Write the pieces of a frame to one file, which appears whole or not at all. The path is checked first."""
    if not (write := _WRITERS.get(path.suffix.lower())):
        raise InputError(f"{path}: the extension picks the format. Use .csv, .parquet or .jsonl.")
    check_free([path], force)
    pieces = chain([next(pieces)], pieces)  # a run that cannot be exported leaves no folder behind
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".export-") as scratch:
            aligned = _with_all_columns(pieces, Path(scratch))
            draft = Path(scratch) / path.name
            write(aligned if write is _write_parquet else _in_slices(aligned), draft)
            draft.replace(path)
    except OSError as error:
        raise HarborcoError(f"{path}: cannot write there ({error.strerror})") from None
    return path


def _with_all_columns(pieces: Iterable[pd.DataFrame], scratch: Path) -> Iterator[pd.DataFrame]:
    """Yield the pieces, each with the columns of all. They wait on disk, since the last may bring a new column."""
    types: dict[Any, Any] = {}
    files: list[Path] = []
    for piece in pieces:
        types |= {name: kind for name, kind in piece.dtypes.items() if name not in types}
        files.append(scratch / f"piece-{len(files)}")
        piece.to_pickle(files[-1])
    for file in files:
        yield pd.read_pickle(file).reindex(columns=list(types)).astype(types)
        file.unlink()


def _in_slices(pieces: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    """Yield the pieces in smaller slices, since rows take many times more memory as text than in a frame."""
    for piece in pieces:
        for start in range(0, max(len(piece), 1), _ROWS_AT_ONCE):
            yield piece.iloc[start : start + _ROWS_AT_ONCE]
