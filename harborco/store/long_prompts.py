"""Stores a long prompt as references to the paragraphs of an earlier one.

Each prompt holds the talks so far. If all were stored whole, the journal would grow with the square of their length.
"""

from collections.abc import Hashable

LONG = 8000
"""A text of fewer characters than this is stored as it is."""
_BREAK = "\n\n"

Packed = str | list[str | list[int]]
"""A whole text, or a list of paragraphs in which `[start, stop]` stands for that slice of the earlier text's."""


class PromptPacker:
    """Packs or unpacks the messages of one trial, which must be given in the order of the journal.

    A `series` names messages that resemble each other. A text may refer to the last long text of its series.
    """

    def __init__(self, latest: dict[Hashable, list[str]] | None = None) -> None:
        self._latest = latest or {}
        """The paragraphs of the last long text of each series."""

    def copy(self) -> "PromptPacker":
        return PromptPacker(dict(self._latest))

    def pack(self, series: Hashable, text: str) -> Packed:
        if len(text) < LONG:
            return text
        earlier = self._latest.get(series, [])
        first_place: dict[str, int] = {}
        for place, paragraph in enumerate(earlier):
            first_place.setdefault(paragraph, place)
        paragraphs = text.split(_BREAK)
        pieces: list[str | list[int]] = []
        for paragraph in paragraphs:
            last = pieces[-1] if pieces else None
            if isinstance(last, list) and last[1] < len(earlier) and earlier[last[1]] == paragraph:
                last[1] += 1  # The paragraph continues the slice before it.
            elif paragraph in first_place:
                pieces.append([first_place[paragraph], first_place[paragraph] + 1])
            else:
                pieces.append(paragraph)
        self._latest[series] = paragraphs
        return pieces

    def unpack(self, series: Hashable, packed: Packed) -> str:
        if isinstance(packed, str):
            return packed
        earlier = self._latest.get(series, [])
        paragraphs = []
        for piece in packed:
            if isinstance(piece, str):
                paragraphs.append(piece)
            else:
                start, stop = piece
                paragraphs += earlier[start:stop]
        self._latest[series] = paragraphs
        return _BREAK.join(paragraphs)
