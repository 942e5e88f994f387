"""The tables of a framing study. Each says where the stories came from."""

from collections.abc import Iterable, Sequence

import pandas as pd

from harborco.analysis.frames import FLAGS
from harborco.analysis.framing import Decisions, effects
from harborco.analysis.framing.agreement import ALL
from harborco.analysis.framing.prediction import PAPER_GRID
from harborco.analysis.statistics import ALPHA
from harborco.framing.story import TEMPLATES, USERS_FILE
from harborco.reports import formats
from harborco.reports.parts import Table

_CLUSTERED = "Brackets hold 95% intervals, clustered by vignette."
_WALD = "Brackets hold the paper's 95% Wald intervals, with the number of vignettes as n."
_HOLM = "Bold marks p < .05 after Holm's correction over this table."


def origin(decisions: Decisions) -> str:
    words = {TEMPLATES: "filled in from templates", USERS_FILE: "from the user's file, unchecked"}
    sources = (words.get(source, f"written by {source}") for source in decisions.frame["source"].unique())
    return f"Stories {formats.listing(sources)}."


def _table(
    decisions: Decisions,
    name: str,
    caption: str,
    shown: pd.DataFrame,
    data: pd.DataFrame,
    notes: Sequence[str],
    bold: Iterable[tuple[int, int]] = (),
) -> Table:
    sources = formats.listing(decisions.frame["source"].unique())
    return Table(name, caption, shown, data.assign(stories=sources), frozenset(bold), [*notes, origin(decisions)])


def _rates(data: pd.DataFrame) -> list[str]:
    return list(map(formats.rate, data["rate"], data["low"], data["high"]))


def _significant(data: pd.DataFrame, column: int) -> list[tuple[int, int]]:
    return [(row, column) for row, p in enumerate(data["p_holm"]) if p < ALPHA]


def _p_values(data: pd.DataFrame) -> dict[str, "pd.Series[str]"]:
    return {"p": data["p"].map(formats.p_value), "p (Holm)": data["p_holm"].map(formats.p_value)}


def overview(decisions: Decisions, wald: bool) -> Table:
    data = effects.overview(decisions, wald)
    flags = {formats.heading(flag): data[flag] for flag in FLAGS if flag == "unreadable" or data[flag].any()}
    counts = {"Vignettes": data["vignettes"].astype(int), "Decisions": data["decisions"]}
    shown = pd.DataFrame({"Decider": data["decider"], **counts, "Cooperation": _rates(data), **flags})
    notes = [_WALD if wald else _CLUSTERED, "Unreadable decisions are left out of every rate."]
    return _table(decisions, "cooperation", "Cooperation", shown, data, notes)


def cooperation(decisions: Decisions, data: pd.DataFrame, by: Sequence[str], each: str, wald: bool) -> Table:
    """A row for each level of `by`, and a column per decider."""
    keys = list(data[list(by)].itertuples(index=False, name=None))
    rates = dict(zip(zip(keys, data["decider"], strict=True), _rates(data), strict=True))
    rows = [(*key, *(rates.get((key, decider)) for decider in decisions.deciders)) for key in dict.fromkeys(keys)]
    shown = pd.DataFrame(rows, columns=[*map(formats.heading, by), *decisions.deciders])
    notes = [_WALD if wald else _CLUSTERED]
    return _table(decisions, f"cooperation-by-{each}", f"Cooperation by each {each} of the stories", shown, data, notes)


def by_factor(decisions: Decisions, data: pd.DataFrame, wald: bool) -> Table:
    return cooperation(decisions, data, ["factor", "level"], "factor", wald)


def effect_sizes(decisions: Decisions, data: pd.DataFrame) -> Table:
    sizes = [formats.number(v, 2) for v in data["cramers_v"]]
    shown = pd.DataFrame({"Decider": data["decider"], "Factor": data["factor"], "Cramér's V": sizes, **_p_values(data)})
    notes = [
        "V grows by chance with the number of levels. The test compares the levels with the vignette as the unit.",
        _HOLM,
    ]
    return _table(decisions, "effect-sizes", "The effect of each factor", shown, data, notes, _significant(data, 2))


