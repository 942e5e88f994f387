"""The protocols. Each is a subclass of `Talks`, which decides who moves, what they see and how the talks end."""

from harborco.negotiation.protocols.final_proposal import FinalProposal
from harborco.negotiation.protocols.talks import Talks
from harborco.negotiation.record import kept_moves
from harborco.negotiation.setup import NegotiationSetup
from harborco.trials.session import Session


def open_talks(setup: NegotiationSetup, session: Session) -> Talks:
    """Return a trial's talks, ready for the first move. A fork's have already been played up to that move."""
    talks = FinalProposal.start(setup, session.random("order"))
    if setup.fork:
        for move in kept_moves(setup.fork, setup.game.agenda):
            talks.apply(move)
    return talks
