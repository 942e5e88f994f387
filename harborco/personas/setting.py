"""What a study's `persona:` value says, before any inventory is consulted."""

import re
from collections.abc import Mapping
from typing import Annotated, NamedTuple

from pydantic import BeforeValidator

from harborco.errors import InputError, suggest
from harborco.personas.items import trait_key

_FORMS = "Write none, population, or TRAIT:LEVEL as in agreeableness:low, and join several traits with +."


def as_text(setting: object) -> str:
    """A mapping of trait to level is another way to write `trait:level+trait:level`."""
    if isinstance(setting, Mapping):
        return "+".join(f"{trait}:{level}" for trait, level in setting.items()) or "none"
    if setting is None or setting is False:
        return "none"
    if isinstance(setting, list | tuple):
        raise InputError("a list is not one persona. Put it under `factors` to compare them, or join traits with +.")
    return str(setting)


PersonaSetting = Annotated[str, BeforeValidator(as_text)]


class Wish(NamedTuple):
    population: bool
    levels: dict[str, str]
    """By trait: `low`, `high` or what should be a number."""


def parse_setting(setting: object) -> Wish | None:
    text = as_text(setting).strip().casefold()
    if text == "none":
        return None
    parts = [part.strip() for part in re.split(r"[+;]|,(?!\d)", text)]
    levels: dict[str, str] = {}
    for part in parts:
        if part == "population":
            continue
        name, _, level = part.replace("=", ":").partition(":")
        if not (trait := trait_key(name)) or not level.strip():
            near = suggest(part, ("none", "population"))
            raise InputError(f'"{part}" is not a persona. {near if near.endswith("?") else _FORMS}')
        if trait in levels:
            raise InputError(f'"{trait}" is set twice in "{text}". Keep one.')
        levels[trait] = level.strip()
    return Wish("population" in parts, levels)
