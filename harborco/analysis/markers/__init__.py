"""Measures the linguistic markers of texts: the share of words in each category of a lexicon, and sentiment."""

from collections.abc import Iterable, Iterator
from math import nan, sqrt

import numpy as np
import pandas as pd

from harborco.analysis.markers.lexicon import Lexicon, straighten
from harborco.analysis.markers.loading import load_lexicon

__all__ = ["Lexicon", "count_markers", "load_lexicon", "valence"]

BATCH_CHARACTERS = 8_000_000
VALENCE_WORDS = 500
"""VADER's time grows with the square of a text's length, so a longer text is scored in pieces."""


def count_markers(texts: Iterable[str], lexicon: Lexicon | None = None) -> pd.DataFrame:
    """Return a row for each text, with its number of `words` and each category's share of them in %.

    The shares of a text without words are NaN. Texts are read a batch at a time, so they can come from a generator. If
    they are a series, the result has its index.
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
    """Yield lists of about `BATCH_CHARACTERS` characters. A missing text becomes an empty string."""
    batch: list[str] = []
    size = 0
    for text in texts:
        batch.append(text if isinstance(text, str) else "")
        size += len(batch[-1])
        if size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def valence(texts: Iterable[str]) -> list[float]:
    """Return VADER's compound sentiment score for each text, from -1 to 1, or NaN for an empty text.

    Long texts tend to score near -1 or 1.
    """
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    vader = SentimentIntensityAnalyzer()

    def compound(text: str) -> float:
        words = straighten(text).split()
        pieces = (" ".join(words[start : start + VALENCE_WORDS]) for start in range(0, len(words), VALENCE_WORDS))
        scores = [vader.polarity_scores(piece)["compound"] for piece in pieces]
        if not scores:
            return nan
        return _combine_scores(scores) if len(scores) > 1 else scores[0]

    return list(map(compound, texts))


def _combine_scores(scores: list[float]) -> float:
    """Return the compound score of a whole text, given those of its pieces.

    A compound score is a sum that was squeezed between -1 and 1. This undoes that, adds the sums and squeezes the
    total.
    """
    total = sum(score / sqrt(max(1 - score**2, 1e-5)) for score in scores)
    return round(total / sqrt(total**2 + 1), 4)
