"""Transcripts of decisions, for the viewer and `harborco show`."""

from collections.abc import Iterator, Sequence

from harborco.kinds.framing.matrix import Matrix
from harborco.kinds.framing.procedure import DecisionSetup, shown_text
from harborco.kinds.framing.story import Story
from harborco.reports.parts import Options
from harborco.store.reader import StoredRun, StoredTrial
from harborco.trials.transcript import Entry, Transcript


def transcripts(run: StoredRun, trials: Sequence[StoredTrial], options: Options) -> Iterator[Transcript]:
    stories: dict[tuple[object, ...], str] = {}  # every decider is shown the same ones
    for trial in trials:
        texts = run.texts(trial.id)
        setup, choice = _setup(run, trial.setup), trial.record.get("choice")
        outcome = choice or ("unreadable" if trial.status == "complete" else trial.status)
        decision = Entry(
            setup.story.you,
            texts.get("justification", ""),
            {"reasoning": texts["reasoning"]} if texts.get("reasoning") else {},
            f"Decision {setup.shown.letters[choice]}: {choice}" if choice else outcome,
            flags=trial.record.get("flags", ()),
            turn=0,
        )
        facts = {
            "Decider": setup.agent if setup.model else f"{setup.agent} (rule-based)",
            "Story": f"{setup.vignette}, from {setup.source}",
            "Cooperation is": f"Decision {setup.shown.label}, described {setup.shown.position}",
        }
        key = (setup.vignette, setup.shown, setup.wording.get("story"))
        if key not in stories:
            stories[key] = shown_text(setup, "story")
        yield Transcript(trial.id, outcome, [Entry("Story", stories[key]), decision], facts)


def _setup(run: StoredRun, setup: str) -> DecisionSetup:
    """Return a trial's stored setup. The story and the matrix, which many trials share, are validated only once."""
    shared = {"story": run.part(setup, "story", Story), "matrix": run.part(setup, "matrix", Matrix)}
    return DecisionSetup(**run.setup(setup) | shared)
