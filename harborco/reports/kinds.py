"""The way from runs to the report module of each kind that they hold."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib import import_module
from types import ModuleType
from typing import Protocol, cast

from harborco.analysis.kinds import main_kinds
from harborco.errors import InputError, unknown
from harborco.reports.parts import Options, Section, Table
from harborco.store.reader import StoredRun, StoredTrial
from harborco.trials.kind import KINDS
from harborco.trials.transcript import Transcript


class Reporter(Protocol):
    def summary(self, runs: Sequence[StoredRun], options: Options) -> list[Table]: ...

    def sections(self, runs: Sequence[StoredRun], options: Options) -> list[Section]: ...


def reporter(kind: str) -> Reporter:
    return cast(Reporter, _module("harborco.reports", kind))


def _module(package: str, kind: str) -> ModuleType:
    if kind not in KINDS:  # The name comes from a run folder, which may be someone else's.
        raise unknown("kind of study", kind, KINDS)
    return import_module(f"{package}.{kind}")


def by_kind(runs: Sequence[StoredRun]) -> dict[str, list[StoredRun]]:
    kinds = dict.fromkeys(kind for run in runs for kind in run.kinds)
    return {kind: [run for run in runs if kind in run.kinds] for kind in kinds}


def transcript_of(run: StoredRun, prefix: str | None, options: Options) -> Transcript:
    if not run.kinds:
        raise InputError(f"{run.folder} holds no trials yet")
    trial = run.trial(prefix) if prefix else run.first_trial(_main_first(run))
    return next(_transcripts(run, trial.kind, [trial], options))


def all_transcripts(run: StoredRun, options: Options) -> Iterator[tuple[StoredTrial, Transcript]]:
    """Of every trial that has begun."""
    for kind in _main_first(run):
        begun = [trial for trial in run.trials_of(kind) if trial.record or trial.status != "incomplete"]
        yield from zip(begun, _transcripts(run, kind, begun, options), strict=True)


def _main_first(run: StoredRun) -> list[str]:
    return list(dict.fromkeys([*main_kinds(run), *run.kinds]))


def _transcripts(run: StoredRun, kind: str, trials: Sequence[StoredTrial], options: Options) -> Iterator[Transcript]:
    """A trial that failed before it had anything to show still gives its error."""
    transcripts = _module("harborco.reports.transcripts", kind).transcripts
    recorded = transcripts(run, [trial for trial in trials if trial.record], options)
    for trial in trials:
        transcript = next(recorded) if trial.record else Transcript(trial.id, trial.status, ())
        yield replace(transcript, facts={**transcript.facts, "Error": trial.error}) if trial.error else transcript
