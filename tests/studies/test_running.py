import asyncio
import sqlite3

import pytest

import harborco
from harborco.errors import HarborcoError
from harborco.store.writer import open_writer

RULES = {"agent": "rule:random", "repeats": 3}


def run(study, out, **overrides):
    return harborco.run(study, out=out, progress=False, **overrides)


def test_the_same_study_gives_the_same_trials_and_another_seed_gives_others(tmp_path):
    first, again, other = (run(RULES, tmp_path / name, seed=seed) for name, seed in (("a", 1), ("b", 1), ("c", 2)))
    assert first.turns.equals(again.turns)
    assert first.turns.deal.tolist() != other.turns.deal.tolist()


def test_a_finished_run_makes_no_call_and_more_repeats_pay_only_for_themselves(server, tmp_path):
    study = {"agent": "compatible:fake", "base_url": server.url, "rounds": 0}
    pilot = run(study, tmp_path, repeats=2).trials
    run(study, tmp_path, repeats=2)
    assert len(server.requests) == 4
    assert harborco.dry_run(study, tmp_path, repeats=5).calls == 6
    assert run(study, tmp_path, repeats=5).trials.head(2).equals(pilot)
    assert len(server.requests) == 10


def test_a_changed_study_neither_mixes_with_the_old_results_nor_deletes_them(server, tmp_path):
    study = {"agent": "compatible:fake", "base_url": server.url, "rounds": 0, "repeats": 2}
    old = run(study, tmp_path).trials
    changed = run(study, tmp_path, temperature=0.5, supersede=True)
    assert set(changed.trials.trial).isdisjoint(old.trial)
    assert (len(changed.trials), changed.stored.superseded, len(server.requests)) == (2, 2, 8)
    assert run(study, tmp_path, supersede=True).trials.equals(old)
    assert len(server.requests) == 8


def test_the_folder_keeps_every_request_as_it_was_sent(server, tmp_path):
    study = {"agent": "compatible:fake", "base_url": server.url, "rounds": 1, "persona": "extraversion:high"}
    stored = run(study, tmp_path).stored
    sent = [[(each["role"], each["content"]) for each in body["messages"]] for body in server.requests]
    assert [call.request["messages"] for call in stored.calls(stored.trials[0].id)] == sent
    assert len({str(persona) for persona in stored.trials[0].record["personas"].values()}) == 6


def test_it_runs_inside_a_running_event_loop(tmp_path):
    async def notebook_cell():
        return run(RULES, tmp_path)

    assert asyncio.run(notebook_cell()).complete


def test_a_missing_key_names_the_variable_and_leaves_the_results_alone(tmp_path):
    before = run(RULES, tmp_path).trials
    with pytest.raises(HarborcoError, match="OPENAI_API_KEY"):
        run(RULES, tmp_path, agent="openai:model")
    assert harborco.load(tmp_path).trials.equals(before)


def test_a_missing_key_leaves_no_empty_run_behind(tmp_path):
    with pytest.raises(HarborcoError, match="OPENAI_API_KEY"):
        run(RULES, tmp_path / "run", agent="openai:model")
    assert list(tmp_path.iterdir()) == []


def test_a_busy_folder_is_refused_and_can_be_read(tmp_path):
    run(RULES, tmp_path)
    with open_writer(tmp_path):
        with pytest.raises(HarborcoError, match="in use"):
            run(RULES, tmp_path)
        assert len(harborco.load(tmp_path).trials) == 3


def test_a_run_from_a_newer_format_is_refused(tmp_path):
    run(RULES, tmp_path)
    db = sqlite3.connect(tmp_path / "run.sqlite")
    db.execute("PRAGMA user_version = 99")
    db.close()
    for attempt in (lambda: harborco.load(tmp_path), lambda: run(RULES, tmp_path)):
        with pytest.raises(HarborcoError, match=r"format 99.*Upgrade"):
            attempt()


def test_a_studys_name_is_never_a_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run(RULES | {"name": "../../away"}, None).folder.parent.as_posix() == "runs/out"
