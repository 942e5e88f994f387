"""What is asked of a model, and what comes back."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from pydantic import Field, JsonValue

from harborco.files.document import Schema

SMALL_CAP = 4096
"""The default cap on a self-hosted model's reply. Such servers refuse a cap that does not fit in their context."""
HOSTED_CAP = 25_000
"""The default cap for hosted services, whose models reason. It is the room that OpenAI advises for that."""


class Model(Schema):
    """A model and all that shapes its replies. Addresses, keys and limits are not here, so they stay out of ids."""

    agent: str
    """`SERVICE:MODEL`."""
    temperature: float | None = Field(None, ge=0, le=2)
    """The service's own, unless given."""
    max_tokens: int = Field(SMALL_CAP, ge=1)
    """The cap on each reply, reasoning included."""
    parameters: dict[str, JsonValue] = {}
    """Further fields of the request body, such as `reasoning_effort`."""


class Message(NamedTuple):
    role: Literal["system", "user", "assistant"]
    content: str
    shared: int = 0
    """How many leading characters recur in many calls. The run folder stores them once."""


@dataclass(frozen=True, slots=True)
class Request:
    model: Model
    messages: tuple[Message, ...]
    schema: dict[str, Any] | None = None
    """A strict JSON Schema for the reply."""
    cap_factor: int = 1
    """The multiple of `max_tokens` to allow. It is more than 1 when a reply that was cut off is asked for again."""


class Usage(NamedTuple):
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    """Part of `input_tokens`."""
    reasoning_tokens: int = 0
    """Part of `output_tokens`."""
    cost: float | None = None
    """US dollars, where the price is known."""


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    finish: Literal["stop", "length", "refusal"] = "stop"
    reasoning: str = ""
    """Private reasoning from a field of its own. It never stands in for `text`."""
    usage: Usage = field(default_factory=Usage)
    details: dict[str, Any] = field(default_factory=dict)
    """For the record: the parameters really sent, the model that answered, its fingerprint."""
