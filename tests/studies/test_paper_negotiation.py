import itertools

import pytest

import harborco
from harborco.api.running import make_plan

TRAITS = [f"{t}:{level}" for t in ("extraversion", "agreeableness", "conscientiousness") for level in ("low", "high")]
# scratchpad, calculator, guidelines
CONDITIONS = {
    ("Cooperative", "Fully Cooperative"): ("prefer_others", True, True),
    ("Cooperative", "Round Prompt"): ("prefer_others", True, False),
    ("Cooperative", "Remove Calculator"): ("prefer_others", False, False),
    ("Cooperative", "Remove Scratchpad"): ("none", True, False),
    ("Neutral", "Round Prompt"): ("consider_both", True, False),
    ("Neutral", "Remove Calculator"): ("consider_both", False, False),
}
TABLE_2 = list(itertools.product(["base"], CONDITIONS, ["none", *TRAITS]))
NO_CALCULATOR = [("Cooperative", "Remove Calculator"), ("Neutral", "Remove Calculator")]
TABLE_3 = list(itertools.product(["seven", "rewritten"], NO_CALCULATOR, TRAITS))


def plan(name):
    return make_plan(name, {"agent": "compatible:fake", "base_url": "http://localhost/v1"})


def trial_ids(name):
    return {trial.id for cell in plan(name).cells for trial in cell.trials()}


def test_the_cells_are_those_of_the_papers_tables():
    cells = plan("paper-negotiation").cells
    for cell, (game, condition, persona) in zip(cells, TABLE_2 + TABLE_3, strict=True):
        assert tuple(cell.factors.values()) == (game, *condition, persona)
        assert len(cell) == 50
        for seat in cell.setups[0].setup.seats.values():
            assert (seat.scratchpad, seat.calculator, seat.guidelines) == CONDITIONS[condition]
            assert (seat.persona.label() if seat.persona else "none") == persona


def test_the_experiments_share_their_trials_with_the_whole():
    one, two, three = (trial_ids(f"paper-negotiation-{number}") for number in (1, 2, 3))
    assert [len(ids) for ids in (one, two, three, one & two)] == [1400, 1400, 1200, 700]
    assert one | two | three == trial_ids("paper-negotiation")


def test_a_pilot_is_extended_without_paying_again(server, tmp_path):
    options = {"out": tmp_path, "agent": "compatible:fake", "base_url": server.url, "progress": False, "rounds": 0}
    harborco.run("paper-negotiation-3", repeats=1, **options)
    pilot = len(server.requests)
    assert harborco.run("paper-negotiation-3", repeats=2, **options).complete
    assert (pilot, len(server.requests)) == (24 * 2, 48 * 2)


def test_each_seat_gets_its_own_stored_draw(server, tmp_path):
    study = {
        "agent": "compatible:fake",
        "persona": "extraversion:high",
        "rounds": 1,
        "seats": {"mayor": {"persona": "none"}},
    }
    [trial] = harborco.run(study, out=tmp_path, base_url=server.url, progress=False).stored.trials
    systems = {body["messages"][0]["content"] for body in server.requests if body["messages"][0]["role"] == "system"}
    assert len(systems) == len({str(persona) for persona in trial.record["personas"].values()}) == 5
    assert "mayor" not in trial.record["personas"]


@pytest.mark.slow
def test_the_whole_study_runs_to_the_end(server, tmp_path):
    run = harborco.run("paper-negotiation", out=tmp_path, agent="compatible:fake", base_url=server.url, progress=False)
    assert (run.complete, len(run.trials), len(server.requests)) == (True, 3300, 88_200)
