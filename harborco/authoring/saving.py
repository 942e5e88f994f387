"""The files that a game is saved as, in each format."""

from pathlib import Path
from typing import Literal, get_args

from harborco.authoring import formats
from harborco.errors import InputError, unknown
from harborco.files.writing import Files
from harborco.games.game import Game

Format = Literal["yaml", "csv", "tsv", "xlsx", "html", "testbed", "roles"]
"""`html` is all role sheets in one file, and `roles` a folder with a file per party."""


def format_of(path: Path, chosen: str | None = None) -> str:
    """By extension, unless chosen. A path without one is a testbed folder."""
    suffix = path.suffix.lower().removeprefix(".")
    name = (chosen or {"": "testbed", "yml": "yaml"}.get(suffix, suffix)).lower()
    if name not in get_args(Format):
        raise InputError(f"{path}: {unknown('format', name, get_args(Format))}")
    return name


def game_files(game: Game, path: Path, chosen: str | None = None, comment: str = "") -> Files:
    if not path.name:
        raise InputError(f"{path}: name a file, or a folder of the game's own")
    match format_of(path, chosen):
        case "yaml":
            return {path: formats.as_yaml(game, comment)}
        case "csv" | "tsv" as name:
            return {path: formats.as_csv(game, "," if name == "csv" else "\t")}
        case "xlsx":
            return {path: formats.as_xlsx(game)}
        case "testbed":
            return {path / name: text for name, text in formats.as_testbed(game).items()}
        case name:
            from harborco.authoring.roles import role_sheets

            if name == "html":
                return {path: role_sheets(game, game.parties)}
            return {path / f"{file}.html": role_sheets(game, [key]) for key, file in formats.file_names(game).items()}
