"""The validated contents of a game file: its issues, parties and rules."""

import unicodedata
from collections.abc import Collection, Mapping
from contextlib import suppress
from copy import deepcopy
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from numpy.typing import ArrayLike
from pydantic import (
    BeforeValidator,
    Field,
    ModelWrapValidatorHandler,
    SerializerFunctionWrapHandler,
    StringConstraints,
    ValidationError,
    field_validator,
    model_serializer,
    model_validator,
)
from pydantic.json_schema import SkipJsonSchema

from harborco.errors import InputError
from harborco.files.document import Problems, Schema
from harborco.games.agenda import Agenda, Deal, Issue, IssueId, OptionalText
from harborco.games.consistency import as_list, contradictions, repeated_issues, with_exact_ids
from harborco.games.draws import Draw
from harborco.games.read_only import ReadOnlyDict, ReadOnlyObject, read_only
from harborco.games.scoring import ScoreTable
from harborco.games.telling import draw_problems, told
from harborco.games.valuations import expanded
from harborco.games.variants import changed
from harborco.games.voting import Acceptance, VoteResult, VotingRule

MAX_PARTIES = 100
MAX_ISSUES = 200
MAX_DRAWS = 1000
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
    """The party's scores for each issue, with one score per option.

    For a range, give the scores at its two ends, or at any amounts. For a split, give the score of one unit.
    """
    threshold: Score
    """What the party gets without a deal (its BATNA). It accepts any deal that scores at least this."""

    written: SkipJsonSchema[dict[str, dict[str, Any]]] = Field({}, exclude=True, repr=False)
    """The short forms that its `scores` and `motives` were expanded from, by issue. `valuations.expanded` fills it."""

    @model_serializer(mode="wrap")
    def _as_written(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        data: dict[str, Any] = serialize(self)
        for part in self.written.keys() & data.keys():
            data[part] |= deepcopy(self.written[part])
        return data

    @property
    def best_deal(self) -> Deal:
        return tuple(scores.index(max(scores)) for scores in self.scores.values())

    def limit(self, issues: Mapping[str, Issue], threshold: float | None = None) -> int | None:
        """In a game of one range, return the last option that meets the threshold, such as a reservation price.

        It is None in other games, and if the options that meet it do not run from one end of the range to some point.
        """
        if len(issues) > 1 or not next(iter(issues.values())).range:
            return None
        [scores] = self.scores.values()
        enough = [n for n, score in enumerate(scores) if score >= (self.threshold if threshold is None else threshold)]
        if not enough or len(enough) != enough[-1] - enough[0] + 1:
            return None
        if scores[0] <= scores[-1]:
            return enough[0] if enough[-1] == len(scores) - 1 else None
        return enough[-1] if enough[0] == 0 else None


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

    __slots__ = (
        "agenda",
        "bonus",
        "issues",
        "parties",
        "proposer",
        "quorum",
        "story",
        "title",
        "told",
        "vetoes",
        "voting",
    )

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
        self.told = tuple(told(game))
        """What every party is told about the values that were drawn for this trial."""
        party_ids = list(game.parties)
        self.voting = VotingRule(
            proposer=party_ids.index(self.proposer),
            vetoes=tuple(party_ids.index(party) for party in self.vetoes),
            quorum=self.quorum,
        )

    def __eq__(self, other: object) -> bool:
        """Two are equal if they say the same, so that views of the same moment are equal too."""
        said = [name for name in self.__slots__ if name != "agenda"]
        return isinstance(other, PublicGame) and all(getattr(self, name) == getattr(other, name) for name in said)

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
    draws: dict[str, Draw] = Field({}, max_length=MAX_DRAWS)
    """What is drawn anew for each trial, by its path, as in `parties.seller.threshold: {start: 10, end: 40}`."""
    allow_no_deal: bool = False
    """Whether a draw is kept even if no deal could pass in it. Otherwise it is drawn again."""

    @cached_property
    def agenda(self) -> Agenda:
        names = {key: party.name or key for key, party in self.parties.items()}
        terms = {key: own for key, issue in self.issues.items() if (own := issue.terms(names))}
        return Agenda(
            {key: len(terms[key].texts if key in terms else own.options) for key, own in self.issues.items()}, terms
        )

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

    def limit(self, party: str, threshold: float | None = None) -> str | None:
        """Return a party's limit as an amount, such as `$8,000`, or None if it has none. See `Party.limit`."""
        option = self.parties[party].limit(self.issues, threshold)
        return None if option is None else next(iter(self.issues.values())).options[option]

    def with_thresholds(self, thresholds: Mapping[str, float]) -> "Game":
        """Return a copy with other thresholds for these parties. It is far quicker than `replace`."""
        if not thresholds:
            return self
        parties = {key: self.parties[key].model_copy(update={"threshold": value}) for key, value in thresholds.items()}
        game = self.model_copy(update={"parties": self.parties | parties})
        for stale in ("public", "score_table"):
            vars(game).pop(stale, None)
        if table := self.score_table.with_thresholds([party.threshold for party in game.parties.values()]):
            vars(game)["score_table"] = table
        return game

    def replace(self, **changes: object) -> "Game":
        """Return a copy that is changed as by `extends`, as in `game.replace(parties={"union": {"threshold": 60}})`."""
        return Game.model_validate(changed(self.model_dump(), changes))

    @model_validator(mode="wrap")
    @classmethod
    def _check(cls, data: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        """Validate each value and how the values fit together, then fill in names and put scores in issue order."""
        if isinstance(data, cls):
            return data
        repeated = list(repeated_issues(data))
        data = expanded(with_exact_ids(data))
        try:
            game = validate(data)
        except ValidationError as invalid:
            raise _with_problems(invalid, Problems([*repeated, *contradictions(data)])) from None
        if problems := [*repeated, *contradictions(game.model_dump())]:
            raise Problems(problems)
        for key, party in game.parties.items():
            scores = ReadOnlyDict((issue, party.scores[issue]) for issue in game.issues)
            settled = {"name": party.name or key, "scores": scores, "motives": ReadOnlyDict(party.motives)}
            game.parties[key] = party.model_copy(update=settled | {"written": read_only(party.written)})
        if any(issue.has_amounts for issue in game.issues.values()):
            game._list_amounts()
        if problems := list(draw_problems(game)):
            raise Problems(problems)
        return game

    def _list_amounts(self) -> None:
        """Give each range and split its amounts as `options`, and check what could not be checked without them."""
        named: dict[str, str] = {}
        for key, terms in self.agenda.terms.items():
            self.issues[key] = self.issues[key].model_copy(update={"options": terms.texts})
            if not terms.name.strip() or named.setdefault(terms.name.casefold(), key) != key:
                cause = "a range or a split needs a name of its own, since deals are written with it"
                raise Problems.at("issues", key, "name", cause=cause)
        self._check_names()
        try:
            _ = self.opening
        except InputError as error:
            raise Problems.at("rules", "opening", cause=f"opening deal: {error}") from None

    def _check_names(self) -> None:
        """Refuse names that would make a deal ambiguous, such as a party called 2, before any call is paid for."""
        first, *_, last = self.parties
        for reader, thirds in ((None, 3), (first, 1), (last, 2)):
            deal = tuple((size - 1) * thirds // 3 for size in self.agenda.sizes)
            text = self.agenda.format(deal, reader)
            with suppress(InputError):
                if self.agenda.parse(text, reader) == deal:
                    continue
            cause = f'a deal such as "{text:.100}" could not be read back. Give parties, issues and units names'
            raise Problems.at("issues", cause=f"{cause} that differ from each other, from numbers and from codes.")


def _with_problems(invalid: ValidationError, problems: Problems) -> ValidationError:
    """Add the contradictions between values to pydantic's errors about single values, so that one error lists all."""
    errors: list[Any] = invalid.errors()
    if problems.found:
        errors.append({"type": "value_error", "loc": (), "input": None, "ctx": {"error": problems}})
    return ValidationError.from_exception_data(invalid.title, errors)
