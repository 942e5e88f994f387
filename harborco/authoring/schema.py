"""Builds the JSON Schema of game files, from which editors offer completion."""

from typing import Any

from harborco.games.game import Game

_MAPPINGS = ("Issue", "Party", "Rules")


def game_schema() -> dict[str, Any]:
    """Return the schema. A file that `extends` another may leave out anything, and remove parts with `null`."""
    schema = Game.model_json_schema()
    definitions, properties = schema["$defs"], schema["properties"]
    required = {name: {"required": definitions[name].pop("required")} for name in _MAPPINGS}
    whole = {
        "required": schema.pop("required"),
        "properties": {
            "issues": {"additionalProperties": {"type": "object", **required["Issue"]}},
            "parties": {"additionalProperties": {"type": "object", **required["Party"]}},
            "rules": required["Rules"],
        },
    }
    for part, name in (("issues", "Issue"), ("parties", "Party")):
        # Editors match patterns as JavaScript does, where \w would refuse ids that are not English.
        properties[part] = {"type": "object", "additionalProperties": {"$ref": f"#/$defs/{name}"}}
        definitions[name]["type"] = ["object", "null"]
    definitions["Issue"]["properties"]["options"]["items"] = {}
    definitions["Rules"]["properties"]["veto"]["type"] = ["array", "string"]
    properties["extends"] = {"type": "string", "description": "A game that this file changes: a name or a path."}
    about = {"title": "Harborco game", "description": "A scorable negotiation game."}
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return dialect | schema | about | {"if": {"required": ["extends"]}, "else": whole}
