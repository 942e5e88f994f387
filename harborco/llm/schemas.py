"""Helpers that build the JSON Schemas for replies."""

from collections.abc import Iterable, Mapping
from typing import Any

from harborco.llm.messages import SMALL_CAP

_LONGEST_TEXT = 1900
"""No text may be allowed more characters than this, since llama.cpp's grammars cannot count to 2,000."""
_CHARACTERS_PER_WORD = 7
"""This is a little above the mean, so that a model which keeps to its word limit ends its last sentence in time."""


def strict_object(fields: dict[str, Any]) -> dict[str, Any]:
    """Return the schema of an object with all of these fields and no others, as services' strict mode requires."""
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def one_of(choices: Iterable[str]) -> dict[str, Any]:
    return {"type": "string", "enum": list(choices)}


def text(length: int | None = None) -> dict[str, Any]:
    """Return the schema of a string. Given a `length`, it must have from one to that many characters."""
    return {"type": "string"} | ({"minLength": 1, "maxLength": length} if length else {})


def lengths_within(max_tokens: int, usual: Mapping[str, int]) -> dict[str, int]:
    """Return the most characters for each text of a constrained reply, so that the reply ends within its cap.

    `usual` holds them for a cap of 4,096 tokens. A larger cap lengthens them in proportion. A smaller one shortens them
    only when they would not fit at one token for each character, with a quarter left for the JSON around them.
    """
    scale = min(max(1, max_tokens / SMALL_CAP), 0.75 * max_tokens / sum(usual.values()))
    return {name: max(1, min(int(scale * length), _LONGEST_TEXT)) for name, length in usual.items()}


def word_limit(length: int) -> int:
    """Return the limit in words that a prompt gives for a text of so many characters."""
    words = length // _CHARACTERS_PER_WORD
    return max(1, words if words < 10 else words - words % 5)
