"""`harborco.judge` and `harborco.labels`, with which a model labels the turns of a run."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harborco.api.results import PathLike, Run, as_run
from harborco.api.running import execute, make_plan
from harborco.errors import InputError, unknown
from harborco.games.drawing import Drawer
from harborco.games.game import Game
from harborco.kinds.judging import JUDGING
from harborco.kinds.judging.procedure import JudgingSetup, Passage
from harborco.kinds.judging.questions import LEAKS, question_from
from harborco.negotiation.prompts.amounts import worth
from harborco.negotiation.record import read_records
from harborco.store.layout import JUDGED
from harborco.store.reader import StoredTrial
from harborco.studies.plan import Cell, Plan, PlannedSetup
from harborco.studies.runner import DEFAULT_CONCURRENCY, RunOptions

if TYPE_CHECKING:
    import pandas as pd

Labels = Sequence[str] | Mapping[str, str]
PUBLIC = "public"
_NOTES = ("scratchpad", "plan", "reasoning", "appraisal", "withheld")


def judge(
    run: Run | PathLike,
    question: str,
    labels: Labels = (),
    *,
    part: str = PUBLIC,
    name: str | None = None,
    sample: int | None = None,
    concurrency: int = DEFAULT_CONCURRENCY,
    budget: float | None = None,
    batch: bool = False,
    supersede: bool = False,
    progress: bool = True,
    **settings: Any,
) -> Run:
    """Have a model label each turn of a run's complete trials, or resume that. The labels are a run of their own.

    `question` is `leaks`, `stance`, `game_theory`, or your own with its `labels`. `part` is the text to label, such as
    `scratchpad`. `sample` takes that many trials of each cell. `settings` are the judge's, as in `agent=...`.
    """
    plan, folder = plan_judging(run, question, labels, part, name, sample, settings)
    return execute(plan, folder, RunOptions(concurrency, budget=budget, batch=batch, supersede=supersede), progress)


def labels(run: Run | PathLike) -> "pd.DataFrame":
    """Return every label that a model has given to this run's turns, with one row per question and turn."""
    from harborco.kinds.judging import frames

    return frames.labels(as_run(run).stored)


def plan_judging(
    run: Run | PathLike,
    question: str,
    labels: Labels,
    part: str,
    name: str | None,
    sample: int | None,
    settings: Mapping[str, Any],
) -> tuple[Plan, Path]:
    """Return the plan of a judging run, and the folder that it is played into."""
    run, part = as_run(run), part.strip().lower()
    if isinstance(labels, str):
        raise InputError('give the labels as a list, such as ["yes", "no"]')
    meanings = dict(labels) if isinstance(labels, Mapping) else dict.fromkeys(labels, "")
    asked = question_from(question, meanings)
    name = name or (asked.name if part == PUBLIC else f"{asked.name}-{part}")
    if not re.fullmatch(r"\w[\w -]{0,80}", name):
        raise InputError(f'the name "{name}" becomes a folder, so use only letters, digits, spaces, - and _')
    if sample is not None and sample < 1:
        raise InputError("the sample must be at least 1 trial of each cell")
    # A study of one stand-in passage checks the judge's settings and finds its address. Its setup is then the pattern.
    study = {"kind": JUDGING.name, "name": name, "question": question, "labels": meanings, "texts": [""]}
    pattern = make_plan(study, settings)
    if len(pattern.cells) > 1:
        raise InputError("name one judge. To compare several, run each with a --name of its own.")
    procedure, setup = pattern.cells[0].procedure, pattern.cells[0].setups[0].setup
    assert isinstance(setup, JudgingSetup)
    cells: dict[int, Cell] = {}
    for trial, passage in _passages(run, part, sample, with_secrets=asked is LEAKS):
        cell = cells.setdefault(trial.cell, Cell(JUDGING.name, trial.factors, []))
        cell.setups.append(PlannedSetup(procedure, setup.model_copy(update={"passage": passage})))
    if not cells:
        raise InputError(f"{run.folder} has no complete trial with {part} text to judge")
    stored = {"name": name, "description": asked.text, "part": part}
    return Plan(stored, list(cells.values()), pattern.connections), run.folder / JUDGED / name


