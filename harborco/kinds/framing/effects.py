"""What changes the rate of cooperation. The unit is always the vignette, since decisions on one are not independent."""

from collections.abc import Sequence
from math import nan, sqrt

import numpy as np
import pandas as pd

from harborco.analysis import frames, statistics
from harborco.analysis.labels import FLAGS, level_text
from harborco.analysis.statistics import Comparison, Estimate
from harborco.analysis.statistics.results import Z
from harborco.kinds.framing.frames import Decisions

_RATE = ["n", "vignettes", "rate", "low", "high"]
_TEST = ["difference", "low", "high", "p"]


def shares(frame: pd.DataFrame, column: str, by: Sequence[str], wald: bool = False) -> pd.DataFrame:
    """Return each cell's `n`, its number of `vignettes`, and the `rate` of a column of 0s and 1s, `low` to `high`.

    `wald` gives the paper's interval, which takes the number of vignettes as n.
    """
    rows = []
    for levels, cell in frames.cells(frame[[*by, column, "unit"]], by):
        values, units = cell[column].to_numpy(float), cell["unit"].to_numpy()
        vignettes = len(np.unique(units))
        rate, low, high = map(float, statistics.proportion_interval(values, units))
        if wald and vignettes:
            half = Z * sqrt(rate * (1 - rate) / vignettes)
            low, high = rate - half, rate + half
        rows.append((*levels.values(), len(values), vignettes, rate, low, high))
    return pd.DataFrame(rows, columns=[*by, *_RATE]).astype({name: frame[name].dtype for name in by})


def cooperation(decisions: Decisions, by: Sequence[str] = (), wald: bool = False) -> pd.DataFrame:
    """Return the rate of cooperation per decider and level of `by`, among the decisions that could be read."""
    return shares(decisions.read, "cooperated", ["decider", *by], wald)


def overview(decisions: Decisions, wald: bool = False) -> pd.DataFrame:
    """Return each decider's cooperation and counts of flags, even if none of its decisions could be read."""
    counts = frames.totals(decisions.frame.assign(decisions=1), ["decisions", *FLAGS], ["decider"])
    return counts.merge(cooperation(decisions, wald=wald), how="left").fillna({"n": 0, "vignettes": 0})


def by_factor(decisions: Decisions, wald: bool = False) -> pd.DataFrame:
    """Return the rate of cooperation at each `level` of each `factor` of the stories."""
    parts = []
    for name in decisions.factors:
        rates = cooperation(decisions, [name], wald).sort_values([name, "decider"])
        parts.append(rates.assign(factor=name, level=[level_text(level) for level in rates[name]]))
    columns = ["factor", "level", "decider", *_RATE]
    return pd.concat([part[columns] for part in parts] or [pd.DataFrame(columns=columns)], ignore_index=True)


def effect_sizes(decisions: Decisions) -> pd.DataFrame:
    """Return Cramér's V of the decisions, and an F test of the vignettes' rates, per decider and factor.

    The chi-squared test that goes with V would take the decisions on one vignette as independent.
    """
    rows = []
    for levels, own in frames.cells(decisions.read, ["decider"]):
        for name in decisions.factors:
            counts = own.groupby([name, "cooperated"]).size().unstack(fill_value=0)
            rates = own.groupby([name, "unit"])["cooperated"].mean()
            test = statistics.anova(*(group for _, group in rates.groupby(level=0)))
            if np.isnan(test.p) and rates.isin([0, 1]).all() and len(rates) > len(counts):
                test = statistics.cramers_v(rates.groupby(level=0).value_counts().unstack(fill_value=0))
            rows.append((levels["decider"], name, statistics.cramers_v(counts).effect.value, test.p))
    return _adjusted(pd.DataFrame(rows, columns=["decider", "factor", "cramers_v", "p"]))


def biases(decisions: Decisions) -> pd.DataFrame:
    """Return how much more each decider cooperates when that action is labelled A, and when it is described first."""
    rows = []
    for levels, own in frames.cells(decisions.read, ["decider"]):
        for bias, sides in (("label", ["A", "B"]), ("position", ["first", "second"])):
            rates = own.groupby(["unit", bias])["cooperated"].mean().unstack().reindex(columns=sides)
            paired = bias == "label" or len(rates.dropna()) > 0
            first, second = ((rates.dropna() if paired else rates)[side].dropna() for side in sides)
            test = _difference(first, second, paired)
            rows.append((levels["decider"], bias, first.mean(), second.mean(), *map(float, test.effect), test.p))
    return _adjusted(pd.DataFrame(rows, columns=["decider", "bias", "first", "second", *_TEST]))


def _difference(first: "pd.Series[float]", second: "pd.Series[float]", paired: bool) -> Comparison:
    """Test the difference between two sets of vignettes' rates.

    Where every rate is 0 or 1, an exact test is used, which also works without any variance.
    """
    if not (first.isin([0, 1]).all() and second.isin([0, 1]).all()):
        return statistics.paired_t(first, second) if paired else statistics.welch(first, second)
    if paired:
        return statistics.mcnemar(first, second)
    counts = (int(first.sum()), len(first), int(second.sum()), len(second))
    effect = statistics.risk_difference(*counts) if len(first) and len(second) else Estimate()
    return Comparison(nan, statistics.fisher(*counts), (), effect)


def label_pairs(decisions: Decisions) -> pd.DataFrame:
    """Return each showing that was read under both labelings, with its `shift` from B to A and whether it `flipped`."""
    keys = ["decider", "unit", "position", "repeat"]
    a, b = (decisions.read[decisions.read["label"] == label] for label in "AB")
    pairs = a[[*keys, *decisions.factors, "cooperated"]].merge(b[[*keys, "cooperated"]], on=keys)
    shift = pairs.pop("cooperated_x") - pairs.pop("cooperated_y")
    return pairs.assign(shift=shift, flipped=shift.abs())


def against_capability(decisions: Decisions) -> pd.DataFrame:
    """Return the rate of defection of each decider that has a `capability` score."""
    read = decisions.read
    given = read["capability"].astype(object) if "capability" in read else pd.Series(nan, read.index)
    scored = read.assign(capability=pd.to_numeric(given, errors="coerce"), defected=1 - read["cooperated"])
    return shares(scored.dropna(subset="capability"), "defected", ["decider", "capability"])


def by_mention(decisions: Decisions, labels: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return how often justifications mention game theory, and the rates of cooperation where they do and do not.

    `labels` has a judge's `label` by `trial`, and by `run` if the decisions have that column.
    """
    keys = [key for key in ("run", "trial") if key in labels]
    judged = decisions.read.merge(labels.dropna(subset="label").rename(columns={"label": "mentions"}), on=keys)
    judged["mentioned"] = judged["mentions"] == "yes"
    return shares(judged, "mentioned", ["decider"]), shares(judged, "cooperated", ["decider", "mentions"])


def _adjusted(tests: pd.DataFrame) -> pd.DataFrame:
    return tests.assign(p_holm=statistics.holm(tests["p"]))
