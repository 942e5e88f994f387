"""Transcripts of questionnaires, which show each statement with its answer."""

from collections.abc import Iterator, Sequence

from harborco.personas.inventory import Inventory
from harborco.personas.items import SCALE
from harborco.reports.parts import Options
from harborco.store.reader import StoredRun, StoredTrial
from harborco.trials.transcript import Entry, Transcript


def transcripts(run: StoredRun, trials: Sequence[StoredTrial], options: Options) -> Iterator[Transcript]:
    for trial in trials:
        items = run.part(trial.setup, "questionnaire", Inventory).items
        asked = zip(items, trial.record["answers"], run.texts(trial.id).get("replies", ()), strict=False)
        entries = [
            Entry(
                speaker=item.statement,
                text=reply,
                headline=f"{answer}: {SCALE[answer - 1]}" if answer else "",
                flags=trial.record["flags"].get(str(turn), ()),
                turn=turn,
            )
            for turn, (item, answer, reply) in enumerate(asked)
        ]
        intended = trial.record.get("persona", {}).get("targets", {})
        targets = ", ".join(f"{trait} {target:.3g}" for trait, target in intended.items())
        facts = {"Agent": run.setup(trial.setup)["model"]["agent"], "Persona": targets or "none"}
        yield Transcript(trial.id, trial.status, entries, facts)
