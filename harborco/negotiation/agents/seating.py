"""Who sits in each seat of a trial."""

from functools import partial

from harborco.negotiation.agents.advisor import advise
from harborco.negotiation.agents.lookup import ORACLE, build_negotiator, ensure_current
from harborco.negotiation.agents.model import ModelAgent
from harborco.negotiation.agents.oracle import Oracle, best_passing_deal
from harborco.negotiation.prompts.prompter import Prompter
from harborco.negotiation.prompts.wording import choose_wording
from harborco.negotiation.protocols.talks import Table
from harborco.negotiation.settings import SeatSettings
from harborco.negotiation.setup import NegotiationSetup, Seat
from harborco.negotiation.view import Agent
from harborco.trials.agents import describe_agent
from harborco.trials.session import Session


def seat_agent(party: str, seat: Seat, setup: NegotiationSetup, table: Table, session: Session) -> Agent:
    match describe_agent(seat.agent).label:
        case "model":
            prompter = prompter_for(party, seat, setup)
            advisor = (lambda: advise(table.view_for(party, whole_history=True))) if seat.advisor else None
            return ModelAgent(session, prompter, draw_system_prompt(party, prompter, setup, session), advisor)
        case "human":
            from harborco.negotiation.agents.person import Person

            def substitute(agent: str) -> Agent:
                return seat_agent(party, _taken_over(seat, agent), setup, table, session)

            session.views[party] = partial(table.view_for, party)
            return Person(session, party, substitute)
        case _ if seat.agent == ORACLE:
            if party not in setup.oracle_deals:
                setup.oracle_deals[party] = best_passing_deal(setup.game, party)
            return Oracle(setup.oracle_deals[party])
        case _:
            if seat.source:
                ensure_current(seat.agent, seat.source)
            return build_negotiator(seat.agent, seat.options, session.random("agent", party))


def _taken_over(seat: Seat, agent: str) -> Seat:
    """A person's seat with another agent in it, which needs wording if it is a model."""
    settings = SeatSettings.model_construct(**seat.handed_to(agent))
    wording = seat.wording or choose_wording(settings, seat.persona is not None)
    return seat.model_copy(update={"agent": agent, "wording": wording, **settings.agent_defaults()})


def prompter_for(party: str, seat: Seat, setup: NegotiationSetup) -> Prompter:
    key = (party, id(seat))  # the prompter holds the seat, so its id is not reused
    if key not in setup.prompters:
        setup.prompters[key] = Prompter(setup.game.public, setup.game.parties[party], seat, setup.communication)
    prompter: Prompter = setup.prompters[key]
    return prompter


def draw_system_prompt(party: str, prompter: Prompter, setup: NegotiationSetup, session: Session) -> str:
    """Each seat draws its own persona, which is stored with the trial. A fork draws as its original did."""
    if prompter.seat.persona is None:
        return ""
    chance = Session(setup.fork.root) if setup.fork else session
    persona = prompter.seat.persona.draw(chance.random("persona", party))
    session.result.record.setdefault("personas", {})[party] = persona.record()
    return prompter.system(persona)
