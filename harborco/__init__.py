"""Harborco simulates multi-party negotiation between language models.

Each name loads its own module on first use, so that the command line starts at once.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from harborco.api.public import *  # noqa: F403

_NAMES = {
    "api.running": "run dry_run prompts",
    "api.results": "Run load summary report",
    "api.sample_size": "power",
    "api.forking": "fork dry_fork",
    "api.importing": "import_logs",
    "api.judging": "judge labels",
    "api.predicting": "predict",
    "api.games": "list_games new_game check_game save_game tune_game generate_games json_schema",
    "api.reframing": "reframe_game reframe_games",
    "games.game": "Game",
    "games.loading": "load_game",
    "negotiation.view": "Move View",
    "errors": "HarborcoError InputError",
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names.split()}


def __getattr__(name: str) -> Any:
    from importlib import import_module
    from importlib.util import find_spec

    if name == "__all__":
        return __dir__()
    if name in _HOMES:
        return getattr(import_module(f"harborco.{_HOMES[name]}"), name)
    if not name.startswith("__") and find_spec(f"harborco.{name}"):
        return import_module(f"harborco.{name}")
    raise AttributeError(f"module 'harborco' has no attribute '{name}'")


def __dir__() -> list[str]:
    return sorted(_HOMES)
