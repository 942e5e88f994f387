"""Run folders written directly, for tests that need particular cells and statuses."""

from harborco.store.layout import Result, TrialRow
from harborco.store.reader import StoredRun
from harborco.store.writer import PlanRow, open_writer


def write_run(folder, cells, statuses=("complete",), kind="negotiation"):
    """Each cell has one trial per status: complete, the fault that it failed by, or None if not begun."""
    with open_writer(folder) as writer:
        writer.save_study({"name": folder.name})
        writer.save_setups([("setup", kind, {})])
        plan = [PlanRow(f"t{c}r{r}", c, "setup", r) for c in range(len(cells)) for r in range(len(statuses))]
        writer.save_plan([(kind, cell) for cell in cells], plan)
        for row in plan:
            if status := statuses[row.repeat]:
                ending = (status, Result()) if status == "complete" else ("failed", Result(), status, f"<b>{status}")
                writer.save_trials([TrialRow(row.trial, "setup", row.repeat, *ending)])
    return StoredRun(folder)
