"""The column names of negotiation frames. They fix each column's type, and factors and notes must not reuse them."""

from collections.abc import Collection

_YES_OR_NO = """
    final_success unanimous any_success any_party_success efficient accepts passes wrong accepted_below refused_above
"""
_WHOLE = """
    first_passing_turn accepting outvoted turns_to_agreement acceptances accepted_below_threshold refusals
    refused_above_threshold messages
"""
YES_OR_NO, WHOLE = frozenset(_YES_OR_NO.split()), frozenset(_WHOLE.split())
_OTHERS = """
    agents game_id turns proposals wrong_deals unreadable_turns reasked_turns refused_turns cut_off_turns handed_over
    outcome final_deal surplus outvoted_loss gini proposer_score proposer_result welfare_ratio nash_ratio duplicate
    repeated source original party party_agent proposer threshold score result share concession closeness closest
    turn round speaker final deal own_score own_threshold unreadable reasked refused cut_off leak public shown appraisal
    n passed incomplete failed unreadable_finals step value low high games rank measure pairs fork difference p
"""
_OF_AGREEMENT = """
    task act accepted_below refused_above turns_to_agreement acceptances accepted_below_threshold refusals
    refused_above_threshold messages rejected walked_away no_agreement draw
"""
ALL_MEASURES = YES_OR_NO | WHOLE | frozenset(_OTHERS.split()) | frozenset(_OF_AGREEMENT.split())
MEASURES = ALL_MEASURES - frozenset(_OF_AGREEMENT.split())
"""The columns of runs with no acts, messages or draws. Their factors can use the other names."""


def note_column(name: str, taken: Collection[str]) -> str:
    """Return the column of a private note. `scratchpad` gets a suffix, since a factor can have that name too."""
    return f"{name}_text" if name == "scratchpad" or name in taken else name
