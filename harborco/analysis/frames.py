"""What the frames of every kind of study share.

A `trials` frame starts with `trial`, one column per factor, `repeat`, `status`, `fault` and `error`. Factors are
ordered categories without missing values, so grouping by them keeps every cell, in the study's order.
"""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from harborco.analysis.labels import FLAGS, NOT_VARIED, cell_label, level_text
from harborco.store.layout import Label
from harborco.store.reader import StoredRun, StoredTrial, run_names

FAULTS = ("service", "filtered", "overflow")
_RESERVED = {"trial", "run", "repeat", "status", "fault", "error"}


def trial_columns(run: StoredRun, kind: str, taken: Container[str] = ()) -> pd.DataFrame:
    """Return the columns that start a `trials` frame, with a row for each of `run.trials_of(kind)`, in that order.

    A factor whose name is in `taken` gets `_factor` added to it.
    """
    trials = run.trials_of(kind)
    cell_levels = {trial.cell: trial.factors for trial in trials}
    rows = pd.Index(cell_levels).get_indexer(pd.Index([trial.cell for trial in trials]))
    columns: dict[str, Any] = {"trial": pd.array([trial.id for trial in trials], dtype="str")}
    for name in dict.fromkeys(name for levels in cell_levels.values() for name in levels):
        column = as_factor([levels.get(name, NOT_VARIED) for levels in cell_levels.values()])
        columns[f"{name}_factor" if name in _RESERVED or name in taken else name] = column.take(rows)
    columns["repeat"] = np.array([trial.repeat for trial in trials], dtype=int)
    for name in ("status", "fault", "error"):
        columns[name] = pd.array([getattr(trial, name) for trial in trials], dtype="str")
    return pd.DataFrame(columns)


def with_trial_columns(run: StoredRun, kind: str, turns: pd.DataFrame) -> pd.DataFrame:
    """Return rows that name their `trial`, with that trial's factors, `repeat` and `status` in front."""
    return trial_columns(run, kind).drop(columns=["fault", "error"]).merge(turns.astype({"trial": "str"}), on="trial")


def flag_columns(trials: Sequence[StoredTrial]) -> dict[str, list[bool]]:
    """Return a column for each flag, for kinds of study whose trial is a single answer."""
    return {flag: [flag in trial.record.get("flags", ()) for trial in trials] for flag in FLAGS}


def as_factor(levels: Sequence[Label]) -> "pd.Categorical[Any]":
    """Return levels as categories, ordered as first seen. If the levels differ in type, all become text."""
    types = {type(level) for level in levels}
    if not (types <= {int, float} or types == {bool}):
        levels = [level_text(level) for level in levels]
    values: list[Any] = list(levels)
    return pd.Categorical(values, categories=list(dict.fromkeys(values)), ordered=True)


def factors(frame: pd.DataFrame) -> list[str]:
    """Return the names of a frame's factors, which are the columns between `trial` and `repeat`."""
    names = list(frame.columns)
    return names[names.index("trial") + 1 : names.index("repeat")] if {"trial", "repeat"} <= set(names) else []


def varying(frame: pd.DataFrame) -> list[str]:
    """Return the factors that have more than one level in this frame."""
    return distinguishing(frame, factors(frame))


def distinguishing(frame: pd.DataFrame, names: Sequence[str]) -> list[str]:
    """Return those of the columns that vary, except any that only repeats the run's name, as `logs` can."""
    distinct = frame[list(names)].drop_duplicates()
    runs = distinct["run"].tolist() if "run" in names else None
    return [
        name for name in names if distinct[name].nunique() > 1 and (name == "run" or distinct[name].tolist() != runs)
    ]


def join_runs(runs: Sequence[StoredRun], frame_of: Callable[[StoredRun], pd.DataFrame]) -> pd.DataFrame:
    """Return several runs' frames as one, with `run` as the first factor. A trial's id can occur in several runs."""
    return stack("run", dict(zip(run_names(runs), map(frame_of, runs), strict=True)))


