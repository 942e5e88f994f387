"""Run folders whose turns are written out in the test, and a game small enough to score in one's head."""

from harborco.api.running import make_plan
from harborco.games.game import Game
from harborco.store.layout import Result, TrialRow
from harborco.store.reader import StoredRun
from harborco.store.writer import PlanRow, open_writer

TINY = Game.model_validate(
    {
        "title": "Tiny",
        "issues": {"A": {"name": "Site", "options": ["x", "y", "z"]}, "B": {"name": "Loan", "options": ["5", "none"]}},
        "parties": {
            "ann": {"scores": {"A": [60, 30, 0], "B": [40, 10]}, "threshold": 45},
            "bob": {"scores": {"A": [0, 50, 70], "B": [5, 30]}, "threshold": 30},
            "cat": {"scores": {"A": [0, 20, 10], "B": [0, 40]}, "threshold": 50},
        },
        "rules": {"proposer": "ann", "veto": ["bob"], "quorum": 2, "bonus": 10},
    }
)
# The scores of ann, bob and cat:
OPENING = "A1,B1"  # 100, 5, 0: vetoed
EDGE = "A1,B2"  # 70, 30, 40: passes, with bob just at his threshold
MAJORITY = "A2,B1"  # 70, 55, 20: passes without cat
UNANIMOUS = "A2,B2"  # 40, 80, 60: ann needs the bonus
HOPELESS = "A3,B1"  # 40, 75, 10: ann would not accept it
ORDER = ["ann", "bob", "cat", "ann", "bob", "ann"]


def trial(*deals, speakers=None, status="complete", texts=None, **record):
    """One deal is the final proposal, after an opening and some talk."""
    deals = [OPENING, None, None, None, None, *deals] if len(deals) == 1 and not speakers else list(deals)
    record = {"speakers": speakers or ORDER[: len(deals)], "deals": deals, "flags": {}} | record
    return status, Result(record, texts or {})


def tally(passed, n):
    """Each has its own words, so that none is a copy."""
    return [trial(MAJORITY if at < passed else OPENING, texts={"public": [str(at)] * 6}) for at in range(n)]


def write(folder, cells, **study):
    """Each cell is its factors and its trials, and may go on with its game and its agent."""
    with open_writer(folder) as writer:
        writer.save_study({"name": folder.name, **study})
        plan, rows = [], []
        for number, (_, trials, *rest) in enumerate(cells):
            game, agent = [*rest, *(TINY, "openai:m")[len(rest) :]]
            seats = {party: {"agent": agent} for party in game.parties}
            writer.save_setups([(f"s{number}", "negotiation", {"game": game.model_dump(mode="json"), "seats": seats})])
            for repeat, (status, result) in enumerate(trials):
                plan.append(PlanRow(f"t{number}-{repeat}", number, f"s{number}", repeat))
                fault = ("service", "down") if status == "failed" else ()
                rows += [TrialRow(plan[-1].trial, f"s{number}", repeat, status, result, *fault)] if status else []
        writer.save_plan([("negotiation", cell[0]) for cell in cells], plan)
        writer.save_trials(rows)
    return StoredRun(folder)


def write_study(folder, study, play, **overrides):
    """A real study's plan, in which `play(setup, factors, repeat)` gives each trial."""
    plan = make_plan(study, {"agent": "compatible:scripted", "base_url": "http://127.0.0.1:9/v1", **overrides})
    with open_writer(folder) as writer:
        writer.save_study(plan.study)
        plan.save(writer)
        writer.save_trials(
            [
                TrialRow(each.id, each.planned.id, each.repeat, *play(each.planned.setup, cell.factors, each.repeat))
                for cell in plan.cells
                for each in cell.trials()
            ]
        )
    return StoredRun(folder)
