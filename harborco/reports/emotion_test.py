"""The emotion test's scores, paired tests, cumulative plot and transcripts."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import pandas as pd

from harborco.analysis.emotion_test import KIND, Scores, items_of
from harborco.analysis.frames import FLAGS, cell_labels
from harborco.analysis.statistics import ALPHA
from harborco.files.data import USERS
from harborco.questionnaire.emotion_test.items import LETTERS
from harborco.reports import formats, style
from harborco.reports.parts import Entry, Figure, Options, Section, Table, Transcript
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


def transcripts(run: StoredRun, options: Options, only: str | None = None) -> Iterator[Transcript]:
    for trial in run.trials_of(KIND):
        if only not in (None, trial.id) or not trial.record:
            continue
        texts, setup, entries = run.texts(trial.id), run.setup(trial.setup), []
        asked = zip(items_of(run, trial), trial.record["answers"], texts["orders"], texts["replies"], strict=False)
        for turn, (item, answer, order, reply) in enumerate(asked):
            shown = {place: f"{LETTERS[at]}) {item.options[place]}" for at, place in enumerate(order)}
            notes = {"options": "\n".join(shown.values()), "key": shown[item.key]}
            marks = [] if answer is None else [("right" if answer == item.key else "wrong", answer == item.key)]
            flags = trial.record["flags"].get(str(turn), ())
            entries.append(Entry(item.question, reply, notes, shown.get(answer, ""), marks, flags, turn))
        score = f"{sum(right for entry in entries for _, right in entry.marks)} of {len(entries)}"
        facts = {"Agent": setup["model"]["agent"], "Strategy": setup["emotion"], "Score": score}
        yield Transcript(trial.id, trial.status, entries, facts)


def _scores(scores: Scores) -> Table:
    data = scores.table()
    columns: dict[str, Any] = {
        "Condition": cell_labels(data, scores.design.factors),
        "Trials": data["trials"],
        "Items": data["items"],
        "Sum": [formats.number(total, int(data["trials"].max() > 1)) for total in data["sum"]],
        "M": [formats.interval(mean, low, high, 2) for mean, low, high in data[["mean", "low", "high"]].to_numpy()],
        "SD": [formats.number(sd, 2) for sd in data["sd"]],
        "Chance": [formats.number(chance, 2) for chance in data["chance"]],
        **{formats.heading(flag): data[flag] for flag in FLAGS if flag == "unreadable" or data[flag].any()},
    }
    if data["unreadable"].any():
        columns["M of readable"] = [formats.number(mean, 2) for mean in data["mean_of_readable"]]
    note = "An item scores 1 if it is right. An unreadable answer scores 0, and is counted. M has its 95% interval."
    return Table("emotion-scores", "Scores on the emotion test", pd.DataFrame(columns), data, notes=[note])


def _tests(scores: Scores) -> list[Table]:
    if (data := scores.tests()).empty:
        return []
    columns: dict[str, Any] = {
        "Comparison": data["first"] + " − " + data["second"],
        **({"Within": data["within"]} if data["within"].any() else {}),
        "Items better": data["better"],
        "Items worse": data["worse"],
        "Difference": [formats.points(*effect) for effect in data[["difference", "low", "high"]].to_numpy()],
        "Test": data["test"],
        "p": data["p"].map(formats.p_value),
        "Holm p": data["p_holm"].map(formats.p_value),
    }
    bold = frozenset((row, len(columns) - 1) for row, p in enumerate(data["p_holm"]) if p < ALPHA)
    note = "Paired by item. Differences are in percentage points, with 95% intervals. Bold: Holm-adjusted p < .05."
    return [Table("emotion-tests", "Differences on the emotion test", pd.DataFrame(columns), data, bold, [note])]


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
    for setup in (run.setup(name) for run in runs for name in dict.fromkeys(t.setup for t in run.trials_of(KIND))):
        source, items = setup["test"]["source"], formats.count(len(setup["test"]["items"]), "item")
        origin = "supplied by the user" if source == USERS else f"{source.capitalize()}: model-written, not validated"
        order = "the file's order" if setup["shuffle_seed"] is None else "a seeded order that all strategies shared"
        sentences.append(f"The emotion test had {items} ({origin}), with options in {order}.")
        sentences.append(_STRATEGIES[setup["emotion"]].format(window=setup["window"]))
    return list(dict.fromkeys(sentences))


def _draw(scores: Scores) -> "matplotlib.figure.Figure":
    from matplotlib.ticker import MaxNLocator

    labels = cell_labels(scores.design.table, scores.design.factors)
    columns = 2 if len(labels) <= 3 else 3
    width, height = style.COLUMN if columns == 2 else style.PAGE, 2.3 + 0.15 * (len(labels) // columns)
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
    figure.legend(loc="outside upper center", ncols=columns)
    return figure
