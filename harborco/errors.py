"""Errors that are meant for the user, and are shown without a traceback."""

import difflib
import importlib.util
from collections.abc import Iterable


class HarborcoError(Exception):
    """An error that the user can put right. Its message names the place, the cause and what to do."""


class InputError(HarborcoError, ValueError):
    """A file, name or value is wrong. Inside a validator it becomes a message with file and line."""


def suggest(word: object, choices: Iterable[str]) -> str:
    """Return a sentence that suggests the choice nearest to a misspelt word, or lists all choices if none is near."""
    by_case = {choice.casefold(): choice for choice in choices}
    if close := difflib.get_close_matches(str(word).casefold(), by_case, n=1):
        return f'Did you mean "{by_case[close[0]]}"?'
    return f"Choose from: {', '.join(by_case.values()) or '(nothing)'}."


def unknown(what: str, word: object, choices: Iterable[str]) -> InputError:
    """Return the error for a word that is none of the choices. `what` is the kind of thing, such as "game"."""
    return InputError(f'unknown {what} "{word}". {suggest(word, choices)}')


def require_extra(extra: str, *modules: str) -> None:
    """Raise an error that says how to install an extra, unless all of these modules of it are installed."""
    if not all(importlib.util.find_spec(module) for module in modules):
        raise HarborcoError(f'This needs the "{extra}" extra. In your clone of Harborco, run: pip install ".[{extra}]"')
