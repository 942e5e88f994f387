import random

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import harborco
from harborco.analysis.markers.contrasts import Grouping, GroupPair, compare, trial_markers
from harborco.reports.negotiation.markers import TABLE_1, marker_section
from harborco.reports.parts import Options
from tests.analysis.negotiation.scripted import MAJORITY, trial, write
from tests.fake_server import prompt_of

HIGH = "takes people at their word: Strongly agree"


def speak(body):
    """Says "we" more with a trusting persona, and far more under `greedy`. It thinks only "I"."""
    prompt = prompt_of(body)
    we = 10 + 10 * (HIGH in prompt) + 30 * ("GRAB" in prompt) + random.randrange(3)
    answer = f"{'we ' * we}{'blah ' * (95 - we)}<DEAL>A1, B1, C1, D1, E1</DEAL>"
    return f"<SCRATCHPAD>I blah</SCRATCHPAD><ANSWER>{answer}</ANSWER><PLAN>blah blah</PLAN>"


@pytest.fixture
def play(server, tmp_path):
    def play(out="run", **settings):
        study = {"agent": "compatible:fake", "rounds": 0, "repeats": 4, "prompts": {"greedy": "GRAB"}, **settings}
        return [harborco.run(study, out=tmp_path / out, base_url=server.url, progress=False, concurrency=1).stored]

    random.seed(0)
    server.respond = speak
    return play


def tables(runs, **options):
    return {table.name: table for table in marker_section(runs, Options(**options)).exhibits}


def plural(table):
    return table.data.query("category == 'first_person_plural'").set_index("contrast")


def test_table_1_is_by_trial_with_public_and_private_text_apart(play):
    runs = play(factors={"persona": ["none", "trust:low", "trust:high"]})
    found, markers = tables(runs), trial_markers(runs)
    assert list(found) == ["markers-public", "markers-private"]
    assert found["markers-public"].shown["", "Marker"].tolist() == [*TABLE_1.values(), "Trials"]
    assert set(markers.texts["private"]["first_person_singular"]) == {25}
    assert set(markers.texts["public"]["first_person_singular"]) == {0}
    none, low, high = (
        markers.texts["public"]["first_person_plural"]
        .to_numpy()[np.argsort(markers.trials["persona"].cat.codes)]
        .reshape(3, 4)
    )
    for name, equal_var in (("default", False), ("paper", True)):
        rows = plural(tables(runs, tests=name)["markers-public"])
        for contrast, a, b in (("any persona vs none", [*low, *high], none), ("trust: high vs low", high, low)):
            test = stats.ttest_ind(a, b, equal_var=equal_var)
            expected = [len(a), 100 * (np.mean(a) / np.mean(b) - 1), test.statistic, test.pvalue]
            assert rows.loc[contrast, ["n", "percent_difference", "t", "p"]].tolist() == pytest.approx(expected)


def test_conditions_are_not_confounded_with_personas(play):
    """Only one condition has a baseline, and the other's text is very different."""
    personas = {"Plain": {}, "Wary": {"persona": "trust:1"}}
    factors = {"incentive": ["none", "greedy"], "character": personas}
    found = tables(play(factors=factors, exclude=[{"incentive": "greedy", "character": "Plain"}]))
    row = plural(found["markers-public"]).loc["trust:1 vs none"]
    assert (row["n"], row["n_reference"]) == (4, 4)
    assert abs(row["percent_difference"]) < 15
    assert set(found["markers-public-by-condition"].shown["", "Condition"]) == {"incentive: none", "greedy"}


def test_without_personas_the_first_factor_is_compared(play):
    table = tables(play(factors={"incentive": ["none", "greedy"]}))["markers-public"]
    assert plural(table).loc["greedy", "percent_difference"] == pytest.approx(100 * 30 / 11, rel=0.1)
    assert (list(TABLE_1).index("first_person_plural"), 2) in table.bold


