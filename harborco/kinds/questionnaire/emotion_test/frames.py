"""Scores tests of emotional understanding. The unit is the item, so repeats sharpen its score but add nothing to n."""

from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from harborco.analysis import statistics
from harborco.analysis.design import StudyCells
from harborco.analysis.frames import join_runs, trial_columns, with_trial_columns
from harborco.analysis.labels import FLAGS, cell_label
from harborco.kinds.questionnaire import EMOTION_TEST
from harborco.kinds.questionnaire.emotion_test.items import LETTERS, EmotionItem, ItemSet
from harborco.store.reader import StoredRun, StoredTrial

KIND = EMOTION_TEST.name
_COLUMNS = ["trial", "turn", "question", "options", "key", "answer", "letter", "correct", "chance", "text", *FLAGS]


def items_of(run: StoredRun, trial: StoredTrial) -> tuple[EmotionItem, ...]:
    return run.part(trial.setup, "test", ItemSet).items


def turns(run: StoredRun) -> pd.DataFrame:
    """Return a row for each item that was asked.

    If the reply is unreadable, `answer` is missing and `correct` false.
    """
    texts, rows = dict(run.all_texts()), []
    for trial in run.trials_of(KIND):
        own = texts.get(trial.id, {})
        answers, orders, replies = trial.record.get("answers", ()), own.get("orders", ()), own.get("replies", ())
        asked = zip(items_of(run, trial), answers, orders, replies, strict=False)
        for turn, (item, answer, order, reply) in enumerate(asked):
            about = (item.question, " | ".join(sorted(item.options)), item.options[item.key])
            chosen = (None, None) if answer is None else (item.options[answer], LETTERS[order.index(answer)])
            flags = (flag in trial.record["flags"].get(str(turn), ()) for flag in FLAGS)
            rows.append((trial.id, turn, *about, *chosen, answer == item.key, 1 / len(order), reply, *flags))
    types: dict[str, Any] = {"turn": int, "chance": float, **dict.fromkeys(("correct", *FLAGS), bool)}
    asked_items = pd.DataFrame(rows, columns=_COLUMNS).astype(types).assign(speaker="respondent")
    return with_trial_columns(run, KIND, asked_items)


def trials(run: StoredRun) -> pd.DataFrame:
    """Return a row per trial, with counts of items `asked` and of flags, and its `score` and `accuracy` if complete."""
    frame, asked = trial_columns(run, KIND), turns(run).rename(columns={"correct": "score"}).assign(asked=1)
    sums = asked.groupby("trial")[["asked", *FLAGS, "score"]].sum().reindex(frame["trial"], fill_value=0)
    frame = frame.join(sums, on="trial")
    score = frame["score"].astype("Int64").where(frame["status"] == "complete")
    return frame.assign(score=score, accuracy=score / frame["asked"])


class Scores:
    """The complete trials of some runs, by cell and item."""

    def __init__(self, runs: Sequence[StoredRun]) -> None:
        self.design = StudyCells.of(runs, join_runs(runs, lambda run: trial_columns(run, KIND)))
        cell_of = {row: cell for cell, rows in enumerate(self.design.rows) for row in rows}
        keys = ["trial", "run"] if len(runs) > 1 else ["trial"]
        cells = self.design.trials[keys].assign(_cell=pd.Series(cell_of))
        answers = join_runs(runs, turns).merge(cells, on=keys)
        self._answers = answers[answers["status"] == "complete"]

    def answers(self, cells: Iterable[int]) -> pd.DataFrame:
        return self._answers[self._answers["_cell"].isin(list(cells))]

    def by_item(self, cells: Iterable[int]) -> "pd.Series[Any]":
        """Return the share of right answers to each item in these cells, in the test's order."""
        return self.answers(cells).groupby(["question", "options"], sort=False)["correct"].mean()

    def table(self) -> pd.DataFrame:
        """Return each cell's `sum`, `mean` and `sd` over items, as in the paper, with an interval and the flags."""
        rows = []
        for cell, levels in enumerate(self.design.cells):
            answers, items = self.answers([cell]), self.by_item([cell])
            clusters = answers.groupby(["question", "options"]).ngroup()
            mean, low, high = statistics.proportion_interval(answers["correct"], clusters)
            sizes = {"trials": answers["trial"].nunique(), "items": len(items), "sum": items.sum(min_count=1)}
            spread = {"mean": mean, "sd": items.std(), "low": low, "high": high, "chance": answers["chance"].mean()}
            readable = {"mean_of_readable": answers["correct"][~answers["unreadable"]].mean()}
            rows.append(levels | sizes | spread | readable | {flag: answers[flag].sum() for flag in FLAGS})
        return pd.DataFrame(rows)

    def tests(self) -> pd.DataFrame:
        """Test each contrast, paired by item.

        With repeats an item's score is a share, so a t test replaces McNemar's.
        """
        rows = []
        for contrast in self.design.contrasts:
            sides = contrast.first_cells, contrast.second_cells
            first, second = self.by_item(sides[0]).align(self.by_item(sides[1]), join="inner")
            if len(first):
                binary = {*first, *second} <= {0, 1}
                test = (statistics.mcnemar if binary else statistics.paired_t)(first, second)
                labels = [cell_label(levels) if levels else "" for levels in contrast[:3]]
                counts = len(first), (first > second).sum(), (first < second).sum()
                rows.append((*labels, *counts, *test.effect, "McNemar" if binary else "paired t", test.p))
        names = ["first", "second", "within", "items", "better", "worse", "difference", "low", "high", "test", "p"]
        table = pd.DataFrame(rows, columns=names)
        return table.assign(p_holm=statistics.holm(table["p"]))
