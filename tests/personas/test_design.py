import itertools
import json
import random
import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter
from scipy.stats import chi2_contingency, chisquare

from harborco.errors import InputError
from harborco.files.templates import render
from harborco.personas.design import WORDING, PersonaDesign, PersonaSetting, design_persona
from harborco.personas.inventory import Inventory, load_inventory
from harborco.personas.items import by_trait
from harborco.personas.sampling import draw_scores, published_norms

OURS = load_inventory(None)
SCALES = by_trait(OURS.items)
DOMAINS = list(SCALES)[:5]


def keyed_mean(persona, trait):
    """From the stored record, and without the code under test's own keying."""
    answers = dict(persona.record()["answers"])
    assert set(answers.values()) <= set(range(1, 8))
    return np.mean([8 - answers[item.number] if item.reverse else answers[item.number] for item in SCALES[trait]])


def draws(setting, count):
    design, rng = design_persona(setting, OURS), random.Random(0)
    return [design.draw(rng) for _ in range(count)]


levels = st.sampled_from(["low", "high"]) | st.integers(4, 28).map(lambda quarters: quarters / 4)


@given(st.dictionaries(st.sampled_from(list(SCALES)), levels, min_size=1, max_size=6), st.integers())
def test_every_keyed_mean_is_its_target(setting, seed):
    try:
        design = design_persona(setting, OURS)
    except InputError as error:
        assert "which it includes" in str(error)
        assert any(SCALES[trait][0].domain in setting for trait in setting if trait not in DOMAINS)
        return
    persona = design.draw(random.Random(seed))
    for trait, level in setting.items():
        assert keyed_mean(persona, trait) == persona.targets[trait]
        assert persona.targets[trait] in {"low": (1, 2), "high": (6, 7)}.get(level, (level,))
    shown = [item.number for item, _ in persona.answers]
    assert sorted(shown) == sorted({item.number for trait in setting for item in SCALES[trait]})
    assert PersonaDesign.model_validate_json(design.model_dump_json()).draw(random.Random(seed)) == persona
    assert design_persona(design.label(), OURS) == design


@given(st.sampled_from(DOMAINS), st.integers(12, 84), st.integers())
def test_every_twelfth_can_be_written_with_two_decimals(domain, total, seed):
    persona = design_persona(f"{domain}:{total / 12:.2f}", OURS).draw(random.Random(seed))
    assert keyed_mean(persona, domain) == total / 12


@pytest.mark.parametrize("setting", ["agreeableness:high", "extraversion:low", "openness:4.5"])
def test_no_item_is_favoured_in_score_or_place(setting):
    scores, places = np.zeros((61, 8)), np.zeros((61, 12))
    for persona in draws(setting, 2000):
        for place, (item, answer) in enumerate(persona.answers):
            scores[item.number, item.keyed(answer)] += 1
            places[item.number, place] += 1
    for table in (scores, places):
        assert chi2_contingency(table[table.any(axis=1)][:, table.sum(axis=0) > 60]).pvalue > 0.01


@pytest.mark.parametrize(("count", "total"), [(3, 12), (4, 24), (2, 3)])
def test_all_lists_with_a_total_are_equally_likely(count, total):
    rng = random.Random(0)
    seen = Counter(tuple(draw_scores(count, total, rng)) for _ in range(5000))
    assert set(seen) == {each for each in itertools.product(range(1, 8), repeat=count) if sum(each) == total}
    assert chisquare(list(seen.values())).pvalue > 0.01


def test_high_is_6_or_7_equally_often():
    targets = Counter(persona.targets["extraversion"] for persona in draws("extraversion:high", 1000))
    assert set(targets) == {6, 7}
    assert chisquare(list(targets.values())).pvalue > 0.01


