"""CPU time to run and summarise a game with draws, beside the same game without them.

    python benchmarks/draws.py [--repeats 10000] [--games used-car campsite] [--report]

Each figure is one whole `harborco run` among rule-based conceders, which ends by printing the summary.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from calls import measure

import harborco

COMMAND = (sys.executable, "-m", "harborco")


def run_and_summarise(game, folder, repeats):
    """Return the CPU seconds that it takes to play the game into `folder / "run"` and to print its summary."""
    harborco.save_game(game, folder / "game.yaml")
    (folder / "study.yaml").write_text(f"game: game.yaml\nagent: rule:conceder\nrepeats: {repeats}\n")
    seconds = measure(*COMMAND, "run", folder / "study.yaml", "--out", folder / "run", "--jobs", "1").cpu
    trials = harborco.load(folder / "run").stored.trials
    assert [(trial.cell, trial.status) for trial in trials] == [(0, "complete")] * repeats
    return seconds


def compare(name, folder, options):
    drawn = harborco.load_game(name)
    fixed = harborco.Game.model_validate(drawn.model_dump(exclude={"draws", "allow_no_deal"}))
    with_draws = run_and_summarise(drawn, folder / "drawn", options.repeats)
    without = run_and_summarise(fixed, folder / "fixed", options.repeats)
    print(f"{name}: {with_draws:.1f} s with draws and {without:.1f} s without, or {with_draws / without:.2f} times")
    if options.report:
        used = measure(*COMMAND, "report", folder / "drawn" / "run")
        print(f"{name}, report with draws: {used.cpu:.1f} s, {used.megabytes:,.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--repeats", type=int, default=10_000)
    parser.add_argument("--games", nargs="+", default=["used-car", "campsite"])
    parser.add_argument("--report", action="store_true", help="also measure the report")
    options = parser.parse_args()
    for name in options.games:
        with tempfile.TemporaryDirectory() as folder:
            compare(name, Path(folder), options)


if __name__ == "__main__":
    main()
