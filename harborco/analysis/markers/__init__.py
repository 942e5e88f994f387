"""Linguistic markers of texts: the share of words in each category of a lexicon, and valence."""

from collections.abc import Iterable, Iterator
from math import nan, sqrt

import numpy as np
import pandas as pd

from harborco.analysis.markers.files import load_lexicon
from harborco.analysis.markers.lexicon import Lexicon, straighten

__all__ = ["Lexicon", "count_markers", "load_lexicon", "valence"]

BATCH_CHARACTERS = 8_000_000
VALENCE_WORDS = 500
"""VADER's time grows with the square of a text's length, so a longer text is scored in pieces."""


def count_markers(texts: Iterable[str], lexicon: Lexicon | None = None) -> pd.DataFrame:
    """A row for each text, in order: `words`, and each category's share of them in % (NaN without any words).

    Texts are taken a batch at a time, so they can come from a generator. A series keeps its index.
    """
    from harborco.analysis.markers.counting import WordCounter

    counter = WordCounter(lexicon or load_lexicon())
    categories = list(counter.lexicon.categories)
    counts = np.vstack([np.empty((0, 1 + len(categories)), dtype=int), *map(counter.count, _batches(texts))])
    words = counts[:, :1]
    frame = pd.DataFrame(100 * counts[:, 1:] / np.where(words, words, nan), columns=categories)
    frame.insert(0, "words", words[:, 0])
    return frame.set_axis(texts.index) if isinstance(texts, pd.Series) else frame


def _batches(texts: Iterable[object]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for text in texts:
        batch.append(text if isinstance(text, str) else "")
        if (size := size + len(batch[-1])) >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def valence(texts: Iterable[str]) -> list[float]:
    """VADER's compound score, from -1 to 1, and NaN for an empty text. Long texts saturate it."""
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    vader = SentimentIntensityAnalyzer()

    def compound(text: str) -> float:
        words = straighten(text).split()
        pieces = (" ".join(words[start : start + VALENCE_WORDS]) for start in range(0, len(words), VALENCE_WORDS))
        scores = [vader.polarity_scores(piece)["compound"] for piece in pieces]
        return _joined(scores) if len(scores) > 1 else next(iter(scores), nan)

    return list(map(compound, texts))


def _joined(scores: list[float]) -> float:
    """A compound score is a sum that was squeezed into -1 to 1. This undoes that, adds the sums, and squeezes them."""
    total = sum(score / sqrt(max(1 - score**2, 1e-5)) for score in scores)
    return round(total / sqrt(total**2 + 1), 4)
