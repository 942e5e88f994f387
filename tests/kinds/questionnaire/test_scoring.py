import json

import numpy as np
import pandas as pd
import pytest

from harborco.kinds.questionnaire.frames import alpha, keyed, score
from harborco.personas.inventory import load_inventory
from harborco.personas.items import by_trait, trait_key

ITEMS = load_inventory(None).items


def test_the_scorer_reproduces_a_real_samples_norms(shared):
    norms = json.loads((shared / "instruments/bfi2_norms.json").read_text())["czech_sample"]
    answers = pd.read_csv(shared / "instruments/bfi2_czech_responses_recoded.csv").rename(columns=lambda c: int(c[1:]))
    reverse = pd.read_csv(shared / "instruments/bfi2_key.csv").query("reverse == 1")["number"]
    answers[reverse] = 6 - answers[reverse]  # the file is already recoded
    scores = score(answers, ITEMS, points=5)
    assert len(scores) == 1733
    for name in norms["mean"]:
        trait = trait_key(name)
        found = scores[trait].mean(), scores[trait].std(), alpha(keyed(answers, by_trait(ITEMS)[trait], 5))
        assert found == pytest.approx([norms[key][name] for key in ("mean", "sd", "alpha")], abs=5e-5)
    assert scores[list(map(trait_key, norms["mean"]))].corr().to_numpy() == pytest.approx(
        np.array(norms["corr"]), abs=5e-4
    )


def test_a_trait_needs_three_quarters_of_its_answers():
    answers = pd.DataFrame([[7, 1, 5, 3], [7, 1, 4, None], [7, 1, None, None]], columns=[27, 12, 57, 42])
    np.testing.assert_array_equal(score(answers, by_trait(ITEMS)["trust"])["trust"], [6, 6, np.nan])


@pytest.mark.parametrize("rows", [[[1, 2]], [[1, 2], [2, 1]], [[1], [2]], [[1, None], [None, 2]]])
def test_alpha_is_undefined_without_variation(rows):
    assert np.isnan(alpha(pd.DataFrame(rows, dtype=float)))
