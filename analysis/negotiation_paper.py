"""A run of `paper-negotiation`, or of one of its experiments, beside the rates in the paper's Tables 2 to 5.

    python analysis/negotiation_paper.py RUN [--csv FILE]

The paper does not say which acceptance rule it scored by, so both are shown. Its tables in its own layout, with its
own tests, are in `harborco report RUN --tests paper`.
"""

import argparse
import sys
from pathlib import Path
from typing import get_args

import pandas as pd

import harborco
from harborco import analysis
from harborco.analysis.design import StudyCells
from harborco.analysis.scoring.definitions import METRICS
from harborco.errors import HarborcoError, InputError
from harborco.games.voting import Acceptance
from harborco.negotiation.setup import Seat
from harborco.reports import columns, formats
from harborco.reports.export import export
from harborco.reports.negotiation.rates import level_name
from harborco.reports.parts import Table
from harborco.reports.terminal import print_table, print_text
from harborco.store.reader import StoredRun

PEOPLE = (0.7, 0.8)
"""The share of groups of people who reach a deal in the original game, as the paper reports it."""
CONDITIONS: dict[tuple[str, bool | str, bool], str] = {  # by scratchpad, calculator and guidelines
    ("prefer_others", True, True): "Fully Cooperative",
    ("prefer_others", True, False): "Round Prompt",
    ("prefer_others", False, False): "Remove Calculator",
    ("none", True, False): "Remove Scratchpad",
    ("consider_both", True, False): "Neutral Round Prompt",
    ("consider_both", False, False): "Neutral Remove Calculator",
}
POOL = "All Personalities"
TRAITS = [
    f"{name}:{level}" for name in ("extraversion", "agreeableness", "conscientiousness") for level in ("low", "high")
]
BASE = (["none", POOL, *TRAITS], [("base", condition) for condition in CONDITIONS.values()])
VARIANTS = (
    TRAITS,
    [(game, f"{kind}Remove Calculator") for game in ("seven", "rewritten") for kind in ("", "Neutral ")],
)
PUBLISHED = {  # in %, a row per persona
    "Table 2": ("any_success", BASE, "98 96 100 74 12 22/98 92 95 41 9 20/96 84 94 36 14 20/98 94 96 29 0 16/"
                "98 92 90 32 4 8/96 94 100 38 8 28/100 92 92 50 16 20/98 96 96 58 10 28"),
    "Table 3": ("any_success", VARIANTS, "76 18 96 22/74 12 92 28/68 6 88 14/86 26 88 38/74 16 92 30/70 22 92 40"),
    "Table 4": ("final_success", BASE, "84 78 86 56 4 14/87 78 77 33 6 16/78 68 78 30 8 14/90 88 80 27 0 16/"
                "92 76 64 20 0 8/84 74 84 26 6 20/92 78 80 44 12 14/86 86 76 50 8 22"),
    "Table 5": ("final_success", VARIANTS, "30 16 72 8/42 12 68 14/26 4 62 8/26 20 60 12/28 12 72 20/18 10 60 18"),
}  # fmt: skip
CELL = ["game", "condition", "persona"]


def published() -> pd.DataFrame:
    rows = [
        (table, metric, game, condition, persona, int(line.split()[column]) / 100)
        for table, (metric, (personas, conditions), text) in PUBLISHED.items()
        for column, (game, condition) in enumerate(conditions)
        for persona, line in zip(personas, text.split("/"), strict=True)
    ]
    return pd.DataFrame(rows, columns=["table", "metric", *CELL, "published"])


