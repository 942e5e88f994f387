"""Negotiation as a kind of study."""

from collections.abc import Iterable, Iterator, Sequence

from harborco.negotiation.negotiators.lookup import ORACLE
from harborco.negotiation.oracle import CAVEAT, check_size
from harborco.negotiation.record import store_turns
from harborco.negotiation.resolving import resolve
from harborco.negotiation.seating import draw_system_prompt, prompter_for, seat_agent
from harborco.negotiation.settings import Settings
from harborco.negotiation.setup import NegotiationSetup, Seat
from harborco.negotiation.table import Table, negotiate
from harborco.negotiation.view import Move
from harborco.trials.agents import agent_type
from harborco.trials.kind import Case, ExpectedCall, Kind, Sources
from harborco.trials.session import Session

# Rough shares of a whole reply, for estimating the length of later prompts.
ANSWER_SHARE, PLAN_SHARE, APPRAISAL_SHARE = 0.3, 0.2, 0.2
_SPEECH, _PLAN, _APPRAISAL = "[what it says]", "[its notes]", "[its appraisal]"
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
            await negotiate(table, agents)
        finally:
            store_turns(table.turns, setup.game.agenda, session.result)

    def forecast(self, setup: NegotiationSetup, session: Session) -> Iterator[ExpectedCall]:
        table = Table.draw(setup, session.random("order"))
        for speaker in table.order[len(table.turns) :]:
            seat, notes = setup.seats[speaker], {}
            if agent_type(seat.agent) == "model":
                yield from _expected_calls(speaker, setup, table, session)
                notes = {"plan": _PLAN} | ({"appraisal": _APPRAISAL} if "appraisal" in seat.wording else {})
            table.add(speaker, Move(_SPEECH, setup.game.opening, notes))

    def notes(self, setups: Sequence[NegotiationSetup]) -> Iterator[str]:
        everyone = [seat for setup in setups for seat in setup.speaking.values()]
        if any(seat.agent == ORACLE for seat in everyone):
            yield CAVEAT
        if any(seat.advisor and agent_type(seat.agent) in ("human", "custom") for seat in everyone):
            yield "Only language models get an advisor. It has no effect on a person's seat, or on your own class."
        seats = [seat for seat in everyone if agent_type(seat.agent) == "rule-based"]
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


def _expected_calls(speaker: str, setup: NegotiationSetup, table: Table, session: Session) -> Iterator[ExpectedCall]:
    prompter = prompter_for(speaker, setup.seats[speaker], setup)
    system, view = draw_system_prompt(speaker, prompter, setup, session), table.view_for(speaker)
    title = f"{speaker}, turn {view.turn}"
    answers, feelings = sum(turn.text == _SPEECH for turn in view.turns), view.feelings.count(_APPRAISAL)
    earlier = ANSWER_SHARE * answers + PLAN_SHARE * (view.plan == _PLAN) + APPRAISAL_SHARE * feelings
    if "appraisal" in prompter.seat.wording:
        yield ExpectedCall(f"{title}, appraisal", prompter.appraisal(view, system), earlier, APPRAISAL_SHARE)
        view, earlier = view._replace(feelings=(*view.feelings, _APPRAISAL)), earlier + APPRAISAL_SHARE
    advice = "[the analyst's notes]" if prompter.seat.advisor and view.opening is None else ""
    yield ExpectedCall(title, prompter.move(view, system, advice), earlier + ANSWER_SHARE * bool(advice))


KIND = Negotiation()
