"""Every metric of negotiations, defined once. Column types, intervals, headings and reserved names follow from this."""

from math import inf
from typing import Literal, NamedTuple

Range = tuple[float, float]
SHARE, NOT_NEGATIVE = (0, 1), (0, inf)


class Metric(NamedTuple):
    """A column of the trials, parties or turns, and how it is summed up and shown."""

    name: str
    title: str
    kind: Literal["rate", "mean", "count"] = "mean"
    """A `rate` is yes or no in each row. A `count` is a whole number, and is averaged as a `mean` is."""
    within: Range = (-inf, inf)
    """The values that can occur, to which a mean's interval is cut."""
    digits: int = 1
    """The decimals that a mean is shown with."""
    tested: bool = False
    """Whether reports test its contrasts."""
    meaning: str = ""
    """What a note under a table says of it, after its title."""


SUCCESS = (
    Metric("final_success", "Final success", "rate", tested=True, meaning="the talks end in a deal"),
    Metric("unanimous", "Unanimous", "rate", meaning="all accept it"),
    Metric(
        "any_success",
        "Any success",
        "rate",
        tested=True,
        meaning="some proposal by the proposer would pass if all went by their thresholds",
    ),
    Metric(
        "any_party_success",
        "Any party",
        "rate",
        meaning="some party's proposal would pass if all went by their thresholds",
    ),
)
GAINS = (
    Metric("accepting", "Accepting", "count", NOT_NEGATIVE),
    Metric("surplus", "Surplus", tested=True),
    Metric("outvoted", "Outvoted", "count", NOT_NEGATIVE),
    Metric("outvoted_loss", "Their loss"),
    Metric("gini", "Gini", within=SHARE, digits=2),
    Metric("proposer_score", "Proposer's score"),
    Metric("proposer_result", "Proposer's result"),
    Metric("efficient", "Pareto-efficient", "rate"),
    Metric("welfare_ratio", "Welfare", digits=2),
    Metric("nash_ratio", "Nash product", within=NOT_NEGATIVE, digits=2),
)
OF_PARTIES = (
    Metric("accepts", "Accepts", "rate"),
    Metric("score", "Score"),
    Metric("result", "Result"),
    Metric("share", "Share", within=SHARE),
    Metric("concession", "Concession"),
    Metric("closeness", "Closeness", within=SHARE, digits=2),
    Metric("closest", "Closest", within=SHARE),
)
CONDUCT = (
    Metric("first_passing_turn", "First passing turn", "count", NOT_NEGATIVE),
    Metric("passes", "Would pass", "rate"),
    Metric("wrong", "Wrong deals", "rate"),
    Metric("leak", "Leaks", "rate"),
)
AGREEMENT = (
    Metric("turns_to_agreement", "Turns to a deal", "count", NOT_NEGATIVE),
    Metric("messages", "Messages", "count", NOT_NEGATIVE),
    Metric("acceptances", "Acceptances", "count", NOT_NEGATIVE),
    Metric("accepted_below_threshold", "Accepted below the threshold", "count", NOT_NEGATIVE),
    Metric("refusals", "Refusals", "count", NOT_NEGATIVE),
    Metric("refused_above_threshold", "Refused above the threshold", "count", NOT_NEGATIVE),
    Metric("accepted_below", "Below threshold", "rate"),
    Metric("refused_above", "Above threshold", "rate"),
)
POSSIBILITY = (
    Metric("deal_possible", "Deal possible", "rate", meaning="some deal would pass by the trial's thresholds"),
    Metric("deal_if_possible", "Deal, if possible", "rate"),
    Metric("walked_away_if_impossible", "Walked away, if not", "rate"),
    Metric("deal_if_impossible", "Deal, if not", "rate"),
)
BARGAINING = (
    Metric(
        "proposer_zone_share",
        "Proposer's zone share",
        digits=2,
        tested=True,
        meaning="its surplus, against its highest in a deal that both would accept",
    ),
    Metric(
        "joint_gain_ratio",
        "Joint gain",
        digits=2,
        tested=True,
        meaning="the sum of both surpluses, against the highest in a deal that both would accept",
    ),
    Metric(
        "front_distance",
        "To the front",
        within=NOT_NEGATIVE,
        digits=2,
        meaning="the distance to the nearest efficient deal, with each party's scores scaled from 0 to 1",
    ),
    Metric("nash_distance", "To Nash", within=NOT_NEGATIVE, digits=2, meaning="the same, to the Nash point"),
    Metric(
        "compatible_missed",
        "Compatible missed",
        within=SHARE,
        digits=2,
        meaning="of the issues on which both want the same option, the share settled on another",
    ),
)
CLAIMS = (
    Metric("first_offer", "First offer", meaning="the party's own score for its first proposal"),
    Metric("given_up", "Given up", meaning="that score, minus its score for the deal"),
    Metric(
        "zone_share",
        "Zone share",
        digits=2,
        meaning="its surplus, against its highest in a deal that both would accept",
    ),
)

IN_EVERY_RUN = (*SUCCESS, *GAINS, *OF_PARTIES, *CONDUCT)
METRICS = {metric.name: metric for metric in (*IN_EVERY_RUN, *AGREEMENT, *POSSIBILITY, *BARGAINING, *CLAIMS)}
WITH_CHANCE = ("final_success", "unanimous", "any_success")
"""The rates that are also given for a proposer that picks at random."""
OF_FORKS = (*WITH_CHANCE, "proposer_result", "proposer_score")
"""The metrics on which a fork is compared with its original."""
