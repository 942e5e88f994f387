"""Loads a game from a built-in name or a path, and applies `extends`."""

from pathlib import Path

from harborco.errors import InputError
from harborco.files.data import builtin_files, find_file
from harborco.files.document import Document, Problems
from harborco.files.sheets import WORKBOOKS
from harborco.files.text import read_text
from harborco.files.yaml import read_yaml
from harborco.games.consistency import mapping
from harborco.games.game import Game
from harborco.games.variants import changed

AnyGame = Game | str | Path
MAX_EXTENDS = 20
SHEETS = {".csv", ".tsv", *WORKBOOKS}


class _ChainError(InputError):
    """A chain of `extends` is circular or too long. The message quotes no file's content, so it is safe to pass on."""


def builtin_games() -> dict[str, Path]:
    return builtin_files("games")


def load_game(name: str | Path, folder: Path = Path()) -> Game:
    """Load a built-in game, a YAML file, a score sheet or a testbed folder. A relative path starts at `folder`."""
    return game_document(name, folder).parse(Game)


def as_game(game: AnyGame) -> Game:
    return game if isinstance(game, Game) else load_game(game)


def game_document(name: str | Path, folder: Path = Path()) -> Document:
    """Return a game's data before validation, with the file and line of each part."""
    return _read(_find(name, folder), ())


def _find(name: str | Path, folder: Path) -> Path:
    known, path = builtin_games(), folder / Path(name).expanduser()
    if str(name).casefold() in known and (path / "config.txt").exists():
        if isinstance(name, Path):
            return path
        raise InputError(f'"{name}" is both a built-in game and a folder here. Write ./{name}, or rename the folder.')
    return find_file("game", str(name), known, folder)


def _read(path: Path, children: tuple[Path, ...]) -> Document:
    """Read a game in any format. `children` are the files that extend it, directly or through each other."""
    if path.is_dir():
        from harborco.games.testbed.reading import read_testbed

        return read_testbed(path)
    suffix = path.suffix.lower()
    if suffix in SHEETS or (suffix == ".txt" and "\t" in read_text(path)):  # Excel saves tab-separated text as .txt.
        from harborco.games.sheet.reading import read_sheet

        return read_sheet(path)
    document = _capital_issues(read_yaml(path))
    if "extends" not in document.data:
        return document
    try:
        parent = _parent(_find(str(document.data["extends"]), path.parent), (*children, path.resolve()))
    except InputError as error:
        if children and isinstance(error, _ChainError):
            raise
        raise document.error(Problems.at("extends", cause=error)) from None
    return _extend(parent, document.without("extends"))


def _parent(path: Path, children: tuple[Path, ...]) -> Document:
    """Read the game that another extends.

    Someone else's game could name any file here. So unless that file is a whole game, none of it is used or quoted.
    """
    if path.resolve() in children:
        raise _ChainError("these games extend each other in a circle")
    if len(children) > MAX_EXTENDS:
        raise _ChainError(f"more than {MAX_EXTENDS} games extend each other in a chain")
    try:
        document = _read(path, children)
        document.parse(Game)
    except _ChainError:
        raise
    except InputError:
        raise InputError(f"{path} is not a valid game. To see why, run: harborco game check {path}") from None
    return document


def _extend(parent: Document, variant: Document) -> Document:
    try:
        return Document(changed(parent.data, variant.data), {**parent.places, **variant.places})
    except Problems as problems:
        raise variant.error(problems) from None


def _capital_issues(document: Document) -> Document:
    """Put issue ids in capitals, so that a variant's `a` overrides its parent's `A`.

    If two ids in one mapping would collide, they are left for validation to report.
    """
    parties = mapping(document.data, "parties").values()
    parts = [mapping(document.data, "issues"), *(mapping(p, part) for p in parties for part in ("scores", "motives"))]
    for part in parts:
        capitals = {key.upper(): value for key, value in part.items()}
        if len(capitals) == len(part):
            part.clear()
            part.update(capitals)
    places = dict(document.places)
    for location, place in document.places.items():
        # An issue's id is the second key in `issues.A`, and the fourth in `parties.ID.scores.A`.
        depth = 1 if location[:1] == ("issues",) else 3
        if len(location) > depth:
            places.setdefault((*location[:depth], str(location[depth]).upper(), *location[depth + 1 :]), place)
    return Document(document.data, places)
