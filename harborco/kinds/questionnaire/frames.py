"""Scoring questionnaires, and setting the measured traits against the intended ones."""

from collections.abc import Iterable, Iterator, Sequence
from math import nan
from typing import Any

import pandas as pd

from harborco.analysis import statistics
from harborco.analysis.frames import cells, factors, trial_columns
from harborco.analysis.labels import FLAGS
from harborco.analysis.personas import condition_factors, persona_label
from harborco.kinds.questionnaire import QUESTIONNAIRE
from harborco.personas.inventory import Inventory
from harborco.personas.items import POINTS, InventoryItem, by_trait
from harborco.store.reader import StoredRun, StoredTrial

KIND = QUESTIONNAIRE.name
LEAST_ANSWERED = 0.75
"""The share of a trait's items that must be answered for it to get a score."""
_OF_TURNS = ("turn", "item", "statement", "domain", "facet", "reverse", "answer", "text")
_OF_RESULTS = ("trait", "intended", "measured", "low", "high", "rho", "p", "p_holm", "gap", "alpha")
_TAKEN = {*_OF_TURNS, *_OF_RESULTS, *FLAGS, "score", "asked", "persona_setting"}


def keyed(answers: pd.DataFrame, items: Iterable[InventoryItem], points: int = POINTS) -> pd.DataFrame:
    """Return raw answers (a row per respondent, a column per item number) with the reverse-keyed items turned round."""
    columns = {
        item.number: points + 1 - answers[item.number] if item.reverse else answers[item.number] for item in items
    }
    return pd.DataFrame(columns, dtype=float)


def score(answers: pd.DataFrame, items: Sequence[InventoryItem], points: int = POINTS) -> pd.DataFrame:
    """Return each respondent's mean of the keyed answers in each domain and facet."""
    scales = {trait: keyed(answers, own, points) for trait, own in by_trait(items).items()}
    means = {trait: own.mean(axis=1).where(own.notna().mean(axis=1) >= LEAST_ANSWERED) for trait, own in scales.items()}
    return pd.DataFrame(means)


def alpha(scores: pd.DataFrame) -> float:
    """Return Cronbach's alpha of one trait's keyed items, over the respondents who answered all of them."""
    whole, count = scores.dropna(), scores.shape[1]
    total = whole.sum(axis=1).to_numpy()
    if count < 2 or not total.size or total.min() == total.max():
        return nan
    return float(count / (count - 1) * (1 - whole.var().sum() / total.var(ddof=1)))


def items_of(run: StoredRun, trial: StoredTrial) -> tuple[InventoryItem, ...]:
    return run.part(trial.setup, "questionnaire", Inventory).items


def trials(run: StoredRun) -> pd.DataFrame:
    """Return a row per trial, with `intended_TRAIT` for each trait that its persona sets, and `measured_TRAIT`."""
    stored = run.trials_of(KIND)
    labels = {name: persona_label(setup.get("persona")) for name, setup in run.setups_of(KIND).items()}
    raised = [[flag for flags in trial.record.get("flags", {}).values() for flag in flags] for trial in stored]
    counts = pd.DataFrame({flag: [flags.count(flag) for flags in raised] for flag in FLAGS})
    intended = pd.DataFrame(
        [trial.record.get("persona", {}).get("targets", {}) for trial in stored], index=counts.index
    )
    scores = [score(answers, items) for items, answers in _answers(run, stored)]
    measured = pd.concat([pd.DataFrame(), *scores]).reindex(counts.index)
    start = trial_columns(run, KIND, _TAKEN).assign(
        persona_setting=[labels[trial.setup] for trial in stored],
        asked=[len(trial.record.get("answers", ())) for trial in stored],
    )
    return pd.concat([start, counts, intended.add_prefix("intended_"), measured.add_prefix("measured_")], axis=1)


def _answers(run: StoredRun, stored: Sequence[StoredTrial]) -> Iterator[tuple[tuple[InventoryItem, ...], pd.DataFrame]]:
    """Yield each questionnaire's items with the answers of its complete trials, indexed by the trials' positions."""
    asked = {trial.setup: items_of(run, trial) for trial in stored}
    for items in {id(items): items for items in asked.values()}.values():
        rows = {
            position: trial.record["answers"]
            for position, trial in enumerate(stored)
            if trial.status == "complete" and asked[trial.setup] is items
        }
        yield items, pd.DataFrame(list(rows.values()), list(rows), [item.number for item in items], dtype=float)


