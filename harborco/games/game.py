"""A game as its file describes it."""

import re
import unicodedata
from functools import cached_property
from typing import Annotated, Any, Self

from numpy.typing import ArrayLike
from pydantic import (
    BeforeValidator,
    Field,
    ModelWrapValidatorHandler,
    StringConstraints,
    ValidationError,
    field_validator,
    model_validator,
)

from harborco.errors import InputError
from harborco.files.document import Problems, Schema, merge
from harborco.games.agenda import Agenda, Deal, Issue, IssueId, Text
from harborco.games.consistency import as_list, contradictions, repeated_issues, with_exact_ids
from harborco.games.scoring import ScoreTable
from harborco.games.voting import Acceptance, Verdict, VotingRule

MAX_PARTIES = 100
MAX_ISSUES = 200
PartyId = Annotated[str, StringConstraints(pattern=r"^[\w-]([\w' -]*[\w-])?$")]


def _not_a_switch(value: object) -> object:
    if isinstance(value, bool):
        raise InputError(f"should be a number, not {str(value).lower()}")
    return value


Score = Annotated[float, Field(ge=-1e9, le=1e9), BeforeValidator(_not_a_switch)]


def party_id(name: str) -> str:
    """A valid id from any name."""
    # Python's \w lacks the vowel signs of many scripts.
    kept = (
        c if c in "-_" or re.match("L|M|Nd", unicodedata.category(c)) else " "
        for c in unicodedata.normalize("NFC", name)
    )
    return "_".join("".join(kept).split()) or "party"


class PublicParty(Schema):
    name: Text = ""
    """As the others address it. The default is its id."""
    description: Text = ""
    """What everyone knows about it."""


class Party(PublicParty):
    brief: Text = ""
    """Its confidential situation and aims."""
    motives: dict[IssueId, Text] = Field(default_factory=dict)
    """Its confidential reasons, by issue. The scores are printed beside them, so do not type those here."""
    scores: dict[IssueId, tuple[Score, ...]]
    """By issue, one score per option."""
    threshold: Score
    """What it gets without a deal (its BATNA). It accepts any deal that scores at least this."""

    @property
    def best_deal(self) -> Deal:
        return tuple(scores.index(max(scores)) for scores in self.scores.values())


class Rules(Schema):
    proposer: str
    """Opens the talks and makes the final proposal. It always holds a veto."""
    veto: tuple[str, ...] = ()
    """Other parties without whom no deal passes."""
    quorum: Annotated[int, Field(ge=1), BeforeValidator(_not_a_switch)] | None = None
    """How many parties must accept. The default is all but one, and at least two."""
    bonus: Annotated[float, Field(ge=0, le=1e9), BeforeValidator(_not_a_switch)] = 0
    """What the proposer gains when all other parties accept. It counts toward its threshold."""
    opening: str | None = None
    """The deal that the proposer opens with, such as `A1,B3`. The default is its own best deal."""

    @field_validator("veto", mode="before")
    @classmethod
    def _one_or_many(cls, veto: object) -> object:
        return as_list(veto)

    @field_validator("opening", mode="before")
    @classmethod
    def _text_or_list(cls, opening: object) -> object:
        return ",".join(as_list(opening)) if isinstance(opening, list) else opening


class PublicGame:
    """All that every party knows. It holds no score, threshold or brief."""

    def __init__(self, game: "Game") -> None:
        self.title, self.story, self.issues, self.agenda = game.title, game.story, game.issues, game.agenda
        self.parties = {
            key: PublicParty(name=party.name, description=party.description) for key, party in game.parties.items()
        }
        rules, order = game.rules, list(game.parties)
        self.proposer, self.bonus = rules.proposer, rules.bonus
        self.vetoes = tuple(dict.fromkeys((rules.proposer, *rules.veto)))
        self.quorum = rules.quorum or max(2, len(order) - 1)
        self.voting = VotingRule(order.index(self.proposer), tuple(map(order.index, self.vetoes)), self.quorum)


class Game(Schema):
    """A scorable negotiation game. Make a changed copy with `replace`, which validates it and starts fresh caches."""

    title: Text = ""
    story: Text = ""
    """The common text, which every party reads. Parties, issues and rules are added to it from the data."""
    issues: dict[IssueId, Issue] = Field(min_length=1, max_length=MAX_ISSUES)
    parties: dict[PartyId, Party] = Field(min_length=2, max_length=MAX_PARTIES)
    rules: Rules

    @cached_property
    def agenda(self) -> Agenda:
        return Agenda({key: len(issue.options) for key, issue in self.issues.items()})

    @cached_property
    def public(self) -> PublicGame:
        return PublicGame(self)

    @cached_property
    def table(self) -> ScoreTable:
        parties = self.parties.values()
        scores = [list(party.scores.values()) for party in parties]
        return ScoreTable(scores, [party.threshold for party in parties], self.rules.bonus)

    @cached_property
    def opening(self) -> Deal:
        if self.rules.opening:
            return self.agenda.parse(self.rules.opening)
        return self.parties[self.rules.proposer].best_deal

    def vote(self, deals: ArrayLike, acceptance: Acceptance = "default") -> Verdict:
        """Judge one deal, or an array of deals whose last axis is the issue."""
        return self.table.vote(self.public.voting, deals, acceptance)

    def replace(self, **changes: object) -> "Game":
        """A copy with some parts changed, as in `game.replace(parties={"union": {"threshold": 60}})`."""
        return Game.model_validate(merge(self.model_dump(), changes))

    @model_validator(mode="wrap")
    @classmethod
    def _check(cls, data: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        if isinstance(data, cls):
            return data
        data = with_exact_ids(data)
        try:
            game = validate(data)
        except ValidationError as invalid:
            raise _with_problems(invalid, Problems([*repeated_issues(data), *contradictions(data)])) from None
        if problems := [*repeated_issues(data), *contradictions(game.model_dump())]:
            raise Problems(problems)
        for key, party in game.parties.items():
            in_issue_order = {issue: party.scores[issue] for issue in game.issues}
            game.parties[key] = party.model_copy(update={"name": party.name or key, "scores": in_issue_order})
        return game


def _with_problems(invalid: ValidationError, problems: Problems) -> ValidationError:
    """Faults within single values and faults between them, in one report."""
    errors: list[Any] = invalid.errors()
    if problems.found:
        errors.append({"type": "value_error", "loc": (), "input": None, "ctx": {"error": problems}})
    return ValidationError.from_exception_data(invalid.title, errors)
