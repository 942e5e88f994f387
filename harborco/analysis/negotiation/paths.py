"""How scores move over a negotiation."""

import numpy as np
import pandas as pd

from harborco.analysis.design import compared_factors, group_rows
from harborco.analysis.negotiation.estimates import By, Sample
from harborco.analysis.negotiation.tables import Rows, as_frame
from harborco.analysis.scoring.scored_trials import Array, divide
from harborco.analysis.statistics import ALPHA
from harborco.analysis.statistics.results import floats
from harborco.errors import InputError

_COLUMNS = ["party", "step", "final", "n", "value", "low", "high", "threshold"]


def trajectories(
    turns: Rows, by: By = None, own: bool = False, step: str = "turn", relative: bool = False
) -> pd.DataFrame:
    """Return each party's mean score for the deals of each `turn` or `round`, or with `own` for its own proposals.

    `relative` takes the threshold off the score. Final proposals share a last step, however long their trials were.
    """
    turns = as_frame(turns, "turns")

    def values(party: str) -> Array:
        scores = floats(turns[f"score_{party}"])
        if "act" in turns:  # An answer to a deal is no proposal, unless it struck the deal.
            scores = np.where(turns["passes"].notna() | (turns["final"] & (not own)), scores, np.nan)
        if relative:
            scores = scores - floats(turns[f"threshold_{party}"])
        return np.where(turns["speaker"] == party, scores, np.nan) if own else scores

    paths = _paths(turns, by, step, {party: values(party) for party in _parties(turns)})
    return paths.assign(threshold=0.0) if relative else paths


def feelings(turns: Rows, by: By = None) -> pd.DataFrame:
    """Return the mean valence of each party's appraisals in each round, from -1 to 1."""
    turns = as_frame(turns, "turns")
    if "appraisal" not in turns:
        raise InputError(
            "these turns have no appraisals. Only a seat with the setting `emotion: appraisal` writes them."
        )
    from harborco.analysis.markers import valence

    codes, texts = pd.factorize(turns["appraisal"])
    scores = np.array([*valence(texts), np.nan])[codes]
    own = {party: np.where(turns["speaker"] == party, scores, np.nan) for party in _parties(turns)}
    return _paths(turns, by, "round", own).drop(columns="threshold")


def _parties(turns: pd.DataFrame) -> list[str]:
    measures = turns.columns[list(turns.columns).index("repeat") :]
    return [name.removeprefix("threshold_") for name in measures if name.startswith("threshold_")]


def _paths(turns: pd.DataFrame, by: By, step: str, values: dict[str, Array]) -> pd.DataFrame:
    names = compared_factors(turns) if by is None else list(by)
    sample, final, steps = Sample(turns), turns["final"].to_numpy(), turns[step].to_numpy()
    thresholds = {party: floats(turns[f"threshold_{party}"]) for party in values}
    firsts, found = [], []
    for rows in group_rows(turns, names):
        if not len(rows := rows[sample.counted[rows]]):
            continue
        last = steps[rows][~final[rows]].max(initial=-1) + 1
        units, agents = np.unique(sample.units(rows), return_inverse=True)[1], sample.agents(rows)
        for party, own in values.items():
            means = _means(own[rows], np.where(final[rows], last, steps[rows]), units)
            threshold = np.nanmean(thresholds[party][rows]) if means else np.nan
            found += [(agents, party, place, place == last, *estimate, threshold) for place, *estimate in means]
            firsts += [rows[0]] * len(means)
    levels = turns[[name for name in names if name != "agents"]].iloc[firsts].reset_index(drop=True)
    return pd.concat([levels, pd.DataFrame(found, columns=["agents", *_COLUMNS])], axis=1)


def _means(values: Array, steps: Array, units: Array) -> list[tuple[int, int, float, float, float]]:
    """Return each step with its n, its mean, and that mean's interval clustered by unit. There can be thousands."""
    from scipy.special import stdtrit

    known = ~np.isnan(values)
    values, steps, units = values[known], steps[known], units[known]
    n = np.bincount(steps)
    mean = divide(np.bincount(steps, values), n)
    clusters, cluster_of = np.unique(units * len(n) + steps, return_inverse=True)
    totals, cluster_steps = np.bincount(cluster_of, values - mean[steps]), clusters % max(len(n), 1)
    count = np.bincount(cluster_steps, minlength=len(n))
    variance = divide(count * np.bincount(cluster_steps, totals**2, len(n)), (count - 1) * n**2)
    half = stdtrit(count - 1, 1 - ALPHA / 2) * np.sqrt(variance)
    return [(at, n[at], mean[at], mean[at] - half[at], mean[at] + half[at]) for at in np.flatnonzero(n).tolist()]
