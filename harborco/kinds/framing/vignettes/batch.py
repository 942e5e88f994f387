"""One batch of one cell's stories: what it is made from, and how it is stored."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from harborco.kinds.framing.matrix import Matrix
from harborco.kinds.framing.story import TEMPLATES, Story
from harborco.kinds.framing.vignettes.screening import Verdict
from harborco.llm.messages import Model
from harborco.store.layout import Result
from harborco.trials.kind import Setup


class BatchSetup(Setup):
    """What one cell's stories are written from. Each repeat of it is the cell's next batch."""

    frame: dict[str, str]
    """The level of each factor, in words."""
    matrix: Matrix
    size: int
    writer: Model | None = None
    """The model that writes the stories, or None if they are filled in from templates."""
    checker: Model | None = None
    tries: int = 1
    reasks: int = 0
    structured: bool = False
    wording: dict[str, str] = {}
    seed: int = 0
    """Shuffles the templates' stories. It is in the setup, since all of a cell's batches need the same order."""

    @property
    def source(self) -> str:
        return self.writer.agent if self.writer else TEMPLATES


class Draft(NamedTuple):
    """A story as the writer offered it, with its verdict. `story` is None if a part was missing."""

    story: Story | None
    summary: str
    verdict: Verdict
    turn: int = 0
    """The number of the writing call that it came from."""


def store_batch(result: Result, drafts: list[Draft], wanted: int) -> None:
    verdicts = [draft.verdict for draft in drafts]
    result.record |= {"wanted": wanted, "verdicts": verdicts}
    result.texts["drafts"] = [draft._asdict() | {"story": draft.story and draft.story.model_dump()} for draft in drafts]


def drafts_in(texts: Mapping[str, Any]) -> list[Draft]:
    return [Draft(**draft | {"story": draft["story"] and Story(**draft["story"])}) for draft in texts.get("drafts", ())]


def accepted_in(texts: Mapping[str, Any]) -> list[tuple[Story, str]]:
    """Return each accepted story of a stored batch, with its summary."""
    return [(draft.story, draft.summary) for draft in drafts_in(texts) if draft.story and draft.verdict == "accepted"]


def shortfall(record: Mapping[str, Any]) -> int:
    """Return how many accepted stories a stored batch lacks."""
    return int(record["wanted"] - record["verdicts"].count("accepted")) if record else 0
