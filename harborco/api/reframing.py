"""A model writes new stories for games."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from harborco.authoring.story import StoryFailed, StoryWriter, finish_all
from harborco.errors import InputError
from harborco.files.document import Document
from harborco.games.game import Game
from harborco.games.loading import AnyGame, as_game
from harborco.llm.connection import TrustedConnection
from harborco.studies.oneoff import with_session
from harborco.trials.agents import ModelSettings
from harborco.trials.session import Session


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

    if tries < 1:
        raise InputError("tries must be at least 1")
    loaded = {name: as_game(game) for name, game in games.items()}
    reach = {key: settings.pop(key) for key in TrustedConnection.model_fields if key in settings}
    model = Document.of({"agent": agent, **settings}, "the writer").parse(ModelSettings).as_model()
    connections = {model.agent: Document.of(reach, "the writer").parse(TrustedConnection)}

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
    """Have a model write a new story for one game. The options are those of `reframe_games`."""
    return reframe_games({"game": game}, agent, journal=journal, **options)["game"]
