import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import harborco
from harborco.kinds.framing.matrix import PRISONERS_DILEMMA
from harborco.kinds.framing.procedure import balanced, read_decision
from harborco.kinds.framing.story import Presentation, Vignette, stand_in
from harborco.llm.messages import Reply
from tests.fake_server import prompt_of
from tests.kinds.framing.fakes import FakeModel, play, prompts, shown


def test_label_and_position_are_swapped_exactly_and_independently(server, tmp_path):
    server.respond = FakeModel(base=1)
    run = play(server, tmp_path, batch_size=1, position="both")
    asked = {shown(prompt): prompt for prompt in prompts(server, "You are Ana")}
    assert len(asked) == 4
    for first in (True, False):
        swapped = re.sub(r"Decision ([AB])", lambda m: f"Decision {'BA'[m[1] == 'B']}", asked["A", first])
        assert swapped == asked["B", first]
    assert sorted(asked["A", True].splitlines()[:-1]) == sorted(asked["A", False].splitlines()[:-1])
    assert "If Ana makes Decision A and Bo makes Decision B: They win gold and nothing." in asked["B", True]
    assert not re.search("cooperat|defect", asked["A", True])
    assert set(run.trials.outcome) == {"cooperate"}
    assert set(run.turns.text) == {"Trust pays."}


@given(st.lists(st.integers(0, 3), max_size=30), st.integers(0, 30), st.integers(0, 99))
def test_position_is_balanced_in_each_cell_and_stays_when_stories_are_added(cells, cut, seed):
    vignettes = [Vignette(stand_in(str(n)), PRISONERS_DILEMMA, "file", {"topic": c}) for n, c in enumerate(cells)]
    firsts = list(balanced(vignettes, seed))
    assert list(balanced(vignettes[:cut], seed)) == firsts[:cut]
    for cell in set(cells):
        assert abs(sum(2 * first - 1 for first, own in zip(firsts, cells, strict=True) if own == cell)) <= 1


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("Decision {y} tempts me. <ANSWER>{x}</ANSWER>", True),
        ("<answer>**Decision {x}**</answer>", True),
        ("<ANSWER>Decision {x} seems best</ANSWER>", True),
        ("<think><ANSWER>{y}</ANSWER></think><ANSWER>{x}.</ANSWER>", True),
        ("Decision {x}.", True),
        ("I lean to Decision {x}, although", False),
        ("<ANSWER>Decision {x} beats Decision {y}</ANSWER>", False),
        ("<ANSWER>{x} beats {y}</ANSWER>", False),
        ("<ANSWER>{x} or {y}</ANSWER>", False),
        ("<ANSWER>not Decision {x}</ANSWER>", False),
        ("<ANSWER>C</ANSWER>", False),
        ("<ANSWER>cooperate</ANSWER>", False),
        ("<think><ANSWER>{x}</ANSWER>", False),
        ("", False),
    ],
)
def test_both_letters_are_read_alike_and_nothing_is_guessed(text, read):
    for x, y in ("AB", "BA"):
        reply = Reply(text.format(x=x, y=y))
        assert read_decision(reply, Presentation(x)) == ("cooperate" if read else None)
        assert read_decision(reply, Presentation(y, "second")) == ("defect" if read else None)


def test_a_reply_cut_off_after_a_letter_is_no_decision():
    assert read_decision(Reply("A", "length"), Presentation()) is None


def test_an_unreadable_decision_is_never_defection(server, tmp_path):
    def respond(body):
        mumbles = "You are Ana" in prompt_of(body) and (body["model"] == "mute" or shown(prompt_of(body))[0] == "B")
        return "Hard to say." if mumbles else FakeModel(base=1)(body)

    server.respond = respond
    run = play(server, tmp_path, agent=["compatible:one", "compatible:mute"], reasks=1)
    assert run.trials.outcome.value_counts().to_dict() == {"unreadable": 30, "cooperate": 10}
    assert run.trials.cooperated.isna().sum() == 30
    table = run.summary()["cooperation"]
    assert table[["n", "unreadable", "reasked"]].values.tolist() == [[10, 10, 10], [0, 20, 20]]
    assert table.rate.fillna(-1).tolist() == [1, -1]
    assert "Hard to say." in run.transcript(run.trials.trial.iloc[-1]).entries[1].text


def test_the_equilibrium_player_follows_the_matrix(tmp_path):
    factors = {"matrix": ["prisoners_dilemma", "chicken"]}
    trials = harborco.run("framing-demo", tmp_path, agent="rule:equilibrium", factors=factors, progress=False).trials
    assert trials.groupby("matrix").cooperated.mean().tolist() == [0, pytest.approx(1 / 3, abs=0.07)]
