"""From a name or a path to a game."""

import re
from pathlib import Path
from typing import Any

from harborco.errors import InputError, suggest
from harborco.files.document import Document, Problems
from harborco.files.text import builtins
from harborco.files.yaml import read_yaml
from harborco.games.game import Game

MAX_EXTENDS = 20


def builtin_games() -> dict[str, Path]:
    return builtins("games")


def load_game(name: str | Path, folder: Path = Path()) -> Game:
    """A built-in game, a YAML file or a testbed folder. A relative path starts at `folder`."""
    return game_document(name, folder).parse(Game)


def game_document(name: str | Path, folder: Path = Path()) -> Document:
    """The game's data before validation, with the file and line of each part."""
    return _read(_find(str(name), folder), ())


def _find(name: str, folder: Path) -> Path:
    known = builtin_games()
    path = known.get(name.casefold()) or folder / Path(name).expanduser()
    if not path.exists():
        nearby = [file.name for file in folder.glob("*.y*ml")]
        raise InputError(f'"{name}" is neither a built-in game nor a file. {suggest(name, [*known, *nearby])}')
    return path


def _read(path: Path, children: tuple[Path, ...]) -> Document:
    if path.is_dir():
        from harborco.games.testbed import read_testbed

        return read_testbed(path)
    document = read_yaml(path)
    if "extends" not in document.data:
        return document
    try:
        parent = _find(str(document.data["extends"]), path.parent)
        if parent.resolve() in children or len(children) > MAX_EXTENDS:
            raise InputError("these games extend each other in a circle")
    except InputError as error:
        raise document.error(Problems.at("extends", cause=error)) from None
    return _extend(_read(parent, (*children, path.resolve())), document.without("extends"))


def _extend(parent: Document, variant: Document) -> Document:
    """Lay a variant over its parent. `null` removes a party or an issue, and what the parent said of it."""
    for part in ("parties", "issues"):
        for key, value in _mapping(variant.data, part).items():
            if value is None and key not in _mapping(parent.data, part):
                cause = f'there is no "{key}" to remove. {suggest(key, _mapping(parent.data, part))}'
                raise variant.error(Problems.at(part, key, cause=cause))
    game = parent.overlaid(variant)
    parties, issues = _remove_nulls(game.data, "parties"), _remove_nulls(game.data, "issues")
    for party in _mapping(game.data, "parties").values():
        for issue in issues:
            _mapping(party, "scores").pop(issue, None)
            _mapping(party, "motives").pop(issue, None)
    rules = _mapping(game.data, "rules")
    if isinstance(rules.get("veto"), list):
        rules["veto"] = [party for party in rules["veto"] if party not in parties]
    if issues and isinstance(rules.get("opening"), str):
        rules["opening"] = re.sub(rf"\b({'|'.join(map(re.escape, issues))})\d+\b", "", rules["opening"])
    return game


def _mapping(data: Any, key: str) -> dict[str, Any]:
    """A part that should be a mapping. Where it is not, validation says so later."""
    part = data.get(key) if isinstance(data, dict) else None
    return part if isinstance(part, dict) else {}


def _remove_nulls(data: Any, part: str) -> list[str]:
    removed = [key for key, value in _mapping(data, part).items() if value is None]
    for key in removed:
        del data[part][key]
    return removed
