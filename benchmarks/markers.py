"""Times the report's marker tables on a run the size of `paper-negotiation`: 3,300 trials and 88,200 turns.

    python benchmarks/markers.py [--logs FOLDER] [--dictionary FILE]

No model is called. Each turn is filled with a real reply from the testbed's zipped logs in FOLDER, in rotation, or
else with 2,900 characters of random words.
"""

import argparse
import itertools
import json
import random
import resource
import string
import tempfile
import time
import zipfile
from pathlib import Path

from harborco.analysis.markers import load_lexicon
from harborco.api.running import make_plan
from harborco.reports.negotiation.markers import marker_section
from harborco.reports.parts import Options
from harborco.store.layout import Result, TrialRow
from harborco.store.reader import StoredRun
from harborco.store.writer import open_writer


def real_replies(folder: Path) -> list[str]:
    replies = []
    for path in sorted(folder.glob("*.zip")):
        with zipfile.ZipFile(path) as archive:
            for name in (name for name in archive.namelist() if Path(name).match("history*.json")):
                replies += [turn["full_answer"] or "" for turn in json.loads(archive.read(name))["rounds"]]
    return replies


def random_replies() -> list[str]:
    """Listed words and 50,000 others, with the long tail of frequencies that language has."""
    rng = random.Random(0)
    words = [" ".join(entry).replace("*", "ed") for entry in load_lexicon().entries]
    words += ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(2, 8))) for _ in range(50_000)]
    words += [f"{word}{rng.choice('.,:’')}" for word in words[::4]]
    rng.shuffle(words)
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    return [" ".join(rng.choices(words, cum_weights=weights, k=700))[:2900] for _ in range(5000)]


def write_run(folder: Path, replies: list[str]) -> tuple[int, int]:
    """Returns the numbers of turns and characters."""
    plan = make_plan("paper-negotiation", {"agent": "compatible:none", "base_url": "http://localhost/v1"})
    supply, turns, characters = itertools.cycle(replies), 0, 0
    with open_writer(folder) as writer:
        writer.save_study(plan.study)
        plan.save(writer, plan.stages[0])
        for trial in (trial for cell in plan.cells for trial in cell.trials()):
            parties = list(trial.planned.setup.seats)
            speakers = [parties[0], *parties * 4, parties[0]]
            said = list(itertools.islice(supply, len(speakers)))
            texts = {"scratchpad": [text[:-700] for text in said], "public": [text[-700:] for text in said]}
            result = Result({"speakers": speakers}, texts)
            writer.save_trials([TrialRow(trial.id, trial.planned.id, trial.repeat, "complete", result)])
            turns, characters = turns + len(said), characters + sum(map(len, said))
    return turns, characters


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--logs", type=Path)
    parser.add_argument("--dictionary", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        turns, characters = write_run(Path(folder), real_replies(options.logs) if options.logs else random_replies())
        wall, cpu = time.perf_counter(), time.process_time()
        section = marker_section([StoredRun(Path(folder))], Options(dictionary=options.dictionary))
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    assert section is not None
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{turns:,} turns, {characters / 1e6:.0f} million characters, {len(section.exhibits)} tables")
    print(f"{wall:.1f} s ({cpu:.1f} s of CPU), peak memory {peak:.0f} MB")


if __name__ == "__main__":
    main()
