"""How a user's class is run: at once, with its faults kept to its trial, and only with factors that it reads."""

import asyncio

import pytest

import harborco
from harborco.studies.study import builtin_studies

OWN = "tests.negotiation.negotiators.own_agents"


@pytest.fixture
def run(tmp_path, state):
    def run(name, concurrency=64, jobs=1, **settings):
        study = {"agent": f"{OWN}:{name}", "communication": "none"} | settings
        return harborco.run(study, tmp_path / "run", progress=False, concurrency=concurrency, jobs=jobs)

    return run


def test_async_trials_are_played_at_once(run, state):
    state["barrier"] = asyncio.Barrier(3)
    assert run("Meeting", repeats=6, concurrency=3).complete


@pytest.mark.parametrize(
    ("name", "concurrency", "overlap"), [("Waiting", 4, True), ("Waiting", 1, False), ("Computing", 4, False)]
)
def test_slow_plain_moves_overlap_if_they_wait(run, state, name, concurrency, overlap):
    state |= {"inside": set(), "most": 0}
    assert run(name, repeats=6, concurrency=concurrency).complete
    assert (state["most"] > 1) == overlap


@pytest.mark.parametrize(
    ("how", "error"),
    [("timeout", "TimeoutError"), ("exit", "SystemExit"), ("cancel", "CancelledError"), ("constructor", "KeyError")],
)
def test_an_exception_fails_its_trial_with_the_users_traceback(run, how, error):
    result = run("Faulty", options={"how": how})
    assert result.trials.fault.tolist() == ["agent"]
    [note] = result.notes
    assert error in note and 'own_agents.py", line' in note and "running again retries" in note
    assert "users_class.py" not in note


@pytest.mark.parametrize("jobs", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_other_trials_go_on_and_running_again_retries_the_failed(run, state, jobs):
    assert set(run("Faulty", options={"share": 0.2}, repeats=40, jobs=jobs).trials.status) == {"complete", "failed"}
    state["mended"] = True
    assert run("Faulty", options={"share": 0.2}, repeats=40).complete


def test_a_class_that_always_fails_stops_the_run(run):
    result = run("Faulty", repeats=500, concurrency=4)
    assert (result.trials.status == "failed").sum() < 20
    assert result.notes[-1].startswith("Stopped: the first 5 trials")


@pytest.mark.parametrize("protocol", ["final_proposal", "votes"])
def test_a_last_move_without_a_deal_is_no_agreement(run, tmp_path, protocol):
    result = run("Silent", communication="full", protocol=protocol, rounds=2)
    assert result.trials.outcome.tolist() == ["no_agreement"]
    assert not result.trials.final_success.any() and not result.turns.unreadable.any()
    assert result.transcript().entries[-1].headline == "Puts no deal to the vote"
    forked = harborco.fork(result.folder, tmp_path / "fork", agent="rule:conceder", progress=False)
    [trial] = forked.stored.trials
    assert trial.record["original"]["ending"] == "no_agreement"


PERSONAS = ["none", "agreeableness:low"]


@pytest.mark.parametrize(
    "study",
    [
        {"agent": f"{OWN}:Silent", "factors": {"persona": PERSONAS}},
        {"agent": "rule:random", "seats": {"union": f"{OWN}:Silent"}, "factors": {"temperature": [0, 1]}},
        {"agent": "vllm:m", "seats": {"union": f"{OWN}:Silent"}, "factors": {"seats.union.persona": PERSONAS}},
        {"agent": "vllm:m", "seats": {"union": "rule:random"}, "factors": {"seats.union.advisor": [True, False]}},
        {"agent": f"{OWN}:Silent", "factors": {"style": {"plain": {}, "kind": {"guidelines": True}}}},
        {"agent": "vllm:m", "factors": {"tool_rounds": [1, 2]}},
        {"agent": "human", "factors": {"scratchpad": ["none", "prefer_others"]}},
    ],
)
def test_a_factor_that_no_seat_reads_is_refused(study):
    with pytest.raises(harborco.InputError, match=f'no seat reads the factor "{next(iter(study["factors"]))}"'):
        harborco.dry_run(study)


@pytest.mark.parametrize(
    "study",
    [
        {"agent": f"{OWN}:Passing", "model": "vllm:m", "factors": {"persona": PERSONAS}},
        {"agent": "vllm:m", "seats": {"union": f"{OWN}:Silent"}, "factors": {"persona": PERSONAS}},
        {"agent": f"{OWN}:Faulty", "factors": {"options.share": [0, 1]}},
        {"agent": f"{OWN}:Silent", "factors": {"window": [1, 2]}},
        {"agent": "human", "factors": {"running_total": [True, False]}},
        {"agent": "rule:random", "factors": {"persona": PERSONAS}},
    ],
)
def test_a_factor_that_some_seat_reads_is_played_and_so_is_a_table_of_rules(study):
    assert len(harborco.dry_run(study).cells) == 2


def test_any_study_can_be_rehearsed_with_a_rule():
    study = {"agent": "vllm:m", "seats": {"union": f"{OWN}:Silent"}, "factors": {"persona": PERSONAS}}
    assert "no effect" in " ".join(harborco.dry_run(study, agent="rule:conceder").notes)
    for name in {"quickstart", "advisor", "protocols", "play", "paper-negotiation-1"} & builtin_studies().keys():
        assert harborco.dry_run(name, agent="rule:conceder", repeats=1).trials
