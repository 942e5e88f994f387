"""Locates the data that ships with Harborco, and finds a file from a built-in name or a path."""

from collections.abc import Collection, Mapping
from pathlib import Path

from harborco.errors import InputError, suggest

_PACKAGE = Path(__file__).parent.parent
# A checkout's own folders win, because an editable install also leaves a stale copy in site-packages.
DATA = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent
USER_SUPPLIED = "user-supplied"
"""What a trial's setup stores in place of the name of a user's file, so that renaming it keeps the trial's id."""


def builtin_files(folder: str, suffix: str = ".yaml") -> dict[str, Path]:
    """Return the built-in files in one of the data folders, by name without the suffix."""
    return {path.stem: path for path in sorted((DATA / folder).glob(f"*{suffix}"))}


def builtin_studies() -> dict[str, Path]:
    return builtin_files("runs/studies")


def find_file(
    what: str, name: str, known: Mapping[str, Path], folder: Path, suffixes: Collection[str] = (".yaml", ".yml")
) -> Path:
    """Return the path for a `known` name in any letter case, or else take the name as a path from `folder`.

    If there is no such file, the error calls it a `what`, and suggests nearby files that have one of the `suffixes`.
    """
    path = known.get(name.casefold(), folder / Path(name).expanduser())
    if not path.exists():
        nearby = [str(Path(name).parent / file.name) for file in path.parent.glob("*") if file.suffix in suffixes]
        raise InputError(f'"{name}" is neither a built-in {what} nor a file. {suggest(name, [*known, *nearby])}')
    return path


def source_name(name: str, known: Mapping[str, Path]) -> str:
    """Return the name that a setup stores for a file: its built-in name, or else `USER_SUPPLIED`."""
    return name.casefold() if name.casefold() in known else USER_SUPPLIED
