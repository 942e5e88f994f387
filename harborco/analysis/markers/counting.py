"""Counts a lexicon's categories in tens of millions of words.

Python code looks at each distinct word once, and array operations do the rest.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.sparse import csr_array

from harborco.analysis.markers.lexicon import BREAK, Entry, Lexicon, tokens

Integers = NDArray[np.integer[Any]]
_BREAK, _UNLISTED = 0, 1


class WordCounter:
    """Counts words by category, for one lexicon.

    Words that match the same patterns are alike to the lexicon, so they share one small number, called their type. Each
    entry of the lexicon has a row in a matrix that says which categories it counts toward. Counting finds the row of
    each word, and adds up the rows of each text.
    """

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._rows = {entry: row for row, entry in enumerate(lexicon.entries, start=2)}
        self._contexts = {self._rows[entry]: words for entry, words in lexicon.contexts.items()}
        columns = {name: column for column, name in enumerate(lexicon.categories, start=1)}
        # The first two rows are for breaks and unlisted words. The first column counts all words.
        self._categories_by_row = np.zeros((len(self._rows) + 2, len(columns) + 1), dtype=np.int32)
        self._categories_by_row[_UNLISTED:, 0] = 1
        for entry, row in self._rows.items():
            self._categories_by_row[row, [columns[name] for name in lexicon.entries[entry]]] = 1
        self._types: dict[tuple[str, ...], int] = {(BREAK,): _BREAK}
        self._type_rows, self._type_starts_phrase = [_BREAK], [False]
        self._chunks: dict[str, list[int]] = {}
        self._extend_cached = lru_cache(maxsize=2**18)(self._extend_phrases)

    def count(self, texts: Sequence[str]) -> Integers:
        """Return a row for each text, with its number of words and then its number in each category."""
        types, starts = self._read(texts)
        rows = np.array(self._type_rows, dtype=np.int32).take(types)
        self._mark_phrases(types, rows)
        uses = csr_array(
            (np.ones(len(rows), dtype=np.int32), rows, starts), shape=(len(texts), len(self._categories_by_row))
        )
        counts: Integers = (uses @ csr_array(self._categories_by_row)).toarray()
        return counts

    def _read(self, texts: Sequence[str]) -> tuple[Integers, Integers]:
        """Return the types of all the texts' tokens in one array, and the position at which each text starts.

        A full stop is added to each text, so that no phrase runs on into the next.
        """
        closed = pa.array([f"{text} .".encode(errors="replace") for text in texts], pa.large_binary())
        split = pc.ascii_split_whitespace(closed.view(pa.large_string()))
        chunks = split.flatten().dictionary_encode()
        known = self._chunks
        meanings = [known.get(chunk) or self._learn(chunk) for chunk in chunks.dictionary.to_pylist()]
        types = pa.array(meanings, pa.list_(pa.int32())).take(chunks.indices)
        return types.flatten().to_numpy(), types.offsets.to_numpy().take(split.offsets.to_numpy())

    def _learn(self, chunk: str) -> list[int]:
        """Return and remember the types of the tokens in a chunk, which is a run of text without white space."""
        self._chunks[chunk] = [self._type(token) for token in tokens(chunk)]
        return self._chunks[chunk]

    def _type(self, token: str) -> int:
        """Return a token's type, which is a new one if no earlier token matched the same patterns."""
        patterns = (BREAK,) if token == BREAK else tuple(self.lexicon.patterns(token))
        if patterns not in self._types:
            entries = [(pattern,) for pattern in patterns]
            self._types[patterns] = len(self._types)
            self._type_rows.append(self._row(entries) or _UNLISTED)
            self._type_starts_phrase.append(not self.lexicon.openings.isdisjoint(entries))
        return self._types[patterns]

    def _row(self, candidates: Sequence[Entry]) -> int:
        """Return the row of the most specific candidate that is in the lexicon, or 0 if none is."""
        best = self.lexicon.best(candidates)
        return self._rows[best] if best else 0

    def _mark_phrases(self, types: Integers, rows: Integers) -> None:
        """Change `rows` so that the words of each phrase have that phrase's row.

        Of two that overlap, the first wins.
        """
        lengths, phrases = self._phrases(types)
        starts, end = np.flatnonzero(lengths), 0
        for start, length, row in zip(starts.tolist(), lengths[starts].tolist(), phrases[starts].tolist(), strict=True):
            if start >= end:
                end = start + length
                first_counted = start + self._contexts.get(row, 0)
                rows[first_counted:end] = row

    def _phrases(self, types: Integers) -> tuple[Integers, Integers]:
        """Return, for each position, the length and the row of the longest phrase that starts there.

        All the possible phrases are extended together, one word at a time, until none can go on.
        """
        lengths, phrases = np.zeros((2, len(types)), dtype=np.int32)
        patterns = list(self._types)
        starts = np.flatnonzero(np.array(self._type_starts_phrase).take(types))
        states = types[starts].astype(np.int64)
        beginnings: list[tuple[Entry, ...]] = [tuple((pattern,) for pattern in each) for each in patterns]
        length = 1
        while len(starts):
            states, steps = pd.factorize(states * len(patterns) + types[starts + length])
            length += 1
            pairs = zip(*(part.tolist() for part in np.divmod(steps, len(patterns))), strict=True)
            extended = [self._extend_cached(beginnings[state], patterns[following]) for state, following in pairs]
            rows = np.array([row for row, _ in extended])[states]
            hits = np.flatnonzero(rows)
            lengths[starts[hits]], phrases[starts[hits]] = length, rows[hits]
            beginnings = [openings for _, openings in extended]
            alive = np.array([bool(each) for each in beginnings])[states]
            starts, states = starts[alive], states[alive]
        return lengths, phrases

    def _extend_phrases(
        self, beginnings: tuple[Entry, ...], patterns: tuple[str, ...]
    ) -> tuple[int, tuple[Entry, ...]]:
        """Add a word that matches `patterns` to the beginnings of phrases.

        Return the row of the phrase that ends with this word, or 0, and the beginnings that can still go on.
        """
        longer = [(*words, pattern) for words in beginnings for pattern in patterns]
        return self._row(longer), tuple(words for words in longer if words in self.lexicon.openings)
