"""The validated contents of a game file: its issues, parties and rules."""

import unicodedata
from collections.abc import Collection
from functools import cached_property
from typing import Annotated, Any, Literal, Self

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
from harborco.games.agenda import Agenda, Deal, Issue, IssueId, OptionalText
from harborco.games.consistency import as_list, contradictions, repeated_issues, with_exact_ids
from harborco.games.read_only import ReadOnlyDict, ReadOnlyObject
from harborco.games.scoring import ScoreTable
from harborco.games.voting import Acceptance, VoteResult, VotingRule

MAX_PARTIES = 100
MAX_ISSUES = 200
ProtocolName = Literal["final_proposal", "offers", "votes"]
PartyId = Annotated[str, StringConstraints(pattern=r"^[\w-]([\w' -]*[\w-])?$")]


def _refuse_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise InputError(f"should be a number, not {str(value).lower()}")
    return value


Score = Annotated[float, Field(ge=-1e9, le=1e9), BeforeValidator(_refuse_boolean)]


def party_id(name: str) -> str:
    """Turn any name into a valid party id, with underscores in place of spaces and punctuation."""
    characters = unicodedata.normalize("NFC", name)
    words = "".join(character if _fits_in_id(character) else " " for character in characters).split()
    return "_".join(words) or "party"


def _fits_in_id(character: str) -> bool:
    # Unicode's letters (L), marks (M) and digits (Nd) are used because Python's \w lacks many scripts' vowel signs.
    return character in "-_" or unicodedata.category(character).startswith(("L", "M", "Nd"))


class PublicParty(Schema):
    name: OptionalText = ""
    """The name by which the other parties address this party. The default is its id."""
    description: OptionalText = ""
    """What everyone knows about this party."""


class Party(PublicParty):
    brief: OptionalText = ""
    """The party's confidential situation and aims."""
    motives: dict[IssueId, OptionalText] = Field(default_factory=dict)
    """The party's confidential reasons, by issue. Its scores are printed beside them, so do not type those here."""
    scores: dict[IssueId, tuple[Score, ...]]
    """The party's scores for each issue, with one score per option."""
    threshold: Score
    """What the party gets without a deal (its BATNA). It accepts any deal that scores at least this."""

    @property
    def best_deal(self) -> Deal:
        return tuple(scores.index(max(scores)) for scores in self.scores.values())


class Rules(Schema):
    proposer: str
    """The id of the party that opens the talks and makes the final proposal."""
    proposer_veto: bool = True
    """Whether the proposer holds a veto. Without one, a coalition of the others can agree against it."""
    veto: tuple[str, ...] = ()
    """The ids of the other parties without whom no deal passes."""
    quorum: Annotated[int, Field(ge=1), BeforeValidator(_refuse_boolean)] | None = None
    """How many parties must accept a deal for it to pass. The default is all but one, and at least two."""
    bonus: Annotated[float, Field(ge=0, le=1e9), BeforeValidator(_refuse_boolean)] = 0
    """What the proposer gains when all other parties accept. It counts toward its threshold."""
    opening: str | None = None
    """The deal that the proposer opens with, such as `A1,B3`. The default is its own best deal."""

    protocol: ProtocolName = "final_proposal"
    """How the game is played, unless a study says otherwise: `final_proposal`, `offers` or `votes`."""

    @field_validator("veto", mode="before")
    @classmethod
    def _one_or_many(cls, veto: object) -> object:
        return as_list(veto)

    @field_validator("opening", mode="before")
    @classmethod
    def _text_or_list(cls, opening: object) -> object:
        return ",".join(as_list(opening)) if isinstance(opening, list) else opening


class PublicGame(ReadOnlyObject):
    """The part of a game that every party knows. It holds no score, threshold or brief."""

    __slots__ = ("agenda", "bonus", "issues", "parties", "proposer", "quorum", "story", "title", "vetoes", "voting")

    def __init__(self, game: "Game") -> None:
        self.title = game.title
        self.story = game.story
        self.issues = ReadOnlyDict(game.issues)
        self.agenda = game.agenda
        self.parties = ReadOnlyDict(
            (key, PublicParty(name=party.name, description=party.description)) for key, party in game.parties.items()
        )
        self.proposer = game.rules.proposer
        self.bonus = game.rules.bonus
        holders = (self.proposer, *game.rules.veto) if game.rules.proposer_veto else game.rules.veto
        self.vetoes = tuple(dict.fromkeys(holders))
        self.quorum = game.rules.quorum or max(2, len(game.parties) - 1)
        party_ids = list(game.parties)
        self.voting = VotingRule(
            proposer=party_ids.index(self.proposer),
            vetoes=tuple(party_ids.index(party) for party in self.vetoes),
            quorum=self.quorum,
        )

    def is_passing_set(self, parties: Collection[str]) -> bool:
        """Return whether a deal passes if these parties accept it: they are a quorum, with every veto holder."""
        return len(parties) >= self.quorum and all(party in parties for party in self.vetoes)


class Game(Schema):
    """A scorable negotiation game. Make a changed copy with `replace`, which validates it and starts fresh caches."""

    title: OptionalText = ""
    story: OptionalText = ""
    """The text that every party reads. The prompt adds the parties, issues and rules to it from the data."""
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
    def score_table(self) -> ScoreTable:
        parties = self.parties.values()
        scores = [list(party.scores.values()) for party in parties]
        return ScoreTable(scores, [party.threshold for party in parties], self.rules.bonus)

    @cached_property
    def opening(self) -> Deal:
        """The deal that the proposer opens with: the one that the rules name, or else the proposer's best deal."""
        if self.rules.opening:
            return self.agenda.parse(self.rules.opening)
        return self.parties[self.rules.proposer].best_deal

    def vote(self, deals: ArrayLike, acceptance: Acceptance = "default") -> VoteResult:
        """Work out from the thresholds who accepts a deal and whether it passes.

        `deals` is one deal, or an array of deals whose last axis is the issue.
        """
        return self.score_table.vote(self.public.voting, deals, acceptance)

    def replace(self, **changes: object) -> "Game":
        """Return a copy with some parts changed, as in `game.replace(parties={"union": {"threshold": 60}})`."""
        return Game.model_validate(merge(self.model_dump(), changes))

    @model_validator(mode="wrap")
    @classmethod
    def _check(cls, data: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        """Validate each value and how the values fit together, then fill in names and put scores in issue order."""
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
            scores = ReadOnlyDict((issue, party.scores[issue]) for issue in game.issues)
            settled = {"name": party.name or key, "scores": scores, "motives": ReadOnlyDict(party.motives)}
            game.parties[key] = party.model_copy(update=settled)
        return game


def _with_problems(invalid: ValidationError, problems: Problems) -> ValidationError:
    """Add the contradictions between values to pydantic's errors about single values, so that one error lists all."""
    errors: list[Any] = invalid.errors()
    if problems.found:
        errors.append({"type": "value_error", "loc": (), "input": None, "ctx": {"error": problems}})
    return ValidationError.from_exception_data(invalid.title, errors)
