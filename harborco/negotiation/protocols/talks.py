"""The protocol: who speaks when, and who sees what."""

import random
from collections.abc import Callable, Mapping, Sequence

from harborco.games.game import Game
from harborco.negotiation.record import load_turns
from harborco.negotiation.settings import DEFAULT_WINDOW
from harborco.negotiation.setup import Fork, NegotiationSetup, Seat
from harborco.negotiation.view import Agent, Move, PublicTurn, Turn, View
from harborco.trials.agents import describe_agent


async def negotiate(table: "Table", agents: Mapping[str, Agent], on_turn: Callable[[], None] = lambda: None) -> None:
    for speaker in table.order[len(table.turns) :]:
        table.add(speaker, await agents[speaker].move(table.view_for(speaker)))
        on_turn()


def speaking_order(game: Game, rounds: int, rng: random.Random) -> list[str]:
    """The proposer, then rounds in random order, then the proposer again."""
    proposer, parties = game.rules.proposer, list(game.parties)
    order = [proposer]
    for number in range(1, rounds + 1):
        # With two parties, the proposer cannot avoid following itself at the end.
        precedes_final = number == rounds and len(parties) > 2
        rng.shuffle(parties)
        while parties[0] == order[-1] or (precedes_final and parties[-1] == proposer):
            rng.shuffle(parties)
        order += parties
    return [*order, proposer]


def window_of(seat: Seat) -> int | None:
    """How many turns a seat is shown. None is all of them."""
    if seat.window is None:
        return DEFAULT_WINDOW if describe_agent(seat.agent).label in ("model", "human") else None
    return None if seat.window == "all" else seat.window


class Table:
    """One negotiation in progress. Only this holds every party's secrets, and agents never get it."""

    def __init__(self, setup: NegotiationSetup, order: Sequence[str]) -> None:
        self.game, self.order = setup.game, order
        self.turns: list[Turn] = []
        self._speech_allowed = setup.communication != "deals_only"
        self._windows = {party: window_of(seat) for party, seat in setup.seats.items()}
        self._last_turns = {speaker: number for number, speaker in enumerate(order)}
        self._public: list[PublicTurn] = []
        self._plans = dict.fromkeys(setup.seats, "")
        self._feelings: dict[str, tuple[str, ...]] = dict.fromkeys(setup.seats, ())

    @classmethod
    def draw(cls, setup: NegotiationSetup, rng: random.Random) -> "Table":
        if setup.fork:
            return cls._with_kept_turns(setup, setup.fork)
        if setup.communication == "none":
            return cls(setup, [setup.game.rules.proposer])
        return cls(setup, speaking_order(setup.game, setup.rounds, rng))

    @classmethod
    def _with_kept_turns(cls, setup: NegotiationSetup, fork: Fork) -> "Table":
        table = cls(setup, fork.speakers)
        record = {"speakers": fork.speakers[: fork.kept], "deals": fork.deals[: fork.kept], "flags": fork.flags}
        for speaker, move in load_turns(record, fork.texts, setup.game.agenda):
            table.add(speaker, move)
        return table

    def add(self, speaker: str, move: Move) -> None:
        if move.text and not self._speech_allowed:
            move = Move("", move.deal, move.notes | {"withheld": move.text}, move.flags)
        self.turns.append(Turn(speaker, move))
        self._public.append(PublicTurn(speaker, move.text, move.deal))
        if plan := move.notes.get("plan"):
            self._plans[speaker] = plan
        if feeling := move.notes.get("appraisal"):
            self._feelings[speaker] += (feeling,)

    def view_for(self, party: str, whole_history: bool = False) -> View:
        turn, window = len(self.turns), self._windows[party]
        turns_left = len(self.order) - turn - 1
        return View(
            game=self.game.public,
            party=party,
            own=self.game.parties[party],
            turns=self._public[0 if whole_history or window is None else max(0, turn - window) :],
            turn=turn,
            turns_left=turns_left,
            last_turn=self._last_turns.get(party) == turn,
            opening=self.game.opening if turn == 0 and turns_left and party == self.order[0] else None,
            plan=self._plans[party],
            feelings=self._feelings[party],
        )
