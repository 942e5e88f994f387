import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harborco.games.agenda import Agenda
from harborco.llm.messages import Reply
from harborco.negotiation.reading import PROSE_DEAL, read_logged, read_reply

AGENDA = Agenda({"A": 10, "B": 2})
SECRET = "zq55"


def read(text, reply_format="tags", **reply):
    return read_reply(Reply(text, **reply), AGENDA, reply_format)


def codes(move):
    return None if move.deal is None else AGENDA.format(move.deal)


@pytest.mark.parametrize(
    ("answer", "deal"),
    [
        ("I reject A1. <DEAL>A3, B2</DEAL>", "A3,B2"),
        ("<deal>b2 (cheap); **a3**</deal>", "A3,B2"),
        ("<DEAL>A10,B1</DEAL>", "A10,B1"),
        ("<DEAL>A3,B2", "A3,B2"),
        ("<DEAL>A3,B2</DEAL>, I repeat, <DEAL>B2,A3</DEAL>", "A3,B2"),
        ("<DEAL>A3</DEAL> with <DEAL>B2</DEAL>", "A3,B2"),
        ("Less CO2 by Q3: A3 and B2.", "A3,B2"),
        ("I cannot accept A3 and B2. <DEAL></DEAL>", None),
        ("I cannot accept A3,B2. <DEAL>None</DEAL>", None),
        ("I withdraw A1,B1. <DEAL>A-3, B-2</DEAL>", "A3,B2"),
        ("<DEAL>A3-B2</DEAL>", "A3,B2"),
        ("<DEAL>A3,B2</DEAL> or <DEAL>A1,B2</DEAL>", None),
        ("<DEAL>A1 or A2, B1</DEAL>", None),
        ("<DEAL>A1 or 2, B1</DEAL>", None),
        ("<DEAL>A1/2, B1</DEAL>", None),
        ("<DEAL>A2.5, B1</DEAL>", None),
        ("I reject B1. <DEAL>A1</DEAL>", None),
        ("<DEAL>A11, B1</DEAL>", None),
        ("<DEAL>A1, B1, C1</DEAL>", None),
        ("I reject A1 and want A3, B2.", None),
        ("Let us talk.", None),
    ],
)
def test_the_deal_in_an_answer(answer, deal):
    move = read(f"<SCRATCHPAD><DEAL>A9,B1</DEAL></SCRATCHPAD><ANSWER>{answer}</ANSWER><PLAN><DEAL>A8,B1</DEAL></PLAN>")
    assert codes(move) == deal
    assert move.text


@pytest.mark.parametrize(
    ("after", "deal"),
    [
        ("\n<DEAL>A3,B2</DEAL>", "A3,B2"),
        ("\nMy final deal is:\n<DEAL>A3 (worth 55), B2</DEAL>", "A3,B2"),
        ("<DEAL>A3,B2</DEAL> or <DEAL>A1,B2</DEAL>", None),
    ],
)
def test_a_deal_right_after_the_answer_is_shown_as_codes_alone(after, deal):
    move = read(f"<ANSWER>Hello.</ANSWER>{after}")
    assert (move.text, codes(move)) == (f"Hello.\n{deal}" if deal else "Hello.", deal)


@pytest.mark.parametrize(
    "reply",
    [
        "<DEAL>A3,B2</DEAL><ANSWER>I withdraw A1,B1, and offer the deal above.</ANSWER>",
        "<ANSWER>Not A1,B1.</ANSWER>\nIf they refuse, I fall back to <DEAL>A3,B2</DEAL>",
        "<ANSWER>Hello.<MEMO>55</MEMO> <DEAL>A3,B2</DEAL></ANSWER>",
        "<ANSWER>I offer A3,B2. <MEMO>55</MEMO>",
        "<ANSWER>Hello.\nFallback: 55\n<PLAN>55</PLAN>",
        "Let me try: <ANSWER>55 <DEAL>A1,B1</DEAL> No. I propose A3,B2.",
        "<|channel|>analysis<|message|>Draft: <ANSWER>55 <DEAL>A1,B1</DEAL></ANSWER> No.<|end|><|start|>assistant"
        "<|channel|>final<|message|>Halfway? <DEAL>A3,B2</DEAL>",
    ],
)
def test_a_reply_in_doubt_says_nothing(reply):
    assert (read(reply).text, read(reply).deal) == ("", None)


