"""The JSON object of a reply."""

import json
import re
from collections.abc import Iterator
from typing import Any

from harborco.trials.tags.blocks import remove_private
from harborco.trials.tags.markup import has_prose

_OBJECT_START = re.compile(r"""\{\s*+(?:["']|\w++\s*+:)""")
_JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[{}]', re.DOTALL)
_LEADING_REASONING = re.compile(r"\s*+<(think|thinking|thought|reasoning|scratchpad)>.*?</\1>", re.I | re.DOTALL)


def last_json(text: str, finished: bool = True) -> dict[str, Any] | None:
    """The last JSON object outside private blocks. If that one is broken or cut off, None: never an earlier one."""
    return split_json(text, finished)[0]


def split_json(text: str, finished: bool = True) -> tuple[dict[str, Any] | None, dict[str, str]]:
    """`last_json`, and the private blocks around it by name."""
    # Objects are set aside first, because a tag inside one of their strings is no tag of the reply.
    objects: list[str] = []
    pieces: list[str] = []
    text, position = text.replace("\0", ""), 0
    for start, end in _object_spans(text):
        pieces += [text[position:start], f"\0{len(objects)}\0"]
        objects.append(text[start:end])
        position = end
    rest, notes = remove_private("".join([*pieces, text[position:]]), finished)
    notes = {name: re.sub(r"\0(\d+)\0", lambda mark: objects[int(mark[1])], note) for name, note in notes.items()}
    visible = rest.rsplit("\0", 2)
    if len(visible) < 3 or (not finished and has_prose(visible[2])):
        return None, notes
    try:
        return json.loads(objects[int(visible[1])], strict=False), notes
    except (ValueError, RecursionError):
        return None, notes


def _object_spans(text: str) -> Iterator[tuple[int, int]]:
    reasoning = _LEADING_REASONING.match(text)
    position = reasoning.end() if reasoning else 0
    while start := _OBJECT_START.search(text, position):
        depth, position = 0, len(text)
        for token in _JSON_TOKEN.finditer(text, start.start()):
            depth += {"{": 1, "}": -1}.get(token[0], 0)
            if depth == 0:
                position = token.end()
                break
        yield start.start(), position
