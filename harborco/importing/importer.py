"""Adds transcripts to a run folder, so that importing again loses and doubles nothing."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from harborco.errors import InputError
from harborco.games.game import Game
from harborco.importing.archives import LogFolder, log_folders
from harborco.importing.layouts import Log, read_logs
from harborco.importing.names import PartyMatcher
from harborco.importing.setups import FolderSetups, Seating
from harborco.importing.turns import fingerprints, journal, read_turns
from harborco.negotiation.record import LogOrigin, log_origin, store_log_origin
from harborco.store.layout import Status, TrialRow, digest
from harborco.store.reader import StoredRun
from harborco.store.writer import PlanRow, RunWriter, open_writer

FACTOR = "logs"
_SHOWN_FAULTS = 10


@dataclass
class Tally:
    complete: int = 0
    incomplete: int = 0
    known: int = 0
    """Transcripts that the run already held."""
    skipped: list[str] = field(default_factory=list)
    """Each broken transcript, with the cause."""
    notes: list[str] = field(default_factory=list)


class _Found(NamedTuple):
    folder: LogFolder
    log: Log
    seating: Seating


class _Entry(NamedTuple):
    trial: str
    setup: str
    group: str
    """A hash of the folder that the log came from and the models that played."""


def import_logs(
    sources: Sequence[Path], game: Game, out: Path, names: PartyMatcher, model: str, name: str | None = None
) -> Tally:
    """`name` puts every transcript in one cell. Without it, each folder of logs is a cell."""
    tally = Tally()
    _earlier_import(out)
    for source in sources:
        if not source.exists():
            raise InputError(f"{source}: no such folder or file")
    folders = (folder for source in sources for folder in log_folders(source, tally.skipped.append))
    found = (each for folder in folders for each in _fitting(folder, game, names, model, tally))
    if (first := next(found, None)) is None:  # before any run folder is made
        raise InputError(_nothing_imported(sources, tally))
    with open_writer(out) as writer:
        ledger = _Ledger(writer, _earlier_import(out), name, tally)
        for each in chain([first], found):
            ledger.add(each)
        ledger.save()
    return tally


def _earlier_import(out: Path) -> StoredRun | None:
    try:
        run = StoredRun(out)
    except InputError:  # nothing is there yet
        return None
    if FACTOR not in run.study.get("imported", ()):
        raise InputError(f'{out} holds the run of the study "{run.study["name"]}". Import into another --out.')
    return run


def _fitting(folder: LogFolder, game: Game, names: PartyMatcher, model: str, tally: Tally) -> Iterator[_Found]:
    logs = read_logs(folder, tally.skipped.append)
    try:
        setups = FolderSetups(folder, game, names, model, tally.notes.append)
    except InputError as error:
        tally.skipped += [f"{folder.place}/{log.file}: {error}" for log in logs]
        return
    for log in logs:
        try:
            yield _Found(folder, log, setups.seating(log))
        except InputError as error:
            tally.skipped.append(f"{folder.place}/{log.file}: {error}")


def _nothing_imported(sources: Iterable[Path], tally: Tally) -> str:
    if not tally.skipped:
        return f"{', '.join(map(str, sources))}: found no transcript named history*.json or answers*.json"
    by_cause = {fault.partition(": ")[2]: fault for fault in tally.skipped}
    heading = f"No transcript could be imported, of {len(tally.skipped)} found."
    return "\n".join([heading, *list(by_cause.values())[:_SHOWN_FAULTS]])


class _Ledger:
    """Builds the run's plan as logs are added. A transcript has one place in it, under its fingerprint."""

    def __init__(self, writer: RunWriter, earlier: StoredRun | None, name: str | None, tally: Tally) -> None:
        self._writer, self._name, self._tally = writer, name, tally
        trials = earlier.trials if earlier else []
        self._cells: dict[str, str] = earlier.study["imported"][FACTOR] if earlier else {}
        """Each group's level of the factor."""
        origins = [(trial, origin) for trial in trials if (origin := log_origin(trial.record))]
        self._entries = {origin.fingerprint: _Entry(trial.id, trial.setup, origin.group) for trial, origin in origins}
        self._unfinished = {origin.fingerprint for trial, origin in origins if trial.status != "complete"}
        self._wanted_names: dict[str, str] = {}
        self._setups: set[str] = set()

    def add(self, found: _Found) -> None:
        folder, log, seating = found
        *beginnings, fingerprint = fingerprints(log)
        group = digest([folder.origin, [(seat.agent, seat.incentive) for seat in seating.setup.seats.values()]])
        entry = _Entry(digest([seating.planned.id, fingerprint]), seating.planned.id, group)
        # An unfinished transcript that has since gone on is superseded, as is one imported with another game.
        grown = [each for each in beginnings if each in self._unfinished and each in self._entries]
        before = self._entries.get(fingerprint) or (self._entries.pop(grown[-1]) if grown else None)
        self._wanted_names[group] = folder.name
        if before and before.group in self._cells:
            self._cells.setdefault(group, self._cells[before.group])
        if before and before.trial == entry.trial:
            self._tally.known += 1
            self._wanted_names.setdefault(before.group, folder.name)
            return
        self._store(entry, fingerprint, found)
        self._entries[fingerprint] = entry
        if log.complete:
            self._tally.complete += 1
        else:
            self._tally.incomplete += 1

    def _store(self, entry: _Entry, fingerprint: str, found: _Found) -> None:
        _, log, seating = found
        if entry.setup not in self._setups:
            self._writer.save_setups([(entry.setup, "negotiation", seating.planned.setup.parts())])
            self._setups.add(entry.setup)
        journal(self._writer, entry.trial, log, seating)
        result = read_turns(log, seating)
        store_log_origin(LogOrigin(log.file, fingerprint, entry.group), result)
        status: Status = "complete" if log.complete else "incomplete"
        self._writer.save_trials([TrialRow(entry.trial, entry.setup, 0, status, result)])

    def save(self) -> None:
        used = {entry.group for entry in self._entries.values()}
        for group, wanted in self._wanted_names.items():
            if self._name or (group in used and group not in self._cells):
                self._cells[group] = self._name or self._unused(wanted)
        cells: dict[str, list[_Entry]] = {}
        for entry in self._entries.values():
            cells.setdefault(self._cells[entry.group], []).append(entry)
        rows = (
            PlanRow(entry.trial, number, entry.setup, repeat)
            for number, entries in enumerate(cells.values())
            for repeat, entry in enumerate(entries)
        )
        self._writer.save_study(
            {
                "name": self._writer.folder.resolve().name,
                "description": "Transcripts imported from logs in the layouts of Abdelnabi et al. (2024).",
                "imported": {FACTOR: self._cells, "skipped": self._tally.skipped},
            }
        )
        self._writer.save_plan([("negotiation", {FACTOR: level}) for level in cells], rows)

    def _unused(self, wanted: str) -> str:
        """Number a cell's name if it is taken, so that two folders that are both called `output` are not pooled."""
        numbered = (f"{wanted} ({number})" for number in count(2))
        return next(name for name in chain([wanted], numbered) if name not in self._cells.values())
