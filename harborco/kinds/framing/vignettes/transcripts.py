"""Transcripts of batches of stories, which show each draft with its verdict."""

from collections.abc import Iterator, Sequence

from harborco.kinds.framing.story import TEMPLATES
from harborco.kinds.framing.vignettes.batch import drafts_in, shortfall
from harborco.reports import formats
from harborco.reports.parts import Options
from harborco.store.reader import StoredRun, StoredTrial
from harborco.trials.transcript import Entry, Transcript

VERDICTS = {
    "accepted": "Accepted",
    "incomplete": "Lacks a part",
    "labels": "Names an action by label or place",
    "names_game": "Names the game",
    "prints_payoffs": "Prints payoffs",
    "duplicate": "Near-duplicate",
    "wrong_order": "Wrong order of outcomes",
    "unchecked": "No readable check",
}


def transcripts(run: StoredRun, trials: Sequence[StoredTrial], options: Options) -> Iterator[Transcript]:
    for trial in trials:
        source = trial.record["source"]
        entries = [
            Entry(
                "Template" if source == TEMPLATES else "Writer",
                "\n".join(f"{formats.heading(name)}: {part}" for name, part in draft.story or ()),
                headline=VERDICTS[draft.verdict],
                turn=draft.turn,
            )
            for draft in drafts_in(run.texts(trial.id))
        ]
        outcome = "short" if shortfall(trial.record) else "written"
        yield Transcript(
            trial.id, outcome if trial.status == "complete" else trial.status, entries, {"Stories": source}
        )
