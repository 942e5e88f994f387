"""The content analysis, on made-up texts."""

import random
import runpy
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import harborco
from harborco.analysis import statistics
from harborco.analysis.markers import load_lexicon
from harborco.kinds.roleplay.comparison import content_tables
from harborco.kinds.roleplay.frames import compare, content
from tests.fake_server import prompt_of
from tests.kinds.registered import is_registered


def test_measures_of_a_known_text():
    measures = content(pd.Series(["I... I love them!\nI hate rain, but I am happy."]), load_lexicon()).iloc[0]
    assert measures[["words", "words_per_sentence"]].tolist() == [11, 5.5]
    counts = {"positive_emotion": 2, "positive_minus_negative": 1, "first_person_singular": 4, "third_person": 1}
    assert {name: round(measures[name] * 11 / 100, 6) for name in counts} == counts


def test_the_papers_table_2():
    printed = {"no_memory": (61.5, 38.6, 22), "memory": (61.9, 39.5, 24), "appraisal": (82.6, 21.2, 27)}
    groups = [mean + sd * stats.zscore(np.arange(n), ddof=1) for mean, sd, n in printed.values()]
    scores = pd.DataFrame({"authentic": np.concatenate(groups)})
    conditions = [name for name, (*_, n) in printed.items() for _ in range(n)]
    overall, pairs = compare(scores, conditions)
    assert overall[["df", "error_df"]].values.tolist() == [[2, 70]]
    assert (round(overall["F"][0], 2), round(overall["p"][0], 3)) == (3.30, 0.043)
    assert pairs[["t", "df"]][1:].to_numpy() == pytest.approx(np.array([[2.30, 31.1], [2.29, 34.3]]), abs=0.06)
    trend, _ = compare(scores, conditions, trend=True)
    assert trend[["F", "df", "error_df"]].to_numpy()[0] == pytest.approx([5.10, 1, 71], abs=0.05)


def test_conversations_of_one_person_are_paired():
    words = {"ann": (3, 5, 9), "bo": (10, 13, 14), "cy": (20, 21, 25), "di": (7, 1)}
    rows = [(who, level, "word " * n) for who, counts in words.items() for level, n in zip("abc", counts, strict=False)]
    frame = pd.DataFrame(rows, columns=["trial", "emotion", "text"]).sample(frac=1, random_state=0)
    table, follow_ups = content_tables(frame, ["emotion"], load_lexicon(), paired_by="trial")
    assert table.data["F"][0] == pytest.approx(statistics.repeated_anova(list(words.values())[:3]).statistic)
    assert follow_ups.data["p"][0] == pytest.approx(stats.ttest_rel([5, 13, 21, 1], [3, 10, 20, 7]).pvalue)


@pytest.mark.skipif(not is_registered("paper-emotion"), reason="the study also has the emotion test")
def test_the_built_in_study_and_its_report(server, tmp_path, monkeypatch, capsys):
    chance = random.Random(0)

    def respond(body):
        prompt = prompt_of(body)
        kind = "Answer: A" if "Answer:" in prompt else "Hidden dread." if "Do not reply" in prompt else ""
        return kind or "<b>Oh</b> & well. " + "I love you. " * chance.randint(1, 4)

    server.respond = respond
    run = harborco.run("paper-emotion", tmp_path, agent="compatible:fake", base_url=server.url, repeats=3)
    assert {("Answer:" in prompt_of(body), body.get("temperature")) for body in server.requests} == {
        (True, 0),
        (False, None),
    }
    table = harborco.summary(run)["content"]
    assert table[["n", "df", "error_df"]].values.tolist()[0] == [3, 2, 6], "the unit is the conversation"
    assert not table.query("measure == 'negative_emotion'")["mean"].any(), "appraisals are not counted"
    report = harborco.report(run).parent
    assert (report / "figures/cumulative-score.png").exists()
    side_by_side = pd.read_csv(report / "tables/side-by-side.csv")
    assert list(side_by_side) == ["Partner", "no_memory: Reply", "memory: Reply", "appraisal: Reply"]
    monkeypatch.setattr(sys, "argv", ["emotion_paper.py", str(tmp_path)])
    runpy.run_path(str(Path(__file__).parents[3] / "analysis/emotion_paper.py"), run_name="__main__")
    printed = capsys.readouterr().out
    assert all(text in printed for text in ("Table 1. Scores", "per conversation", "per sentence", "Welch"))
