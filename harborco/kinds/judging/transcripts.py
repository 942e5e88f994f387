"""Transcripts of judging, which show a passage with the judge's label and reason."""

from collections.abc import Iterator, Sequence

from harborco.kinds.judging.questions import Question
from harborco.llm.messages import Model
from harborco.reports.parts import Options
from harborco.store.reader import StoredRun, StoredTrial
from harborco.trials.transcript import Entry, Transcript


def transcripts(run: StoredRun, trials: Sequence[StoredTrial], options: Options) -> Iterator[Transcript]:
    for trial in trials:
        record, texts = trial.record, run.texts(trial.id)
        question, model = run.part(trial.setup, "question", Question), run.part(trial.setup, "model", Model)
        outcome = record.get("label") or ("unreadable" if trial.status == "complete" else trial.status)
        headline, flags = f"Model-labelled: {outcome}", record.get("flags", ())
        entries = [
            Entry(record["speaker"] or "Passage", texts["text"]),
            Entry("Judge", texts.get("reason", ""), headline=headline, flags=flags, turn=record["turn"]),
        ]
        facts = {"Question": question.text, "Judge": model.agent, "Judged trial": record["trial"]}
        yield Transcript(trial.id, outcome, entries, facts)
