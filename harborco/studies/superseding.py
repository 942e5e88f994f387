"""Which paid or people's trials a changed study would set aside, and what changed."""

import json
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
"""So many setups are examined on each side. That names the causes, and a study can have a hundred thousand."""
_MOST_CAUSES = 8
_LONGEST_VALUE = 40


def check_superseding(plan: Plan, folder: Path, confirm: Callable[[str], bool] | None) -> None:
    if (warning := superseding(plan, folder)) and not (confirm and confirm(warning)):
        raise HarborcoError(
            f"{'' if confirm else warning}\nNothing was run. Change the study back, use another --out, or add "
            "--supersede (in Python, supersede=True).".lstrip()
        )


def superseding(plan: Plan, folder: Path) -> str | None:
    """A message that says what running this plan would set aside, or None if that is nothing but free trials."""
    if not (asked := FolderContents(folder).query(_ASKED)):
        return None
    run = StoredRun(folder)
    plan = plan.after(run)
    planned = {trial.id for cell in plan.cells for trial in cell.trials()}
    if not (lost := Counter((setup, cell) for trial, setup, cell in asked if trial not in planned)):
        return None
    comparison, sample = _Comparison(plan, run), list(lost)[:: -(-len(lost) // _MOST_COMPARED)]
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
        kind, factors = self.old_cells[cell]
        if setup in self.new_setups:
            return ["repeats: there are fewer"]
        if (seed := self.plan.study.get("seed", 0)) != (old_seed := self.run.study.get("seed", 0)):
            return [f"seed: {old_seed} is now {seed}"]
        if not (successors := self._successors(kind, factors)):
            return [f"it no longer has all the trials of {f'the cell ({label_of(factors)})' if factors else 'before'}"]
        old = _with_defaults(self.run.setup(setup), like=successors[0].setup)
        nearest = min((list(_differences(old, each.setup.model_dump(mode="json"))) for each in successors), key=len)
        group_sizes = {group: len(old.get(group, ())) for group in successors[0].procedure.agent_groups}
        return list(_in_words(nearest, group_sizes))

    def _successors(self, kind: str, factors: dict[str, Any]) -> list[PlannedSetup]:
        """The new setups that may have taken the place of an old cell's, those of the likeliest cell first."""

        def likeness(cell: Cell) -> int:
            return len(cell.factors.items() & factors.items())

        cells = sorted((cell for cell in self.plan.cells if cell.kind == kind), key=likeness, reverse=True)
        return [each for cell in cells for each in cell.setups if each.id not in self.old_setups][:_MOST_COMPARED]


def _with_defaults(stored: dict[str, Any], like: Setup) -> dict[str, Any]:
    """A stored setup lacks the fields that are at their default, and those that are no part of its id."""
    outside_id = {name: getattr(like, name) for name, field in type(like).model_fields.items() if field.exclude}
    return type(like).model_validate(outside_id | stored).model_dump(mode="json")


def _differences(old: Any, new: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any, Any]]:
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
