"""The statements of a personality inventory, the traits that they measure, and the scale for answering them."""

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
    """Return a trait's standard spelling, so that inventories with other names for the Big Five can be compared."""
    key = column_name(name)
    return _SYNONYMS.get(key, key)


class InventoryItem(Schema):
    number: int
    statement: str
    """The statement as a whole sentence, without its full stop."""
    domain: str
    facet: str = ""
    reverse: bool = False
    """Whether agreeing with the statement means less of the trait."""

    def keyed(self, answer: int) -> int:
        """Turn an answer into a score on the item's trait, or a score back into an answer."""
        return POINTS + 1 - answer if self.reverse else answer


def by_trait(items: Iterable[InventoryItem]) -> dict[str, list[InventoryItem]]:
    """Return the items of each trait, with the domains first and then the facets."""
    domains: dict[str, list[InventoryItem]] = {}
    facets: dict[str, list[InventoryItem]] = {}
    for item in items:
        domains.setdefault(item.domain, []).append(item)
        if item.facet:
            facets.setdefault(item.facet, []).append(item)
    return domains | facets
