"""Frames as files for other tools."""

import tempfile
from collections.abc import Callable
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
_ROWS_AT_ONCE = 5_000


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Excel misreads accents without a byte-order mark. Plain ASCII gets none, since it trips other readers."""
    header = _as_text(pd.Series(list(map(str, frame.columns)), dtype="str")).tolist()
    safe, is_ascii = frame.copy(), "".join(header).isascii()
    for place, (_, column) in enumerate(frame.items()):
        if not pd.api.types.is_numeric_dtype(column):
            text = _as_text(column)
            safe.isetitem(place, text.array)
            is_ascii = is_ascii and all(map(str.isascii, text.dropna()))
    safe.to_csv(path, index=False, header=header, encoding="ascii" if is_ascii else "utf-8-sig", lineterminator="\r\n")


def _as_text(column: "pd.Series[Any]") -> "pd.Series[str]":
    """A leading apostrophe keeps a cell from being run."""
    text = column.astype("str")
    risky = text.str.match(_FORMULA) & ~text.str.fullmatch(_NUMBER)
    return text.mask(risky, "'" + text[risky])


def records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """Rows as JSON data, with every digit kept. What is missing or infinite is null."""
    rows: list[dict[str, Any]] = orjson.loads(b"[" + b",".join(_json_rows(frame)) + b"]")
    return rows


def _json_rows(frame: pd.DataFrame) -> list[bytes]:
    def plain(value: object) -> object:
        return None if value is pd.NA else value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)

    names = list(map(str, frame.columns))
    rows = zip(*(column.tolist() for _, column in frame.items()), strict=True)
    return [orjson.dumps(dict(zip(names, row, strict=True)), default=plain) for row in rows]


def _write_json_lines(frame: pd.DataFrame, path: Path) -> None:
    with path.open("wb") as file:
        for start in range(0, len(frame), _ROWS_AT_ONCE):
            file.writelines(row + b"\n" for row in _json_rows(frame.iloc[start : start + _ROWS_AT_ONCE]))


def _write_parquet(frame: pd.DataFrame, path: Path) -> None:
    frame.to_parquet(path, index=False, compression="zstd")


_WRITERS = {".csv": write_csv, ".parquet": _write_parquet, ".jsonl": _write_json_lines, ".ndjson": _write_json_lines}


def export(frame: Callable[[], pd.DataFrame], path: Path, force: bool = False) -> Path:
    """The frame is only made once the path is known to be good. The file appears whole or not at all."""
    if not (write := _WRITERS.get(path.suffix.lower())):
        raise InputError(f"{path}: the extension picks the format. Use .csv, .parquet or .jsonl.")
    check_free([path], force)
    made = frame()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".export-") as scratch:
            write(made, draft := Path(scratch) / path.name)
            draft.replace(path)
    except OSError as error:
        raise HarborcoError(f"{path}: cannot write there ({error.strerror})") from None
    return path
