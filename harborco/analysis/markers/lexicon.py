"""A lexicon of words and phrases by category, and the rules by which a text's words match its entries."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase

Entry = tuple[str, ...]
"""A word or phrase of a lexicon, as one pattern for each word. `*` stands for any letters."""

BREAK = ""
"""The token for punctuation or a tag. It does not count as a word, and no phrase runs across it."""
_APOSTROPHES = str.maketrans(dict.fromkeys("’‘ʼ´", "'"))
_TOKEN = re.compile(r"</?\w+>|(\d+(?:[.,]\d+)+|[^\W_]+(?:'[^\W_]+)*)|[^\w\s*-]")
_ENTRY = re.compile(r"[\w*]+(?:['\s-][\w*]+)*")


def straighten(text: str) -> str:
    """Replace curly apostrophes, which models write, with the straight ones of word lists, and normalise the text."""
    return unicodedata.normalize("NFKC", text.translate(_APOSTROPHES))


def tokens(text: str) -> list[str]:
    """Split a text into lower-case words and breaks. Numbers and codes are words, and a hyphen separates words."""
    return _TOKEN.findall(straighten(text).casefold())


def parse_entry(term: str) -> Entry | None:
    """Return the entry for a dictionary's term, or None if the term is not made of words, like an emoticon."""
    plain = " ".join(straighten(term).casefold().split())
    entry = tuple(re.split(r"[\s_-]+", plain))
    return entry if _ENTRY.fullmatch(plain) and all(entry) and plain.strip("* ") else None


class Lexicon:
    """Words and phrases, each with its categories.

    A word of a text counts for one entry: the longest phrase, or else the word itself, or else the longest wildcard.
    """

    def __init__(
        self,
        description: str,
        categories: Sequence[str],
        entries: Mapping[Entry, Iterable[str]],
        skipped: int = 0,
        contexts: Mapping[Entry, int] = {},
    ) -> None:
        self.description = description
        """A phrase that says where the lexicon comes from, for a note or a methods paragraph."""
        self.categories = tuple(categories)
        self.entries = {entry: frozenset(names) for entry, names in entries.items()}
        self.skipped = skipped
        """How many of the file's terms were left out because they are not words or phrases."""
        self.contexts = contexts
        """For a phrase such as `(we) like*`, how many of its first words must be present but are not counted."""
        self.openings = {entry[:size] for entry in entries for size in range(1, len(entry))}
        """Every beginning of a phrase that is shorter than the phrase itself."""
        self._patterns = {pattern for entry in entries for pattern in entry}
        self._longest = max(map(len, self._patterns), default=0)
        self._irregular = sorted(pattern for pattern in self._patterns if "*" in pattern[:-1])

    def patterns(self, word: str) -> list[str]:
        """Return all the lexicon's patterns that match a word."""
        if word == BREAK:
            return []
        stems = (f"{word[:size]}*" for size in range(min(len(word), self._longest) + 1))
        found = [pattern for pattern in (word, *stems) if pattern in self._patterns]
        return found + [pattern for pattern in self._irregular if fnmatchcase(word, pattern)]

    def best(self, candidates: Iterable[Entry]) -> Entry | None:
        """Return the most specific candidate that is an entry of the lexicon, or None if none is."""
        known = (entry for entry in candidates if entry in self.entries)
        return min(known, key=_most_specific_first, default=None)


def _most_specific_first(entry: Entry) -> tuple[bool, int, Entry]:
    """Return a sort key that puts entries without a wildcard first, and then longer ones."""
    text = "".join(entry)
    return "*" in text, -len(text), entry