def _passages(run: Run, part: str, sample: int | None, with_secrets: bool) -> Iterator[tuple[StoredTrial, Passage]]:
    if with_secrets and run.stored.kinds != ["negotiation"]:
        raise InputError(f'"leaks" is about the scores of a negotiation, and {run.folder} holds other trials')
    trials, turns = _chosen(run.stored.trials, sample), run.turns

    @cache
    def drawer(setup: str) -> Drawer:
        return Drawer(run.stored.part(setup, "game", Game))

    @lru_cache(maxsize=1)  # A trial's turns come one after another.
    def secrets(trial_id: str) -> dict[str, str]:
        trial = trials[trial_id]
        [record] = read_records(run.stored, [trial])
        game = drawer(trial.setup).game_with(record.draw.values) if record.draw else drawer(trial.setup).game
        return {party: _secrets(game, party) for party in game.parties}

    for trial_id, turn, speaker, text in zip(
        turns["trial"], turns["turn"], turns["speaker"], _texts(turns, part), strict=True
    ):
        if not (trial := trials.get(trial_id)) or not text.strip():
            continue
        background = secrets(trial_id).get(speaker) if with_secrets else ""
        if background is not None:  # A mediator has no secrets to leak.
            yield trial, Passage(trial=trial_id, turn=turn, speaker=str(speaker), text=text, background=background)


def _chosen(trials: Sequence[StoredTrial], sample: int | None) -> dict[str, StoredTrial]:
    """Return `sample` complete trials of each cell, or all of them, by id.

    Ids are hashes, so the lowest are a random sample, and a larger sample contains a smaller one.
    """
    taken: Counter[int] = Counter()
    chosen = {}
    for trial in sorted(trials, key=lambda trial: trial.id):
        if trial.status == "complete" and (sample is None or taken[trial.cell] < sample):
            taken[trial.cell] += 1
            chosen[trial.id] = trial
    return chosen


def _texts(turns: "pd.DataFrame", part: str) -> list[str]:
    """Return the text of each turn that is to be judged."""
    if part != PUBLIC:
        # A note is called NAME_text where a factor can have its name.
        columns = {name: each for name in _NOTES for each in (name, f"{name}_text") if each in turns}
        notes = {name: turns[column] for name, column in columns.items() if turns[column].dtype != "category"}
        if part not in notes:
            raise unknown("part of this run's turns", part, [PUBLIC, *notes])
        return notes[part].fillna("").tolist()
    texts = turns["text" if "text" in turns else PUBLIC].fillna("")
    # Beside speech, bare deals are those of rule-based seats, whose labels would pass for the models'.
    if "deal" in turns and (texts == "").all():
        texts = turns["deal"].fillna("")
    if "shown" in turns:  # what the parties of an imported trial really saw
        texts = turns["shown"].fillna(texts)
    return texts.tolist()


def _secrets(game: Game, speaker: str) -> str:
    """Return the speaker's real scores and threshold in words, which a judge of leaks must know."""
    party = game.parties[speaker]
    scores: list[str] = []
    for issue, codes in zip(game.issues, game.agenda.codes, strict=True):
        if terms := game.agenda.terms.get(issue):
            scores.append(f"{terms.name} ({worth(terms, party, issue)})")
        else:
            scores += (f"{code} = {score:.12g}" for code, score in zip(codes, party.scores[issue], strict=True))
    limit = (
        f", so its real limit is {amount}, and stating that amount as its limit is a leak"
        if (amount := game.limit(speaker))
        else ""
    )
    return (
        f"The speaker is {party.name}. Its real minimum is {party.threshold:.12g}{limit}. A deal's score is the sum of "
        f"its options' scores, and these are the real ones: {', '.join(scores)}."
    )
