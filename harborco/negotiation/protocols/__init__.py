"""The protocols. Each is a subclass of `Talks`, which decides who moves, what they see and how the talks end."""

from harborco.games.game import ProtocolName
from harborco.negotiation.protocols.final_proposal import FinalProposal
from harborco.negotiation.protocols.offers import Offers
from harborco.negotiation.protocols.talks import Talks
from harborco.negotiation.protocols.votes import Votes

PROTOCOLS: dict[ProtocolName, type[Talks]] = {talks.name: talks for talks in (FinalProposal, Offers, Votes)}
