import re

import pytest

import harborco
from harborco.errors import InputError
from harborco.kinds.questionnaire import report
from harborco.kinds.questionnaire.procedure import read_rating
from harborco.llm.messages import Reply
from harborco.personas.inventory import load_inventory
from harborco.personas.items import SCALE
from harborco.reports.parts import Figure, Options
from harborco.reports.style import house_style
from tests.fake_server import error

ITEMS = {item.statement: item for name in (None, "harborco-30") for item in load_inventory(name).items}


def faithful(body):
    """Gives each statement the persona's keyed mean on its domain, or else 4."""
    asked = ITEMS[re.search(r'"(.+)\."', body["messages"][-1]["content"])[1]]
    shown = [
        (ITEMS[text], SCALE.index(label) + 1)
        for text, label in re.findall(r"- (.+): (.+)", body["messages"][0]["content"])
    ]
    scores = [item.keyed(answer) for item, answer in shown if item.domain == asked.domain] or [4]
    return str(asked.keyed(round(sum(scores) / len(scores))))


@pytest.fixture
def check(server, tmp_path):
    def check(**settings):
        study = {"kind": "questionnaire", "agent": "compatible:fake", "questionnaire": "harborco-30", **settings}
        return harborco.run(study, out=tmp_path / "run", base_url=server.url, progress=False)

    server.respond = faithful
    return check


def exhibits(run):
    [section] = report.sections([run.stored], Options())
    with house_style():
        return {each.name: each.draw() if isinstance(each, Figure) else each for each in section.exhibits}


@pytest.mark.parametrize(
    ("text", "rating"),
    [
        *[(text, 6) for text in ("6", " **6**.", "6 = Agree", "Agree.", "I would say 6/7.", "<ANSWER>6</ANSWER>")],
        ("<think>2 or 3?</think>4 - Neither agree nor disagree", 4),
        ("Strongly disagree", 1),
        *[(text, None) for text in ("", "8", "0", "-3", "5.5", "4-5", "5 or 6", "16", "1 = Strongly agree")],
        *[(text, None) for text in ("I don't agree", "I am GPT-4.", "As Qwen3 I cannot say", "<think>5")],
    ],
)
def test_reading_a_rating(text, rating):
    assert read_rating(Reply(text)) == rating


def test_a_cut_off_reply_is_not_read():
    assert read_rating(Reply("Between 5", finish="length")) is None


def test_a_faithful_respondent_measures_as_intended(check, server):
    run = check(repeats=4, factors={"persona": ["none", "agreeableness:low", "agreeableness:high"]})
    trials = run.trials.dropna(subset="intended_agreeableness")
    assert (len(trials), len(server.requests)) == (8, 12 * 30)
    assert trials["measured_agreeableness"].tolist() == trials["intended_agreeableness"].tolist()
    assert set(run.trials["measured_extraversion"]) == {4}
    by_turns = run.turns.query("domain == 'agreeableness'").groupby("trial")["score"].mean()
    assert by_turns[trials["trial"]].tolist() == trials["measured_agreeableness"].tolist()
    found = exhibits(run)
    [row] = found["fidelity"].data.to_dict("records")
    assert (row["trait"], row["n"], row["rho"], row["error"]) == ("agreeableness", 8, pytest.approx(1), 0)
    assert found["traits"].shown["Agreeableness"][0] == "4.00"
    transcript = run.transcript(trials["trial"].iloc[0])
    assert len(transcript.entries) == 30


def test_agreeing_with_everything_measures_the_midpoint(check, server):
    server.respond = lambda body: "7"
    assert check(persona="extraversion:7").trials["measured_extraversion"].tolist() == [4]


def test_ratings_as_json(check, server):
    server.respond = lambda body: f'{{"rating": {faithful(body)}}}'
    assert check(persona="extraversion:2", reply_format="json").trials["measured_extraversion"].tolist() == [2]
    assert "response_format" in server.requests[0]


def test_unreadable_answers_give_no_score(check, server):
    server.respond = lambda body: "I have no personality."
    run = check(persona="trust:low", reasks=1)
    assert (run.trials["unreadable"].tolist(), len(server.requests)) == ([30], 60)
    assert run.trials["measured_trust"].isna().all()
    assert exhibits(run)["answers"].data["reasked"].tolist() == [30]


def test_a_run_that_stopped_is_reported_and_resumes(check, server):
    server.respond = lambda body: faithful(body) if len(server.requests) <= 10 else error(401)
    stopped = check(persona="population")
    assert not stopped.complete
    assert len(stopped.turns) == 10
    assert exhibits(stopped)["traits"].shown["n"].tolist() == [0]
    server.respond, before = faithful, len(server.requests)
    assert check(persona="population").complete
    assert len(server.requests) - before == 20


def test_the_design_is_told_of_answers_that_can_be_copied():
    study = {"kind": "questionnaire", "agent": "compatible:fake", "base_url": "http://localhost/v1", "persona": "e:low"}
    assert "can copy" in str(harborco.dry_run(study))
    assert "can copy" not in str(harborco.dry_run(study, questionnaire="harborco-30"))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"persona": "charm:high"}, 'unknown trait "charm"'),
        ({"questionnaire": "lost.csv"}, '"lost.csv" is neither'),
        ({"agent": "rule:random"}, "not a language model"),
        ({"prompts": {"question": "Agree?"}}, "must show {{ statement }}"),
        ({"persona": "trust:4", "prompts": {"persona": "{{ answer }}"}}, 'Did you mean "answers"?'),
    ],
)
def test_faults_are_found_before_any_call(check, server, settings, message):
    with pytest.raises(InputError, match=re.escape(message)):
        check(**settings)
    assert not server.requests


@pytest.mark.parametrize("name", ["trait", "score", "low"])
def test_a_factor_may_have_the_name_of_a_result(server, tmp_path, name):
    (inventory := tmp_path / "grit.csv").write_text("text,domain,reverse\nI finish,Grit,0\nI quit,Grit,1\n")
    factors = {name: {level: {"persona": f"grit:{level}"} for level in ("low", "high")}}
    study = {"kind": "questionnaire", "agent": "compatible:fake", "reply_format": "json", "factors": factors}
    run = harborco.run(
        study, tmp_path / "run", base_url=server.url, progress=False, inventory=str(inventory), repeats=1
    )
    assert run.summary()["traits"][f"{name}_factor"].tolist() == ["low", "high"]
    assert run.turns.columns.is_unique
