"""Means by condition with an F test each, as in the emotion paper's Tables 2 to 4, and the follow-up tests."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from harborco.analysis.frames import cell_labels
from harborco.analysis.markers import Lexicon
from harborco.analysis.statistics import ALPHA
from harborco.kinds.roleplay import frames
from harborco.reports import columns, formats
from harborco.reports.parts import Table

_HEADINGS = {
    "words": "Words",
    "words_per_sentence": "Words per sentence",
    "affect": "% affective words",
    "positive_emotion": "% positive emotion words",
    "negative_emotion": "% negative emotion words",
    "positive_minus_negative": "% positive − % negative",
    "first_person_singular": "% first person singular",
    "third_person": "% third person",
    "exclusive": "% exclusive words",
}


def content_tables(
    frame: pd.DataFrame, by: Sequence[str], lexicon: Lexicon, paired_by: str | None = None, as_paper: bool = False
) -> list[Table]:
    """Return the content analysis of a frame with a `text` per conversation, and any follow-up tests.

    `paired_by` names the column of the people who met every condition. `as_paper` tests a trend over sentences.
    """
    frame = frame.sort_values(list(by), kind="stable")
    if as_paper:
        frame = frame.assign(text=frame["text"].map(frames.sentences)).explode("text").dropna(subset="text")
    measures = frames.content(frame["text"], lexicon).drop(columns=["words"] if as_paper else [])
    unit, caption = "sentence" if as_paper else "conversation", "Content of the character's replies"
    note = f"Mean (SD) per {unit}, of the character's words alone. {lexicon_note(lexicon)}"
    subjects = frame[paired_by].tolist() if paired_by else None
    return comparison_tables("content", caption, measures, cell_labels(frame, by), _HEADINGS, note, subjects, as_paper)


def lexicon_note(lexicon: Lexicon) -> str:
    return f"Words were counted with {lexicon.description}."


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
    """Return a table of means by condition, and one of follow-up tests if any could be made.

    `conditions` and `subjects` label the rows of `measures`.
    """
    tests, pairs = frames.compare(measures, conditions, subjects, trend)
    shown, described, notes = pd.DataFrame({"Measure": tests["measure"].map(headings)}), [], [note]
    for label, own in measures.reset_index(drop=True).groupby(pd.Index(conditions), sort=False):
        means, sds = own.mean().to_numpy(), own.std().to_numpy()
        described.append(tests.assign(condition=label, n=own.count().to_numpy(), mean=means, sd=sds))
        texts = [f"{formats.number(mean, 2)} ({formats.number(sd, 2)})" for mean, sd in zip(means, sds, strict=True)]
        shown[f"{label} (n = {len(own):,})"] = texts
    if len(pairs):
        shown = shown.assign(
            df=_degrees(tests, "df", "error_df"), F=columns.numbers(tests["F"]), **columns.p_values(tests)
        )
        method = "a repeated-measures ANOVA" if subjects else "a one-way ANOVA"
        papers = "the paper's linear trend over the conditions, which takes one conversation's sentences as independent"
        notes.append(f"F is {papers if trend else method}. Bold: p < .05 after Holm's adjustment over the measures.")
    data = pd.concat(described or [tests.iloc[:0]], ignore_index=True)
    table = Table(name, caption, shown, data, columns.significant(tests, shown), notes)
    return [table, _follow_ups(table, pairs, headings, bool(subjects))] if pairs["p"].count() else [table]


def findings(families: Sequence[Sequence[Table]]) -> list[str]:
    """Return a sentence for each result of `comparison_tables` in which a test could be made."""
    return [_finding(table) for table, *_ in families if table.data["p"].count()]


def _finding(table: Table) -> str:
    names = formats.listing(f"“{table.shown.iat[row, 0]!s}”" for row, _ in sorted(table.bold))
    return f"{table.caption}: at a Holm-adjusted p < .05, the conditions differed in {names or 'no measure'}."


def _follow_ups(table: Table, pairs: pd.DataFrame, headings: Mapping[str, str], paired: bool) -> Table:
    shown = {
        "Measure": pairs["measure"].map(headings),
        "Comparison": pairs["first"] + " − " + pairs["second"],
        "Difference": columns.means(pairs, "difference", 2, signed=True),
        "df": _degrees(pairs, "df"),
        "t": columns.numbers(pairs["t"]),
        **columns.p_values(pairs),
    }
    test = "Paired" if paired else "Welch's"
    note = f"{test} t tests, with 95% intervals and Holm's p within a measure. Bold: p < .05, where its F is bold too."
    differing = table.data["measure"][table.data["p_holm"] < ALPHA]
    bold = columns.significant(pairs.where(pairs["measure"].isin(differing)), shown)
    caption = f"{table.caption}: follow-up tests"
    return Table(f"{table.name}-follow-ups", caption, pd.DataFrame(shown), pairs, bold, [note])


def _degrees(tests: pd.DataFrame, *names: str) -> list[str]:
    rows = ([formats.number(df).removesuffix(".0") for df in row] for row in tests[list(names)].to_numpy())
    return [", ".join(row) if formats.MISSING not in row else formats.MISSING for row in rows]
