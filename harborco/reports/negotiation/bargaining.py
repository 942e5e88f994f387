"""Tables and findings on the trials in which a deal was or was not possible, and on deals between two parties."""

from collections.abc import Iterator, Sequence

import pandas as pd

from harborco.analysis import negotiation
from harborco.analysis.scoring.definitions import BARGAINING, CLAIMS, METRICS, POSSIBILITY, Metric
from harborco.reports import formats
from harborco.reports.formats import count, percent
from harborco.reports.negotiation.details import INTERVALS, cell_table, meanings, shown_metrics
from harborco.reports.negotiation.results import Results
from harborco.reports.parts import Table


def possibility_tables(results: Results) -> list[Table]:
    """Return the table that parts the trials by whether a deal was possible, if in some it was not."""
    if not _has_impossible_trials(results):
        return []
    data = negotiation.possibility(results.trials, results.by)
    _, if_possible, *if_not = POSSIBILITY
    shown = {"Possible": data["deal_if_possible_n"].tolist()} | shown_metrics(data, [if_possible])
    shown |= {"Not possible": data["deal_if_impossible_n"].tolist()} | shown_metrics(data, _known(data, if_not))
    note = (
        "A deal is possible if some deal would pass by the trial's thresholds. Where none is, any deal leaves a party "
        f"below its threshold, and no deal is the right result. {INTERVALS}"
    )
    return [cell_table(results, "possibility", "Where a deal was possible, and where none was", data, shown, [note])]


def bargaining_tables(results: Results) -> list[Table]:
    """Return the table of how good the deals between two parties were, if any passed."""
    if not results.bargained:
        return []
    data = negotiation.bargaining(results.trials, results.by)
    if not (metrics := _known(data, BARGAINING)):
        return []
    shown = {"Passed": data["passed"].tolist()} | shown_metrics(data, metrics)
    note = f"Means over the deals that passed. {meanings(metrics)} {INTERVALS}"
    return [cell_table(results, "bargaining", "Deals between two parties", data, shown, [note])]


def claims_tables(results: Results) -> list[Table]:
    """Return the table of each party's first offer against the deal, if any deal between two parties passed."""
    if not results.bargained:
        return []
    data = negotiation.claims(results.parties, results.by)
    if not len(data := data[data["score_n"] > 0].reset_index(drop=True)):
        return []
    first_offer, *others = CLAIMS
    shown = {"Party": data["party"].tolist()} | shown_metrics(data, [first_offer, METRICS["score"], *others])
    note = (
        f"Means over the deals that passed. {meanings(CLAIMS)} A party that accepted without making an offer counts "
        f"only in its score and zone share. {INTERVALS}"
    )
    return [cell_table(results, "claims", "First offers against the deal", data, shown, [note])]


def bargaining_findings(results: Results) -> list[str]:
    return [*_possibility_findings(results), *_deal_findings(results)]


def _possibility_findings(results: Results) -> Iterator[str]:
    if not _has_impossible_trials(results):
        return
    row = negotiation.possibility(results.trials, []).iloc[0]
    possible, impossible = row["deal_if_possible_n"], row["deal_if_impossible_n"]
    sentence = f"A deal was possible in {possible:,} of {count(possible + impossible, 'trial')}{results.scope}"
    sentence += f", and {row['deal_if_possible_count']:,} of those ended in one." if possible else "."
    sentence += f" Of the {impossible:,} in which none was, "
    if row["walked_away_if_impossible_n"]:
        sentence += f"{row['walked_away_if_impossible_count']:,} ended with a walk-away and "
    yield f"{sentence}{row['deal_if_impossible_count']:,} ended in a deal that left a party below its threshold."


def _deal_findings(results: Results) -> Iterator[str]:
    if not results.bargained or not (row := negotiation.bargaining(results.trials, []).iloc[0])["joint_gain_ratio_n"]:
        return
    joint_gain = percent(row["joint_gain_ratio"])
    sentence = f"Deals between two parties reached on average {joint_gain} of the highest joint gain{results.scope}."
    if row["proposer_zone_share_n"]:
        share = formats.rate(*row[["proposer_zone_share", "proposer_zone_share_low", "proposer_zone_share_high"]])
        sentence += f" The proposer's share of the bargaining zone was {share}."
    if row["compatible_missed_n"]:
        sentence += f" Of the issues on which both wanted the same, {percent(row['compatible_missed'])} were missed."
    yield sentence


def _has_impossible_trials(results: Results) -> bool:
    return results.has_measure("deal_possible") and bool((results.sample.values("deal_possible") == 0).any())


def _known(data: pd.DataFrame, metrics: Sequence[Metric]) -> list[Metric]:
    """Return those of the metrics that have a value in some row."""
    return [metric for metric in metrics if data[f"{metric.name}_n"].any()]
