"""Tables 1 and 2 of Croissant et al. (2023), with their tests, from runs of `paper-emotion`.

    python analysis/emotion_paper.py RUN [RUN ...]

Table 2 is given twice: over conversations, and by the paper's own trend test over sentences. Figure 3 and the
conversations side by side (its Table 5) are in `harborco report RUN`.
"""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

import harborco
from harborco.errors import HarborcoError
from harborco.kinds.registry import KINDS
from harborco.reports.kinds import by_kind
from harborco.reports.parts import Options, Table, Tests
from harborco.reports.terminal import print_table

PARTS: tuple[tuple[str, str, Tests, str], ...] = (
    ("Table 1", "emotion_test", "default", "emotion-"),
    ("Table 2", "roleplay", "default", "content"),
    ("Table 2, by the paper's test", "roleplay", "paper", "content"),
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("runs", nargs="+", metavar="RUN")
    parser.add_argument("--dictionary", type=Path, help="your LIWC dictionary")
    arguments = parser.parse_args()
    runs = by_kind([harborco.load(run).stored for run in arguments.runs])
    if not runs.keys() & {"emotion_test", "roleplay"}:
        sys.exit("There is no emotion test and no role-play here.")
    for title, kind, tests, prefix in PARTS:
        options = Options(tests=tests, dictionary=arguments.dictionary)
        for exhibit in KINDS[kind].reporter().sections(runs[kind], options)[0].exhibits if kind in runs else ():
            if isinstance(exhibit, Table) and exhibit.name.startswith(prefix):
                print_table(replace(exhibit, caption=f"{title}. {exhibit.caption}"))


if __name__ == "__main__":
    try:
        main()
    except HarborcoError as error:
        sys.exit(str(error))
