"""The names of `import harborco`."""

from harborco.api.results import Run, load, power, report, summary
from harborco.api.running import dry_run, prompts, run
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
    "dry_run",
    "load",
    "load_game",
    "power",
    "prompts",
    "report",
    "run",
    "summary",
]