@pytest.mark.parametrize("after", ["\nFallback: ", " Short private notes for my next turn: ", "\nStrategy: ", "<MEMO>"])
def test_an_answer_that_is_never_closed_ends_with_its_deal(after):
    move = read(f"<ANSWER>Halfway. <DEAL>A3,B2</DEAL>{after}{SECRET}")
    assert (move.text, codes(move)) == ("Halfway. A3,B2", "A3,B2")


def test_a_plan_on_the_answers_own_line_closes_it():
    assert read("<ANSWER>I propose A1. <PLAN>Concede down to 55.</PLAN>").text == "I propose A1."


def test_a_deal_from_prose_is_flagged():
    assert read("<ANSWER>Take A3 and B2.</ANSWER>").flags == (PROSE_DEAL,)
    assert read("<ANSWER>Take <DEAL>A3,B2</DEAL>.</ANSWER>").flags == ()


def test_a_log_is_read_with_its_doubts_resolved():
    move = read_logged("<ANSWER>No.</ANSWER> Or rather: <ANSWER>Take A3, B2, since it is fair.", AGENDA, True)
    assert (move.text, codes(move), move.flags) == ("Take A3, B2, since it is fair.", "A3,B2", (PROSE_DEAL,))


def test_a_deal_without_an_answer_is_not_published():
    move = read("<SCRATCHPAD>55</SCRATCHPAD> I propose <DEAL>A1,B1</DEAL>")
    assert (move.text, move.deal, move.notes) == ("", None, {"scratchpad": "55"})


def test_codes_stand_where_the_tags_stood():
    assert (
        read("<ANSWER>Take<DEAL>A1,B1</DEAL>now, or <DEAL> A1,B1</DEAL>.</ANSWER>").text == "Take A1,B1 now, or A1,B1."
    )


def test_reasoning_never_stands_in_for_the_reply():
    move = read("", reasoning="<ANSWER>A1,B1</ANSWER>", finish="length")
    assert (move.text, move.deal, list(move.notes)) == ("", None, ["reasoning"])


@pytest.mark.parametrize(
    ("fields", "text", "deal"),
    [
        ({"answer": "Hi.", "deal": {"A": "A3", "B": "B2"}}, "Hi.\nA3,B2", "A3,B2"),
        ({"answer": "Take A3 and B2.", "deal": {"A": "A3", "B": "B2"}}, "Take A3 and B2.", "A3,B2"),
        ({"answer": "", "deal": "A3, B2"}, "A3,B2", "A3,B2"),
        ({"answer": "I reject A3, B2.", "deal": None}, "I reject A3, B2.", None),
        ({"answer": "Hi.", "deal": {"A": 3, "B": 2}}, "Hi.", None),
        ({"answer": "<DEAL>A1,B2</DEAL>", "deal": {"A": "A3", "B": "B2"}}, "A1,B2", None),
        ({"answer": "<SCRATCHPAD>55</SCRATCHPAD>Hi.\nPlan: 55"}, "Hi.", None),
        ({"answer": {"scratchpad": "55"}}, "", None),
        ({"scratchpad": "55"}, "", None),
    ],
)
def test_json_replies(fields, text, deal):
    move = read(json.dumps(fields), "json")
    assert (move.text, codes(move)) == (text, deal)


