"""Writes files without replacing any of the user's, unless they ask for that with `--force`."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from harborco.errors import InputError

Files = Mapping[Path, str | bytes]
"""The content of each file to write, by path."""


def check_free(paths: Iterable[Path], force: bool) -> None:
    """Raise `InputError` if something is in the way of writing these paths. With `force`, existing files are not."""
    for path in paths:
        if path.is_dir():
            raise InputError(f"{path}: is a folder. Choose another name.")
        if blocker := next((parent for parent in path.parents if parent.is_file()), None):
            raise InputError(f"{blocker}: is a file, where a folder is needed. Choose another name.")
        if path.exists() and not force:
            raise InputError(f"{path}: already exists. Choose another name, or add --force to replace it.")


def write_files(files: Files, force: bool) -> list[Path]:
    """Write the files and return their paths. All are checked first, and a crash leaves none half written."""
    check_free(files, force)
    for path, content in files.items():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = path.with_name(f".{path.name}.part")
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
            draft.replace(path)
        except OSError as error:
            raise InputError(f"{path}: cannot be written: {error.strerror}") from None
    return list(files)
