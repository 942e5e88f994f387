"""The column names of negotiation frames. They fix each column's type, and factors and notes must not reuse them."""

from collections.abc import Collection

YES_OR_NO = frozenset(
    {"final_success", "unanimous", "any_success", "any_party_success", "efficient", "accepts", "passes", "wrong"}
)
WHOLE = frozenset({"first_passing_turn", "accepting", "outvoted"})
_OTHERS = """
    agents game_id turns proposals wrong_deals unreadable_turns reasked_turns refused_turns cut_off_turns handed_over
    outcome final_deal surplus outvoted_loss gini proposer_score proposer_result welfare_ratio nash_ratio duplicate
    repeated source original party party_agent proposer threshold score result share concession closeness closest
    turn round speaker final deal own_score own_threshold unreadable reasked refused cut_off leak public shown appraisal
    n passed incomplete failed unreadable_finals step value low high games rank measure pairs fork difference p
"""
MEASURES = YES_OR_NO | WHOLE | frozenset(_OTHERS.split())


def note_column(name: str, taken: Collection[str]) -> str:
    """Return the column of a private note. `scratchpad` gets a suffix, since a factor can have that name too."""
    return f"{name}_text" if name == "scratchpad" or name in taken else name
