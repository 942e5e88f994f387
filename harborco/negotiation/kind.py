"""Negotiation as a kind of study."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from harborco.negotiation.agents.lookup import ORACLE
from harborco.negotiation.agents.oracle import CAVEAT, check_size
from harborco.negotiation.agents.seating import seat_agent
from harborco.negotiation.forecast import exact_calls, rough_calls
from harborco.negotiation.protocols.talks import Table, negotiate
from harborco.negotiation.record import store_turns
from harborco.negotiation.resolving import resolve
from harborco.negotiation.settings import Settings
from harborco.negotiation.setup import NegotiationSetup, Seat
from harborco.negotiation.verdicts import describe_deal
from harborco.trials.agents import describe_agent
from harborco.trials.kind import Case, ExpectedCall, Kind, Sources
from harborco.trials.session import Session
from harborco.trials.transcript import Entry

_USED_BY_RULES = {"agent", "window", "options", "source", "wording"}


class Negotiation(Kind[Settings, NegotiationSetup]):
    settings = Settings

    def cases(self, settings: Settings, sources: Sources) -> Iterable[Case[NegotiationSetup]]:
        for case in resolve(settings, sources):
            if ORACLE in self.agents(case.setup):
                check_size(case.setup.game)
            yield case

    def agents(self, setup: NegotiationSetup) -> Iterable[str]:
        return [seat.agent for seat in setup.speaking.values()]

    async def play(self, setup: NegotiationSetup, session: Session) -> None:
        table = Table.draw(setup, session.random("order"))
        if fork := setup.fork:
            session.result.record["original"] = fork.model_dump(include={"trial", "deals", "speakers", "kept"})
            session.result.record |= {"personas": dict(fork.personas)} if fork.personas else {}
        agents = {party: seat_agent(party, seat, setup, table, session) for party, seat in setup.speaking.items()}
        try:
            await negotiate(table, agents, partial(session.announce, partial(_latest_turn, table)))
        finally:
            store_turns(table.turns, setup.game.agenda, session.result)

    def forecast(self, setup: NegotiationSetup, session: Session) -> Iterator[ExpectedCall]:
        return exact_calls(setup, session)

    def rough_forecast(self, setup: NegotiationSetup, session: Session) -> Iterator[ExpectedCall]:
        return rough_calls(setup, session)

    def notes(self, setups: Sequence[NegotiationSetup]) -> Iterator[str]:
        everyone = [seat for setup in setups for seat in setup.speaking.values()]
        if any(seat.agent == ORACLE for seat in everyone):
            yield CAVEAT
        if any(seat.advisor and describe_agent(seat.agent).label in ("human", "custom") for seat in everyone):
            yield "Only language models get an advisor. It has no effect on a person's seat, or on your own class."
        seats = [seat for seat in everyone if describe_agent(seat.agent).label == "rule-based"]
        ignored = [
            name
            for name, field in Seat.model_fields.items()
            if name not in _USED_BY_RULES and any(getattr(seat, name) != field.default for seat in seats)
        ]
        if ignored:
            yield (
                f"Rule-based negotiators ignore prompts, so these settings have no effect on their seats: "
                f"{', '.join(ignored)}. Where every seat is rule-based, differences between such cells are chance."
            )


def _latest_turn(table: Table) -> Entry:
    """What the parties heard, and how they would vote on it."""
    speaker, move = table.turns[-1]
    headline, marks = describe_deal(table.game, move.deal, final=len(table.turns) == len(table.order))
    text = move.text.removesuffix(f"\n{table.game.agenda.format(move.deal)}") if move.deal else move.text
    return Entry(table.game.parties[speaker].name, text, {}, headline, marks, move.flags, len(table.turns) - 1)


KIND = Negotiation()
