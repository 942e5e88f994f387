"""The measures of talks in which the parties accept, refuse and walk away, or write to each other in private.

Runs without such talks get none of these columns.
"""

import numpy as np

from harborco.analysis.scoring.scored_trials import NO_DEAL, Array, Columns, ScoredTrials


def by_trial(scored: ScoredTrials) -> Columns:
    """Return how long each trial took to agree, and how many of its acceptances and refusals were mistakes."""
    columns: Columns = {}
    if scored.by_choice.any():
        accepted_below, refused_above = _mistakes(scored)
        talking = (scored.task != "vote") & (scored.task != "mediate")
        counts = {
            "acceptances": scored.count(~np.isnan(accepted_below)),
            "accepted_below_threshold": scored.count(accepted_below == 1),
            "refusals": scored.count(~np.isnan(refused_above)),
            "refused_above_threshold": scored.count(refused_above == 1),
        }
        columns["turns_to_agreement"] = np.where(
            scored.by_choice & scored.settled.passes, scored.count(talking), np.nan
        )
        columns |= {name: np.where(scored.by_choice, values, np.nan) for name, values in counts.items()}
    messages = [record.message_count for record in scored.records]
    if any(count is not None for count in messages):
        columns["messages"] = np.array(messages, dtype=float)
    return columns


def by_turn(scored: ScoredTrials) -> Columns:
    """Return each turn's task and act, and whether an acceptance or a refusal in it went against the threshold."""
    if scored.is_plain:
        return {}
    accepted_below, refused_above = _mistakes(scored)
    return {"task": scored.task, "act": scored.act, "accepted_below": accepted_below, "refused_above": refused_above}


def _mistakes(scored: ScoredTrials) -> tuple[Array, Array]:
    """Return, by turn, whether it accepts a deal below the speaker's threshold, and whether it refuses one above it.

    The first is NaN unless the turn accepts a deal, and the second unless it rejects one or walks away from one.
    """
    margin = scored.own((scored.by_deal.scores - scored.deal_thresholds).round(6))
    with_bonus = scored.own(scored.by_deal.surplus)
    refuses = np.isin(scored.act, ["reject", "walk_away"]) & (scored.deal != NO_DEAL)
    # A proposer may count on a bonus that would come, and need not, so neither choice is then a mistake.
    return np.where(scored.act == "accept", with_bonus < 0, np.nan), np.where(refuses, margin > 0, np.nan)
