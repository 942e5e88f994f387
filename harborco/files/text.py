"""Text on its way in and out."""

import json
import re
from pathlib import Path
from typing import Any

from harborco.errors import InputError

MEGABYTE = 1_000_000
# Control codes and the characters that reorder text, which could rewrite a terminal or disguise a line.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def check_file(path: Path, limit: int) -> None:
    if not path.is_file():
        raise InputError(f"{path}: {'is not a file' if path.exists() else 'no such file'}")
    if path.stat().st_size > limit:
        raise InputError(f"{path}: larger than the limit of {limit / MEGABYTE:g} MB for this kind of file")


def read_text(path: Path, limit: int = 200 * MEGABYTE) -> str:
    check_file(path, limit)
    return decode(path.read_bytes(), path)


def decode(data: bytes, name: object) -> str:
    """Unicode text with `\\n` line ends. Legacy code pages cannot be told apart, so they are refused."""
    from charset_normalizer import from_bytes

    if data.startswith((b"PK\x03\x04", b"{\\rtf", b"%PDF")):
        way_out = "Export a table as .xlsx or .csv, and save anything else as plain text."
        raise InputError(f"{name}: not plain text, but a document as Numbers, Word or TextEdit save them. {way_out}")
    text = from_bytes(data, threshold=float("inf"), cp_isolation=["utf_8", "utf_16"]).best()
    if text is None:
        raise InputError(f'{name}: the encoding is not UTF-8. Save the file as UTF-8 (in Excel: "CSV UTF-8").')
    return str(text).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def printable(text: object) -> str:
    return _UNPRINTABLE.sub("\ufffd", str(text).replace("\r\n", "\n"))


def well_formed(data: Any) -> Any:
    """JSON data in which each half of a character is replaced. A model can end a token inside an emoji."""
    text = json.dumps(data, ensure_ascii=False)
    return json.loads(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
