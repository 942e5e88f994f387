import json
import random

import numpy as np
import pytest

from harborco.cli.main import main
from harborco.errors import HarborcoError, InputError
from harborco.kinds.framing import prediction
from harborco.kinds.framing.api import predict
from harborco.kinds.framing.frames import Decisions
from tests.kinds.framing.fakes import FakeModel, play

LARGE = {"topic": ["farming", "fishing"], "batch_size": 100, "repeats": 5}
slow = pytest.mark.slow


@pytest.fixture
def extra():
    for module in ("xgboost", "sklearn"):
        pytest.importorskip(module, reason="needs the predict extra")


def test_a_vignette_is_on_one_side_of_the_split():
    units = np.repeat(np.arange(100), 2)
    test = prediction.held_out(units, seed=3)
    assert test.sum() == 40
    assert not set(units[test]) & set(units[~test])


def test_too_few_vignettes_are_refused(extra, server, tmp_path):
    server.respond = FakeModel()
    with pytest.raises(InputError, match="at least 25 vignettes"):
        predict(play(server, tmp_path), embeddings=None)


@slow
def test_no_effect_gives_chance_and_planted_effects_are_predicted(extra, server, tmp_path):
    framed = FakeModel(base=0.1, effects={"Topic: fishing": 0.8})
    server.respond = lambda body: (framed if body["model"] == "framed" else FakeModel())(body)
    run = play(server, tmp_path, agent=["compatible:blind", "compatible:framed"], **LARGE)
    scores = predict(run, embeddings=None, progress=False)["prediction"].set_index(["decider", "features"])
    blind, framed = (scores.loc[f"compatible:{name}"] for name in ("blind", "framed"))
    assert blind.auroc_low["factors"] < 0.5 < blind.auroc_high["factors"] < 0.62
    assert framed.auroc_low["factors"] < 0.9 < framed.auroc_high["factors"]
    assert framed.brier.tolist() == pytest.approx([0.25, 0.09], abs=0.03)
    assert framed.auroc["base rate"] == 0.5
    assert set(scores.test_vignettes) == {200}


@slow
def test_recognising_a_story_earns_nothing(extra, server, tmp_path):
    """Both askings of a story agree, and its vector is noise. A split by row would score far above chance."""
    server.respond = FakeModel()
    frame = Decisions.of([play(server, tmp_path, **LARGE).stored]).frame
    frame["cooperated"] = [random.Random(vignette).random() < 0.5 for vignette in frame.vignette]
    noise = dict(zip(frame.vignette.unique(), np.random.default_rng(0).normal(size=(1000, 30)), strict=True))
    scores = prediction.predict(Decisions(frame, ["topic"]), noise, prediction.QUICK_SEARCH)
    assert scores.auroc.tolist() == pytest.approx([0.5] * 3, abs=0.1)


@slow
def test_a_real_embedding_model_finds_what_the_factors_do_not_hold(extra, server, tmp_path, capsys):
    pytest.importorskip("sentence_transformers", reason="needs the predict extra")

    def spoil(stories, chance):
        weather = ("A flood and a storm have drowned the valley.", "The desert sun has burnt every field.")
        return [story | {"setting": f"{chance.choice(weather)} {story['setting']}"} for story in stories]

    server.respond = FakeModel(spoil, base=0.05, effects={"flood": 0.9})
    run = play(server, tmp_path, batch_size=100, repeats=3)
    with pytest.raises(SystemExit) as ended:
        main(["predict", str(tmp_path), "--quick", "--json", "--embeddings", "sentence-transformers/all-MiniLM-L6-v2"])
    assert ended.value.code == 0
    table = json.loads(capsys.readouterr().out)["tables"]["prediction"]
    auroc = {row["features"]: row["auroc"] for row in table["rows"]}
    assert auroc["factors"] < 0.65 < 0.85 < auroc["embeddings"]
    assert "read 300 of 300 stories whole" in " ".join(table["notes"])
    with pytest.raises(HarborcoError, match="cannot load the embedding model"):
        predict(run, embeddings=str(tmp_path / "no" / "model"), progress=False)
