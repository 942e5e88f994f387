"""Counting categories in tens of millions of words. Python sees each distinct word once, and arrays do the rest."""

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
    """Words that match the same patterns are alike to a lexicon, and share one small number: their type."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._rows = {entry: row for row, entry in enumerate(lexicon.entries, start=2)}
        self._contexts = {self._rows[entry]: words for entry, words in lexicon.contexts.items()}
        columns = {name: column for column, name in enumerate(lexicon.categories, start=1)}
        # A row for each entry, after those of breaks and unlisted words. The first column counts words.
        self._table = np.zeros((len(self._rows) + 2, len(columns) + 1), dtype=np.int32)
        self._table[_UNLISTED:, 0] = 1
        for entry, row in self._rows.items():
            self._table[row, [columns[name] for name in lexicon.entries[entry]]] = 1
        self._types: dict[tuple[str, ...], int] = {(BREAK,): _BREAK}
        self._type_rows, self._type_opens = [_BREAK], [False]
        self._chunks: dict[str, list[int]] = {}
        self._grow = lru_cache(maxsize=2**18)(self._grown)

    def count(self, texts: Sequence[str]) -> Integers:
        """A row for each text: its number of words, and then that of each category."""
        types, starts = self._read(texts)
        rows = np.array(self._type_rows, dtype=np.int32).take(types)
        self._mark_phrases(types, rows)
        uses = csr_array((np.ones(len(rows), dtype=np.int32), rows, starts), shape=(len(texts), len(self._table)))
        counts: Integers = (uses @ csr_array(self._table)).toarray()
        return counts

    def _read(self, texts: Sequence[str]) -> tuple[Integers, Integers]:
        """The types of all tokens in a row, and where each text starts. Each text ends in a break."""
        closed = pa.array([f"{text} .".encode(errors="replace") for text in texts], pa.large_binary())
        split = pc.ascii_split_whitespace(closed.view(pa.large_string()))
        chunks = split.flatten().dictionary_encode()
        known = self._chunks
        meanings = [known.get(chunk) or self._learn(chunk) for chunk in chunks.dictionary.to_pylist()]
        types = pa.array(meanings, pa.list_(pa.int32())).take(chunks.indices)
        return types.flatten().to_numpy(), types.offsets.to_numpy().take(split.offsets.to_numpy())

    def _learn(self, chunk: str) -> list[int]:
        self._chunks[chunk] = [self._type(token) for token in tokens(chunk)]
        return self._chunks[chunk]

    def _type(self, token: str) -> int:
        patterns = (BREAK,) if token == BREAK else tuple(self.lexicon.patterns(token))
        if patterns not in self._types:
            entries = [(pattern,) for pattern in patterns]
            self._types[patterns] = len(self._types)
            self._type_rows.append(self._row(entries) or _UNLISTED)
            self._type_opens.append(not self.lexicon.openings.isdisjoint(entries))
        return self._types[patterns]

    def _row(self, candidates: Sequence[Entry]) -> int:
        return self._rows[best] if (best := self.lexicon.best(candidates)) else 0

    def _mark_phrases(self, types: Integers, rows: Integers) -> None:
        """From left to right, give each word of the longest phrase that phrase's row."""
        lengths, phrases = self._phrases(types)
        starts, end = np.flatnonzero(lengths), 0
        for start, length, row in zip(starts.tolist(), lengths[starts].tolist(), phrases[starts].tolist(), strict=True):
            if start >= end:
                rows[start + self._contexts.get(row, 0) : (end := start + length)] = row

    def _phrases(self, types: Integers) -> tuple[Integers, Integers]:
        """At each position, the length and row of the longest phrase that starts there. All grow a word at a time."""
        lengths, phrases = np.zeros((2, len(types)), dtype=np.int32)
        patterns = list(self._types)
        starts = np.flatnonzero(np.array(self._type_opens).take(types))
        states = types[starts].astype(np.int64)
        beginnings: list[tuple[Entry, ...]] = [tuple((pattern,) for pattern in each) for each in patterns]
        length = 1
        while len(starts):
            states, steps = pd.factorize(states * len(patterns) + types[starts + length])
            length += 1
            pairs = zip(*(part.tolist() for part in np.divmod(steps, len(patterns))), strict=True)
            grown = [self._grow(beginnings[state], patterns[following]) for state, following in pairs]
            rows = np.array([row for row, _ in grown])[states]
            hits = np.flatnonzero(rows)
            lengths[starts[hits]], phrases[starts[hits]] = length, rows[hits]
            beginnings = [openings for _, openings in grown]
            alive = np.array([bool(each) for each in beginnings])[states]
            starts, states = starts[alive], states[alive]
        return lengths, phrases

    def _grown(self, beginnings: tuple[Entry, ...], patterns: tuple[str, ...]) -> tuple[int, tuple[Entry, ...]]:
        """With one more word: the row of the phrase that ends there, and the phrases that may go on."""
        longer = [(*words, pattern) for words in beginnings for pattern in patterns]
        return self._row(longer), tuple(words for words in longer if words in self.lexicon.openings)
