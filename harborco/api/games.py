"""The game workshop. Wherever a game is wanted, give a `Game`, a built-in name or a path."""

import json
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from harborco import authoring
from harborco.authoring import saving
from harborco.authoring.check import GameCheck, check
from harborco.authoring.schema import game_schema
from harborco.authoring.tune import Tuning, tune
from harborco.errors import InputError, unknown
from harborco.files.document import Document
from harborco.games.game import Game
from harborco.games.generate import GameFamily
from harborco.games.loading import builtin_games, game_document, load_game
from harborco.games.space import DealSpace

AnyGame = Game | str | Path
SCHEMA_FILE = "harborco-game.schema.json"


def list_games() -> dict[str, Game]:
    """The built-in games, by name."""
    return {name: load_game(path) for name, path in builtin_games().items()}


def new_game(path: str | Path, *, force: bool = False) -> Path:
    """Write a commented, playable game, and beside it the JSON Schema from which editors offer completion."""
    path = Path(path).expanduser()
    path = path if path.suffix else path.parent / f"{path.name or 'game'}.yaml"
    if saving.format_of(path) != "yaml":
        return save_game(Path(authoring.__file__).with_name("starter.yaml"), path, force=force)
    starter = Path(authoring.__file__).with_name("starter.yaml").read_text("utf-8")
    files = {path: f"# yaml-language-server: $schema={SCHEMA_FILE}\n{starter}"}
    if not (schema := path.with_name(SCHEMA_FILE)).exists():
        files[schema] = json.dumps(game_schema(), indent=2)
    return saving.write_files(files, force)[0]


def json_schema(of: str = "game") -> dict[str, Any]:
    """The JSON Schema of `game` or `study` files."""
    if of == "study":
        from harborco.studies.schema import study_schema

        return study_schema()
    if of != "game":
        raise unknown("schema", of, ["game", "study"])
    return game_schema()


def check_game(game: AnyGame, *, front: bool = False, plot: str | Path | None = None, force: bool = False) -> GameCheck:
    """Deal counts, solutions, blockers, alignment and faults of design.

    `front` also lists the efficient deals that pass. `plot` names a PNG, PDF or SVG file.
    """
    source = Document.of(game, "game") if isinstance(game, Game) else game_document(game)
    space = DealSpace(game if isinstance(game, Game) else source.parse(Game))
    result = check(space, source, front)
    if plot is not None:
        from harborco.reports.game_plot import plot_game

        path = Path(plot).expanduser()
        deals = {name: solution.deal for name, solution in result.solutions.items() if solution}
        saving.write_files({path: plot_game(space, deals, result.alignment, path.suffix)}, force)
    return result


def save_game(
    game: AnyGame, path: str | Path, *, format: str | None = None, force: bool = False, comment: str = ""
) -> Path:
    """Convert by extension: .yaml, .csv, .tsv, .xlsx, .html (role sheets), or none for a testbed folder.

    `format="roles"` gives a folder with a role sheet per party. `comment` heads a YAML file.
    """
    path = Path(path).expanduser()
    saving.write_files(saving.game_files(_game(game), path, format, comment), force)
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
    """The smallest change of thresholds that reaches these counts, or comes nearest. The result has the new `game`."""
    keep = [keep] if isinstance(keep, str) else keep
    return tune(_game(game), passing, unanimous, keep, with_bonus, effort)


def generate_games(**family: Any) -> dict[str, Game]:
    """Seeded games with plain text, by name: count, parties, issues, options, conflict, difficulty and seed."""
    return Document.of(family, "generate").parse(GameFamily).games()


def reframe_games(
    games: Mapping[str, AnyGame],
    agent: str,
    *,
    journal: str | Path,
    topic: str | None = None,
    seed: int = 1,
    tries: int = 3,
    read_back: bool = True,
    budget: float | None = None,
    **settings: Any,
) -> dict[str, Game]:
    """Have a model write a new story for each game's unchanged numbers.

    Every call is kept in the folder `journal`, so the same request again costs nothing. `settings` are those of a
    model in a study, such as `base_url`, `temperature`, `max_tokens` and `price`.
    """
    from harborco.authoring.story import StoryFailed, StoryWriter, finish_all
    from harborco.llm.connection import OwnConnection
    from harborco.studies.oneoff import with_session
    from harborco.trials.agents import ModelSettings
    from harborco.trials.session import Session

    if tries < 1:
        raise InputError("tries must be at least 1")
    loaded = {name: _game(game) for name, game in games.items()}
    reach = {key: settings.pop(key) for key in OwnConnection.model_fields if key in settings}
    model = Document.of({"agent": agent, **settings}, "the writer").parse(ModelSettings).model()
    connections = {model.agent: Document.of(reach, "the writer").parse(OwnConnection)}

    async def write(session: Session) -> list[Game]:
        writers = {name: StoryWriter(session, model, name, tries, read_back) for name in loaded}
        return await finish_all(writers[name].write(game, topic) for name, game in loaded.items())

    try:
        told = with_session(write, f"stories-{seed}", Path(journal).expanduser(), connections, budget)
    except StoryFailed as failure:
        way_out = "To go on from there, raise --tries. Or use a stronger model."
        raise StoryFailed(f"{failure}\nNo game was saved. Every call is kept in {journal}. {way_out}") from None
    return dict(zip(loaded, told, strict=True))


def reframe_game(game: AnyGame, agent: str, *, journal: str | Path, **options: Any) -> Game:
    """`reframe_games` for one game."""
    return reframe_games({"game": game}, agent, journal=journal, **options)["game"]


def _game(game: AnyGame) -> Game:
    return game if isinstance(game, Game) else load_game(game)