def biases(decisions: Decisions, data: pd.DataFrame) -> Table:
    shown = {
        "Decider": data["decider"],
        "Bias": data["bias"].map({"label": "Label: A − B", "position": "Position: first − second"}),
        "Cooperation": [
            " − ".join(map(formats.percent, pair)) for pair in zip(data["first"], data["second"], strict=True)
        ],
        "Points": list(map(formats.points, data["difference"], data["low"], data["high"])),
        **_p_values(data),
    }
    caption = "Cooperation by the label and by the position of the cooperative action"
    return _table(decisions, "biases", caption, pd.DataFrame(shown), data, [_CLUSTERED, _HOLM], _significant(data, 3))


def flips(decisions: Decisions, data: pd.DataFrame) -> Table:
    shown = pd.DataFrame({"Decider": data["decider"], "Pairs": data["n"], "Changed": _rates(data)})
    return _table(decisions, "flips", "Decisions that change when the labels are swapped", shown, data, [_CLUSTERED])


def agreement(decisions: Decisions, data: pd.DataFrame) -> Table:
    pairs = zip(data["first"], data["second"], strict=True)
    shown = {
        "Deciders": ["All" if pair == (ALL, ALL) else " and ".join(pair) for pair in pairs],
        "Showings": data["n"],
        "Agreement": _rates(data),
        "Fleiss' κ": [formats.number(kappa, 2) for kappa in data["kappa"]],
    }
    notes = ["A showing is one story under one labeling and order. It counts where each decision was read.", _CLUSTERED]
    return _table(decisions, "agreement", "Agreement between deciders", pd.DataFrame(shown), data, notes)


def capability(decisions: Decisions, data: pd.DataFrame) -> Table:
    shown = pd.DataFrame({"Decider": data["decider"], "Score": data["capability"], "Defection": _rates(data)})
    unscored = [decider for decider in decisions.deciders if decider not in set(data["decider"])]
    notes = [_CLUSTERED, *([f"Without a score or a decision: {formats.listing(unscored)}."] if unscored else [])]
    return _table(decisions, "capability", "Defection and the capability score that was given", shown, data, notes)


def mentions(decisions: Decisions, often: pd.DataFrame, data: pd.DataFrame, judges: str) -> Table:
    rates = dict(zip(zip(data["decider"], data["mentions"], strict=True), _rates(data), strict=True))
    shown = {
        ("", "Decider"): often["decider"],
        ("", "Judged"): often["n"],
        ("", "Mention it"): _rates(often),
        ("Cooperation", "With"): [rates.get((decider, "yes")) for decider in often["decider"]],
        ("Cooperation", "Without"): [rates.get((decider, "no")) for decider in often["decider"]],
    }
    notes = [
        f"Mentions are model-labelled by {judges}. The deciders chose to make them: this is no experiment.",
        _CLUSTERED,
    ]
    caption = "Cooperation by whether the justification mentions game theory"
    data = data.merge(often[["decider", "rate"]].rename(columns={"rate": "mention_rate"}))
    return _table(decisions, "game-theory", caption, pd.DataFrame(shown), data.assign(model_labelled_by=judges), notes)


def prediction(decisions: Decisions, data: pd.DataFrame, notes: Sequence[str]) -> Table:
    scores = {"accuracy": "Accuracy", "f1": "F1", "brier": "Brier"}
    shown = {
        "Decider": data["decider"],
        "Predicted from": data["features"],
        **{title: [formats.number(value, 2) for value in data[name]] for name, title in scores.items()},
        "AUROC": [formats.interval(row.auroc, row.auroc_low, row.auroc_high, 2) for row in data.itertuples()],
    }
    method = (
        "XGBoost, scored on a held-out fifth of the vignettes. Both sets of features include the label and the "
        f"position. The data holds the parameters chosen ({', '.join(name for name in PAPER_GRID if name in data)})."
    )
    return _table(
        decisions, "prediction", "Predicting cooperation", pd.DataFrame(shown), data, [method, _CLUSTERED, *notes]
    )
