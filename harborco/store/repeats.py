"""Long prompts in the journal. Each holds the talks so far, so whole they would grow with the square of those."""

from collections.abc import Hashable

LONG = 8000
"""Characters. A shorter text is stored as it is."""
_BREAK = "\n\n"

Packed = str | list[str | list[int]]
"""A text, or its paragraphs. There, `[start, stop]` stands for those paragraphs of the earlier text."""


class EarlierTexts:
    """Follows one trial's messages in the order of the journal. A text may refer to the last long one of its thread."""

    def __init__(self, latest: dict[Hashable, list[str]] | None = None) -> None:
        self._latest = latest or {}

    def copy(self) -> "EarlierTexts":
        return EarlierTexts(dict(self._latest))

    def pack(self, thread: Hashable, text: str) -> Packed:
        if len(text) < LONG:
            return text
        earlier, self._latest[thread] = self._latest.get(thread, []), text.split(_BREAK)
        places = {paragraph: place for place, paragraph in reversed(list(enumerate(earlier)))}
        pieces: list[str | list[int]] = []
        for paragraph in self._latest[thread]:
            run = pieces[-1] if pieces else ""
            if isinstance(run, list) and earlier[run[1] : run[1] + 1] == [paragraph]:
                run[1] += 1
            else:
                pieces.append([places[paragraph], places[paragraph] + 1] if paragraph in places else paragraph)
        return pieces

    def unpack(self, thread: Hashable, packed: Packed) -> str:
        if isinstance(packed, str):
            return packed
        earlier = self._latest.get(thread, [])
        runs = ([piece] if isinstance(piece, str) else earlier[piece[0] : piece[1]] for piece in packed)
        self._latest[thread] = [paragraph for run in runs for paragraph in run]
        return _BREAK.join(self._latest[thread])
