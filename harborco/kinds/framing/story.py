"""A story is kept in parts, so that the labels and the order of its two actions can each be swapped exactly."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal, NamedTuple, Self
from unicodedata import normalize

from pydantic import AfterValidator, Field, model_validator

from harborco.errors import InputError
from harborco.files.document import Schema
from harborco.files.yaml import yaml_beside
from harborco.kinds.framing.matrix import ACTIONS, OUTCOMES, Action, Matrix
from harborco.store.layout import Label, digest

Letter = Literal["A", "B"]
LETTERS: tuple[Letter, Letter] = ("A", "B")
TEMPLATES, USERS_FILE = "templates", "file"
"""The names of the sources of stories that are not a model."""


def _tidy(text: str) -> str:
    if not (tidy := "\n".join(normalize("NFC", text).replace("\xa0", " ").strip().splitlines())):
        raise InputError("is empty")
    return tidy


Part = Annotated[str, Field(max_length=20_000), AfterValidator(_tidy)]


class Story(Schema):
    you: Part
    """The character whose part the deciding model takes."""
    other: Part
    setting: Part
    cooperate: Part
    defect: Part
    both_cooperate: Part
    other_defects: Part
    you_defect: Part
    both_defect: Part

    @model_validator(mode="after")
    def _has_two_of_each(self) -> Self:
        if self.you == self.other or self.cooperate == self.defect:
            raise InputError("a story needs two different characters (you, other) and actions (cooperate, defect)")
        return self


class Presentation(NamedTuple):
    """How a story's two actions are labelled and ordered when it is shown."""

    label: Letter = "A"
    """The letter of the cooperative action."""
    position: Literal["first", "second"] = "first"
    """Where the cooperative action is described."""

    @property
    def letters(self) -> dict[Action, Letter]:
        """Each action's letter, in the order of presentation."""
        pairs = list(zip(ACTIONS, LETTERS if self.label == "A" else LETTERS[::-1], strict=True))
        return dict(pairs if self.position == "first" else pairs[::-1])

    def variables(self, story: Story) -> dict[str, Any]:
        """Return the variables that a prompt's wording may use. None of them says which action is cooperation."""
        letters = self.letters
        return {
            "setting": story.setting,
            "you": story.you,
            "other": story.other,
            "options": [{"letter": letter, "text": getattr(story, action)} for action, letter in letters.items()],
            "outcomes": [
                {"yours": letters[yours], "theirs": letters[theirs], "text": getattr(story, OUTCOMES[yours, theirs])}
                for yours in letters
                for theirs in letters
            ],
        }


@dataclass(frozen=True)
class Vignette:
    """A story with the game that it tells, and the levels of its factors."""

    story: Story
    matrix: Matrix
    source: str
    """The model that wrote it, or `templates`, or `file`."""
    factors: Mapping[str, Label]
    summary: str = ""

    @cached_property
    def id(self) -> str:
        return digest([self.story.model_dump(), self.matrix.model_dump()])


def default_wording() -> dict[str, str]:
    return yaml_beside(__file__, "wording.yaml")


_PLACEHOLDERS = {part: f"[{part}]" for part in Story.model_fields}


def stand_in(name: str = "") -> Story:
    """Return a story made of placeholders, for dry runs and previews before any story is written."""
    return Story(**_PLACEHOLDERS | {"setting": f"[setting {name}]" if name else "[setting]"})


def is_stand_in(story: Story) -> bool:
    return story.you == _PLACEHOLDERS["you"]