def turns(run: StoredRun) -> pd.DataFrame:
    """Return a row for each statement that was asked, with the raw `answer` and the keyed `score`."""
    texts, rows = dict(run.all_texts()), []
    for position, trial in enumerate(run.trials_of(KIND)):
        answers, replies = trial.record.get("answers", ()), texts.get(trial.id, {}).get("replies", ())
        for turn, (item, *said) in enumerate(zip(items_of(run, trial), answers, replies, strict=False)):
            rows.append((position, turn, item.number, item.statement, item.domain, item.facet, item.reverse, *said))
    names = ["position", *_OF_TURNS]
    asked = pd.DataFrame(rows, columns=names).astype({"position": int, "reverse": bool, "answer": "Int64"})
    asked.insert(8, "score", asked["answer"].mask(asked["reverse"], POINTS + 1 - asked["answer"]))
    start = trial_columns(run, KIND, _TAKEN).drop(columns=["fault", "error"]).take(asked.pop("position").to_numpy())
    return pd.concat([start.reset_index(drop=True), asked], axis=1).assign(speaker="respondent")


def traits(frame: pd.DataFrame, prefix: str) -> list[str]:
    """Return the traits for which a `trials` frame has a column with this prefix, `intended_` or `measured_`."""
    names = frame.columns.drop(factors(frame))
    return [name.removeprefix(prefix) for name in names if name.startswith(prefix)]


def profiles(frame: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """Return `n`, the mean `intended` score and the mean `measured` one (`low` to `high`), per cell and trait."""
    rows = []
    for levels, cell in cells(frame):
        for trait in names:
            intended, measured = _pair(cell, trait)
            mean, low, high = statistics.mean_interval(measured)
            facts = {"n": measured.count(), "intended": intended[measured.notna()].mean(), "measured": mean}
            rows.append(levels | {"trait": trait, **facts, "low": low, "high": high})
    return pd.DataFrame(rows, columns=[*factors(frame), "trait", "n", "intended", "measured", "low", "high"])


def fidelity(frame: pd.DataFrame) -> tuple[list[str], pd.DataFrame]:
    """Return the factors that make up conditions, and how closely each trait follows its intended score in each."""
    by, rows = condition_factors(frame, frame["persona_setting"]), []
    for levels, condition in cells(frame, by):
        for trait in traits(frame, "intended_"):
            intended, measured = _pair(condition, trait)
            errors = measured - intended
            if n := int(errors.count()):
                test = statistics.spearman(intended, measured)
                gap = statistics.welch(measured[intended >= 6], measured[intended <= 2]).effect
                facts = {"n": n, "rho": test.effect.value, "p": test.p, "error": errors.abs().mean()}
                rows.append(levels | {"trait": trait, **facts, "gap": gap.value, "low": gap.low, "high": gap.high})
    table = pd.DataFrame(rows, columns=[*by, "trait", "n", "rho", "p", "error", "gap", "low", "high"])
    return by, table.assign(p_holm=statistics.holm(table["p"]))


def reliability(run: StoredRun) -> pd.DataFrame:
    """Return Cronbach's `alpha` per condition and domain, over the `n` trials that answered all of its items."""
    frame, rows = trials(run), []
    by = condition_factors(frame, frame["persona_setting"])
    for items, answers in _answers(run, run.trials_of(KIND)):
        if not len(answers):
            continue
        for levels, condition in cells(frame.loc[answers.index], by):
            for domain in dict.fromkeys(item.domain for item in items):
                scores = keyed(answers.loc[condition.index], by_trait(items)[domain])
                rows.append(levels | {"trait": domain, "n": len(scores.dropna()), "alpha": alpha(scores)})
    return pd.DataFrame(rows, columns=[*by, "trait", "n", "alpha"])


def _pair(frame: pd.DataFrame, trait: str) -> tuple["pd.Series[Any]", "pd.Series[Any]"]:
    """Return the intended and the measured scores of a trait, which are missing where the frame has none."""
    both = frame.reindex(columns=[f"intended_{trait}", f"measured_{trait}"]).astype(float)
    return both.iloc[:, 0], both.iloc[:, 1]
