"""JSON Schemas for replies."""

from typing import Any


def strict_object(fields: dict[str, Any]) -> dict[str, Any]:
    """In the subset that services enforce: every field is required, and no other is allowed."""
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
