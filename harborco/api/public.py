"""The names of `import harborco`, for type checkers and editors. At run time, the package loads each by itself."""

from harborco.api.forking import dry_fork, fork
from harborco.api.games import check_game, generate_games, json_schema, list_games, new_game, save_game, tune_game
from harborco.api.importing import import_logs
from harborco.api.judging import judge, labels
from harborco.api.predicting import predict
from harborco.api.reframing import reframe_game, reframe_games
from harborco.api.results import Run, load, report, summary
from harborco.api.running import dry_run, prompts, run
from harborco.api.sample_size import power
from harborco.errors import HarborcoError, InputError
from harborco.games.game import Game
from harborco.games.loading import load_game
from harborco.negotiation.view import Move, View

__all__ = [
    "Game",
    "HarborcoError",
    "InputError",
    "Move",
    "Run",
    "View",
    "check_game",
    "dry_fork",
    "dry_run",
    "fork",
    "generate_games",
    "import_logs",
    "json_schema",
    "judge",
    "labels",
    "list_games",
    "load",
    "load_game",
    "new_game",
    "power",
    "predict",
    "prompts",
    "reframe_game",
    "reframe_games",
    "report",
    "run",
    "save_game",
    "summary",
    "tune_game",
]
