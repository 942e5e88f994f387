"""The words in which people type a game's rules into a score sheet."""

import re

PROPOSER_VETO = re.compile(
    r"(does_)?(the_)?proposer(_?s)?(_(has|have|holds?|can))?(_a)?_veto(_power|_right)?|veto_(for|of)_(the_)?proposer"
)
PROTOCOL = re.compile(r"(negotiation_)?protocol")
ROLES = {"proposer": "proposer", "p1": "proposer", "veto": "veto", "p2": "veto", "no_veto": "no_veto"}
NO_ROLE = {"player", "party", "target", "none", "and", "holder", "power", "other"}
YES, NO, BLANK = {"x", "yes", "y", "true", "1", "✓"}, {"no", "n", "false", "0", "none"}, {"", "-"}
_NO_VETO = r"\b(?:no|without(?: a)?)[ _-]veto\b"
ROLE_IN_NAME = re.compile(rf"(.*?)\s*\(((?:proposer|{_NO_VETO}|veto|p1|p2|[,;/ ]|and)+)\)", re.IGNORECASE)
_PROTOCOLS = {
    "final_proposal": r"final_?proposal",
    "offers": r"(alternating_)?offers?",
    "votes": r"(formal_)?vot(es?|ing)",
}
_MENTIONS = {
    "proposer_veto": rf"^({PROPOSER_VETO.pattern})(_[^_]+)?$|proposer_(\w+_)?(no|not|t|without|cannot)_(\w+_)?veto"
    r"|no_veto_(\w+_)?proposer",
    "protocol": rf"^{PROTOCOL.pattern}(_is)?(_({'|'.join(_PROTOCOLS.values())}))?$",
    "veto": r"(^|_)veto(es)?(_|$)",
    "proposer": r"(^|_)proposer(_|$)",
    "quorum": r"^([^_]+_){0,2}quorum(_\d+)?$",
    "bonus": r"^([^_]+_){0,2}bonus(_\d+)?$",
}


def setting_name(label: str) -> str:
    """Return the name of the setting that a label in `snake_case` stands for."""
    if PROPOSER_VETO.fullmatch(label):
        return "proposer_veto"
    return "protocol" if PROTOCOL.fullmatch(label) else label


def protocol_name(word: str) -> str | None:
    """Return the protocol that a cell in `snake_case` names, if any."""
    return next((name for name, spellings in _PROTOCOLS.items() if re.fullmatch(spellings, word)), None)


def role_words(text: str) -> list[str]:
    """Split the text of a party's roles into words, of which "no veto" is one."""
    return re.findall(r"\w+", re.sub(_NO_VETO, "no_veto", text.lower()))


def rule_mentioned(remark: str) -> str | None:
    """Return the rule that a remark in `snake_case` seems to state, if any."""
    return next((rule for rule, mention in _MENTIONS.items() if re.search(mention, remark[:500])), None)
