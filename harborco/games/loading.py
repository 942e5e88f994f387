"""From a name or a path to a game."""

import re
from pathlib import Path
from typing import Any

from harborco.errors import InputError, suggest
from harborco.files.data import builtin_files, find_file
from harborco.files.document import Document, Problems
from harborco.files.sheets import WORKBOOKS
from harborco.files.text import read_text
from harborco.files.yaml import read_yaml
from harborco.games.consistency import as_list, mapping
from harborco.games.game import Game

AnyGame = Game | str | Path
MAX_EXTENDS = 20
SHEETS = {".csv", ".tsv", *WORKBOOKS}


class _ChainError(InputError):
    """A fault that quotes no file's content."""


def builtin_games() -> dict[str, Path]:
    return builtin_files("games")


def load_game(name: str | Path, folder: Path = Path()) -> Game:
    """A built-in game, a YAML file, a score sheet or a testbed folder. A relative path starts at `folder`."""
    return game_document(name, folder).parse(Game)


def as_game(game: AnyGame) -> Game:
    return game if isinstance(game, Game) else load_game(game)


def game_document(name: str | Path, folder: Path = Path()) -> Document:
    """The game's data before validation, with the file and line of each part."""
    return _read(_find(name, folder), ())


def _find(name: str | Path, folder: Path) -> Path:
    known, path = builtin_games(), folder / Path(name).expanduser()
    if str(name).casefold() in known and (path / "config.txt").exists():
        if isinstance(name, Path):
            return path
        raise InputError(f'"{name}" is both a built-in game and a folder here. Write ./{name}, or rename the folder.')
    return find_file("game", str(name), known, folder)


def _read(path: Path, children: tuple[Path, ...]) -> Document:
    if path.is_dir():
        from harborco.games.testbed.reading import read_testbed

        return read_testbed(path)
    if path.suffix.lower() in SHEETS or (path.suffix.lower() == ".txt" and "\t" in read_text(path)):  # Excel's text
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
    """Someone else's game may name any file here. Unless that is a whole game, nothing of it is used or quoted."""
    if path.resolve() in children:
        raise _ChainError("these games extend each other in a circle")
    if len(children) > MAX_EXTENDS:
        raise _ChainError(f"more than {MAX_EXTENDS} games extend each other in a chain")
    try:
        (document := _read(path, children)).parse(Game)
    except _ChainError:
        raise
    except InputError:
        raise InputError(f"{path} is not a valid game. To see why, run: harborco game check {path}") from None
    return document


def _extend(parent: Document, variant: Document) -> Document:
    """Lay a variant over its parent. `null` removes a party or an issue, and what the parent said of it."""
    for part in ("parties", "issues"):
        for key, value in mapping(variant.data, part).items():
            if value is None and key not in mapping(parent.data, part):
                cause = f'there is no "{key}" to remove. {suggest(key, mapping(parent.data, part))}'
                raise variant.error(Problems.at(part, key, cause=cause))
    game = parent.overlaid(variant)
    parties, issues = _remove_nulls(game.data, "parties"), _remove_nulls(game.data, "issues")
    for party in mapping(game.data, "parties").values():
        for issue in issues:
            mapping(party, "scores").pop(issue, None)
            mapping(party, "motives").pop(issue, None)
    rules = mapping(game.data, "rules")
    rules["veto"] = [party for party in as_list(rules.get("veto")) if party not in parties]
    if issues and rules.get("opening"):
        opening = ",".join(as_list(rules["opening"])).upper()
        rules["opening"] = re.sub(rf"\b({'|'.join(map(re.escape, issues))})\d+\b", "", opening)
    return game


def _capital_issues(document: Document) -> Document:
    """Issue `a` is issue `A`, also when a variant is laid over its parent. Two that collide are left for validation."""
    parties = mapping(document.data, "parties").values()
    parts = [mapping(document.data, "issues"), *(mapping(p, part) for p in parties for part in ("scores", "motives"))]
    for part in parts:
        if len(capitals := {key.upper(): value for key, value in part.items()}) == len(part):
            part.clear()
            part.update(capitals)
    places = dict(document.places)
    for location, place in document.places.items():
        if len(location) > (depth := 1 if location[:1] == ("issues",) else 3):
            places.setdefault((*location[:depth], str(location[depth]).upper(), *location[depth + 1 :]), place)
    return Document(document.data, places)


def _remove_nulls(data: Any, part: str) -> list[str]:
    removed = [key for key, value in mapping(data, part).items() if value is None]
    for key in removed:
        del data[part][key]
    return removed
