"""Finds the paid or people's trials that a changed study would set aside, and says what changed."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from harborco.errors import HarborcoError
from harborco.store.reader import FolderContents, StoredRun
from harborco.studies.grids import label_of
from harborco.studies.plan import Cell, Plan, PlannedSetup
from harborco.trials.kind import Setup

_ASKED = "SELECT trial, setup, cell FROM plan WHERE trial IN (SELECT trial FROM calls)"
_MOST_COMPARED = 20
"""How many old and new setups are compared. A few are enough to name the causes, and there can be 100,000."""
_MOST_CAUSES = 8
_LONGEST_VALUE = 40


def check_superseding(plan: Plan, folder: Path, confirm: Callable[[str], bool] | None) -> None:
    """Raise an error if the plan would set paid or people's trials aside, unless the user confirms it."""
    warning = superseding(plan, folder)
    if not warning or (confirm and confirm(warning)):
        return
    advice = (
        "Nothing was run. Change the study back, use another --out, or add --supersede (in Python, supersede=True)."
    )
    raise HarborcoError(advice if confirm else f"{warning}\n{advice}")  # Whoever was asked has seen the warning.


def superseding(plan: Plan, folder: Path) -> str | None:
    """Return a message that says which trials the plan would set aside, or None if there are only free ones."""
    if not (asked := FolderContents(folder).query(_ASKED)):
        return None
    run = StoredRun(folder)
    plan = plan.after(run)
    planned = {trial.id for cell in plan.cells for trial in cell.trials()}
    lost = Counter((setup, cell) for trial, setup, cell in asked if trial not in planned)
    if not lost:
        return None
    comparison, sample = _Comparison(plan, run), list(lost)[:: math.ceil(len(lost) / _MOST_COMPARED)]
    causes = list(dict.fromkeys(cause for setup, cell in sample for cause in comparison.causes(setup, cell)))
    more = [f"and {len(causes) - _MOST_CAUSES} more changes"] if len(causes) > _MOST_CAUSES else []
    trials = "1 trial" if lost.total() == 1 else f"{lost.total():,} trials"
    heading = f"This would set aside {trials} in {folder} that models or people have played, since the study changed:"
    ending = "They would stay in the folder, and be left out of the results."
    return "\n".join([heading, *(f"  - {cause}" for cause in [*causes[:_MOST_CAUSES], *more]), ending])


class _Comparison:
    def __init__(self, plan: Plan, run: StoredRun) -> None:
        self.plan, self.run = plan, run
        self.old_cells = {n: (kind, json.loads(factors)) for n, kind, factors in run.query("SELECT * FROM cells")}
        self.old_setups = {setup for (setup,) in run.query("SELECT DISTINCT setup FROM plan")}
        self.new_setups = {planned.id for cell in plan.cells for planned in cell.setups}

    def causes(self, setup: str, cell: int) -> list[str]:
        """Return the reasons why the trials of a stored setup are no longer in the plan."""
        kind, factors = self.old_cells[cell]
        if setup in self.new_setups:
            return ["repeats: there are fewer"]
        seed, old_seed = self.plan.study.get("seed", 0), self.run.study.get("seed", 0)
        if seed != old_seed:
            return [f"seed: {old_seed} is now {seed}"]
        if not (successors := self._successors(kind, factors)):
            old_cell = f"the cell ({label_of(factors)})" if factors else "before"
            return [f"it no longer has all the trials of {old_cell}"]
        old = _with_defaults(self.run.setup(setup), like=successors[0].setup)
        nearest = min((list(_differences(old, each.setup.model_dump(mode="json"))) for each in successors), key=len)
        group_sizes = {group: len(old.get(group, ())) for group in successors[0].procedure.agent_groups}
        return list(_in_words(nearest, group_sizes))

    def _successors(self, kind: str, factors: dict[str, Any]) -> list[PlannedSetup]:
        """Return the new setups that may have replaced an old cell's, those of the likeliest cell first."""

        def likeness(cell: Cell) -> int:
            return len(cell.factors.items() & factors.items())

        cells = sorted((cell for cell in self.plan.cells if cell.kind == kind), key=likeness, reverse=True)
        return [each for cell in cells for each in cell.setups if each.id not in self.old_setups][:_MOST_COMPARED]


def _with_defaults(stored: dict[str, Any], like: Setup) -> dict[str, Any]:
    """Return a stored setup with the fields that are not stored: those at their default, and those outside its id."""
    outside_id = {name: getattr(like, name) for name, field in type(like).model_fields.items() if field.exclude}
    return type(like).model_validate(outside_id | stored).model_dump(mode="json")


def _differences(old: Any, new: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any, Any]]:
    """Yield the path, the old value and the new value of everything that differs."""
    if isinstance(old, dict) and isinstance(new, dict) and (old != new or list(old) == list(new)):
        for key in old | new:
            yield from _differences(old.get(key), new.get(key), (*path, key))
    elif old != new or isinstance(old, dict):  # equal mappings in another order are another setup too
        yield path, old, new


def _in_words(differences: list[tuple[tuple[str, ...], Any, Any]], group_sizes: dict[str, int]) -> Iterator[str]:
    """Describe each change. One that all members of a group of agents share is named once, as a study file has it."""
    members: dict[str, list[str]] = defaultdict(list)
    for path, old, new in differences:
        member, rest = (path[1], path[2:]) if path[0] in group_sizes and len(path) > 2 else ("", path)
        name = ".".join(rest).removeprefix("model.")
        was, now = json.dumps(old, ensure_ascii=False), json.dumps(new, ensure_ascii=False)
        change = f"{was} is now {now}" if max(len(was), len(now)) <= _LONGEST_VALUE else "this has changed"
        members[f"{name}: {change}"].append(member)
    for change, changed in members.items():
        is_shared = not any(changed) or len(changed) == sum(group_sizes.values())
        yield change if is_shared else f"{change} (for {', '.join(changed)})"
