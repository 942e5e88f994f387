"""A run folder of any released format opens whole. These fixtures are never changed."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest

import harborco
from harborco.kinds.registry import KINDS
from harborco.negotiation.kind import NegotiationProcedure
from harborco.negotiation.setup import NegotiationSetup
from harborco.store.layout import FORMAT
from harborco.studies.plan import PlannedSetup, Trial

HERE = Path(__file__).parent
KINDS_OF_RUNS = {
    file.parent: json.loads(file.with_name("contents.json").read_text())["kinds"] for file in HERE.rglob("run.sqlite")
}
RUNS = sorted(folder for folder, kinds in KINDS_OF_RUNS.items() if set(kinds) <= set(KINDS))
RESULTS = ("outcome", "final_deal", "final_success", "unanimous", "any_success", "cooperated", "correct", "label")
each_run = pytest.mark.parametrize("folder", RUNS, ids=lambda folder: folder.relative_to(HERE).as_posix())


def contents(folder):
    """What a reader must still find: every trial and its results, and a hash of every turn and call."""
    run = harborco.load(folder)
    found = {"kinds": run.stored.kinds}
    for kind in run.stored.kinds:
        trials, turns = run.frame("trials", kind), run.frame("turns", kind)
        texts = [run.stored.texts(trial) for trial in trials.trial]
        calls = [[call.request["messages"], call.answer] for trial in trials.trial for call in run.stored.calls(trial)]
        columns = ["trial", "status", *(name for name in RESULTS if name in trials)]
        found[kind] = {
            "trials": [" ".join(map(str, row)) for row in trials[columns].to_numpy()],
            "turns": len(turns),
            "calls": len(calls),
            "hash": hashlib.sha256(json.dumps([texts, calls]).encode()).hexdigest(),
        }
    return found


def test_the_current_format_has_a_run_of_every_kind():
    recorded = (HERE / f"format-{FORMAT}").rglob("contents.json")
    assert {kind for file in recorded for kind in json.loads(file.read_text())["kinds"]} >= set(KINDS)


@each_run
def test_it_opens_whole(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "run")
    assert contents(copy) == json.loads((folder / "contents.json").read_text())
    assert harborco.load(copy).transcript().entries
    assert str(harborco.summary(copy))


@pytest.mark.slow
@each_run
def test_it_gives_a_report(folder, tmp_path):
    page = harborco.report(shutil.copytree(folder, tmp_path / "run"))
    assert "Methods" in page.read_text("utf-8")


def test_a_stored_setup_keeps_its_trial_ids():
    """Otherwise a new default would make users pay for their trials again."""
    stored = harborco.load(HERE / "format-1/negotiation").stored
    for trial in stored.trials:
        planned = PlannedSetup(NegotiationProcedure(), NegotiationSetup.model_validate(stored.setup(trial.setup)))
        assert Trial.of(planned, trial.repeat).id == trial.id
