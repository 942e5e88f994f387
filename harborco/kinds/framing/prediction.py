"""How well XGBoost predicts a decider's choices, from the factors or from the story's embedding.

All decisions on one vignette fall on the same side of every split, or a model could score by recognising the story.
"""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from math import nan
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from harborco.analysis import frames
from harborco.errors import HarborcoError
from harborco.files.templates import render
from harborco.kinds.framing.frames import Decisions
from harborco.kinds.framing.story import Presentation, Story, default_wording

Array = NDArray[Any]
SearchSpace = Mapping[str, Sequence[float]]

PAPER_SEARCH: SearchSpace = {
    "max_depth": (3, 5, 7, 9),
    "learning_rate": (0.01, 0.05, 0.1),
    "n_estimators": (50, 100, 200, 500),
    "subsample": (0.8, 1.0),
    "colsample_bytree": (0.8, 1.0),
    "gamma": (0, 1.0),
}
QUICK_SEARCH: SearchSpace = {"max_depth": (3, 5), "learning_rate": (0.05,), "n_estimators": (50, 100, 200)}
LEAST_VIGNETTES = 25
HELD_OUT = 0.2
BINS = 32
"""The number of bins per feature. With XGBoost's own 256, most of the time on embeddings goes on nearly empty bins."""
RESAMPLES = 500


def embed(stories: Sequence[Story], model: str) -> tuple[Array, int]:
    """Return one vector per story, and the number of stories that were longer than the model reads."""
    from sentence_transformers import SentenceTransformer

    try:
        encoder = SentenceTransformer(model)
    except (OSError, ValueError) as error:
        raise HarborcoError(f'cannot load the embedding model "{model}" from a folder or its hub: {error}') from None
    texts = [render(default_wording()["story"], **Presentation().variables(story)) for story in stories]
    tokens = encoder.tokenizer(texts, verbose=False)["input_ids"]
    return encoder.encode(texts), sum(len(each) > encoder.max_seq_length for each in tokens)


def predict(
    decisions: Decisions,
    embeddings: Mapping[str, Array] | None,
    space: SearchSpace,
    seed: int = 0,
    announce: Callable[[str], None] = lambda step: None,
) -> pd.DataFrame:
    """Return the scores on held-out vignettes, and the chosen parameters, per decider and set of `features`.

    `embeddings` are by vignette. The `base rate` always predicts the training set's rate of cooperation.
    """
    rows = []
    for levels, own in frames.cells(decisions.read, ["decider"]):
        units, truth = own["unit"].to_numpy(), own["cooperated"].to_numpy()
        if len(set(units)) < LEAST_VIGNETTES:
            continue
        test = held_out(units, seed)
        sizes = {"train_vignettes": len(set(units[~test])), "test_vignettes": len(set(units[test]))}
        guesses: dict[str, tuple[Array, dict[str, float]]] = {
            "base rate": (np.full(test.sum(), truth[~test].mean()), {})
        }
        for name, features in _features(own, decisions.factors, embeddings):
            announce(f"{levels['decider']}: {name}")
            best = _search(features[~test], truth[~test], units[~test], space, seed)
            guesses[name] = _chances(_fit(features[~test], truth[~test], best, seed), features[test]), best
        for name, (chances, best) in guesses.items():
            rows.append({**levels, "features": name, **sizes, **_scores(truth[test], chances, units[test]), **best})
    return pd.DataFrame(rows)


def held_out(units: Array, seed: int) -> Array:
    """Return a mask that picks the rows of a random fifth of the vignettes."""
    distinct = np.random.default_rng(seed).permutation(np.unique(units))
    return np.isin(units, distinct[: round(HELD_OUT * len(distinct))])


def _features(
    own: pd.DataFrame, factors: Sequence[str], embeddings: Mapping[str, Array] | None
) -> Iterator[tuple[str, Array]]:
    """Yield each set of features. Both include the label and the position, which differ between showings of a story."""
    shown = np.column_stack([own["label"] == "A", own["position"] == "first"])
    levels = [pd.get_dummies(own[name]).to_numpy() for name in factors]
    yield "factors", np.hstack([*levels, shown], dtype=np.float32)
    if embeddings is not None:
        vectors = np.stack([embeddings[each] for each in own["vignette"]])
        yield "embeddings", np.hstack([vectors, shown], dtype=np.float32)


def _search(features: Array, truth: Array, units: Array, space: SearchSpace, seed: int) -> dict[str, float]:
    """Return the parameters that give the lowest Brier score on a fifth of the training vignettes."""
    from joblib import Parallel, delayed

    check, sizes = held_out(units, seed + 1), space["n_estimators"]

    def errors(parameters: dict[str, float]) -> list[tuple[float, dict[str, float]]]:
        # The first trees of a large model are a smaller model, so one fit serves every size.
        model = _fit(features[~check], truth[~check], parameters | {"n_estimators": max(sizes)}, seed)
        return [
            (_brier(_chances(model, features[check], int(trees)), truth[check]), parameters | {"n_estimators": trees})
            for trees in sizes
        ]

    others = {name: values for name, values in space.items() if name != "n_estimators"}
    settings = (dict(zip(others, values, strict=True)) for values in itertools.product(*others.values()))
    scored = Parallel(-1, prefer="threads")(map(delayed(errors), settings))
    best: dict[str, float] = min(itertools.chain(*scored), key=lambda pair: pair[0])[1]
    return best


def _fit(features: Array, truth: Array, parameters: Mapping[str, float], seed: int) -> Any:
    """Train a model on one core.

    XGBoost's own threads wait for each other at every node, and stall on a busy machine.
    """
    import xgboost

    own = {name: value for name, value in parameters.items() if name != "n_estimators"}
    fixed = {"objective": "binary:logistic", "max_bin": BINS, "seed": seed, "nthread": 1}
    data = xgboost.QuantileDMatrix(features, truth, max_bin=BINS, nthread=1)
    return xgboost.train(own | fixed, data, int(parameters["n_estimators"]))


def _brier(chances: Array, truth: Array) -> float:
    return float(np.mean((chances - truth) ** 2))


def _chances(model: Any, features: Array, trees: int = 0) -> Array:
    chances: Array = model.inplace_predict(features, iteration_range=(0, trees))
    return chances


def _scores(truth: Array, chances: Array, units: Array) -> dict[str, float]:
    """Score predictions, with cooperation as the positive class. AUROC's interval comes from resampling vignettes."""
    from sklearn import metrics

    def auroc(weights: Array) -> float:
        both = len(np.unique(truth[weights > 0])) == 2
        return float(metrics.roc_auc_score(truth, chances, sample_weight=weights)) if both else nan

    codes, distinct = pd.factorize(units)
    draws = np.random.default_rng(0).multinomial(len(distinct), np.full(len(distinct), 1 / len(distinct)), RESAMPLES)
    low, high = pd.Series([auroc(draw[codes]) for draw in draws]).quantile([0.025, 0.975])
    return {
        "accuracy": float(metrics.accuracy_score(truth, chances >= 0.5)),
        "f1": float(metrics.f1_score(truth, chances >= 0.5, zero_division=nan)),
        "brier": _brier(chances, truth),
        "auroc": auroc(np.ones(len(truth))),
        "auroc_low": low,
        "auroc_high": high,
    }
