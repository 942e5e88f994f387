"""Time `summary`, `report` and the report's page on a run as large as the negotiation paper's.

    python benchmarks/report.py [--scale 10] [--keep FOLDER]

The trials are really played, with real prompts, but the replies are made up: random words, at the length of GPT-4's
(1.8 KB). Random words compress less well than real text. `--scale` copies those trials under new ids.
"""

import argparse
import asyncio
import os
import random
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from itertools import accumulate
from pathlib import Path

from harborco.api.running import make_plan
from harborco.llm.messages import Reply, Usage
from harborco.store.layout import DATABASE, TrialRow
from harborco.store.writer import open_writer
from harborco.trials.session import Answerers, Session

TRIALS = 3_300


class RandomWords:
    def __init__(self, game):
        self.chance, self.game = random.Random(1), game
        self.words = list(dict.fromkeys(re.findall(r"[a-z]+", game.model_dump_json())))
        self.weights = list(accumulate(1 / (rank + 10) for rank in range(len(self.words))))

    def text(self, lines, words):
        return "\n".join(
            " ".join(self.chance.choices(self.words, cum_weights=self.weights, k=words)) for _ in range(lines)
        )

    async def ask(self, request, ticket):
        deal = self.game.agenda.format([self.chance.randrange(size) for size in self.game.agenda.sizes])
        reply = (
            f"<SCRATCHPAD>{self.text(8, 23)}</SCRATCHPAD>\n<ANSWER>{self.text(1, 62)} <DEAL>{deal}</DEAL></ANSWER>\n"
            f"<PLAN>{self.text(2, 21)}</PLAN>"
        )
        details = {"parameters": {"max_tokens": 4096}, "model": "random-words"}
        return Reply(reply, usage=Usage(2200, 450, cost=0.0006), details=details)


async def play(folder):
    overrides = {"agent": "compatible:random-words", "base_url": "http://127.0.0.1:9/v1"}  # never called
    plan = make_plan("paper-negotiation", overrides)
    assert sum(map(len, plan.cells)) == TRIALS
    with open_writer(folder) as writer:
        writer.save_study(plan.study)
        plan.save(writer)
        for number, cell in enumerate(plan.cells):
            models = RandomWords(cell.setups[0].setup.game)
            models.chance.seed(number)
            for trial in cell.trials():
                session = Session(trial.id, trial.repeat, Answerers(writer, models))
                await cell.procedure.play(trial.planned.setup, session)
                writer.save_trials([TrialRow(trial.id, trial.planned.id, trial.repeat, "complete", session.result)])


def multiply(source, folder, scale):
    folder.mkdir()
    shutil.copy(source / DATABASE, folder)
    with closing(sqlite3.connect(folder / DATABASE)) as db:
        db.execute("ATTACH ? AS source", (str(source / DATABASE),))
        for copy in range(1, scale):
            new_id = {name: f"'x{copy}' || substr({name}, 3)" for name in ("id", "trial")}
            changes = new_id | {"position": "NULL", "repeat": f"repeat + {copy} * 50"}
            # Real repeats differ. Exact copies would be flagged as such, which takes reading all their text.
            changes["record"] = f"json_set(record, '$.deals[1]', json_extract(record, '$.deals[{1 + copy}]'))"
            for table in ("plan", "trials", "texts", "calls"):
                columns = [changes.get(name, name) for _, name, *_ in db.execute(f"PRAGMA table_info({table})")]
                db.execute(f"INSERT INTO {table} SELECT {', '.join(columns)} FROM source.{table}")
            db.commit()


def time_command(*arguments):
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "harborco", *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    print(f"{arguments[0]:8} {wall:6.2f} s  ({cpu:.2f} s of CPU, {usage.ru_maxrss / 1024:,.0f} MB)", flush=True)


def time_page(page_file):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = time.perf_counter()
        page.goto(page_file.resolve().as_uri(), wait_until="commit")
        page.wait_for_function("() => document.querySelector('.turn')")
        print(f"page     {time.perf_counter() - start:6.2f} s  until the first transcript is drawn")
        first = page.locator("#transcript h3").inner_text()
        start = time.perf_counter()
        page.locator("#trials button").first.press("End")
        page.wait_for_function("first => document.querySelector('#transcript h3').innerText !== first", arg=first)
        print(f"jump     {time.perf_counter() - start:6.2f} s  to the last transcript")


def megabytes(folder):
    return sum(path.stat().st_size for path in folder.rglob("*")) / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="Keep the runs here, and use them again.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = arguments.keep or Path(scratch)
        if not (root / "x1").exists():
            asyncio.run(play(root / "x1"))
        if not (run := root / f"x{arguments.scale}").exists():
            multiply(root / "x1", run, arguments.scale)
        print(f"{TRIALS * arguments.scale:,} trials, {(run / DATABASE).stat().st_size / 1e6:,.0f} MB")
        time_command("summary", run)
        time_command("show", run)
        time_command("report", run)
        print(f"on disk  {megabytes(run / 'report'):6,.0f} MB")
        time_page(run / "report" / "index.html")


if __name__ == "__main__":
    main()
