"""A run's frames, whatever kinds of trial it holds."""

from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING

from harborco.errors import InputError, suggest
from harborco.games.voting import Acceptance
from harborco.store.reader import StoredRun
from harborco.trials.kind import kind_named

if TYPE_CHECKING:
    import pandas as pd


def frame_of(run: StoredRun, table: str, kind: str | None, acceptance: Acceptance) -> "pd.DataFrame":
    from harborco.analysis.frames import stack

    if kind is not None and kind not in run.kinds:
        raise InputError(f'{run.folder} holds no trials of the kind "{kind}". {suggest(kind, run.kinds)}')
    if not run.kinds:
        raise InputError(f"{run.folder} holds no trials yet")

    def frame(kind: str) -> "pd.DataFrame":
        make = getattr(import_module(f"harborco.analysis.{kind}"), table)
        made: pd.DataFrame = make(run, acceptance=acceptance) if kind == "negotiation" else make(run)
        return made

    return stack("kind", {each: frame(each) for each in ([kind] if kind else main_kinds(run))})


def frame_in_pieces(run: StoredRun, table: str, kind: str | None, acceptance: Acceptance) -> Iterator["pd.DataFrame"]:
    """The rows of `frame_of`, for writing to a file. Only a run's negotiation turns are too many to hold at once."""
    if table == "turns" and run.kinds == ["negotiation"] and kind in (None, "negotiation"):
        from harborco.analysis.negotiation.tables import ScoredRun

        yield from ScoredRun(run, acceptance).turns_in_pieces()
    else:
        yield frame_of(run, table, kind, acceptance)


def main_kinds(run: StoredRun) -> list[str]:
    """Those of the last stage. Earlier ones, such as writing vignettes, only prepare for it."""
    if len(run.kinds) < 2:
        return run.kinds
    stages = {kind: kind_named(kind).stage for kind in run.kinds}
    return [kind for kind, stage in stages.items() if stage == max(stages.values())]
