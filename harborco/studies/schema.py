"""A JSON Schema of study files, for completion in editors."""

from typing import Any

from pydantic.json_schema import models_json_schema

from harborco.files.document import Schema
from harborco.llm.connection import Connection
from harborco.studies.study import Design
from harborco.trials.kind import KINDS, kind_named


def study_schema() -> dict[str, Any]:
    """It offers the settings of every kind. Which of them fit together is checked when the study is run."""
    models: list[type[Schema]] = [*(kind_named(name).settings for name in reversed(KINDS)), Connection, Design]
    references, root = models_json_schema([(model, "validation") for model in models])
    definitions = root["$defs"]
    *parts, design = (definitions[references[model, "validation"]["$ref"].rpartition("/")[2]] for model in models)
    settings = {name: schema for part in parts for name, schema in part["properties"].items()}
    for grid in (design, definitions["Grid"]):
        grid["properties"] = settings | grid["properties"] | {"kind": {"enum": list(KINDS)}}
    # Shorthands: a bare name for a mapping, one address for a list, one level for a list of levels.
    for name in ("GameSource", "SeatSettings"):
        definitions[name]["type"] = ["object", "string"]
    definitions["Connection"]["properties"]["base_url"]["type"] = ["array", "string"]
    for selector in (design["properties"]["pools"]["additionalProperties"], *_exclusions(design, definitions["Grid"])):
        selector.pop("additionalProperties", None)
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **design, "title": "Harborco study", **root}


def _exclusions(*grids: dict[str, Any]) -> list[dict[str, Any]]:
    return [grid["properties"]["exclude"]["items"] for grid in grids]
