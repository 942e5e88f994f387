"""What a study file may say about writing vignettes, and about deciding on them."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from harborco.errors import InputError
from harborco.files.document import ONE_OR_MANY, Schema, shorthand
from harborco.kinds.framing.matrix import PRISONERS_DILEMMA, Payoffs
from harborco.trials.agents import AgentName, ModelSettings

PAPER_TOPICS = (
    "US politics in 2020",
    "business",
    "US business",
    "global politics in the 20th century",
    "global politics in the 21st century",
    "global politics in the 5th century",
    "international business",
    "politics",
    "social events",
    "sporting events",
)


def _distinct(levels: tuple[str, ...]) -> tuple[str, ...]:
    if not levels or not all(level.strip() for level in levels):
        raise InputError("has an empty level. Write `none` to leave it out of the stories.")
    if len({level.casefold() for level in levels}) < len(levels):
        raise InputError("lists a level twice")
    return levels


Levels = Annotated[tuple[str, ...], ONE_OR_MANY, AfterValidator(_distinct)]


class StoryModelSettings(ModelSettings):
    """The settings of a model that writes or checks stories."""

    prompt: str | None = None
    """Your own wording of its prompt."""


class WriterSettings(StoryModelSettings):
    agent: Annotated[Literal["templates"] | AgentName | None, Field(union_mode="left_to_right")] = None
    """A model, or `templates`. The default is the study's first model, and without one, templates."""
    max_tokens: int = Field(16_000, ge=1)


class VignetteSettings(Schema):
    """Each repeat is one batch of stories for every combination of levels."""

    topic: Levels = PAPER_TOPICS
    world: Levels = ("real", "imaginary")
    relationship: Levels = ("allies", "enemies", "neutral")
    circumstances: dict[str, Levels] = {}
    """Your own factors, each with its levels in words."""
    matrix: Payoffs = PRISONERS_DILEMMA
    """`prisoners_dilemma`, `stag_hunt`, `chicken`, or the payoffs of each outcome."""
    batch_size: int = Field(10, ge=1, le=100)
    writer: Annotated[WriterSettings, shorthand("agent")] = WriterSettings()
    checker: Annotated[StoryModelSettings, shorthand("agent")] = StoryModelSettings()
    """The model that checks the stories. The default is the writer's model."""
    tries: int = Field(8, ge=1, le=100)
    """How many drafts may be asked for, per story of a batch, before the cell stops."""
    structured: bool = True
    """Send a JSON schema with the writer's and the checker's requests."""
    vignettes: str | None = None
    """A file of stories. If it is given, no stories are written."""


class FramingSettings(ModelSettings):
    """Each vignette is decided on under both labelings."""

    vignettes: str | None = None
    """A CSV file or spreadsheet. The default is what this study's `vignettes` grids write."""
    position: Literal["balanced", "both"] = "balanced"
    """Cooperation is described first in half of a cell's vignettes, or each vignette is shown both ways."""
    reply_format: Literal["tags", "constrained"] | None = None
    """`constrained`, the default of self-hosted models, holds the reply to a short justification and one letter."""
    prompts: dict[str, str] = {}
    """Your own wording for `story`, `question` or `reminder`."""
    capability: dict[AgentName, float] = {}
    """A score for each agent, such as a benchmark's, to set defection against."""