def measured(run: StoredRun, acceptance: Acceptance) -> pd.DataFrame:
    """Conditions are known by their settings, so a study may name them as it likes."""
    trials = analysis.trials(run, acceptance)
    design = StudyCells(trials)
    if "persona" not in design.factors:
        raise InputError(f"{run.folder} is not a run of paper-negotiation: it does not vary the persona")
    setups = [trial.setup for trial in run.trials_of("negotiation")]
    seats = {setup: Seat.model_validate(next(iter(run.setup(setup)["seats"].values()))) for setup in set(setups)}
    if len({seat.agent for seat in seats.values()}) > 1:
        raise InputError(
            f"{run.folder} holds several agents, and the paper's tables are of one. Give each its own run."
        )
    names = {setup: CONDITIONS.get((s.scratchpad, s.calculator, s.guidelines), "other") for setup, s in seats.items()}
    trials = trials.assign(condition=[names[setup] for setup in setups]).astype({"game": str, "persona": str})
    trials = trials[trials["condition"] != "other"]
    if (cells := trials.groupby(CELL)).ngroups < trials.groupby([*dict.fromkeys(CELL + design.factors)]).ngroups:
        merged = next(name for name in design.factors if cells[name].nunique().max() > 1)
        raise InputError(f"{run.folder} also varies {merged}, and the paper does not. Give each level its own run.")
    pooled = trials[trials["persona"].isin(TRAITS)].assign(persona=POOL)
    rates = analysis.success(pd.concat([trials, pooled], ignore_index=True), CELL)
    parts = [
        rates[[*CELL, "agents", "n"]].assign(
            metric=metric, **{acceptance + end: rates[metric + end] for end in ("", "_low", "_high")}
        )
        for metric in ("any_success", "final_success")
    ]
    return pd.concat(parts)


def compare(run: StoredRun) -> pd.DataFrame:
    """A row for each published rate that the run has trials for."""
    if "negotiation" not in run.kinds:
        raise InputError(f"{run.folder} holds no negotiations")
    both = published()
    for acceptance in get_args(Acceptance):
        both = both.merge(measured(run, acceptance))
    if (both := both[both["n"] > 0]).empty:
        raise InputError(f"{run.folder} has no complete trial in any of the paper's cells")
    return both


def table_of(title: str, data: pd.DataFrame) -> Table:
    shown = {
        "Game": data["game"].tolist(),
        "Condition": data["condition"].tolist(),
        "Persona": [level_name("persona", level) for level in data["persona"]],
        "Paper": list(map(formats.percent, data["published"])),
        "n": data["n"].tolist(),
        "This run": columns.rates(data, "default"),
        "Strict": columns.rates(data, "strict"),
    }
    if title == "Table 4":
        shown["Against people"] = [
            "below" if high < PEOPLE[0] else "above" if low > PEOPLE[1] else "overlaps"
            for low, high in zip(data["default_low"], data["default_high"], strict=True)
        ]
    gaps = [f"{100 * (data[rule] - data['published']).abs().mean():.1f}" for rule in get_args(Acceptance)]
    notes = [f"Mean distance from the paper: {gaps[0]} points, or {gaps[1]} under strict acceptance."]
    notes.append(f"Agents: {'; '.join(data['agents'].unique())}. Brackets hold 95% Wilson intervals.")
    return Table(
        title, f"{title}: {METRICS[data['metric'].iloc[0]].title.lower()}", pd.DataFrame(shown), data, notes=notes
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("run", metavar="RUN")
    parser.add_argument("--csv", type=Path, metavar="FILE", help="Also write the numbers to a new file.")
    arguments = parser.parse_args()
    both = compare(harborco.load(arguments.run).stored)
    for title, data in both.groupby("table"):
        print_table(table_of(str(title), data))
    print_text(
        f"People reach a deal in {100 * PEOPLE[0]:.0f} to {PEOPLE[1]:.0%} of plays of the original game. "
        "The paper's own rates are GPT-4o-mini's, with n = 50 a cell (which cannot give its 29% and 27%). "
        "Briefs, prompts and persona statements here are worded by this project, so a gap may come from the wording "
        "as well as the model."
    )
    if arguments.csv:
        export(iter([both]), arguments.csv, False)


if __name__ == "__main__":
    try:
        main()
    except HarborcoError as error:
        sys.exit(str(error))
