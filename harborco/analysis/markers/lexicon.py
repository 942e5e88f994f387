"""Words and phrases by category, and how a text's words find them."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase

Entry = tuple[str, ...]
"""One pattern for each word of a phrase. `*` stands for any letters."""

BREAK = ""
"""Stands for punctuation or a tag: it is no word, and no phrase runs across it."""
_APOSTROPHES = str.maketrans(dict.fromkeys("’‘ʼ´", "'"))
_TOKEN = re.compile(r"</?\w+>|(\d+(?:[.,]\d+)+|[^\W_]+(?:'[^\W_]+)*)|[^\w\s*-]")
_ENTRY = re.compile(r"[\w*]+(?:['\s-][\w*]+)*")


def straighten(text: str) -> str:
    """Models write curly apostrophes, and word lists straight ones."""
    return unicodedata.normalize("NFKC", text.translate(_APOSTROPHES))


def tokens(text: str) -> list[str]:
    """Lower-case words and breaks. Numbers and option codes are words, and a hyphen parts words as a space does."""
    return _TOKEN.findall(straighten(text).casefold())


def parse_entry(term: str) -> Entry | None:
    """None for what is not made of words, such as an emoticon."""
    plain = " ".join(straighten(term).casefold().split())
    entry = tuple(re.split(r"[\s_-]+", plain))
    return entry if _ENTRY.fullmatch(plain) and all(entry) and plain.strip("* ") else None


class Lexicon:
    """Each word counts for one entry: the longest phrase, else the word itself, else the longest wildcard."""

    def __init__(
        self,
        description: str,
        categories: Sequence[str],
        entries: Mapping[Entry, Iterable[str]],
        skipped: int = 0,
        contexts: Mapping[Entry, int] = {},
    ) -> None:
        self.description = description
        """What it is, for a note or a methods paragraph."""
        self.categories = tuple(categories)
        self.entries = {entry: frozenset(names) for entry, names in entries.items()}
        self.skipped = skipped
        """How many of the file's entries are not words or phrases."""
        self.contexts = contexts
        """For some phrases, how many of the first words are only a condition for counting the rest."""
        self.openings = {entry[:size] for entry in entries for size in range(1, len(entry))}
        """The beginnings of phrases."""
        self._patterns = {pattern for entry in entries for pattern in entry}
        self._longest = max(map(len, self._patterns), default=0)
        self._irregular = sorted(pattern for pattern in self._patterns if "*" in pattern[:-1])

    def patterns(self, word: str) -> list[str]:
        """All that match a word."""
        if word == BREAK:
            return []
        stems = (f"{word[:size]}*" for size in range(min(len(word), self._longest) + 1))
        found = [pattern for pattern in (word, *stems) if pattern in self._patterns]
        return found + [pattern for pattern in self._irregular if fnmatchcase(word, pattern)]

    def best(self, candidates: Iterable[Entry]) -> Entry | None:
        """The most specific of those that are entries."""
        known = (entry for entry in candidates if entry in self.entries)
        return min(known, key=lambda entry: ("*" in (text := "".join(entry)), -len(text), entry), default=None)
