"""Means by condition with an F test each, as in the emotion paper's Tables 2 to 4, and the follow-up tests."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from harborco.analysis.roleplay import compare
from harborco.analysis.statistics import ALPHA
from harborco.reports import formats
from harborco.reports.parts import Table


def comparison_tables(
    name: str,
    caption: str,
    measures: pd.DataFrame,
    conditions: Sequence[str],
    headings: Mapping[str, str],
    note: str,
    subjects: Sequence[Any] | None = None,
    trend: bool = False,
) -> list[Table]:
    """The table, and its follow-ups if any could be made. `conditions` and `subjects` label the rows of `measures`."""
    tests, pairs = compare(measures, conditions, subjects, trend)
    shown, described, notes = pd.DataFrame({"Measure": tests["measure"].map(headings)}), [], [note]
    for label, own in measures.reset_index(drop=True).groupby(pd.Index(conditions), sort=False):
        means, sds = own.mean().to_numpy(), own.std().to_numpy()
        described.append(tests.assign(condition=label, n=own.count().to_numpy(), mean=means, sd=sds))
        texts = [f"{formats.number(mean, 2)} ({formats.number(sd, 2)})" for mean, sd in zip(means, sds, strict=True)]
        shown[f"{label} (n = {len(own):,})"] = texts
    if len(pairs):
        shown = shown.assign(df=_degrees(tests, "df", "error_df"), **_test_columns(tests, "F"))
        method = "a repeated-measures ANOVA" if subjects else "a one-way ANOVA"
        papers = "the paper's linear trend over the conditions, which takes one conversation's sentences as independent"
        notes.append(f"F is {papers if trend else method}. Bold: p < .05 after Holm's adjustment over the measures.")
    data = pd.concat(described or [tests.iloc[:0]], ignore_index=True)
    table = Table(name, caption, shown, data, _bold(tests, shown), notes)
    return [table, _follow_ups(table, pairs, headings, bool(subjects))] if pairs["p"].count() else [table]


def finding(table: Table) -> str:
    names = formats.listing(f"“{table.shown.iat[row, 0]!s}”" for row, _ in sorted(table.bold))
    return f"{table.caption}: at a Holm-adjusted p < .05, the conditions differed in {names or 'no measure'}."


def _follow_ups(table: Table, pairs: pd.DataFrame, headings: Mapping[str, str], paired: bool) -> Table:
    effects = pairs[["difference", "low", "high"]].to_numpy()
    columns = {
        "Measure": pairs["measure"].map(headings),
        "Comparison": pairs["first"] + " − " + pairs["second"],
        "Difference": [formats.interval(value, low, high, 2, True) for value, low, high in effects],
        "df": _degrees(pairs, "df"),
    }
    shown = pd.DataFrame(columns | _test_columns(pairs, "t"))
    test = "Paired" if paired else "Welch's"
    note = f"{test} t tests, with 95% intervals and Holm's p within a measure. Bold: p < .05, where its F is bold too."
    bold = _bold(pairs.where(pairs["measure"].isin(table.data["measure"][table.data["p_holm"] < ALPHA])), shown)
    return Table(f"{table.name}-follow-ups", f"{table.caption}: follow-up tests", shown, pairs, bold, [note])


def _degrees(tests: pd.DataFrame, *names: str) -> list[str]:
    rows = ([formats.number(df).removesuffix(".0") for df in row] for row in tests[list(names)].to_numpy())
    return [", ".join(row) if formats.MISSING not in row else formats.MISSING for row in rows]


def _test_columns(tests: pd.DataFrame, statistic: str) -> dict[str, Any]:
    return {
        statistic: [formats.number(value, 2) for value in tests[statistic]],
        "p": tests["p"].map(formats.p_value),
        "Holm p": tests["p_holm"].map(formats.p_value),
    }


def _bold(tests: pd.DataFrame, shown: pd.DataFrame) -> frozenset[tuple[int, int]]:
    return frozenset((row, shown.shape[1] - 1) for row, p in enumerate(tests["p_holm"]) if p < ALPHA)
