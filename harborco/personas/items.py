"""Statements, the traits that they measure, and the scale on which they are answered."""

from collections.abc import Iterable

from harborco.files.document import Schema
from harborco.files.sheets import column_name

SCALE = (
    "Strongly disagree",
    "Disagree",
    "Slightly disagree",
    "Neither agree nor disagree",
    "Slightly agree",
    "Agree",
    "Strongly agree",
)
POINTS = len(SCALE)

_SYNONYMS = {
    "e": "extraversion",
    "extroversion": "extraversion",
    "a": "agreeableness",
    "c": "conscientiousness",
    "n": "negative_emotionality",
    "neuroticism": "negative_emotionality",
    "o": "open_mindedness",
    "openness": "open_mindedness",
    "openness_to_experience": "open_mindedness",
    "openmindedness": "open_mindedness",
}


def trait_key(name: str) -> str:
    """One spelling for each trait, so that inventories that name the Big Five differently can be compared."""
    return _SYNONYMS.get(key := column_name(name), key)


class InventoryItem(Schema):
    number: int
    statement: str
    """A whole sentence, without its full stop."""
    domain: str
    facet: str = ""
    reverse: bool = False

    def keyed(self, answer: int) -> int:
        """An answer as a score on the item's trait. It also turns a score back into an answer."""
        return POINTS + 1 - answer if self.reverse else answer


def by_trait(items: Iterable[InventoryItem]) -> dict[str, list[InventoryItem]]:
    """The items of each domain, and then of each facet."""
    domains: dict[str, list[InventoryItem]] = {}
    facets: dict[str, list[InventoryItem]] = {}
    for item in items:
        domains.setdefault(item.domain, []).append(item)
        if item.facet:
            facets.setdefault(item.facet, []).append(item)
    return domains | facets
