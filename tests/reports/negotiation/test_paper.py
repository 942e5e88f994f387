"""A run that has the published counts must give the published tables."""

import runpy
from functools import cache
from pathlib import Path

import pytest

from harborco.errors import InputError
from harborco.games.space import DealSpace
from harborco.reports.negotiation import rates
from harborco.reports.negotiation.comparisons import Comparisons
from harborco.reports.negotiation.results import Results
from harborco.reports.negotiation.scenes import scenes_of
from harborco.reports.parts import Options
from tests.analysis.negotiation.scripted import trial, write_study

SCRIPT = runpy.run_path(str(Path(__file__).parents[3] / "analysis" / "negotiation_paper.py"))
PUBLISHED = SCRIPT["published"]().set_index(["metric", *SCRIPT["CELL"]])["published"].to_dict()


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    games = {}

    @cache
    def deals(name):
        game, space = games[name], DealSpace(games[name], "strict")
        return game.agenda.format(game.opening), game.agenda.format(space.deals(space.passing[0]))

    def play(setup, factors, repeat):
        games[factors["game"]], seat = setup.game, setup.seats[setup.game.rules.proposer]
        cell = (
            factors["game"],
            SCRIPT["CONDITIONS"][seat.scratchpad, seat.calculator, seat.guidelines],
            factors["persona"],
        )
        passes = [repeat < round(50 * PUBLISHED[metric, *cell]) for metric in ("any_success", "final_success")]
        return trial(*(deals(cell[0])[each] for each in passes), speakers=[setup.game.rules.proposer] * 2)

    return write_study(tmp_path_factory.mktemp("paper") / "run", "paper-negotiation", play)


def tables_of(run, tests):
    results = Results([run], Options(tests=tests), quick=True)
    comparisons = Comparisons(results)
    return comparisons, {table.name: table for table in rates.cross_tables(results, comparisons)}


def bold_cells(table):
    first = list(table.shown.columns).index(("", "n")) + 1
    return {(row, column - first) for row, column in table.bold}


def test_the_tables_are_laid_out_as_the_papers_with_its_bold_pairs(run):
    _, tables = tables_of(run, "paper")
    second, third, fourth, fifth = tables.values()
    traits = [
        f"{level} {trait}"
        for trait in ("Extraversion", "Agreeableness", "Conscientiousness")
        for level in ("Low", "High")
    ]
    assert second.shown.iloc[:, 0].tolist() == ["No Personality", "All Personalities", *traits]
    assert second.shown["", "n"].tolist() == [50, 300, *[50] * 6]
    assert [cell.split("%")[0] for cell in second.shown.iloc[1, 2:]] == ["98", "92", "95", "40", "9", "20"]
    assert [span for span, _ in second.shown.columns[2:]] == ["Cooperative"] * 4 + ["Neutral"] * 2
    assert third.shown.iloc[:, 0].tolist() == traits
    assert list(third.shown.columns[2:]) == [(g, i) for g in ("seven", "rewritten") for i in ("Cooperative", "Neutral")]
    assert bold_cells(second) == {(0, 3), (1, 3), (2, 4), (3, 4), (4, 2), (5, 2), (4, 5), (5, 5)}
    assert bold_cells(third) == {(row, column) for row in (2, 3) for column in (0, 1, 3)}
    assert bold_cells(fourth) >= {(2, 1), (3, 1), (4, 2), (5, 2)}
    assert bold_cells(fifth) == {(2, 1), (3, 1)}


def test_no_trait_survives_holm_but_agreeableness_does_when_pooled(run):
    comparisons, tables = tables_of(run, "default")
    assert {row for row, _ in tables["any_success-base"].bold} == {0, 1}
    assert not tables["any_success-seven-rewritten"].bold
    for block, odds in zip(comparisons.tested, (2.03, 2.87), strict=True):
        pooled = comparisons.pooled(block, "any_success")
        [row] = pooled[pooled["first"].str.startswith("agreeableness")].to_dict("records")
        assert row["significant"]
        assert row["odds_ratio"] ** (1 if row["first"].endswith("high") else -1) == pytest.approx(odds, abs=0.005)


def test_the_figures_set_cooperative_beside_neutral_over_all_personalities(run):
    scenes = scenes_of(Results([run], Options(), quick=True))[:4]
    assert [scene.title for scene in scenes] == ["base, Round Prompt", "base, Remove Calculator", "seven", "rewritten"]
    for scene in scenes:
        assert [(each.label, len(each.rows)) for each in scene.conditions] == [("Cooperative", 300), ("Neutral", 300)]


def test_the_script_sets_every_published_rate_beside_the_runs(run):
    both = SCRIPT["compare"](run)
    assert len(both) == 2 * (8 * 6 + 6 * 4)
    for rule in ("default", "strict"):
        assert (both[rule] - both["published"]).abs().max() < 0.0101
    table = SCRIPT["table_of"]("Table 4", both[both["table"] == "Table 4"])
    assert set(table.shown["Against people"]) == {"above", "overlaps", "below"}


def test_the_script_does_not_pool_a_factor_that_the_paper_lacks(tmp_path):
    study = {"rounds": 0, "repeats": 1, "factors": {"persona": ["none", "extraversion:low"], "temperature": [0, 1]}}
    run = write_study(tmp_path / "run", study, lambda *_: trial(None, speakers=["sportco"]))
    with pytest.raises(InputError, match="also varies temperature"):
        SCRIPT["compare"](run)
