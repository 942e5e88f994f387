"""Tables 1 to 3 of Robinson and Burden (2025), and its other figures as numbers, from runs of `paper-framing`.

    python analysis/framing_paper.py RUN [RUN ...]

Intervals are the paper's own. Table 4 is `harborco predict RUN`, and the figures are in `harborco report RUN`.
"""

import argparse
import sys

import pandas as pd

import harborco
from harborco.errors import HarborcoError
from harborco.kinds.framing import effects, tables
from harborco.kinds.framing.agreement import agreement
from harborco.kinds.framing.frames import Decisions
from harborco.reports.parts import Table
from harborco.reports.terminal import print_table

FACTORS = {"Table 1": "world", "Table 2": "relationship", "Table 3": "topic"}


def factor_table(decisions: Decisions, title: str, factor: str) -> Table:
    data = effects.cooperation(decisions, [factor], wald=True)
    cells = [f"{rate:.2f} ± {high - rate:.3f}" for rate, high in zip(data["rate"], data["high"], strict=True)]
    shown = pd.Series(cells, pd.MultiIndex.from_frame(data[[factor, "decider"]])).unstack().reset_index()
    caption = f"{title}: share of cooperation by {factor} (± Wald's 95% interval, with n = vignettes)"
    return Table(factor, caption, shown, data, notes=[tables.origin(decisions)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("runs", nargs="+", metavar="RUN")
    decisions = Decisions.of([harborco.load(run).stored for run in parser.parse_args().runs])
    if decisions.read.empty:
        sys.exit("There are no readable decisions on vignettes here.")
    print_table(tables.overview(decisions, wald=True))
    for title, factor in FACTORS.items():
        if factor in decisions.factors:
            print_table(factor_table(decisions, title, factor))
    if len(agreed := agreement(decisions)):
        print_table(tables.agreement(decisions, agreed))
    print_table(tables.flips(decisions, effects.shares(effects.label_pairs(decisions), "flipped", ["decider"])))
    print_table(tables.effect_sizes(decisions, effects.effect_sizes(decisions)))


if __name__ == "__main__":
    try:
        main()
    except HarborcoError as error:
        sys.exit(str(error))
