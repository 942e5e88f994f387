"""The trials that have people in them, and what a kind of study provides so that people can take part."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple, Protocol

from harborco.errors import HarborcoError, InputError
from harborco.store.layout import CallKey, Label, Result
from harborco.studies.plan import Trial
from harborco.trials.session import Session
from harborco.web.pages import Form, Page

Phase = Literal["queued", "playing", "paused", "failed", "over"]


class Refusal(HarborcoError):
    """An answer was not taken. The message is for the person who gave it."""


@dataclass(eq=False)
class PendingQuestion:
    """A question that a trial has put to a person, and is waiting to have answered."""

    key: CallKey
    question: Any
    answer: "asyncio.Future[dict[str, Any]]" = field(default_factory=asyncio.Future)
    closed: asyncio.Event = field(default_factory=asyncio.Event)
    """Set when the trial has stopped waiting."""
    since: float = field(default_factory=time.monotonic)

    @property
    def step(self) -> str:
        """The name of this question. A form sends it back, so that it can answer only the question on its page."""
        return f"{self.key.purpose}-{self.key.turn}"

    @property
    def minutes(self) -> int:
        """How long the trial has been waiting."""
        return int(time.monotonic() - self.since) // 60


class Place(NamedTuple):
    """One person's part in one trial."""

    room: "Room"
    seat: str
    """The name under which the trial asks this person, as in `Session.ask_person`."""

    @property
    def asking(self) -> PendingQuestion | None:
        """The question that this person has to answer now, if there is one."""
        return self.room.asking.get(self.seat)

    @property
    def name(self) -> str:
        return self.room.pages.name_of(self)


@dataclass(eq=False)
class Room:
    """A trial that has people in it, and how far it has come."""

    number: int
    trial: Trial
    factors: dict[str, Label]
    pages: "Pages"
    phase: Phase = "queued"
    session: Session | None = None
    """The trial's session while it is being played, and otherwise None."""
    stored: Result = field(default_factory=Result)
    """What the run folder held of the trial when it last stopped."""
    error: str | None = None
    asking: dict[str, PendingQuestion] = field(default_factory=dict)
    """The questions that wait for an answer, by seat."""

    @cached_property
    def setup(self) -> Any:
        """The setup as this trial plays it, in every phase."""
        return self.pages.setup_of(self.trial)

    @property
    def title(self) -> str:
        return f"{self.pages.room_label} {self.number}"

    @property
    def result(self) -> Result:
        """What the trial has done so far."""
        return self.session.result if self.session else self.stored

    @property
    def places(self) -> list[Place]:
        return [Place(self, seat) for seat in self.pages.seats(self)]


class Pages(ABC):
    """Says which seats people hold in one kind of trial, which page each of them sees, and what their forms mean."""

    room_label: str
    """What the researcher's page calls one of these trials, in front of its number."""
    enrols: bool = False
    """Whether participants enrol through one link that they all share, and are not each sent a link of their own."""

    @abstractmethod
    def seats(self, room: Room) -> list[str]:
        """Return the seats that people hold."""

    @abstractmethod
    def name_of(self, place: Place) -> str:
        """Return what the researcher's page calls this place."""

    @abstractmethod
    def page(self, place: Place) -> Page:
        """Return the page that this person sees now, in any phase of the trial."""

    @abstractmethod
    def progress(self, place: Place) -> Hashable:
        """Return JSON data that changes whenever play changes this person's page."""

    @abstractmethod
    def read(self, place: Place, question: Any, form: Form) -> dict[str, Any]:
        """Return the answer that a form gives to the question. Raise `InputError` to have the person correct it."""

    @abstractmethod
    def status(self, room: Room) -> str | None:
        """Return where the trial stands, for the researcher's page, or None if its phase says all."""

    def setup_of(self, trial: Trial) -> Any:
        """Return a trial's setup, with any values that are drawn for that trial alone."""
        return trial.planned.setup

    def reading(self, place: Place, form: Form) -> dict[str, Any]:
        """Return, as JSON data, how a part of a form would be read. It answers no question, and changes nothing."""
        return {}

    def other_players(self, room: Room) -> list[tuple[str, str]]:
        """Return the name of each seat that no person holds, with a description of its agent."""
        return []

    def invitation(self, place: Place) -> Page | None:
        """Return the page that offers this place to a newcomer, or None if the place is not free.

        Its variable `seal` names the terms on it, and its form sends that back.
        """
        return None

    def substitutes(self, place: Place) -> dict[str, str]:
        """Return the agents that the researcher may put in this person's place, each with a description."""
        return {}

    def substitute_of(self, place: Place) -> str | None:
        """Return a description of the agent that has taken this person's place, if one has."""
        return None

    def answer_for_absent(self, place: Place, form: Form) -> dict[str, Any]:
        """Return the answer that lets the trial go on without this person, from the researcher's form."""
        raise InputError("Choose one of the agents in the list.")


class HostedKind(Protocol):
    """The method of `harborco.kinds.Kind` that the server calls."""

    def pages(self) -> Pages | None: ...
