"""Builds the JSON Schema of game files, from which editors offer completion."""

from typing import Any

from harborco.games.game import Game

_MAPPINGS = ("Issue", "Party", "Rules", "Range", "Split")
_AMOUNT = {"anyOf": [{"type": "number"}, {"type": "string", "pattern": "[0-9]"}]}
"""A number, which can be written with its unit, as in `"$8,450"`."""


def game_schema() -> dict[str, Any]:
    """Return the schema. A file that `extends` another may leave out anything, and remove parts with `null`."""
    schema = Game.model_json_schema()
    definitions, properties = schema["$defs"], schema["properties"]
    required = {name: {"required": definitions[name].pop("required")} for name in _MAPPINGS}
    forms = {
        "properties": {"range": required["Range"], "split": required["Split"]},
        "oneOf": [{"required": [form]} for form in ("options", "range", "split")],
    }
    whole = {
        "required": schema.pop("required"),
        "properties": {
            "issues": {"additionalProperties": {"type": "object", **required["Issue"], **forms}},
            "parties": {"additionalProperties": {"type": "object", **required["Party"]}},
            "rules": required["Rules"],
            "draws": {"additionalProperties": {"type": "object"}},
        },
    }
    for part, name in (("issues", "Issue"), ("parties", "Party")):
        # Editors match patterns as JavaScript does, where \w would refuse ids that are not English.
        properties[part] = {"type": "object", "additionalProperties": {"$ref": f"#/$defs/{name}"}}
    for name in ("Issue", "Party", "Draw"):
        definitions[name]["type"] = ["object", "null"]
    _allow_short_forms({name: definition["properties"] for name, definition in definitions.items()})
    properties["extends"] = {"type": "string", "description": "A game that this file changes: a name or a path."}
    about = {"title": "Harborco game", "description": "A scorable negotiation game."}
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return dialect | schema | about | {"if": {"required": ["extends"]}, "else": whole}


def _allow_short_forms(fields: dict[str, dict[str, Any]]) -> None:
    """Widen each class's fields from what a validated game holds to what a file can say."""
    fields["Issue"]["options"]["items"] = {}
    fields["Rules"]["veto"]["type"] = ["array", "string"]
    for part, others in (("scores", [_AMOUNT, _mapping_to(_AMOUNT)]), ("motives", [_mapping_to({"type": "string"})])):
        by_issue = fields["Party"][part]["patternProperties"]
        by_issue |= {pattern: {"anyOf": [listed, *others]} for pattern, listed in by_issue.items()}
    for own in (fields["Range"], fields["Split"], fields["Draw"]):
        for name in own.keys() & {"start", "end", "step", "total"}:
            own[name] = {key: own[name][key] for key in ("description", "default") if own[name].get(key)} | _AMOUNT
    fields["Draw"]["one_of"]["items"] = _AMOUNT


def _mapping_to(values: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "additionalProperties": values}
