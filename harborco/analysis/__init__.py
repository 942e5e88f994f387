"""Frames in, frames out. Nothing here calls a model.

The metrics of negotiations and their tests load on first use, as in `harborco.analysis.success(run.trials)`.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from harborco.analysis.contrasts import *  # noqa: F403
    from harborco.analysis.negotiation import *  # noqa: F403

_HOMES = ("negotiation", "contrasts")


def _exported() -> dict[str, Any]:
    modules = [import_module(f"{__name__}.{home}") for home in _HOMES]
    return {name: getattr(module, name) for module in modules for name in module.__all__}


def __getattr__(name: str) -> Any:
    if not name.startswith("_"):
        if find_spec(f"{__name__}.{name}"):
            return import_module(f"{__name__}.{name}")
        if name in (exported := _exported()):
            return exported[name]
    raise AttributeError(f"module '{__name__}' has no attribute '{name}'")


def __dir__() -> list[str]:
    return sorted(_exported())
