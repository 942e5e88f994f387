"""CPU time of reading replies, importing transcripts and judging them, on real transcripts.

HARBORCO_TEST_DATA=FOLDER python benchmarks/importing.py [TRANSCRIPTS]
"""

import json
import os
import resource
import sys
import tempfile
import time
import zipfile
from itertools import cycle
from pathlib import Path

from harborco.api.importing import import_logs
from harborco.games.loading import load_game
from harborco.kinds.judging.api import plan_judging
from harborco.llm.messages import Reply
from harborco.negotiation.reading import read_reply


def real_histories() -> list[bytes]:
    histories = []
    for name in ("gpt4_base_temp1", "gpt4omini_base", "qwen7b_base", "llama31_8b_base", "deepseek7b_base"):
        with zipfile.ZipFile(Path(os.environ["HARBORCO_TEST_DATA"], "reference", "logs", f"{name}.zip")) as archive:
            histories += [archive.read(member) for member in archive.namelist() if member.endswith(".json")]
    return histories


def time_reading(histories: list[bytes]) -> None:
    agenda = load_game("base").agenda
    replies = [Reply(turn["full_answer"]) for history in histories for turn in json.loads(history)["rounds"][1:]]
    near_2_kb = [reply for reply in replies if 1500 <= len(reply.text) <= 2500]
    for title, chosen in (("replies of 1.5 to 2.5 KB", near_2_kb), ("all replies", replies)):
        start = time.process_time()
        for reply in chosen * 10:
            read_reply(reply, agenda)
        each = (time.process_time() - start) / (10 * len(chosen))
        print(f"reading {title}: {each * 1e6:.0f} microseconds each ({len(chosen):,} replies)")


def time_importing(histories: list[bytes], count: int, folder: Path) -> None:
    (logs := folder / "logs").mkdir()
    size = sum((logs / f"history{n}.json").write_bytes(each) for n, each in zip(range(count), cycle(histories)))
    for title in ("importing", "importing again"):
        start = time.process_time()
        import_logs(logs, "base", folder / "run")
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
        print(
            f"{title} {count:,} transcripts ({size / 1e6:.0f} MB): {time.process_time() - start:.1f} s, {peak:.0f} MB"
        )
    start = time.process_time()
    plan, _ = plan_judging(folder / "run", "leaks", (), "public", None, None, {"agent": "compatible:judge"})
    turns = sum(1 for cell in plan.cells for _ in cell.trials())
    print(f"planning to judge their {turns:,} turns: {time.process_time() - start:.1f} s")


if __name__ == "__main__":
    transcripts = real_histories()
    time_reading(transcripts)
    with tempfile.TemporaryDirectory() as scratch:
        time_importing(transcripts, int(sys.argv[1]) if sys.argv[1:] else 3300, Path(scratch))
