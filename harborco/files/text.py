"""Reads text files, and makes untrusted text safe to print or store."""

import json
import re
from pathlib import Path
from typing import Any

from harborco.errors import InputError

MEGABYTE = 1_000_000
# Control codes could rewrite a terminal, and the characters that reorder text could disguise a line.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def check_file(path: Path, limit: int) -> None:
    """Raise `InputError` unless the path is a file of at most `limit` bytes."""
    if not path.is_file():
        raise InputError(f"{path}: {'is not a file' if path.exists() else 'no such file'}")
    if path.stat().st_size > limit:
        raise InputError(f"{path}: larger than the limit of {limit / MEGABYTE:g} MB for this kind of file")


def read_text(path: Path, limit: int = 200 * MEGABYTE) -> str:
    check_file(path, limit)
    return decode(path.read_bytes(), path)


def decode(data: bytes, name: object) -> str:
    """Decode UTF-8 or UTF-16, and make every line end a single line feed.

    Older code pages cannot be told apart, so they are refused. `name` is the file's name, for error messages.
    """
    from charset_normalizer import from_bytes

    if data.startswith((b"PK\x03\x04", b"{\\rtf", b"%PDF")):
        way_out = "Export a table as .xlsx or .csv, and save anything else as plain text."
        raise InputError(f"{name}: not plain text, but a document as Numbers, Word or TextEdit save them. {way_out}")
    text = from_bytes(data, threshold=float("inf"), cp_isolation=["utf_8", "utf_16"]).best()
    if text is None:
        raise InputError(f'{name}: the encoding is not UTF-8. Save the file as UTF-8 (in Excel: "CSV UTF-8").')
    return str(text).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def printable(text: object) -> str:
    """Return the text with a replacement character in place of each one that is unsafe to print in a terminal."""
    return _UNPRINTABLE.sub("\ufffd", str(text).replace("\r\n", "\n"))


def well_formed(data: Any) -> Any:
    """Return a copy of JSON data with a replacement character in place of each unpaired surrogate.

    A model's reply has one when it is cut off in the middle of an emoji.
    """
    text = json.dumps(data, ensure_ascii=False)
    return json.loads(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
