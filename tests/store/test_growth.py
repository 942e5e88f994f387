"""Tests that a run's size on disk and in memory grows no faster than the text of its turns."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import harborco
from harborco.analysis.markers import valence
from harborco.store.long_prompts import LONG, PromptPacker
from tests.fake_server import default_reply, error, prompt_of

TEXTS = st.lists(st.sampled_from(["a", "b", "", "\n", "c" * LONG]), max_size=12).map("\n\n".join)


@given(st.lists(st.tuples(st.booleans(), st.booleans(), TEXTS), max_size=8))
def test_packed_texts_come_back_whole_even_across_restarts(messages):
    writer, reader = PromptPacker(), PromptPacker()
    for restarts, thread, text in messages:
        writer = PromptPacker() if restarts else writer
        assert reader.unpack(thread, writer.pack(thread, text)) == text


def test_long_talks_take_room_in_proportion_and_keep_every_prompt(server, tmp_path):
    def reply(body):
        return default_reply(body).replace("Here is", f"Point {len(server.requests)}. " * 150)

    def size(rounds):
        study = {"agent": "compatible:m", "base_url": server.url, "window": "all", "rounds": rounds, "retries": 0}
        server.requests.clear()
        server.respond = lambda body: error(500) if len(server.requests) == 20 else reply(body)
        for _ in range(2):
            stored = harborco.run(study, tmp_path / str(rounds), progress=False).stored
        del server.requests[19]
        kept = [call.request["messages"][0][1] for call in stored.calls(stored.trials[0].id)]
        assert kept == list(map(prompt_of, server.requests))
        return (stored.folder / "run.sqlite").stat().st_size

    assert size(24) < 3 * size(8)


def test_generated_games_count_toward_the_limit_on_cells():
    study = {"agent": "rule:random", "game": {"generate": {"count": 750}}, "factors": {"window": list(range(125))}}
    with pytest.raises(harborco.InputError, match="93,750 cells"):
        harborco.dry_run(study)


def test_a_long_texts_valence_is_that_of_its_sentiment():
    filler = "the table stands there " * 400
    assert valence([f"good {filler} good"])[0] == pytest.approx(valence(["good and good"])[0], abs=1e-3)


@pytest.mark.parametrize("suffix", ["csv", "parquet", "jsonl"])
def test_turns_are_exported_alike_in_pieces(server, tmp_path, monkeypatch, suffix):
    factors = {"agent": ["rule:random", "compatible:m"], "game": ["base", "island"]}
    run = harborco.run(
        {"factors": factors, "rounds": 1, "repeats": 2, "base_url": server.url}, tmp_path, progress=False
    )
    read = {"csv": pd.read_csv, "parquet": pd.read_parquet, "jsonl": lambda file: pd.read_json(file, lines=True)}[
        suffix
    ]
    whole = read(run.export("turns", tmp_path / f"whole.{suffix}"))
    monkeypatch.setattr("harborco.analysis.negotiation.tables.TURNS_PER_PIECE", 10)
    pd.testing.assert_frame_equal(read(run.export("turns", tmp_path / f"pieces.{suffix}")), whole, check_like=True)
    assert list(whole.columns) == list(run.turns.columns)