def test_runs_are_compared_as_runs_whatever_else_tells_them_apart(play):
    runs = play("a", factors={"window": [2]}) + play("b", factors={"window": [3]}, persona="trust:7")
    assert plural(tables(runs)["markers-public"]).loc["b", "p"] < 0.001


def test_trials_that_are_all_alike_are_not_tested():
    groups = pd.Series(list("aaabbbbbbb"))
    shares = pd.DataFrame({"social": [0.1 + 0.2, 0.3, 0.3] + [0.3] * 7})
    assert compare(shares, Grouping(groups, groups.map(len), [], None), GroupPair("", ["a"], "b"))["p"].isna().all()


def test_only_the_seat_with_the_persona_is_counted(play):
    runs = play(rounds=1, repeats=1, factors={"seats.mayor.persona": ["none", "trust:low", "trust:high"]})
    assert trial_markers(runs).texts["private"]["words"].tolist() == [4, 4, 4]
    assert "mayor trust: high vs low" in plural(tables(runs)["markers-public"]).index


def test_a_single_trial_with_the_users_own_categories(play, tmp_path):
    (tmp_path / "mine.dic").write_text("%\n1\tFiller\n%\nbla*\t1\n")
    table = tables(play(repeats=1), dictionary=tmp_path / "mine.dic")["markers-private"]
    assert table.shown.to_numpy().tolist() == [["Filler", "75.00"], ["Trials", "1"]]


def test_rule_based_text_has_no_markers(play):
    assert marker_section(play(agent="rule:random"), Options()) is None


def test_the_test_over_conditions_keeps_its_error_rate():
    """Conditions differ in mean, spread and balance, and the groups do not differ."""
    sizes = [5, 30, 20, 6]
    groups, conditions = (pd.Series(np.repeat(list(labels), sizes)) for labels in ("abab", "xxyy"))
    means, spreads = (np.repeat(values, sizes)[:, None] for values in ([10, 10, 30, 30], [2, 1, 1, 3]))
    shares = pd.DataFrame(np.random.default_rng(0).normal(means, spreads, (sum(sizes), 4000)))
    tests = compare(shares, Grouping(groups, conditions, [], None), GroupPair("", ["a"], "b"))
    assert (tests["p"] < 0.05).mean() == pytest.approx(0.05, abs=0.012)


def test_a_condition_with_one_trial_costs_the_others_no_test():
    shares = pd.DataFrame({"we": [1.0, 2, 3, 7, 8, 9, 5, 6]})
    design = Grouping(pd.Series(list("aaabbbab")), pd.Series(list("xxxxxxyy")), [], None)
    [row] = compare(shares, design, GroupPair("b", ["b"], "a")).itertuples()
    assert (row.n, row.p) == (3, pytest.approx(stats.ttest_ind([7, 8, 9], [1, 2, 3], equal_var=False).pvalue))


def said(word, **record):
    return trial(MAJORITY, texts={"public": [word] * 5 + ["we"]}, **record)


def test_generated_games_are_pooled_and_each_counts_once(tmp_path):
    cells = [({"generated": game, "f": f}, [said("we " * game + f)] * 5) for game in (1, 2, 3) for f in ("x", "y")]
    rows = plural(tables([write(tmp_path / "run", cells)])["markers-public"])
    assert rows[["n", "n_reference"]].to_dict("index") == {"y": {"n": 3, "n_reference": 3}}


def test_text_that_is_not_the_trials_own_is_left_out(tmp_path):
    trials = [said("blah"), said("blah", flags={"1": ["handed_over"]}), said("blah", original={"kept": 5})]
    runs = [write(tmp_path / name, [({}, trials)]) for name in ("run", "copy")]
    assert trial_markers(runs).texts["public"]["words"].tolist() == [6, 0, 1, 0, 0, 0]
    assert "Of 6 complete trials, 2 have text" in " ".join(marker_section(runs, Options()).paragraphs)
