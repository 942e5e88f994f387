"""The writing of vignettes as frames."""

from typing import get_args

import pandas as pd

from harborco.analysis import frames
from harborco.kinds.framing import VIGNETTES
from harborco.kinds.framing.story import Story
from harborco.kinds.framing.vignettes.batch import drafts_in
from harborco.kinds.framing.vignettes.screening import Verdict
from harborco.store.reader import StoredRun

KIND = VIGNETTES.name
REASONS: list[str] = [verdict for verdict in get_args(Verdict) if verdict != "accepted"]
COUNTS = ["wanted", "asked", "written", "accepted", "rejected", *REASONS]
_OF_DRAFTS = ["turn", "verdict", "summary", *Story.model_fields]


def trials(run: StoredRun) -> pd.DataFrame:
    """Return one row per batch, which counts the stories wanted, asked for, written, accepted and rejected."""
    records = [trial.record for trial in run.trials_of(KIND)]
    verdicts = [record.get("verdicts", []) for record in records]
    return frames.trial_columns(run, KIND, [*COUNTS, "source", *_OF_DRAFTS]).assign(
        source=pd.array([record.get("source") for record in records], dtype="str"),
        wanted=[record.get("wanted", 0) for record in records],
        asked=[record.get("asked", 0) for record in records],
        written=[len(each) for each in verdicts],
        accepted=[each.count("accepted") for each in verdicts],
        rejected=lambda frame: frame["written"] - frame["accepted"],
        **{reason: [each.count(reason) for each in verdicts] for reason in REASONS},
    )


def turns(run: StoredRun) -> pd.DataFrame:
    """Return one row per draft, with its verdict and its parts. Rejected drafts are included."""
    heads = trials(run)
    rows = [
        {"trial": trial, "turn": turn, "verdict": draft.verdict, "summary": draft.summary, **dict(draft.story or {})}
        for trial in heads["trial"]
        for turn, draft in enumerate(drafts_in(run.texts(trial)))
    ]
    drafts = pd.DataFrame(rows, columns=["trial", *_OF_DRAFTS])
    return heads[["trial", *frames.factors(heads), "repeat", "source"]].merge(drafts, on="trial")
