"""A model this small writes no sound dilemma. What it shows is that real, unruly replies are counted honestly."""

import pytest

import harborco

pytestmark = pytest.mark.slow
ONE_CELL = {"topic": "business", "world": "real", "relationship": "allies", "repeats": 1, "threads": 1}


def test_a_real_model_decides(small_model, tmp_path):
    settings = {"agent": f"local:{small_model}", "batch_size": 2, "max_tokens": 120, "reasks": 0, "temperature": 0}
    run = harborco.run("framing-demo", tmp_path, progress=False, **ONE_CELL | settings)
    assert run.complete
    assert len(run.turns) == 4
    assert all(run.stored.calls(trial)[0].answer["text"] for trial in run.trials.trial)
    assert run.trials.cooperated.isna().tolist() == run.trials.unreadable.tolist()
    assert run.summary()["cooperation"].eval("n + unreadable").tolist() == [4]


def test_a_real_model_writes_and_checks(small_model, tmp_path):
    helper = {"agent": f"local:{small_model}", "max_tokens": 400, "temperature": 0, "reasks": 0}
    settings = {"agent": "rule:random", "writer": helper, "checker": helper, "batch_size": 1, "tries": 2}
    run = harborco.run("paper-framing", tmp_path, progress=False, **ONE_CELL | settings)
    assert run.complete
    [batch] = run.frame("trials", "vignettes").itertuples()
    assert run.stored.calls(batch.trial)[0].answer["text"].lstrip().startswith("{")
    assert 1 <= batch.accepted + batch.rejected <= batch.asked <= 2
    assert ("Stopped early" in " ".join(run.notes)) == (batch.accepted == 0)
