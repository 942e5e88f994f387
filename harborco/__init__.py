"""Harborco simulates multi-party negotiation between language models.

Its names load on first use, so that the command line starts at once.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from harborco.api.public import *  # noqa: F403


def __getattr__(name: str) -> Any:
    from importlib import import_module
    from importlib.util import find_spec

    if name.startswith("__") and name != "__all__":
        raise AttributeError(name)
    if find_spec(f"harborco.{name}"):
        return import_module(f"harborco.{name}")
    try:
        return getattr(import_module("harborco.api.public"), name)
    except AttributeError:
        raise AttributeError(f"module 'harborco' has no attribute '{name}'") from None


def __dir__() -> list[str]:
    return sorted(__getattr__("__all__"))