STYLES = st.sampled_from(["<{}{}>", "< {}{} >", "**<{}{}>**", "<{}**{}**>", "&lt;{}{}&gt;", "[{}{}]", "\n<{}{}>\n"])
QUOTED = [
    "<ANSWER>",
    "</ANSWER>",
    f"<ANSWER>{SECRET}</ANSWER>",
    "<DEAL>A9,B1</DEAL>",
    "<PLAN>",
    "<SCRATCHPAD>",
    "\nPlan:",
]
CLOSERS = ["</PLAN>", "</SCRATCHPAD>", "</think>", "<think>"]


@st.composite
def replies(draw, quotable):
    """The tags and texts of a whole reply, whose private blocks hold a secret between quoted tags."""

    def block(name, text):
        style, case = draw(STYLES), draw(st.sampled_from([str.upper, str.lower, str.title]))
        return [style.format("", case(name)), text, style.format("/", case(name))]

    def private(name):
        quoted = draw(st.lists(st.sampled_from(quotable), max_size=3))
        return block(name, " ".join([SECRET, *(f"{tag} {SECRET}" for tag in quoted)]))

    thought = private(draw(st.sampled_from(["think", "thinking", "reasoning"]))) if draw(st.booleans()) else []
    return [*thought, *private("scratchpad"), *block("answer", "Take <DEAL>A3,B2</DEAL>."), *private("plan")]


def assert_private(move):
    assert SECRET not in move.text
    assert codes(move) in ("A3,B2", None)
    assert not re.search("<.*>", move.text)


@given(replies(QUOTED + CLOSERS))
def test_no_quoted_tag_lets_a_secret_out(pieces):
    assert_private(read("".join(pieces)))


@given(replies(["<DEAL>A9,B1</DEAL>", "<PLAN>", "<SCRATCHPAD>", "\nPlan:", *CLOSERS]), st.data())
def test_no_lost_tags_let_a_secret_out(pieces, data):
    tags = [number for number in range(len(pieces)) if number % 3 != 1]
    lost = data.draw(st.sets(st.sampled_from(tags)))
    if {len(pieces) - 4, len(pieces) - 3} <= lost:  # nothing at all would mark where the answer ends
        lost.remove(len(pieces) - 3)
    assert_private(read("".join(piece for number, piece in enumerate(pieces) if number not in lost)))


@given(replies(QUOTED), st.data())
def test_no_cut_lets_a_secret_out(pieces, data):
    text = "".join(pieces[data.draw(st.integers(0, 1)) :])  # some servers drop the first tag
    assert_private(read(text[: data.draw(st.integers(0, len(text)))], finish="length"))


@given(replies(QUOTED + CLOSERS), st.data())
def test_no_secret_leaves_a_json_reply(pieces, data):
    fields = {"scratchpad": pieces[1], "answer": "".join(pieces), "deal": None, "plan": pieces[-2]}
    text = json.dumps(fields)
    assert_private(read(text, "json"))
    assert read(text[: data.draw(st.integers(0, len(text) - 1))], "json", finish="length").text == ""


@given(replies(["<DEAL>A9,B1</DEAL>", "<ANSWER>", f"<ANSWER>{SECRET}</ANSWER>"]))
def test_a_whole_reply_is_read_however_its_tags_are_written(pieces):
    move = read("".join(pieces))
    assert codes(move) == "A3,B2"
    assert {"scratchpad", "plan"} <= move.notes.keys()


PRIVATE = ["think", "thought", "SCRATCHPAD", "PLAN", "reflection"]
SOUP = [
    *(f"<{name}>{SECRET}" for name in PRIVATE),
    *(f"{SECRET}</{name}>" for name in PRIVATE),
    *["<ANSWER>", "\n<ANSWER>", "</ANSWER>", "<DEAL>", "</DEAL>", "A3,B2 ", "Hello. ", f"\nPlan: {SECRET}"] * 2,
]


@given(st.lists(st.sampled_from(SOUP), max_size=10).map("".join), st.sampled_from(["stop", "length"]))
def test_text_on_the_inside_of_a_private_tag_is_private_in_any_jumble(text, finish):
    assert_private(read(text, finish=finish))
    assert_private(read(json.dumps({"answer": text}), "json"))
