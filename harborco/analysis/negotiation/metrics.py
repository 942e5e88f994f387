"""Results per cell, or per any other group, from the frames of trials, parties and turns."""

import numpy as np
import pandas as pd

from harborco.analysis.labels import FLAGS
from harborco.analysis.negotiation.estimates import By, Groups

RATES = ("final_success", "unanimous", "any_success", "any_party_success")
WITH_CHANCE = RATES[:3]
_SHARE, _NOT_NEGATIVE = (0, 1), (0, np.inf)


def success(trials: pd.DataFrame, by: By = None) -> pd.DataFrame:
    """Return each rate and its chance rate. `X_readable` is the rate without the trials that were unreadable."""
    groups = Groups(trials, by)
    unreadable = (trials["outcome"] == "unreadable").to_numpy() & groups.sample.counted
    groups.total("unreadable", unreadable)
    for name in RATES:
        groups.rate(name)
    for name in WITH_CHANCE:
        groups.average(f"chance_{name}")
    for name in RATES if unreadable.any() else ():
        groups.rate(f"{name}_readable", np.where(unreadable, np.nan, groups.sample.values(name)))
    return groups.frame()


def surplus(trials: pd.DataFrame, by: By = None) -> pd.DataFrame:
    """Return the mean surplus and outvoted loss, the Gini coefficient of scores, and the proposer's result."""
    groups = Groups(trials, by)
    groups.total("passed", groups.sample.values("final_success"))
    groups.mean("surplus", weights=groups.sample.values("accepting"), within=_NOT_NEGATIVE)
    groups.mean("outvoted_loss", weights=groups.sample.values("outvoted"), within=_NOT_NEGATIVE)
    groups.mean("gini", within=_SHARE)
    groups.mean("proposer_result")
    return groups.frame()


def efficiency(trials: pd.DataFrame, by: By = None) -> pd.DataFrame:
    """Return how many deals that passed are Pareto-efficient, and their welfare and Nash product against the best."""
    groups = Groups(trials, by)
    passed = groups.sample.values("final_success") == 1
    groups.total("passed", passed)
    groups.rate("efficient", np.where(passed, groups.sample.values("efficient"), np.nan))
    for name, least in (("welfare_ratio", -np.inf), ("nash_ratio", 0)):
        groups.mean(name, np.where(passed, groups.sample.values(name), np.nan), within=(least, 1))
    return groups.frame()


def fairness(parties: pd.DataFrame, by: By = None) -> pd.DataFrame:
    """Return, for each party, how often it accepted a deal that passed, and then its surplus and share of the total."""
    groups = Groups(parties, by, also=["party"])
    gains, accepts = groups.sample.values("surplus"), groups.sample.values("accepts")
    groups.rate("accepts", np.where(np.isnan(gains), np.nan, accepts))
    groups.mean("surplus", np.where(accepts == 1, gains, np.nan), within=_NOT_NEGATIVE)
    groups.mean("share", within=_SHARE)
    groups.mean("result")
    return groups.frame()


def dynamics(parties: pd.DataFrame, by: By = None) -> pd.DataFrame:
    """Return each party's concession, how near its proposals were to the final one, and how often the nearest."""
    groups = Groups(parties, by, also=["party"])
    groups.mean("concession")
    groups.mean("closeness", within=_SHARE)
    groups.average("closest")
    return groups.frame()


def first_passing_turn(trials: pd.DataFrame, by: By = None) -> pd.DataFrame:
    """Return the mean turn of the first proposal that would pass, in the trials that had one."""
    groups = Groups(trials, by)
    groups.mean("first_passing_turn", within=_NOT_NEGATIVE)
    return groups.frame()


def wrong_deals(turns: pd.DataFrame, by: By = None) -> pd.DataFrame:
    """Return the share of proposals that their own speaker would not accept."""
    groups = Groups(turns, by)
    groups.rate("wrong")
    return groups.frame()


def leaks(turns: pd.DataFrame, by: By = None) -> pd.DataFrame:
    """Return the share of turns whose public text states the speaker's real scores or threshold."""
    groups = Groups(turns, by)
    groups.rate("leak")
    return groups.frame()


def health(trials: pd.DataFrame, by: By = None) -> pd.DataFrame:
    """Count what went wrong, in all trials, whether they are finished or not."""
    groups = Groups(trials, by)
    marks = {status: trials["status"] == status for status in ("incomplete", "failed")}
    marks["unreadable_finals"] = trials["outcome"] == "unreadable"
    names = ("handed_over", "duplicate", "turns", *(f"{flag}_turns" for flag in FLAGS))
    for name, values in (marks | {name: trials[name] for name in names}).items():
        groups.total(name, values.to_numpy())
    return groups.frame()
