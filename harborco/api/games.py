"""Functions to list, make, check, convert and tune games. Each `game` is a `Game`, a built-in name or a path."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any

from harborco import authoring
from harborco.authoring import formats
from harborco.authoring.check import GameCheck, check
from harborco.authoring.schema import game_schema
from harborco.authoring.tune import Tuning, tune
from harborco.errors import unknown
from harborco.files.document import Document
from harborco.files.writing import write_files
from harborco.games.game import Game
from harborco.games.generate import GameFamily
from harborco.games.loading import AnyGame, as_game, builtin_games, game_document, load_game
from harborco.games.space import DealSpace

SCHEMA_FILE = "harborco-game.schema.json"


def list_games() -> dict[str, Game]:
    """Return the built-in games, by name."""
    return {name: load_game(path) for name, path in builtin_games().items()}


def new_game(path: str | Path, *, price: bool = False, force: bool = False) -> Path:
    """Write a commented, playable game, and beside it the JSON Schema from which editors offer completion.

    With `price`, it is a sale at one price, between two parties whose limits are drawn.
    """
    path = Path(path).expanduser()
    path = path if path.suffix else path.parent / f"{path.name or 'game'}.yaml"
    starter = Path(authoring.__file__).with_name("starter_price.yaml" if price else "starter.yaml")
    if formats.format_of(path) != "yaml":
        return save_game(starter, path, force=force)
    files = {path: f"# yaml-language-server: $schema={SCHEMA_FILE}\n{starter.read_text('utf-8')}"}
    schema = path.with_name(SCHEMA_FILE)
    if not schema.exists():
        files[schema] = json.dumps(game_schema(), indent=2)
    return write_files(files, force)[0]


def json_schema(of: str = "game") -> dict[str, Any]:
    """Return the JSON Schema of `game` files or of `study` files."""
    if of == "study":
        from harborco.kinds.registry import PROCEDURES
        from harborco.studies.schema import study_schema

        return study_schema(PROCEDURES)
    if of != "game":
        raise unknown("schema", of, ["game", "study"])
    return game_schema()


def check_game(game: AnyGame, *, front: bool = False, plot: str | Path | None = None, force: bool = False) -> GameCheck:
    """Return a game's deal counts, bargaining solutions, blocking parties, alignments and design faults.

    `front` also lists the efficient deals that pass. `plot` names a PNG, PDF or SVG file to draw the deals in.
    """
    source = Document.of(game, "game") if isinstance(game, Game) else game_document(game)
    space = DealSpace(game if isinstance(game, Game) else source.parse(Game))
    result = check(space, source, front)
    if plot is not None:
        from harborco.reports.game_plot import plot_game

        path = Path(plot).expanduser()
        deals = {name: solution.deal for name, solution in result.solutions.items() if solution}
        write_files({path: plot_game(space, deals, result.alignment, path.suffix)}, force)
    return result


def save_game(
    game: AnyGame,
    path: str | Path,
    *,
    format: str | None = None,
    force: bool = False,
    comment: str = "",
    protocol: str | None = None,
    rounds: int | None = None,
    votes: int | None = None,
    caucus: bool = False,
    mediator: bool = False,
    seed: int | None = None,
) -> Path:
    """Save a game as .yaml, .csv, .tsv, .xlsx or .html (role sheets), or as a testbed folder without an extension.

    `format="roles"` gives a folder with a role sheet for each party. `comment` is put at the top of a YAML file.
    The settings from `protocol` on are for role sheets, and mean what they do in a study. A mediator gets a sheet too.
    The sheets of a game with draws have one draw, which `seed` chooses.
    """
    path = Path(path).expanduser()
    talks = {
        "protocol": protocol,
        "rounds": rounds,
        "votes": votes,
        "caucus": caucus,
        "mediator": mediator,
        "seed": seed,
    }
    chosen = {name: value for name, value in talks.items() if value is not None and value is not False}
    write_files(formats.game_files(as_game(game), path, format, comment, chosen), force)
    return path


def tune_game(
    game: AnyGame,
    passing: int | None = None,
    unanimous: int | None = None,
    *,
    keep: Collection[str] = (),
    with_bonus: bool = False,
    effort: float = 1,
) -> Tuning:
    """Find the smallest change of thresholds that reaches these counts of deals, or comes nearest to them.

    The result's `game` is the tuned game. The parties in `keep` keep their thresholds.
    """
    keep = [keep] if isinstance(keep, str) else keep
    return tune(as_game(game), passing, unanimous, keep, with_bonus, effort)


def generate_games(**family: Any) -> dict[str, Game]:
    """Return seeded new games with placeholder text, by name.

    The settings are `count`, `parties`, `issues`, `options`, `conflict`, `difficulty` and `seed`.
    """
    return Document.of(family, "generate").parse(GameFamily).games()
