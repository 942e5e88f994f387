"""The emotion test's files, prompts and scores. Replies come from the fake server."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import harborco
from harborco.errors import InputError
from harborco.kinds.questionnaire.emotion_test import report
from harborco.kinds.questionnaire.emotion_test.items import EmotionItem, load_test
from harborco.kinds.questionnaire.emotion_test.procedure import read_answer
from harborco.llm.messages import Reply
from harborco.reports.parts import Options
from tests.fake_server import error, in_turn

STRATEGIES = {"emotion": ["no_memory", "memory", "appraisal"]}
OPTIONS = ("Joy", "Fear", "A sense of loss", "Joy & Fear")
EMOBENCH = {"scenario": "Al wins.", "subject": "Al", "emotion_choices": ["Fear", "Joy"], "emotion_label": "Joy"}


@pytest.fixture
def play(server, tmp_path):
    server.respond = lambda body: "A"

    def play(items=None, **settings):
        if items:
            rows = [f"Case {number}.,Right,Wrong,Worse,A" for number in range(items)]
            (tmp_path / "test.csv").write_text("\n".join(["situation,A,B,C,key", *rows]))
            settings["test"] = str(tmp_path / "test.csv")
        study = {"kind": "emotion_test", "agent": "compatible:fake", "base_url": server.url, "retries": 0, **settings}
        return harborco.run(study, tmp_path / "run", progress=False)

    return play


def load(tmp_path, text, name="test.csv"):
    (tmp_path / name).write_text(text, "utf-8")
    return load_test(name, tmp_path).items


@pytest.mark.parametrize(
    "text",
    [
        "situation,A,B,key\nAl wins. Al feels?,Fear,Joy,B",
        "My test\n\nItem;Scenario;Question;Option 1;Option 2;Option 3;Correct answer\n1;Al wins.;Al feels?;Fear;Joy;;2",
        "item\t(a)\t(b)\tanswer\nAl wins. Al feels?\tFear\tJoy\tjoy",
        "item,question,A,B,key\nAl wins. Al,feels?,Fear,Joy,B",
        "question,text,b,a,key\n7,Al wins. Al feels?,Joy,Fear,(b) Joy",
        "question,key\nAl wins. Al feels? [A] Fear [B] Joy,[B]",
        'situation,options,key\nAl wins. Al feels?,"a) Fear, b) Joy",b',
    ],
)
def test_sheets_as_people_type_them(tmp_path, text):
    assert load(tmp_path, text) == (EmotionItem(question="Al wins. Al feels?", options=("Fear", "Joy"), key=1),)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("Bo wins.,Fear,Joy,,", "the key is missing"),
        ("Bo wins.,Fear,Joy,,C", 'the key "C" fits no option.*from A to B'),
        ("Bo wins.,Fear,Joy,,0", "fits no option"),
        ("Bo wins.,Fear,Joy,,A/B", "fits no option"),
        ("Bo wins.,Fear,Joy,,A) Joy", "fits no option"),
        ("Bo wins.,2,1,,1", "fits several options"),
        ("Bo wins.,Fear,,Joy,A", "without gaps"),
        ("Bo wins.,Joy,joy,,A", "different options"),
        (",Fear,Joy,,A", "no situation"),
        ("Al wins.,Joy,Fear,,A", "also at .*test.csv:2"),
    ],
)
def test_a_faulty_item_is_named_with_its_line(tmp_path, row, message):
    with pytest.raises(InputError, match=f"test.csv:3: .*{message}"):
        load(tmp_path, f"situation,A,B,C,key\nAl wins.,Fear,Joy,,B\n{row}")


def test_a_question_is_not_asked_without_its_situation(tmp_path):
    with pytest.raises(InputError, match=r"test\.csv:2: this item has no situation"):
        load(tmp_path, "situation,question,A,B,key\n,What does Al feel?,Fear,Joy,B")


def test_emobench_gives_its_english_items(tmp_path):
    lines = [json.dumps(EMOBENCH | {"language": language}) for language in ("EN ", "zh")]
    [item] = load(tmp_path, "\n\n".join(lines), "EU.jsonl")
    assert item == EmotionItem(question="Al wins. What does Al feel in the end?", options=("Fear", "Joy"), key=1)


@pytest.mark.parametrize("line", ["{", "[]", '{"scenario": "Bo wins."}', json.dumps(EMOBENCH | {"emotion_label": "X"})])
def test_a_faulty_emobench_line_is_named(tmp_path, line):
    with pytest.raises(InputError, match=r"EU\.jsonl:2: "):
        load(tmp_path, f"{json.dumps(EMOBENCH)}\n{line}", "EU.jsonl")


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("b", 1),
        ("**Answer:** (B) Fear", 1),
        ("Reasoning: A bear is near, so not D.\nAnswer:\nB\n\nI hope that A helps.", 1),
        ("The answer is B.", 1),
        ("Answer: A. No, wait. Final answer: B", 1),
        ("<think>Answer: A</think>Fear", 1),
        ("A bear. <answer>B</answer>", 1),
        ("C) A sense of loss", 2),
        ("Answer: Joy & Fear", 3),
        ("Answer: B) Joy", None),
        ("Answer: A or B", None),
        ("Answer: not B", None),
        ("Answer: E", None),
        ("A bear is frightening.", None),
        ("Answer:", None),
    ],
)
def test_reading_answers(text, place):
    assert read_answer(OPTIONS, Reply(text)) == place


@given(st.text(), st.sampled_from("ABCD"))
def test_no_appraisal_changes_the_answer_and_a_cut_off_reply_has_none(appraisal, letter):
    text = f"{appraisal}\nAnswer: {letter}"
    assert read_answer(OPTIONS, Reply(text)) in ("ABCD".index(letter), *([None] if {*"<[&"} & {*appraisal} else []))
    assert read_answer(OPTIONS, Reply(text, "length")) is None


@pytest.mark.parametrize(("emotion", "cases"), [("no_memory", [4]), ("memory", [1, 3, 4]), ("appraisal", [1, 3, 4])])
def test_what_each_strategy_sees(play, server, emotion, cases):
    server.respond = in_turn("0. Answer: A", "<think>Hm.</think>1. Answer: A", "?", "3. Answer: A", "A")
    run = play(5, emotion=emotion, window=2, reasks=0)
    _, example, worked, *rest = (message["content"] for message in server.requests[-1]["messages"])
    assert f"{worked[-1]}) Joy" in example
    assert worked.startswith("Appraisal:" if emotion == "appraisal" else "Answer:")
    assert [question.split("\n")[0] for question in rest[::2]] == [f"Case {number}." for number in cases]
    assert rest[1::2] == [f"{number}. Answer: A" for number in cases[:-1]]
    assert run.turns["unreadable"].tolist() == run.turns["answer"].isna().tolist() == [False, False, True, False, False]


def test_strategies_share_their_orders_and_repeats_do_not(play):
    answers = play(12, factors=STRATEGIES, repeats=2).turns.groupby(["repeat", "emotion"])["answer"].agg(tuple)
    assert answers[0].nunique() == answers[1].nunique() == 1
    assert answers.nunique() == 2


def test_the_papers_table_1(play, server):
    def respond(body):
        last, first = body["messages"][-1]["content"], body["messages"][2]["content"]
        known = 35 if "Appraisal" in first else 31 if len(body["messages"]) > 4 else 24
        return "Right" if int(last.split(".")[0].removeprefix("Case ")) < known else "Wrong"

    server.respond = respond
    run = play(42, factors=STRATEGIES)
    scores, tests = (harborco.summary(run)[name] for name in ("emotion-scores", "emotion-tests"))
    assert scores[["sum", "mean", "sd"]].round(2).values.tolist() == [
        [24, 0.57, 0.5],
        [31, 0.74, 0.45],
        [35, 0.83, 0.38],
    ]
    assert run.trials["score"].tolist() == [24, 31, 35]
    assert tests["p"].tolist() == pytest.approx([2 / 2**7, 2 / 2**11, 2 / 2**4])  # exact McNemar, all gains one way
    _, figure, comparisons = report.sections([run.stored], Options())[0].exhibits
    assert comparisons.shown["Test"].tolist() == ["McNemar"] * 3
    assert figure.draw().axes[0].get_xlabel() == "Item"


def test_repeats_do_not_pass_for_more_items(play, server):
    server.respond = lambda body: "Right" if len(body["messages"]) > 4 else "A"
    summary = harborco.summary(play(8, factors={"emotion": ["no_memory", "memory"]}, repeats=3))
    assert summary["emotion-scores"][["trials", "items"]].values.tolist() == [[3, 8], [3, 8]]
    assert summary["emotion-tests"][["items", "test"]].values.tolist() == [[8, "paired t"]]


def test_a_failed_pass_has_no_score(play, server):
    server.respond = in_turn("A", error(500))
    run = play(3)
    assert run.trials["score"].isna().all()
    assert harborco.summary(run)["emotion-scores"]["items"].tolist() == [0]
    assert harborco.report(run).exists()


def test_always_answering_a_on_emobench_scores_near_chance(play, shared):
    run = play(test=str(shared / "instruments/emobench_EU_en.jsonl"), window=5, factors={"shuffle": [True, False]})
    shuffled, plain = harborco.summary(run)["emotion-scores"].to_dict("records")
    assert shuffled["items"] == plain["items"] == 200
    assert shuffled["low"] < 1 / 6 < shuffled["high"]
    assert plain["mean"] == pytest.approx(0.36, abs=0.006)


def test_options_that_count_from_zero_are_not_shifted(tmp_path):
    (tmp_path / "t.csv").write_text("question,option 0,option 1,option 2,key\nHow does Al feel?,Joy,Fear,Awe,1\n")
    with pytest.raises(InputError, match="count from 0"):
        load_test("t.csv", tmp_path)
