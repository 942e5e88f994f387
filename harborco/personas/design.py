"""From a `persona:` setting to the questionnaire answers that a model is given as its own."""

import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from harborco.errors import InputError, unknown
from harborco.files.document import Schema
from harborco.files.sheets import read_number
from harborco.personas.inventory import Inventory
from harborco.personas.items import POINTS, SCALE, InventoryItem, by_trait
from harborco.personas.sampling import Norms, draw_scores, published_norms
from harborco.personas.setting import PersonaSetting, parse_setting

__all__ = ["LEVELS", "WORDING", "Persona", "PersonaDesign", "PersonaSetting", "design_persona"]

LEVELS = {"low": (1, 2), "high": (6, 7)}

WORDING = """\
Personality is often described by five broad traits, the Big Five: extraversion, agreeableness, conscientiousness, \
neuroticism and openness. They show in how a person behaves, thinks and deals with other people. They shape how a \
person decides and acts in a negotiation, and also their language, preferences and strategic choices. Your own \
personality is given by these answers, which you gave to a questionnaire:

{% for item in answers %}
- {{ item.statement }}: {{ item.answer }}
{% endfor %}

Be this person in all that follows."""


@dataclass(frozen=True, slots=True)
class Persona:
    targets: Mapping[str, float]
    """The keyed mean of each trait's answers."""
    answers: Sequence[tuple[InventoryItem, int]]
    """In the order shown, from 1 (strongly disagree) to 7."""

    def record(self) -> dict[str, Any]:
        return {"targets": dict(self.targets), "answers": [[item.number, answer] for item, answer in self.answers]}

    def variables(self) -> dict[str, Any]:
        """What the wording of the system prompt may use."""
        answers = [
            {"statement": item.statement, "answer": SCALE[answer - 1], "number": answer}
            for item, answer in self.answers
        ]
        traits = [{"name": trait.replace("_", " "), "target": f"{mean:.3g}"} for trait, mean in self.targets.items()]
        return {"answers": answers, "traits": traits}


class PersonaDesign(Schema):
    """All that affects the draw of a persona."""

    inventory: str
    """The source of the statements."""
    items: tuple[InventoryItem, ...]
    """Those that are shown."""
    totals: dict[str, tuple[int, ...]] = {}
    """By trait, the sums of keyed answers from which one is drawn. Sums are exact where means are not."""
    population: Norms | None = None
    """Gives the domains that `totals` leaves open."""

    def label(self) -> str:
        """The setting in its one spelling, such as `agreeableness:low`."""
        scales = by_trait(self.items)
        levels = [f"{trait}:{_level(totals, len(scales[trait]))}" for trait, totals in self.totals.items()]
        return "+".join(["population", *levels] if self.population else levels)

    def draw(self, rng: random.Random) -> Persona:
        scales = by_trait(self.items)
        totals = {trait: rng.choice(choices) for trait, choices in self.totals.items()}
        if self.population:
            given = {trait: total / len(scales[trait]) for trait, total in totals.items()}
            profile = self.population.draw(rng, given)
            totals = {domain: round(profile[domain] * len(scales[domain])) for domain in self.population.domains}
        answers = []
        for trait, total in totals.items():
            free, facets = _split(trait, scales, totals)
            scores = draw_scores(len(free), total - sum(totals[facet] for facet in facets), rng)
            answers += [(item, item.keyed(score)) for item, score in zip(free, scores, strict=True)]
        rng.shuffle(answers)
        return Persona({trait: total / len(scales[trait]) for trait, total in totals.items()}, answers)


def design_persona(setting: object, inventory: Inventory) -> PersonaDesign | None:
    """None if the setting asks for no persona."""
    if (wish := parse_setting(setting)) is None:
        return None
    scales = by_trait(inventory.items)
    for trait in wish.levels:
        if trait not in scales:
            raise unknown("trait", trait, scales)
    totals = {trait: _totals(trait, wish.levels[trait], len(scales[trait])) for trait in sorted(wish.levels)}
    for trait in totals:
        _check_facets(trait, scales, totals)
    norms = published_norms() if wish.population else None
    if norms:
        _check_population(norms, scales, totals)
    traits = norms.domains if norms else totals
    shown = tuple(item for item in inventory.items if item.domain in traits or item.facet in traits)
    return PersonaDesign(inventory=inventory.source, items=shown, totals=totals, population=norms)


def _totals(trait: str, level: str, count: int) -> tuple[int, ...]:
    if level in LEVELS:
        return tuple(target * count for target in LEVELS[level])
    try:
        target = read_number(level)
    except InputError:
        raise InputError(f'{trait} cannot be "{level}". Write low, high or a number from 1 to {POINTS}.') from None
    if not 1 <= target <= POINTS:
        raise InputError(f"the target {level} for {trait} is outside the scale, which runs from 1 to {POINTS}")
    total = round(target * count)
    if abs(total / count - target) > 0.00501:  # 5.33 stands for 5 1/3
        below, above = (f"{step(target * count) / count:.3g}" for step in (math.floor, math.ceil))
        raise InputError(f"no {count} whole answers have a mean of {level} for {trait}. Use {below} or {above}.")
    return (total,)


def _level(totals: tuple[int, ...], count: int) -> str:
    names = {tuple(target * count for target in targets): name for name, targets in LEVELS.items()}
    return names.get(totals) or f"{totals[0] / count:.3g}"


def _split(
    trait: str, scales: Mapping[str, list[InventoryItem]], targeted: Mapping[str, object]
) -> tuple[list[InventoryItem], list[str]]:
    """A trait's facets that have targets of their own, after its items that are in none of them."""
    facets = [facet for facet in targeted if facet != trait and scales[facet][0].domain == trait]
    return [item for item in scales[trait] if item.facet not in facets], facets


def _check_facets(trait: str, scales: Mapping[str, list[InventoryItem]], totals: Mapping[str, tuple[int, ...]]) -> None:
    """Whatever is drawn for a domain and its facets, the domain's other items must be able to make up the rest."""
    free, facets = _split(trait, scales, totals)
    least = sum(max(totals[facet]) for facet in facets) + len(free)
    most = sum(min(totals[facet]) for facet in facets) + len(free) * POINTS
    count = len(scales[trait])
    for total in totals[trait]:
        if not least <= total <= most:
            reach = " to ".join(dict.fromkeys(f"{end / count:.3g}" for end in (least, most)))
            advice = f"Use {reach}" if least <= most else "Remove its level"
            raise InputError(
                f"no answers can give {trait} a mean of {total / count:.3g} with the levels set for "
                f"{' and '.join(facets)}, which it includes. {advice}."
            )


def _check_population(norms: Norms, scales: Mapping[str, list[InventoryItem]], totals: Mapping[str, object]) -> None:
    if missing := [domain for domain in norms.domains if domain not in scales]:
        raise InputError(f"population needs all of the Big Five, and this inventory has no {', '.join(missing)}")
    if others := [trait for trait in totals if trait not in norms.domains]:
        raise InputError(f'population has norms for the five domains only, so it cannot be combined with "{others[0]}"')
