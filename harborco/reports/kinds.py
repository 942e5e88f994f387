"""The way from runs to the report module of each kind that they hold."""

from collections.abc import Iterator, Sequence
from importlib import import_module
from typing import Protocol, cast

from harborco.errors import InputError, unknown
from harborco.reports.parts import Options, Section, Table, Transcript
from harborco.store.reader import StoredRun
from harborco.trials.kind import KINDS


class Reporter(Protocol):
    def summary(self, runs: Sequence[StoredRun], options: Options) -> list[Table]: ...

    def sections(self, runs: Sequence[StoredRun], options: Options) -> list[Section]: ...

    def transcripts(self, run: StoredRun, options: Options, only: str | None = None) -> Iterator[Transcript]: ...


def reporter(kind: str) -> Reporter:
    if kind not in KINDS:  # The name comes from a run folder, which may be someone else's.
        raise unknown("kind of study", kind, KINDS)
    return cast(Reporter, import_module(f"harborco.reports.{kind}"))


def by_kind(runs: Sequence[StoredRun]) -> dict[str, list[StoredRun]]:
    kinds = dict.fromkeys(kind for run in runs for kind in run.kinds)
    return {kind: [run for run in runs if kind in run.kinds] for kind in kinds}


def transcript_of(run: StoredRun, prefix: str | None, options: Options) -> Transcript:
    if not run.trials:
        raise InputError(f"{run.folder} holds no trials yet")
    played = (trial for trial in run.trials if trial.status == "complete")
    trial = run.trial(prefix) if prefix else next(played, run.trials[0])
    found = next(iter(reporter(trial.kind).transcripts(run, options, trial.id)), Transcript(trial.id, trial.status, ()))
    error = {"Error": trial.error} if trial.error and trial.error not in found.facts.values() else {}
    return Transcript(found.trial, found.outcome, found.entries, {**found.facts, **error})
