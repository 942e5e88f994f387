"""The built-in data, and finding a file by a built-in name or by its path."""

from collections.abc import Collection, Mapping
from pathlib import Path

from harborco.errors import InputError, suggest

_PACKAGE = Path(__file__).parent.parent
# A checkout's own folders win, because an editable install also leaves a stale copy in site-packages.
DATA = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent
USER_SUPPLIED = "user-supplied"
"""Stands for a user's file in a setup. Its name cannot, since renaming a file must not change a trial's id."""


def builtin_files(folder: str, suffix: str = ".yaml") -> dict[str, Path]:
    """The built-in files of a data folder, by name."""
    return {path.stem: path for path in sorted((DATA / folder).glob(f"*{suffix}"))}


def builtin_studies() -> dict[str, Path]:
    return builtin_files("runs/studies")


def find_file(
    what: str, name: str, known: Mapping[str, Path], folder: Path, suffixes: Collection[str] = (".yaml", ".yml")
) -> Path:
    """A `known` name in any letter case, or a path from `folder`. An error suggests the files with these suffixes."""
    if not (path := known.get(name.casefold(), folder / Path(name).expanduser())).exists():
        nearby = [str(Path(name).parent / file.name) for file in path.parent.glob("*") if file.suffix in suffixes]
        raise InputError(f'"{name}" is neither a built-in {what} nor a file. {suggest(name, [*known, *nearby])}')
    return path


def source_name(name: str, known: Mapping[str, Path]) -> str:
    return name.casefold() if name.casefold() in known else USER_SUPPLIED