def test_population_matches_the_norms():
    personas, norms = draws("population", 10_000), published_norms()
    assert all(keyed_mean(each, domain) == each.targets[domain] for each in personas[:50] for domain in DOMAINS)
    profiles = (np.array([[each.targets[domain] for domain in norms.domains] for each in personas]) - 1) / 1.5 + 1
    assert profiles.mean(axis=0) == pytest.approx(norms.means, abs=0.05 / 1.5)  # 0.05 on either scale
    assert profiles.std(axis=0) == pytest.approx(norms.sds, abs=0.05)
    assert np.corrcoef(profiles.T) == pytest.approx(np.array(norms.correlations), abs=0.05)


def test_the_norms_are_the_published_ones(shared):
    published = json.loads((shared / "instruments/bfi2_norms.json").read_text())["soto_john_2017_internet"]
    norms = published_norms().model_dump(mode="json")
    assert [norms["means"], norms["sds"], norms["correlations"]] == [published[k] for k in ("mean", "sd", "corr")]


def test_a_fixed_domain_moves_the_population_along_its_correlations():
    personas = draws("population+extraversion:7", 1000)
    assert {persona.targets["extraversion"] for persona in personas} == {7}
    expected = 1 + 1.5 * (3.07 - 0.34 * 0.87 * (5 - 3.23) / 0.8 - 1)
    assert np.mean([each.targets["negative_emotionality"] for each in personas]) == pytest.approx(expected, abs=0.12)


@pytest.mark.parametrize(
    "spelling",
    [
        "Neuroticism: LOW + Energy Level: 5.5",
        "energy-level=5,5; negative emotionality=low",
        "N:low, energy_level:5.50",
        {"Energy level": 5.5, "neuroticism": "Low"},
    ],
)
def test_spellings_give_one_design(spelling):
    design = design_persona(TypeAdapter(PersonaSetting).validate_python(spelling), OURS)
    assert (
        design.model_dump_json() == design_persona("energy_level:5.5+negative_emotionality:low", OURS).model_dump_json()
    )


@pytest.mark.parametrize("setting", ["none", " None ", None, False, {}])
def test_no_persona(setting):
    assert design_persona(setting, OURS) is None


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("agreableness:low", 'unknown trait "agreableness". Did you mean "agreeableness"?'),
        ("trust:8", "the target 8 for trust is outside the scale"),
        ("trust:-1", "the target -1 for trust is outside the scale"),
        ("trust:nan", 'trust cannot be "nan"'),
        ("trust:lo", 'trust cannot be "lo". Write low, high or a number'),
        ("agreeableness:5.3", "mean of 5.3 for agreeableness. Use 5.25 or 5.33."),
        ("agreeableness:high+compassion:low", "mean of 6 with the levels set for compassion"),
        ("agreeableness:4+compassion:5+trust:5+respectfulness:5", "which it includes. Use 5."),
        ("agreeableness", "TRAIT:LEVEL"),
        ("populaton", 'Did you mean "population"?'),
        ("openness:low+open_mindedness:high", '"open_mindedness" is set twice'),
        ("population+trust:low", 'cannot be combined with "trust"'),
        (["trust:low", "trust:high"], "Put it under `factors`"),
    ],
)
def test_bad_settings_are_named(setting, message):
    with pytest.raises(InputError, match=re.escape(message)):
        design_persona(setting, OURS)


@given(st.text("trust:+=,.5 lowpopulation", max_size=20))
def test_any_text_gives_a_design_or_a_message(text):
    try:
        assert design_persona(text, OURS).draw(random.Random(0)).answers
    except InputError as error:
        assert str(error)


def test_population_needs_five_domains():
    with pytest.raises(InputError, match="has no agreeableness"):
        design_persona("population", Inventory(source="user-supplied", items=SCALES["extraversion"]))


def test_the_prompt_shows_the_answers_in_order_with_reverse_items_turned_round():
    [persona] = draws("trust:7", 1)
    lines = [line for line in render(WORDING, **persona.variables()).splitlines() if line.startswith("- ")]
    assert [line[2:].partition(":")[0] for line in lines] == [item.statement for item, _ in persona.answers]
    assert "- I see myself as someone who takes people at their word: Strongly agree" in lines
    assert "- I see myself as someone who is quick to blame people for their slips: Strongly disagree" in lines
