"""The emotion test's scores, paired tests and cumulative plot."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import pandas as pd

from harborco.analysis.frames import cell_labels
from harborco.analysis.statistics import ALPHA
from harborco.files.data import USER_SUPPLIED
from harborco.kinds.questionnaire.emotion_test.frames import KIND, Scores
from harborco.reports import columns, formats, style
from harborco.reports.parts import Figure, Options, Section, Table
from harborco.store.reader import StoredRun

if TYPE_CHECKING:
    import matplotlib.figure

_STRATEGIES = {
    "no_memory": "Without memory, a prompt held a worked example and one item.",
    "memory": "With memory, a prompt held a worked example, and up to {window} earlier items with the model's answers.",
    "appraisal": (
        "With appraisal, the worked example appraised its situation before answering, and a prompt held up to {window} "
        "earlier items with the model's answers."
    ),
}


def summary(runs: Sequence[StoredRun], options: Options) -> list[Table]:
    scores = Scores(runs)
    return [_scores(scores), *_tests(scores)]


def sections(runs: Sequence[StoredRun], options: Options) -> list[Section]:
    scores = Scores(runs)
    table, tests = _scores(scores), _tests(scores)
    caption = "Cumulative score over the items of the emotion test, in the order asked. Repeats are averaged."
    figures = [Figure("cumulative-score", caption, partial(_draw, scores))] if table.data["items"].any() else []
    findings = [_finding(table, tests)] if figures else []
    return [Section("Emotion test", exhibits=[table, *figures, *tests], findings=findings, methods=_methods(runs))]


def _scores(scores: Scores) -> Table:
    data = scores.table()
    shown: dict[str, Any] = {
        "Condition": cell_labels(data, scores.design.factors),
        "Trials": data["trials"],
        "Items": data["items"],
        "Sum": columns.numbers(data["sum"], 1 if data["trials"].max() > 1 else 0),
        "M": columns.means(data, "mean", 2),
        "SD": columns.numbers(data["sd"]),
        "Chance": columns.numbers(data["chance"]),
        **columns.flags(data),
    }
    if data["unreadable"].any():
        shown["M of readable"] = columns.numbers(data["mean_of_readable"])
    note = "An item scores 1 if it is right. An unreadable answer scores 0, and is counted. M has its 95% interval."
    return Table("emotion-scores", "Scores on the emotion test", pd.DataFrame(shown), data, notes=[note])


def _tests(scores: Scores) -> list[Table]:
    if (data := scores.tests()).empty:
        return []
    shown: dict[str, Any] = {
        "Comparison": data["first"] + " − " + data["second"],
        **({"Within": data["within"]} if data["within"].any() else {}),
        "Items better": data["better"],
        "Items worse": data["worse"],
        "Difference": columns.points(data),
        "Test": data["test"],
        **columns.p_values(data),
    }
    bold = columns.significant(data, shown)
    note = "Paired by item. Differences are in percentage points, with 95% intervals. Bold: Holm-adjusted p < .05."
    return [Table("emotion-tests", "Differences on the emotion test", pd.DataFrame(shown), data, bold, [note])]


def _finding(table: Table, tests: Sequence[Table]) -> str:
    means = table.data["mean"].set_axis(table.shown["Condition"]).dropna()
    ends = (f"{formats.percent(means.iloc[at])} ({means.index[int(at)]})" for at in (means.argmin(), means.argmax()))
    span = f"ran from {' to '.join(ends)}" if means.nunique() > 1 else f"was {formats.percent(means.iloc[0])}"
    sentences = [f"On the emotion test, the share of right answers {span}."]
    for adjusted in (each.data["p_holm"] for each in tests):
        made = formats.count(adjusted.count(), "paired test")
        sentences.append(f"{(adjusted < ALPHA).sum()} of {made} had a Holm-adjusted p < .05.")
    if unreadable := table.data["unreadable"].sum():
        sentences.append(f"{formats.count(unreadable, 'answer')} could not be read, and scored 0.")
    return " ".join(sentences)


def _methods(runs: Sequence[StoredRun]) -> list[str]:
    sentences = []
    for setup in (setup for run in runs for setup in run.setups_of(KIND).values()):
        source, items = setup["test"]["source"], formats.count(len(setup["test"]["items"]), "item")
        origin = (
            "supplied by the user"
            if source == USER_SUPPLIED
            else f"{source.capitalize()}: model-written, not validated"
        )
        order = "the file's order" if setup["shuffle_seed"] is None else "a seeded order that all strategies shared"
        sentences.append(f"The emotion test had {items} ({origin}), with options in {order}.")
        sentences.append(_STRATEGIES[setup["emotion"]].format(window=setup["window"]))
    return list(dict.fromkeys(sentences))


def _draw(scores: Scores) -> "matplotlib.figure.Figure":
    from matplotlib.ticker import MaxNLocator

    labels = cell_labels(scores.design.table, scores.design.factors)
    across = 2 if len(labels) <= 3 else 3
    width, height = style.COLUMN if across == 2 else style.PAGE, 2.3 + 0.15 * (len(labels) // across)
    figure, axes = style.subplots(width=width, height=height)
    chances = set()
    for cell, label in enumerate(labels):
        if len(items := scores.by_item([cell])):
            look = style.series(cell)
            dashes = style.DASHES[cell] if len(labels) <= 3 else look.linestyle  # lines often lie on each other
            axes.plot([0, *items.cumsum()], color=look.color, linestyle=dashes, label=style.wrap(label, 40))
            chances.add((0, *scores.answers([cell]).groupby("turn")["chance"].mean().cumsum().round(6)))
    for number, chance in enumerate(sorted(chances)):
        axes.plot(chance, color=style.GREY, linewidth=0.6, label=None if number else "Chance", zorder=1)
    axes.set(xlabel="Item", ylabel="Cumulative score", xlim=(0, None), ylim=(0, None))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    axes.grid(axis="y")
    figure.legend(loc="outside upper center", ncols=across)
    return figure
