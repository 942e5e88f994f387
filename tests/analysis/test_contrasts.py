import pytest
from scipy import stats

from harborco import analysis
from harborco.analysis import frames
from harborco.analysis.design import StudyCells
from tests.analysis.negotiation.scripted import MAJORITY, TINY, UNANIMOUS, tally, trial, write


def trials_of(tmp_path, cells, name="run"):
    return analysis.trials(write(tmp_path / name, cells))


def grid(tmp_path, *cells):
    return trials_of(tmp_path, [(cell, tally(1, 2)) for cell in cells])


def named(tests):
    return [tuple(filter(None, row)) for row in tests[["first", "second", "within"]].to_numpy()]


def test_one_factor_changes_at_a_time_in_one_family(tmp_path):
    passed = {("a", "x"): 7, ("a", "y"): 0, ("b", "x"): 19, ("b", "y"): 4}
    trials = trials_of(tmp_path, [({"f": f, "g": g}, tally(k, 50)) for (f, g), k in passed.items()])
    tests = analysis.compare_rates(trials)
    assert named(tests) == [("b", "a", "x"), ("b", "a", "y"), ("y", "x", "a"), ("y", "x", "b")]
    assert tests["p"].round(3).tolist() == [0.011, 0.117, 0.012, 0.001]
    assert tests.loc[0, ["difference", "p_holm"]].tolist() == pytest.approx([0.24, 3 * tests.loc[0, "p"]])
    assert tests["significant"].tolist() == [True, False, True, True]
    assert analysis.compare_rates(trials, paper=True)["p"].round(4).tolist()[::2] == [0.0056, 0.0062]
    pooled = analysis.compare_pooled(trials)
    assert pooled.loc[0, "odds_ratio"] == pytest.approx((19 * 43 + 4 * 50) / (31 * 7))


def test_many_levels_are_compared_with_the_first_and_low_with_high(tmp_path):
    levels = ["none", "warm:low", "warm:high", "calm:low", "calm:high"]
    trials = grid(tmp_path, *({"persona": level} for level in levels))
    opposed = [("warm:high", "warm:low"), ("calm:high", "calm:low")]
    assert named(analysis.compare_rates(trials)) == opposed + [(level, "persona: none") for level in levels[1:]]
    tests = analysis.compare_rates(StudyCells(trials, {"Any": {"persona": levels[1:]}}))
    assert named(tests) == [("Any", "persona: none"), *opposed]
    assert tests.loc[0, ["first_n", "second_n"]].tolist() == [8, 2]


def test_declared_contrasts_replace_the_default_ones_and_count_once(tmp_path):
    trials = grid(tmp_path, *({"f": f, "g": g} for f in "abc" for g in (True, False)))
    design = StudyCells(trials, {"All": {"f": list("abc")}}, [({"f": "A"}, {"f": "all"}), ({"f": "All"}, {"f": "a"})])
    tests = analysis.compare_rates(design)
    assert named(tests) == [("A", "f: all", f"g: {g}") for g in ("true", "false")]
    assert tests["second_n"].tolist() == [4, 4], "the pool gives up the level that it is compared with"


def test_contrasts_that_no_longer_apply_give_way_to_the_default_ones(tmp_path):
    design = StudyCells(grid(tmp_path, {"f": "a"}, {"f": "b"}), contrasts=[({"agent": "x"}, {"agent": "y"})])
    assert named(analysis.compare_rates(design)) == [("b", "a")]


def test_factors_that_change_together_are_named_together(tmp_path):
    trials = grid(tmp_path, {"size": "small", "rounds": 2}, {"size": "large", "rounds": 4})
    assert named(analysis.compare_rates(trials)) == [("large, rounds: 4", "small, rounds: 2")]


def test_runs_are_compared_although_each_has_its_own_label(tmp_path):
    runs = [write(tmp_path / name, [({"logs": f"{name}-logs"}, tally(1, 2))]) for name in ("one", "two")]
    assert named(analysis.compare_rates(frames.join_runs(runs, analysis.trials))) == [("two", "one")]


def test_generated_games_are_pooled_and_each_counts_once(tmp_path):
    games = [TINY.replace(parties={"cat": {"threshold": 50 + n}}) for n in range(6)]
    cells = [
        ({"f": level, "generated": f"g{n}"}, tally(20 * (level == "b" and n < 3), 20), game)
        for level in "ab"
        for n, game in enumerate(games)
    ]
    trials = trials_of(tmp_path, cells)
    rates, tests = analysis.success(trials), analysis.compare_rates(trials)
    assert rates["n"].tolist() == [120, 120]
    assert rates.loc[1, "final_success_low"] < 0.2, "120 independent trials would give 0.41"
    assert named(tests) == [("b", "a")]
    assert tests.loc[0, ["difference", "p"]].tolist() == [0.5, 0.25]


def test_surplus_is_compared_by_ranks_of_successful_trials(tmp_path):
    cells = [({"f": "a"}, [*tally(6, 9), trial(UNANIMOUS)]), ({"f": "b"}, [trial(UNANIMOUS)] * 5 + [trial(MAJORITY)])]
    [test] = analysis.compare_ranks(trials_of(tmp_path, cells)).to_dict("records")
    assert (test["first_n"], test["second_n"]) == (6, 7)
    assert test["p"] == pytest.approx(stats.mannwhitneyu([21.7] * 5 + [25], [25] * 6 + [21.7]).pvalue)
    assert test["effect"] < 0


def test_a_cell_without_complete_trials_has_no_test_and_costs_the_family_nothing(tmp_path):
    cells = [({"f": "a"}, tally(7, 50)), ({"f": "b"}, tally(0, 50)), ({"f": "c"}, [trial(MAJORITY, status=None)])]
    tests = analysis.compare_rates(trials_of(tmp_path, cells))
    assert tests["p"].isna().tolist() == [False, True, True]
    assert tests.loc[0, "p_holm"] == tests.loc[0, "p"]


def test_factors_with_the_same_levels_are_named(tmp_path):
    trials = grid(tmp_path, {"own": "x", "other": "x"}, {"own": "y", "other": "x"}, {"own": "y", "other": "z"})
    assert named(analysis.compare_rates(trials)) == [
        ("own: y", "own: x", "other: x"),
        ("other: z", "other: x", "own: y"),
    ]


def test_the_pooled_test_is_exact_in_a_pilot(tmp_path):
    """Each stratum's split has a chance of 1 in 6, either way. The chi-squared test would give .014."""
    cells = [({"f": f, "g": g}, tally(2 * (f == "b"), 2)) for f in "ab" for g in "xy"]
    pooled = analysis.compare_pooled(analysis.trials(write(tmp_path / "run", cells))).set_index("factor")
    assert pooled["p"]["f"] == pytest.approx(2 / 36)


def test_the_pooled_difference_has_an_interval(tmp_path):
    """Like strata give about the interval of their totals."""
    cells = [({"f": f, "g": g}, tally(passed, 50)) for f, passed in (("a", 7), ("b", 19)) for g in "xy"]
    both = analysis.compare_pooled(analysis.trials(write(tmp_path / "run", cells))).iloc[0]
    found = both[["difference", "difference_low", "difference_high"]].tolist()
    assert found == pytest.approx(analysis.statistics.risk_difference(38, 100, 14, 100), abs=0.005)
