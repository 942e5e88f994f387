"""A prompt is an ordered list of named modules, and an ablation is a change to that list.

A slot is a place in the prompt, such as `scratchpad`. A module is a text that can fill it, such as `prefer_others`.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cache

from harborco.emotion import chain
from harborco.errors import unknown
from harborco.files.document import Problems
from harborco.files.yaml import yaml_beside
from harborco.negotiation import protocols
from harborco.negotiation.settings import SeatSettings
from harborco.negotiation.setup import Arrangements
from harborco.personas import design

# The slots, in the order in which they appear. The briefing never changes during a trial, so services can cache it.
COMMON = ("story", "parties", "issues", "rules", "draws", "mediator", "caucus", "relationship")
CONFIDENTIAL = ("brief", "scores", "payoff", "incentive")
SITUATION = ("history", "past_votes", "open_offers", "messages", "plan", "feelings")
INSTRUCTIONS = ("turn", "scratchpad", "calculator", "guidelines", "answer", "messaging", "planning")
VOTING_INSTRUCTIONS = ("ballot", "scratchpad", "calculator", "guidelines", "ballot_answer", "planning")
_BALLOT = ("ballot", "ballot_answer", "ballot_reminder")
SLOTS = ("persona", *COMMON, *CONFIDENTIAL, *SITUATION, *INSTRUCTIONS, "advice", "appraisal", "reminder", *_BALLOT)
_WITH_AMOUNTS = "_with_amounts"
_BY_CODES = re.compile(r"one option code for each issue \(.*?\}\}\)(?:, separated by commas)?")
_NOT_FOR_A_MEDIATOR = ("scores", "payoff", "incentive", "calculator", "advice", *_BALLOT)


@cache
def default_wording() -> dict[str, str]:
    """Return the text of every module, by name. A protocol's own modules have its name in front."""
    modules = yaml_beside(__file__, "wording.yaml") | chain.WORDING | {"persona": design.WORDING}
    for name, protocol in protocols.PROTOCOLS.items():
        if protocol.parties_choose:
            own = yaml_beside(protocols.__file__, f"{name}.yaml")
            modules |= {f"{name}_{module}": text for module, text in own.items()}
    return modules | dict(_for_amounts(modules))


def _for_amounts(modules: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Yield a version for games with ranges or splits of each module that says how to write a deal, or reminds."""
    for name, text in modules.items():
        if _BY_CODES.search(text):
            yield name + _WITH_AMOUNTS, _BY_CODES.sub("{{ deal_form }}", text)
        elif name.endswith("reminder") and name not in _BALLOT:
            yield (
                name + _WITH_AMOUNTS,
                f"{text}A deal is {{{{ deal_form }}}}. Each amount must be one that its issue allows.\n",
            )


def choose_wording(
    settings: SeatSettings, has_persona: bool, arrangements: Arrangements, is_mediator: bool = False
) -> dict[str, str]:
    """Return the text of each slot that is switched on. A user's text for a module wins over theirs for its slot."""
    own, defaults = settings.prompts, default_wording()
    for name in own.keys() - {*defaults, *SLOTS}:
        raise Problems.at(name, cause=unknown("prompt module", name, dict.fromkeys([*SLOTS, *defaults])))
    switched_off = _switched_off(settings, has_persona, arrangements, is_mediator)
    levels = _levels(settings, arrangements, is_mediator)
    chosen = {}
    for slot in (slot for slot in SLOTS if slot not in switched_off):
        module = levels.get(slot, slot)
        # A mediator only speaks, so of its protocol's modules it needs none that tell a party how to move.
        is_shared = not is_mediator or slot in (*COMMON, *SITUATION)
        if is_shared and f"{arrangements.protocol}_{module}" in defaults:
            module = f"{arrangements.protocol}_{module}"
        # Some modules have no wording, such as that of `incentive: none`, unless the user gives the slot some.
        default = defaults.get(module, "")
        if arrangements.has_amounts:
            default = own.get(module + _WITH_AMOUNTS, defaults.get(module + _WITH_AMOUNTS, default))
        chosen[slot] = own.get(module, own.get(slot, default))
    return {slot: text for slot, text in chosen.items() if text.strip()}


def _levels(settings: SeatSettings, arrangements: Arrangements, is_mediator: bool) -> dict[str, str]:
    """Return the module of each slot that has several to choose from."""
    levels = {
        "relationship": settings.relationship,
        "incentive": settings.incentive.partition(":")[0],
        "scratchpad": "no_scratchpad" if settings.scratchpad == "none" else settings.scratchpad,
        "calculator": "calculator_tool" if settings.calculator == "tool" else "calculator",
        "answer": "constrained_answer" if settings.agent_defaults()["reply_format"] == "constrained" else "answer",
    }
    if protocols.PROTOCOLS[arrangements.protocol].parties_choose:
        levels["payoff"] = "payoff_by_choice"
    elif not arrangements.has_veto:
        levels["rules"] = "rules_without_veto"
    if is_mediator:
        levels |= {slot: f"mediator_{slot}" for slot in ("brief", "turn", "scratchpad")}
    return levels


def _switched_off(settings: SeatSettings, has_persona: bool, arrangements: Arrangements, is_mediator: bool) -> set[str]:
    switches = {
        ("persona",): has_persona,
        ("calculator",): bool(settings.calculator),
        ("guidelines",): settings.guidelines,
        ("advice",): settings.advisor,
        ("plan", "planning"): settings.planning and settings.emotion != "no_memory",
        ("feelings", "appraisal"): settings.emotion == "appraisal",
        ("draws",): arrangements.has_draws,
        ("mediator",): arrangements.has_mediator,
        ("caucus", "messages", "messaging"): arrangements.caucus,
        ("past_votes", "open_offers", *_BALLOT): protocols.PROTOCOLS[arrangements.protocol].parties_choose,
        _NOT_FOR_A_MEDIATOR: not is_mediator,
        ("scratchpad",): not (is_mediator and settings.scratchpad == "none"),
    }
    return {slot for slots, is_on in switches.items() if not is_on for slot in slots}
