"""Time a framing study of the paper's size: 6,000 vignettes x 2 labelings x 3 models.

    python benchmarks/framing.py [--keep FOLDER]

The trials are really played, on template stories, but the deciders are made up: they answer at random.
"""

import argparse
import asyncio
import random
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import harborco
from harborco.api.running import make_plan
from harborco.llm.messages import Reply
from harborco.reports.parts import Options
from harborco.store.layout import DATABASE, TrialRow
from harborco.store.reader import StoredRun
from harborco.store.writer import open_writer
from harborco.trials.session import Answerers, Session

SETTINGS = {
    "agent": [f"compatible:made-up-{number}" for number in (1, 2, 3)],
    "writer": "templates",
    "base_url": "http://127.0.0.1:9/v1",  # never called
}


class CoinFlips:
    async def ask(self, request, ticket):
        return Reply(f"{'This is a made-up reason. ' * 25}<ANSWER>{random.Random(ticket).choice('AB')}</ANSWER>")


async def play(folder):
    plan = make_plan("paper-framing", SETTINGS)
    with open_writer(folder) as writer:
        writer.save_study(plan.study)
        for stage in plan.stages:
            plan = plan.replan(StoredRun(folder)) if stage else plan
            plan.save(writer, stage)
            for cell in plan.cells_of(stage):
                rows = []
                for trial in cell.trials():
                    session = Session(trial.id, trial.repeat, Answerers(writer, CoinFlips()))
                    await cell.procedure.play(trial.planned.setup, session)
                    rows.append(TrialRow(trial.id, trial.planned.id, trial.repeat, "complete", session.result))
                writer.save_trials(rows)


@contextmanager
def timed(what):
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    print(f"{what}: {time.perf_counter() - wall:.1f} s ({time.process_time() - cpu:.1f} s of CPU)", flush=True)


def measure(folder):
    if not (folder / DATABASE).exists():
        with timed("Planning and playing, without a network"):
            asyncio.run(play(folder))
    with timed("Analysis: imports, reading the run, and every table and test"):
        from harborco.kinds.framing.report import sections

        sections([run := StoredRun(folder)], Options())
    assert sum(trial.status == "complete" for trial in run.trials_of("framing")) == 36_000
    with timed("Summary"):
        harborco.summary(folder)
    with timed("Report, with figures in three formats and every transcript"):
        harborco.report(folder)
    with timed("Dry run"):
        harborco.dry_run("paper-framing", folder / "none", **SETTINGS)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--keep", type=Path, help="a folder for the run, which is reused if it is there")
    with tempfile.TemporaryDirectory() as scratch:
        measure(parser.parse_args().keep or Path(scratch))
