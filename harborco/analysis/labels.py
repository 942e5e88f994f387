"""The words for levels, cells and flags. Commands that need no frames use them too, so no pandas is loaded here."""

from collections.abc import Mapping
from typing import Any

import numpy as np

NOT_VARIED = "not varied"
"""The level of a factor in a cell, or a run, that does not have that factor."""
FLAGS = ("unreadable", "reasked", "refused", "cut_off")
"""What can go wrong with a reply, in any kind of study."""


def level_text(level: object) -> str:
    """Return a level as a study file would have it. An empty level is `default`."""
    if isinstance(level, bool | np.bool_):
        return str(level).lower()
    if isinstance(level, float):
        return f"{level:.12g}"
    return "default" if level is None else str(level)


def cell_label(levels: Mapping[str, Any]) -> str:
    """Return a label such as `consider_both, calculator: true`. A level like `true` gets its factor's name."""

    def word(name: str, level: object) -> str:
        text = level_text(level)
        speaks = text not in ("true", "false", "none", "default", "all") and any(map(str.isalpha, text))
        return text if speaks else f"{name}: {text}"

    return ", ".join(word(name, level) for name, level in levels.items() if level != NOT_VARIED) or "all"
