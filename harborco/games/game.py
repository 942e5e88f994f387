"""A game as its file describes it."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Annotated, Self

from numpy.typing import ArrayLike
from pydantic import Field, StringConstraints, model_validator

from harborco.errors import InputError, unknown
from harborco.files.document import Location, Problems, Schema, merge
from harborco.games.agenda import Agenda, Deal, Issue, IssueId
from harborco.games.scoring import ScoreTable
from harborco.games.voting import Acceptance, Verdict, VotingRule

MAX_PARTIES = 100
MAX_ISSUES = 200
PartyId = Annotated[str, StringConstraints(pattern=r"^[\w-]([\w' -]*[\w-])?$")]
Score = Annotated[float, Field(ge=-1e9, le=1e9)]


def party_id(name: str) -> str:
    """A valid id from any name."""
    return re.sub(r"[^\w-]+", "_", name).strip("_") or "party"


class PublicParty(Schema):
    name: str = ""
    """As the others address it. The default is its id."""
    description: str = ""
    """What everyone knows about it."""


class Party(PublicParty):
    brief: str = ""
    """Its confidential situation and aims."""
    motives: dict[IssueId, str] = {}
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
    quorum: int | None = Field(None, ge=1)
    """How many parties must accept. The default is all but one, and at least two."""
    bonus: float = Field(0, ge=0, le=1e9)
    """What the proposer gains when all other parties accept. It counts toward its threshold."""
    opening: str | None = None
    """The deal that the proposer opens with, such as `A1,B3`. The default is its own best deal."""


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

    title: str = ""
    story: str = ""
    """The common text, which every party reads. Parties, issues and rules are added to it from the data."""
    issues: dict[IssueId, Issue] = Field(min_length=1, max_length=MAX_ISSUES)
    parties: dict[PartyId, Party] = Field(min_length=2, max_length=MAX_PARTIES)
    rules: Rules

    @cached_property
    def agenda(self) -> Agenda:
        return Agenda(self.issues)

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

    @model_validator(mode="after")
    def _check(self) -> Self:
        if problems := [*self._score_problems(), *self._rule_problems(), *self._name_problems()]:
            raise Problems(problems)
        for key, party in self.parties.items():
            in_issue_order = {issue: party.scores[issue] for issue in self.issues}
            self.parties[key] = party.model_copy(update={"name": party.name or key, "scores": in_issue_order})
        return self

    def _score_problems(self) -> Iterator[tuple[Location, str]]:
        for key, party in self.parties.items():
            for part, issues in (("scores", party.scores), ("motives", party.motives)):
                for issue in issues:
                    if issue not in self.issues:
                        yield ("parties", key, part, issue), str(unknown("issue", issue, self.issues))
            for issue, size in zip(self.issues, self.agenda.sizes, strict=True):
                if (given := len(party.scores.get(issue, ()))) != size:
                    message = f'party "{key}" gives {given} scores for issue {issue}, which has {size} options'
                    yield ("parties", key, "scores", issue), message

    def _rule_problems(self) -> Iterator[tuple[Location, str]]:
        rules = self.rules
        for part, key in (("proposer", rules.proposer), *(("veto", key) for key in rules.veto)):
            if key not in self.parties:
                yield ("rules", part), str(unknown("party", key, self.parties))
        if rules.quorum and rules.quorum > len(self.parties):
            yield ("rules", "quorum"), f"the quorum is {rules.quorum}, but there are only {len(self.parties)} parties"
        if rules.opening:
            try:
                self.agenda.parse(rules.opening)
            except InputError as error:
                yield ("rules", "opening"), f"opening deal: {error}"

    def _name_problems(self) -> Iterator[tuple[Location, str]]:
        named: dict[str, str] = {}
        for key, party in self.parties.items():
            if (first := named.setdefault((party.name or key).casefold(), key)) != key:
                yield ("parties", key, "name"), f'parties "{first}" and "{key}" have the same name'
        if "proposer" in self.parties and self.rules.proposer != "proposer":
            yield (
                ("parties", "proposer"),
                'only the proposer can have the id "proposer", which studies use for its seat',
            )
