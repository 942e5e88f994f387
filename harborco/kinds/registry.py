"""Every kind of study. Importing a `Kind` here registers it, so a folder needs one line."""

# ruff: noqa: F401, I001
from harborco.kinds import Kind

from harborco.kinds.negotiation import NEGOTIATION
from harborco.kinds.questionnaire import QUESTIONNAIRE, EMOTION_TEST
from harborco.kinds.roleplay import ROLEPLAY, RATINGS
from harborco.kinds.framing import VIGNETTES, FRAMING
from harborco.kinds.judging import JUDGING

KINDS: dict[str, Kind] = {kind.name: kind for kind in globals().values() if isinstance(kind, Kind)}
PROCEDURES = {name: kind.procedure for name, kind in KINDS.items()}
"""What the planner is handed: for each kind, the function that loads its procedure."""
