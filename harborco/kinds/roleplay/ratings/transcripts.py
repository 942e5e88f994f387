"""Transcripts of participants, which show each conversation with its ratings."""

from collections.abc import Iterator, Sequence

from harborco.kinds.roleplay.ratings.procedure import TURNS_APART
from harborco.kinds.roleplay.transcripts import entries
from harborco.reports.parts import Options
from harborco.store.reader import StoredRun, StoredTrial
from harborco.trials.transcript import Entry, Transcript


def transcripts(run: StoredRun, trials: Sequence[StoredTrial], options: Options) -> Iterator[Transcript]:
    for trial in trials:
        characters, lines = run.setup(trial.setup)["characters"], list[Entry]()
        for position, (name, turns) in enumerate(run.texts(trial.id).get("conversations", {}).items()):
            lines += [Entry(f"Conversation {position + 1}", headline=f"Architecture: {name}")]
            lines += entries(characters[name]["scenario"], turns, position * TURNS_APART)
            if answers := trial.record["ratings"].get(name):
                lines += [Entry("Ratings", ", ".join(f"{key}: {answer}" for key, answer in answers.items()))]
        character = next(iter(characters.values()))
        facts = {"Scenario": character["scenario"]["title"], "Agent": character["model"]["agent"]}
        yield Transcript(trial.id, trial.record.get("left", trial.status), lines, facts | {"Partner": "a person"})
