"""Markers of negotiations: each trial's public and private text, and which trials are compared with which."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from math import nan
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from harborco.analysis.frames import cell_labels, join_runs, trial_columns, varying
from harborco.analysis.markers import Lexicon, count_markers
from harborco.analysis.personas import NO_PERSONA, condition_factors, decides, low_and_high, persona_label
from harborco.store.reader import StoredRun
from harborco.trials.agents import agent_type

TEXTS = {"public": ("public",), "private": ("scratchpad", "plan")}
_ROUNDING = 1e-20
"""A variance below this is rounding error: the trials are all alike, and cannot be tested."""


class Contrast(NamedTuple):
    name: str
    groups: Sequence[str]
    reference: str


class Design(NamedTuple):
    """Trials are compared between groups, and only within a condition."""

    groups: "pd.Series[str]"
    conditions: "pd.Series[str]"
    contrasts: list[Contrast]
    baseline: str | None
    """The group whose mean is shown. None stands for all."""


class Markers(NamedTuple):
    trials: pd.DataFrame
    """The shared columns of a `trials` frame, and `persona_setting`."""
    texts: dict[str, pd.DataFrame]
    """For `public` and `private`, `words` and each category's %, in the same rows. Only complete trials have words."""
    some_seats: bool
    """Whether only the seats that are ever given a persona were counted."""


def trial_markers(runs: Sequence[StoredRun], lexicon: Lexicon | None = None) -> Markers:
    """Rule-based negotiators' text is left out, and so is that of seats that never get a persona where others do."""
    seats = {
        setup: {party: seat for party, seat in run.setup(setup)["seats"].items() if _writes(seat)}
        for run in runs
        for setup in dict.fromkeys(trial.setup for trial in run.trials_of("negotiation"))
    }
    labels = {setup: _table_label(table) for setup, table in seats.items()}
    studied = {party for table in seats.values() for party, seat in table.items() if "persona" in seat}
    if not any(" " in label for label in labels.values()):
        studied = set()
    speakers = {setup: table.keys() & (studied or table.keys()) for setup, table in seats.items()}
    frame = join_runs(runs, lambda run: trial_columns(run, "negotiation"))
    frame["persona_setting"] = [labels[trial.setup] for run in runs for trial in run.trials_of("negotiation")]
    counts = count_markers(chain.from_iterable(_texts(run, speakers) for run in runs), lexicon)
    texts = {name: counts[first :: len(TEXTS)].reset_index(drop=True) for first, name in enumerate(TEXTS)}
    return Markers(frame, texts, bool(studied))


def _writes(seat: Mapping[str, Any]) -> bool:
    return agent_type(seat["agent"]) != "rule-based"


def _table_label(seats: Mapping[str, Any]) -> str:
    """`agreeableness:low` if every seat has that persona, and otherwise as in `mayor agreeableness:low; union ...`."""
    labels = {party: persona_label(seat.get("persona")) for party, seat in seats.items()}
    if len(set(labels.values())) <= 1:
        return next(iter(labels.values()), NO_PERSONA)
    return "; ".join(f"{party} {label}" for party, label in labels.items() if label != NO_PERSONA)


def _texts(run: StoredRun, speakers: Mapping[str, set[str]]) -> Iterator[str]:
    """Each trial's text of each kind in turn."""
    for trial in run.trials_of("negotiation"):
        counted = speakers[trial.setup] if trial.status == "complete" else set()
        texts = run.texts(trial.id) if counted else {}
        for columns in TEXTS.values():
            turns = (zip(trial.record["speakers"], texts[name], strict=True) for name in columns if name in texts)
            yield " . ".join(text for speaker, text in chain.from_iterable(turns) if text and speaker in counted)


def design_of(trials: pd.DataFrame) -> Design:
    """Personas against none and high against low. Where personas do not vary, the first factor's levels."""
    personas = trials["persona_setting"]
    # Runs can differ in much that is no factor, so a difference between them is not put down to their personas.
    if personas.nunique() > 1 and not ("run" in trials and decides(trials["run"], personas)):
        groups, by = personas, condition_factors(trials, personas)
        baseline = NO_PERSONA if (personas == NO_PERSONA).any() else None
        contrasts = _persona_contrasts(list(personas.unique()))
    else:
        names = varying(trials)
        groups = pd.Series(cell_labels(trials, names[:1]), index=trials.index)
        by = [name for name in names if not decides(groups, trials[name])]
        baseline, *others = groups.unique()
        contrasts = [Contrast(group, [group], baseline) for group in others]
    return Design(groups, pd.Series(cell_labels(trials, by), index=trials.index), contrasts, baseline)


def _persona_contrasts(labels: Sequence[str]) -> list[Contrast]:
    given = [label for label in labels if label != NO_PERSONA]
    pairs = low_and_high(given)
    contrasts = [Contrast(f"{name}: high vs low", [high], low) for name, (low, high) in pairs.items()]
    reference = NO_PERSONA if NO_PERSONA in labels else given[0]
    unpaired = [label for label in given if label not in {reference, *chain.from_iterable(pairs.values())}]
    contrasts += [Contrast(f"{label} vs {reference}", [label], reference) for label in unpaired]
    if reference == NO_PERSONA and len(given) > 1:
        contrasts.insert(0, Contrast("any persona vs none", given, NO_PERSONA))
    return contrasts


def compare(shares: pd.DataFrame, design: Design, contrast: Contrast, student: bool = False) -> pd.DataFrame:
    """Per category, over the conditions that have both sides: the means, their difference in %, and a t-test.

    Differences are taken within each condition, and weighted by its numbers of trials. With one condition this is
    Welch's test, or Student's. `shares` holds the trials to use.
    """
    from scipy.special import stdtr

    sides = [shares[design.groups[shares.index].isin(groups)] for groups in (contrast.groups, [contrast.reference])]
    first, second = (side.groupby(design.conditions) for side in sides)
    sizes = pd.concat([first.size(), second.size()], axis=1, join="inner")
    if sizes.empty:
        return pd.DataFrame()
    n = sizes.to_numpy().T[:, :, None]  # side, condition, category
    means = np.array([side.mean().loc[sizes.index] for side in (first, second)])
    variances = np.array([side.var().loc[sizes.index] for side in (first, second)])
    weights = (weights := n.prod(axis=0) / n.sum(axis=0)) / weights.sum()
    mean, reference = (weights * means).sum(axis=1)
    with np.errstate(all="ignore"):  # one trial, or a category that never occurs, gives NaN
        if student:
            df = np.full(len(mean), (n - 1.0).sum())
            error = np.nansum((n - 1) * variances, axis=(0, 1)) / df * (weights**2 / n).sum()
        else:
            parts = weights**2 * variances / n
            error = parts.sum(axis=(0, 1))
            df = error**2 / (parts**2 / (n - 1)).sum(axis=(0, 1))
        t = (mean - reference) / np.sqrt(np.where(error > _ROUNDING, error, nan))
        difference = 100 * (mean - reference) / np.where(reference > 0, reference, nan)
    return pd.DataFrame(
        {
            "category": shares.columns,
            "contrast": contrast.name,
            "n": n[0].sum(),
            "n_reference": n[1].sum(),
            "mean": mean,
            "mean_reference": reference,
            "percent_difference": difference,
            "t": t,
            "df": df,
            "p": 2 * stdtr(df, -np.abs(t)),
        }
    )
