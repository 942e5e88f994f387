"""One complete trial as a plain, read-only object. It is what a user's metric is given."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from harborco.analysis.scoring.scored_trials import NO_DEAL, ScoredTrials
from harborco.games.agenda import Deal
from harborco.games.game import Game
from harborco.games.read_only import ReadOnlyDict
from harborco.negotiation.record import Texts, split_texts
from harborco.negotiation.view import Act
from harborco.store.reader import StoredTrial


@dataclass(frozen=True, slots=True)
class PlayedTurn:
    number: int
    round: int
    speaker: str
    text: str
    """What the speaker said in public."""
    deal: Deal | None
    """The deal that it proposed or, with an `act`, answered. It is the index of an option for each issue."""
    act: Act | None
    is_proposal: bool
    """Whether a party proposed or supported `deal`. An answer to a deal and a mediator's suggestion are no proposal."""
    scores: Mapping[str, float]
    """Each party's score for `deal`, without any bonus. It is empty without a deal."""
    notes: Mapping[str, str]
    """The speaker's private texts by name, such as `scratchpad` and `plan`."""
    messages: Mapping[str, str]
    """The private messages that it sent, by recipient."""


@dataclass(frozen=True, slots=True)
class PlayedTrial:
    id: str
    factors: Mapping[str, Any]
    repeat: int
    game: Game
    """The game with the values that this trial drew."""
    turns: tuple[PlayedTurn, ...]
    outcome: str
    """`passed`, `rejected`, `walked_away`, `no_agreement` or `unreadable`."""
    deal: Deal | None
    """The deal that passed, or None if none did."""
    results: Mapping[str, float]
    """What each party took home: its score with any bonus if a deal passed, and otherwise its threshold."""


def played_trial(trial: StoredTrial, texts: Texts, scored: ScoredTrials, at: int) -> PlayedTrial:
    """Describe the complete trial that stands at the position `at` in `scored`."""
    game, ending, passes = scored.game_of(at), scored.records[at].ending, bool(scored.settled.passes[at])
    assert ending is not None
    return PlayedTrial(
        id=trial.id,
        factors=ReadOnlyDict(trial.factors),
        repeat=trial.repeat,
        game=game.model_copy(
            update={name: ReadOnlyDict(getattr(game, name)) for name in ("issues", "parties", "draws")}
        ),
        turns=tuple(_turns(texts, scored, at)),
        outcome=ending.outcome(passes),
        deal=scored.deals[scored.final[at]] if passes else None,
        results=ReadOnlyDict(zip(scored.parties, scored.settled.results[at].tolist(), strict=True)),
    )


def _turns(texts: Texts, scored: ScoredTrials, at: int) -> Iterator[PlayedTurn]:
    record, start = scored.records[at], int(scored.starts[at])
    for number, deal in enumerate(scored.deal[start : start + len(record)].tolist()):
        text, messages, notes = split_texts(texts, number)
        scores = () if deal == NO_DEAL else zip(scored.parties, scored.by_deal.scores[deal].tolist(), strict=True)
        yield PlayedTurn(
            number=number,
            round=record.rounds[number],
            speaker=record.speakers[number],
            text=text,
            deal=scored.deals[deal],
            act=record.act(number),
            is_proposal=bool(scored.is_proposal[start + number]),
            scores=ReadOnlyDict(scores),
            notes=ReadOnlyDict(notes),
            messages=ReadOnlyDict(messages),
        )