def stack(factor: str, by_level: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Return frames on top of each other, told apart by a new first factor. A single frame is left as it is."""
    frames = list(by_level.values())
    if len(frames) == 1:
        return frames[0]
    names = [name for name in dict.fromkeys(name for frame in frames for name in factors(frame)) if name != factor]
    # A factor of one frame can be a plain column of another, such as `game`. There it keeps its values.
    joined = pd.concat([frame.drop(columns=[factor, *names], errors="ignore") for frame in frames], ignore_index=True)
    start = list(joined.columns).index("trial") + 1 if "trial" in joined else 0
    sources = np.repeat(np.arange(len(frames)), [len(frame) for frame in frames])
    joined.insert(start, factor, pd.Series(as_factor(list(by_level)).take(sources)))
    for position, name in enumerate(names, start + 1):
        joined.insert(position, name, pd.Series(_join_factor(frames, name)))
    return joined


def _join_factor(frames: Sequence[pd.DataFrame], name: str) -> "pd.Categorical[Any]":
    """Return one factor's column for the stacked frames. Rows that lack the factor get `NOT_VARIED`."""
    levels: list[Label] = []
    codes = []
    for frame in frames:
        column = pd.Categorical(frame[name] if name in frame else [None] * len(frame))
        if column.isna().any():
            column = column.add_categories([] if NOT_VARIED in column.categories else [NOT_VARIED]).fillna(NOT_VARIED)
        codes.append(column.codes.astype(int) + len(levels))
        levels += column.categories.tolist()
    return as_factor(levels).take(np.concatenate(codes))


def cell_labels(frame: pd.DataFrame, by: Sequence[str]) -> list[str]:
    """Return each row's label. If two cells would read alike, every level is given with its factor's name."""
    rows = list(zip(*(frame[name].tolist() for name in by), strict=True)) if by else [()] * len(frame)
    labels = {row: cell_label(dict(zip(by, row, strict=True))) for row in dict.fromkeys(rows)}
    if len(set(labels.values())) < len(labels):
        labels = {row: ", ".join(f"{n}: {level_text(v)}" for n, v in zip(by, row, strict=True)) for row in labels}
    return [labels[row] for row in rows]


def cells(frame: pd.DataFrame, by: Sequence[str] | None = None) -> Iterator[tuple[dict[str, Any], pd.DataFrame]]:
    """Yield each cell's levels and rows. `by` defaults to all factors. Without any, the whole frame is one cell."""
    names = factors(frame) if by is None else list(by)
    for levels, rows in frame.groupby(names, dropna=False) if names else [((), frame)]:
        yield dict(zip(names, levels, strict=True)), rows


def per_cell(frame: pd.DataFrame, by: Sequence[str] | None = None, **aggregations: Any) -> pd.DataFrame:
    """Return one row per cell, with its levels and pandas' named aggregations, as in `n=("trial", "count")`."""
    names = factors(frame) if by is None else list(by)
    grouped = frame.groupby(names or np.zeros(len(frame)), dropna=False)
    result: pd.DataFrame = grouped.agg(**aggregations).reset_index(drop=not names)
    return result


def totals(frame: pd.DataFrame, names: Sequence[str], by: Sequence[str] | None = None) -> pd.DataFrame:
    """Return one row per cell, with its levels and the sum of each of these columns."""
    return per_cell(frame, by, **{name: (name, "sum") for name in names})


def health(trials: pd.DataFrame, by: Sequence[str] | None = None) -> pd.DataFrame:
    """Count each cell's `planned`, `complete`, `incomplete` and `failed` trials, and the failed ones by fault."""
    marks = {status: trials["status"] == status for status in ("complete", "incomplete", "failed")}
    marks |= {fault: marks["failed"] & (trials["fault"] == fault) for fault in FAULTS}
    return totals(trials.assign(planned=1, **marks), ["planned", *marks], by)
