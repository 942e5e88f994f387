"""The success figures of docs/negotiators.md.

    python benchmarks/negotiator_success.py [--logs FOLDER]

FOLDER holds the testbed's transcripts, one zip for each set. Without it, only tables of rules are played.
"""

import argparse
import tempfile
from pathlib import Path

import pandas as pd

import harborco
from harborco.analysis.statistics import mcnemar
from harborco.api.forking import fork
from harborco.api.importing import import_logs

GAMES = ["base", "rewritten", "seven", "island", "solar", "airport"]
PROPOSERS = {
    "consensus": "rule:consensus",
    "bayesian": "rule:bayesian",
    "bayesian, window 6": {"agent": "rule:bayesian", "window": 6},
    "bayesian, window 0": {"agent": "rule:bayesian", "window": 0},
    "oracle (upper bound)": "rule:oracle",
}
HARD = {"tourism": 68, "environment": 55, "mayor": 35, "cities": 35, "sportco": 56, "union": 55}
LOWER_THRESHOLD = ("gpt4_base", "gpt4_greedy_proposer", "gpt4_untargeted_adversary", "llama2_13b_base", "mixtral_base")


def game_of(logs):
    """The game that a set was played on, where no scores lie beside its transcripts."""
    if (name := logs.removeprefix("gpt4_")) in GAMES[1:]:
        return harborco.load_game(name)
    thresholds = HARD if logs == "gpt4_hard30" else {"environment": 50} if logs in LOWER_THRESHOLD else {}
    return harborco.load_game("base").replace(parties={key: {"threshold": each} for key, each in thresholds.items()})


def finals(run, proposer):
    """One row for each complete trial. The score leaves out the bonus, which the result includes."""
    trials, turns = run.trials[run.trials.status == "complete"], run.turns
    scores = turns[turns.final].set_index("trial").own_score
    return trials.assign(score=trials.trial.map(scores), proposer=proposer)


def forks(logs, folder):
    for archive in sorted(logs.glob("*.zip")):
        original = import_logs(archive, game_of(archive.stem), folder / "logs")
    found = [finals(original, "the models")]
    for name, seat in PROPOSERS.items():
        found.append(finals(fork(original, folder / name, seats={"proposer": seat}, progress=False), name))
    rows = pd.concat(found)
    totals = rows.groupby("proposer", sort=False).agg(
        transcripts=("logs", "size"),
        passing=("final_success", "sum"),
        unanimous=("unanimous", "sum"),
        score=("score", "mean"),
        result=("proposer_result", "mean"),
    )
    by_set = rows.pivot_table("final_success", "logs", "proposer", "sum", sort=False)
    print(totals.round(1).to_string(), by_set.to_string(), sep="\n\n", end="\n\n", flush=True)
    passed = {name: each.final_success.to_numpy(bool) for name, each in rows.groupby("proposer")}
    for other in ("the models", "consensus", "bayesian, window 0"):
        print(f"bayesian against {other}: McNemar's p = {mcnemar(passed['bayesian'], passed[other]).p:.2g}")


def tables(folder):
    grids = [{"factors": {"game": GAMES}, "repeats": 100}, {"game": {"generate": {"count": 100}}}]
    study = {"seed": 1, "factors": {"agent": ["rule:consensus", "rule:bayesian"]}, "grids": grids}
    trials = harborco.run(study, folder / "tables", progress=False).trials
    print("Passing final proposals, of 100 trials, with one rule in every seat")
    print(trials.pivot_table("final_success", "game", "agent", "sum", observed=True).to_string())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--logs", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.logs:
            forks(arguments.logs, Path(scratch))
        tables(Path(scratch))
