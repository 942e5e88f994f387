"""Finds the JSON object in a reply, by the same rules that find an answer between tags."""

import json
import re
from collections.abc import Iterator
from typing import Any

from harborco.files.text import well_formed
from harborco.llm.messages import Reply
from harborco.trials.replies.answers import ReplyParts, split_visible
from harborco.trials.replies.reasoning import without_reasoning

_OBJECT_START = re.compile(r"""\{\s*+(?:["']|\w++\s*+:)""")
_JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[{}]', re.DOTALL)
_FENCE = re.compile("```(?:json)?", re.IGNORECASE)


def json_object(reply: Reply) -> dict[str, Any] | None:
    """Return the reply's JSON object outside private blocks, or None if it is missing, broken or ambiguous."""
    found, parts = split_json(reply)
    return None if parts.is_ambiguous else found


def split_json(reply: Reply) -> tuple[dict[str, Any] | None, ReplyParts]:
    """Return the last JSON object outside private blocks, and the reply's parts with that object as the answer."""
    visible = without_reasoning(reply)
    # Each object is replaced by its number, so that a tag inside one of its strings is not read as a tag of the reply.
    numbers: dict[str, int] = {}
    pieces, position = [], 0
    for start, end in _object_spans(visible.text):
        number = numbers.setdefault(visible.text[start:end], len(numbers))
        pieces += [_FENCE.sub("", visible.text[position:start]), f"\n<answer>object {number}</answer>"]
        position = end
    with_numbers = "".join([*pieces, _FENCE.sub("", visible.text[position:])])
    parts = split_visible(visible._replace(text=with_numbers), reply.finish == "stop")
    written = {f"object {number}": text for text, number in numbers.items()}.get(parts.answer, "")
    try:
        return well_formed(json.loads(written, strict=False)), parts
    except (ValueError, RecursionError):
        return None, parts


def _object_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each outermost JSON object. One that is never closed runs to the end of the text."""
    position = 0
    while start := _OBJECT_START.search(text, position):
        depth, position = 0, len(text)
        for token in _JSON_TOKEN.finditer(text, start.start()):
            depth += {"{": 1, "}": -1}.get(token[0], 0)
            if depth == 0:
                position = token.end()
                break
        yield start.start(), position
