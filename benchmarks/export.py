"""Peak memory and time of `export` and `report` on many rule-based trials, and a folder's size with long talks.

    python benchmarks/export.py [--trials 100000] [--report]

The long talks are the fake server's.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from calls import REPLY, fake_server, measure

import harborco

COMMAND = (sys.executable, "-m", "harborco")


def many_trials(folder, options):
    harborco.run({"agent": "rule:random", "repeats": options.trials}, folder / "run", progress=False)
    commands = {
        f"export {table} to {suffix}": ("export", folder / "run", table, "--to", folder / f"{table}.{suffix}")
        for table, suffix in (("trials", "csv"), ("turns", "parquet"), ("turns", "csv"))
    }
    for name, arguments in (commands | ({"report": ("report", folder / "run")} if options.report else {})).items():
        used = measure(*COMMAND, *arguments)
        print(f"{options.trials:,} trials, {name}: {used.megabytes:,.0f} MB, {used.wall:.0f} s", flush=True)


def long_talks(folder, all_rounds):
    with fake_server(latency=0) as address:
        for rounds in all_rounds:
            study = {"agent": "compatible:fake", "base_url": address, "window": "all", "rounds": rounds}
            run = harborco.run(study, folder / f"talks-{rounds}", progress=False)
            replies, size = run.stored.spend()[0].calls * len(REPLY), (run.folder / "run.sqlite").stat().st_size
            print(f"{rounds} rounds: {replies / 1e6:.1f} MB of replies, a folder of {size / 1e6:.1f} MB", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--trials", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, nargs="+", default=[50, 100])
    parser.add_argument("--report", action="store_true", help="also measure the report")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        long_talks(Path(folder), options.rounds)
        many_trials(Path(folder), options)


if __name__ == "__main__":
    main()
