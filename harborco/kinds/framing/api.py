"""`harborco.predict`, which predicts the decisions of a framing study."""

import sys
from typing import TYPE_CHECKING

from harborco.api.results import PathLike, Run, as_run
from harborco.errors import InputError, require_extra

if TYPE_CHECKING:
    from harborco.reports.summary import Summary

EMBEDDING_MODEL = "sentence-transformers/all-distilroberta-v1"
"""The paper's embedding model. It reads 512 tokens, where smaller ones stop before a story's outcomes."""


def predict(
    run: Run | PathLike,
    embeddings: str | None = EMBEDDING_MODEL,
    quick: bool = False,
    seed: int = 0,
    progress: bool = True,
) -> "Summary":
    """Measure how well XGBoost predicts each decider, and return that as the table `prediction`.

    `embeddings` names a Sentence Transformers model or its folder, and None leaves them out. `quick` searches 6
    settings in place of the paper's 384.
    """
    from harborco.kinds.framing import frames, prediction, tables
    from harborco.reports import formats
    from harborco.reports.summary import Summary

    stored = as_run(run).stored
    if frames.KIND not in stored.kinds:
        raise InputError(f"{stored.folder} holds no decisions on vignettes. Prediction is for framing studies.")
    require_extra("predict", "xgboost", "sklearn", *(["sentence_transformers"] if embeddings else []))
    decisions = frames.Decisions.of([stored])
    counts = decisions.read.groupby("decider", observed=False)["unit"].nunique()
    too_few = [str(decider) for decider in counts.index[counts < prediction.LEAST_VIGNETTES]]
    need = f"readable decisions on at least {prediction.LEAST_VIGNETTES} vignettes"
    if len(too_few) == len(counts):
        raise InputError(f"{stored.folder}: prediction needs {need}. Run the study with more stories.")
    notes = [f"Left out for want of {need}: {formats.listing(too_few)}."] if too_few else []

    def announce(step: str) -> None:
        if progress:
            print(f"{step} ...", file=sys.stderr)

    vectors = None
    if embeddings:
        stories = frames.stories(stored)
        announce(f"Embedding {formats.count(len(stories), 'story', 'stories')}")
        found, cut = prediction.embed(list(stories.values()), embeddings)
        vectors = dict(zip(stories, found, strict=True))
        notes.append(
            f"Embeddings by {embeddings}, which read {len(stories) - cut:,} of {len(stories):,} stories whole."
        )
    space = prediction.QUICK_SEARCH if quick else prediction.PAPER_SEARCH
    data = prediction.predict(decisions, vectors, space, seed, announce)
    return Summary([stored], [tables.prediction(decisions, data, notes)], [])
