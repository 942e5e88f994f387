"""Who sits in each seat of a trial."""

from harborco.negotiation.model_agent import ModelAgent
from harborco.negotiation.negotiators.lookup import build_negotiator
from harborco.negotiation.prompts import Prompter
from harborco.negotiation.setup import NegotiationSetup, Seat
from harborco.negotiation.table import Table
from harborco.negotiation.view import Agent
from harborco.trials.agents import agent_type
from harborco.trials.session import Session


def seat_agent(party: str, seat: Seat, setup: NegotiationSetup, table: Table, session: Session) -> Agent:
    match agent_type(seat.agent):
        case "model":
            prompter = prompter_for(party, seat, setup)
            return ModelAgent(session, prompter, draw_system_prompt(party, prompter, session))
        case _:
            return build_negotiator(seat.agent, seat.options, session.random("agent", party))


def prompter_for(party: str, seat: Seat, setup: NegotiationSetup) -> Prompter:
    key = (party, id(seat))  # the prompter holds the seat, so its id is not reused
    if key not in setup.prompters:
        setup.prompters[key] = Prompter(setup.game.public, setup.game.parties[party], seat, setup.communication)
    prompter: Prompter = setup.prompters[key]
    return prompter


def draw_system_prompt(party: str, prompter: Prompter, session: Session) -> str:
    """Each seat draws its own persona, which is stored with the trial."""
    if prompter.seat.persona is None:
        return ""
    persona = prompter.seat.persona.draw(session.random("persona", party))
    session.result.record.setdefault("personas", {})[party] = persona.record()
    return prompter.system(persona)
