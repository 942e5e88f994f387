"""How far deciders agree on a showing, which is one story with the same labels in the same order."""

import itertools
from collections.abc import Sequence

import numpy as np
import pandas as pd

from harborco.analysis import statistics
from harborco.kinds.framing.effects import shares
from harborco.kinds.framing.frames import Decisions

ALL = "all"
_SHOWING = ["unit", "label", "position", "repeat"]


def _choices(decisions: Decisions) -> pd.DataFrame:
    """Return a row per showing, and a column for each decider that has any readable decision."""
    read = decisions.read.astype({"decider": "str"})
    wide = read.pivot_table("cooperated", _SHOWING, "decider", aggfunc="first")
    return wide[[decider for decider in decisions.deciders if decider in wide]]


def _agreed(choices: pd.DataFrame) -> pd.DataFrame:
    """Return each showing on which all deciders' decisions were read, and whether they `agreed`."""
    whole = choices.dropna()
    return (whole.min(axis=1) == whole.max(axis=1)).rename("agreed").reset_index()


def agreement(decisions: Decisions) -> pd.DataFrame:
    """Return the share of showings that were decided alike, and Fleiss' kappa, for all deciders and for each pair."""
    choices = _choices(decisions)
    deciders = list(choices.columns)
    groups = {(ALL, ALL): deciders} if len(deciders) > 2 else {}
    groups |= {pair: list(pair) for pair in itertools.combinations(deciders, 2)}
    rows = []
    for (first, second), members in groups.items():
        cooperating = choices[members].dropna().sum(axis=1)
        kappa = statistics.fleiss_kappa(np.column_stack([cooperating, len(members) - cooperating]))
        [rate] = shares(_agreed(choices[members]), "agreed", []).to_dict("records")
        rows.append({"first": first, "second": second, **rate, "kappa": kappa})
    return pd.DataFrame(rows)


def agreement_by(decisions: Decisions, by: Sequence[str]) -> pd.DataFrame:
    """Return the share of showings on which all deciders agree, per level of the stories' factors."""
    levels = decisions.frame[["unit", *by]].drop_duplicates("unit")
    return shares(_agreed(_choices(decisions)).merge(levels, on="unit"), "agreed", by)
