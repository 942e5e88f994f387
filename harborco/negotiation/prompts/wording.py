"""A prompt is an ordered list of named modules, and an ablation is a change to that list."""

from functools import cache

from harborco.emotion import chain
from harborco.errors import unknown
from harborco.files.document import Problems
from harborco.files.yaml import yaml_beside
from harborco.negotiation.settings import SeatSettings
from harborco.personas import design

# The slots, in the order in which they appear. The briefing never changes during a trial, so services can cache it.
COMMON = ("story", "parties", "issues", "rules", "relationship")
CONFIDENTIAL = ("brief", "scores", "payoff", "incentive")
SITUATION = ("history", "plan", "feelings")
INSTRUCTIONS = ("turn", "scratchpad", "calculator", "guidelines", "answer", "planning")
SLOTS = ("persona", *COMMON, *CONFIDENTIAL, *SITUATION, *INSTRUCTIONS, "advice", "appraisal", "reminder")


@cache
def default_wording() -> dict[str, str]:
    return yaml_beside(__file__, "wording.yaml") | chain.WORDING | {"persona": design.WORDING}


def choose_wording(settings: SeatSettings, has_persona: bool) -> dict[str, str]:
    """Return the text of each slot that is switched on. A user's text for a level wins over theirs for its slot."""
    own, defaults = settings.prompts, default_wording()
    for name in own.keys() - {*defaults, *SLOTS}:
        raise Problems.at(name, cause=unknown("prompt module", name, dict.fromkeys([*SLOTS, *defaults])))
    levels = {
        "relationship": settings.relationship,
        "incentive": settings.incentive.partition(":")[0],
        "scratchpad": "no_scratchpad" if settings.scratchpad == "none" else settings.scratchpad,
        "answer": "constrained_answer" if settings.agent_defaults()["reply_format"] == "constrained" else "answer",
    }
    plans, appraises = settings.planning and settings.emotion != "no_memory", settings.emotion == "appraisal"
    switches = {
        "persona": has_persona,
        "calculator": settings.calculator,
        "guidelines": settings.guidelines,
        "advice": settings.advisor,
        **dict.fromkeys(("plan", "planning"), plans),
        **dict.fromkeys(("feelings", "appraisal"), appraises),
    }
    modules = {slot: levels.get(slot, slot) for slot in SLOTS if switches.get(slot, True)}
    # `incentive: none` and `relationship: none` have no wording, unless the user gives the slot some.
    chosen = {slot: own.get(module, own.get(slot, defaults.get(module, ""))) for slot, module in modules.items()}
    return {slot: text for slot, text in chosen.items() if text.strip()}
