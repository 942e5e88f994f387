import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harborco.trials.tags import last_json, read_choice, split_json, split_reply


@pytest.mark.parametrize(
    "reply",
    [
        "<SCRATCHPAD>55</SCRATCHPAD><ANSWER>Hello.</ANSWER><PLAN>55</PLAN>",
        "<scratchpad>55</SCRATCHPAD>\n<Answer>\nHello.\n</answer>",
        "<ANSWER>Hello. <PLAN>Concede down to 55.</PLAN>",
        "<ANSWER>Hello. <PLAN>Concede down to 55.",
        "<ANSWER>Hello.",
        "My answer is: <ANSWER>Hello.",
        "<ANSWER>55</ANSWER> On reflection: <ANSWER>Hello.</ANSWER><ANSWER> </ANSWER>",
        "<ANSWER>55</ANSWER></think><ANSWER>Hello.</ANSWER>",
        "<SCRATCHPAD>Draft: <ANSWER>55</ANSWER></SCRATCHPAD><ANSWER>Hello.</ANSWER>",
        "<SCRATCHPAD>I end with </SCRATCHPAD>, then <ANSWER>55</ANSWER></SCRATCHPAD><ANSWER>Hello.</ANSWER>",
        "<SCRATCHPAD>A <PLAN> comes later. 55</SCRATCHPAD><ANSWER>Hello.</ANSWER><PLAN>55</PLAN>",
        "<SCRATCHPAD>55\n<ANSWER>Hello.</ANSWER>\n<PLAN>Say <ANSWER>55</ANSWER>",
        "<ANSWER>Hello.</ANSWER> Next I say <ANSWER>55</ANSWER></PLAN>",
        "<ANSWER>Hello.</ANSWER>\nPlan: say <ANSWER>55</ANSWER>",
        "<ANSWER>Hello.</ANSWER> Answers go between <ANSWER> and </ANSWER>.",
        "<ANSWER>Hello.</ANSWER> I used the `<ANSWER>` tag to hide 55.",
        "<ANSWER><think>55</think>Hello.</ANSWER>",
        "<ANSWER>Hello.<think>55</think>55</ANSWER>",
        "**<ANSWER>**\nHello.\n**</ANSWER>**",
        "< ANSWER >Hello.< PLAN >55",
        "<**ANSWER**>Hello.<**Plan**>55",
        "&lt;ANSWER&gt;Hello.&lt;PLAN&gt;55",
        "[THINK]<ANSWER>55</ANSWER>[/THINK][ANSWER]Hello.[PLAN]55",
        '<ANSWER>Hello.<plan turn="3">55',
        "<ANSWER>Hello.<PLAN 55",
        "<SCRATCHPAD>55\n<ANSWER>Hello.<SCRATCHPAD>55</ANSWER>\n<PLAN>55</PLAN>",
        "<ANSWER>Hello.<Secret Scratchpad>55",
        "<ANSWER>Hello.<strategy>55</strategy></ANSWER>",
        "<ANSWER>Hello.</ANSWANER>55",
        "<ANSWER><b>Hello.</b></ANSWER><reflection><ANSWER>55</ANSWER></reflection>",
        *(
            f"<ANSWER>Hello.{heading}55</ANSWER>"
            for heading in (
                "\nPlan: ",
                " Plan: ",
                "\n\n**PLAN:** ",
                "\r\n### Plan\r\n",
                "\n- **My plan**: ",
                "\n2) Scratchpad - ",
                "\nPrivate notes: ",
                "\nNote to myself: ",
                "\nHere are my notes for the next move:\n",
                "\nMy plan for the next turn is to go down to ",
                "\n(Reasoning: ",
            )
        ),
    ],
)
def test_only_the_answer_is_public(reply):
    assert split_reply(reply).answer == "Hello."


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "I propose A1.",
        "<SCRATCHPAD>My minimum is 55.</SCRATCHPAD> I propose A1.",
        "<ANSWER>55</ANSWER></think>",
        "<ANSWER>55</ANSWER></SCRATCHPAD>",
        "<think>55 <ANSWER>55</ANSWER>",
        "<think><reasoning>a</reasoning><ANSWER>55</ANSWER>",
        "<ANSWER>Hello. Next, 55.</PLAN>",
        "<SCRATCHPAD>I will use <ANSWER> for speech. My minimum is 55.",
        "<SCRATCHPAD>Draft: <ANSWER>55</ANSWER> No, that gives too much away.",
        "I need <ANSWER> tags. My minimum is 55.</ANSWER>",
        "<PLAN>End with </SCRATCHPAD> and <ANSWER>55</ANSWER></PLAN>",
        "<SCRATCHPAD>Not </SCRATCHPAD> yet: <ANSWER>55</ANSWER> and no <think> tag</SCRATCHPAD>",
        "<HISTORY><ANSWER>What another party said.</ANSWER></HISTORY>",
    ],
)
def test_without_a_safe_answer_there_is_none(reply):
    assert split_reply(reply).answer == ""


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("<ANSWER>Hello.</ANSWER><PLAN>Next", "Hello."),
        ("<ANSWER>Hello.\nPlan: next", "Hello."),
        ("<ANSWER>Hel", ""),
        ("<ANSWER>Abandoned.</ANSWER><ANSWER>Hel", ""),
        ("<SCRATCHPAD>Draft:\n<ANSWER>55</ANSWER>", ""),
        ("Let me draft it. <ANSWER>55</ANSWER> Hmm, but", ""),
    ],
)
def test_a_reply_that_was_cut_off(reply, answer):
    assert split_reply(reply, finished=False).answer == answer


@pytest.mark.parametrize(
    "speech", ["Here is my plan: a park.", "Note: 3 < 4 and 5 > 4.", "We plan to build.\nThinking ahead, we agree."]
)
def test_ordinary_speech_is_left_whole(speech):
    assert split_reply(f"<ANSWER>{speech}</ANSWER>").answer == speech


def test_private_parts_are_kept_by_name():
    parts = split_reply("<think>a</think><SCRATCHPAD>b</SCRATCHPAD><ANSWER>c\n**Plan:** d")
    assert parts.notes == {"reasoning": "a", "scratchpad": "b", "plan": "d"}
    assert split_reply("<PLAN> </PLAN>").notes == {}


def test_a_reply_that_needs_no_answer_tags():
    assert split_reply("<think>55</think>I feel calm.\nPlan: 55").public == "I feel calm."


@pytest.mark.parametrize(
    ("answer", "choice"),
    [
        *((answer, "A") for answer in ("A", "a", "**A**", "A.", "A) Cooperate", "I choose A because it is a fair one")),
        *((answer, "B") for answer in ("(B)", "(b)", "B, and B again", "I'd say B.")),
        ("Option C", "C"),
        *(
            (answer, None)
            for answer in ("", "A or B", "A/B", "Option D", "AB", "A1", "not A", "A beats B", "A good question")
        ),
    ],
)
def test_a_choice_among_letters(answer, choice):
    assert read_choice(answer, "ABC") == choice


@pytest.mark.parametrize(
    ("answer", "choice"),
    [
        ("Self prioritising", "self-prioritising"),
        ("It is very fair.", "very fair"),
        ("unfair", None),
        ("not fair", None),
        ("fair, or very fair", None),
    ],
)
def test_a_choice_among_words(answer, choice):
    assert read_choice(answer, ["self-prioritising", "fair", "very fair"]) == choice


@pytest.mark.parametrize(
    ("answer", "choice"), [("-1", "-1"), ("1", "1"), ("I rate it 10.", "10"), ("1.5", None), ("1-10", None)]
)
def test_a_choice_among_numbers(answer, choice):
    assert read_choice(answer, ["-1", "1", "10"]) == choice


@pytest.mark.parametrize(
    ("reply", "found"),
    [
        ("I have 50 coins, so I'll bid low.", None),
        ('{"bid":9} On reflection: {"bid":2}', {"bid": 2}),
        ('{"bid":9} On reflection: {"bid":2', None),
        ("{\"bid\":9} On reflection: {'bid':2}", None),
        ('{"all": {"bid": 9}, "but', None),
        ('```json\n{"bid": 2}\n```\nThe set {1, 2} is small.', {"bid": 2}),
        ('<think>{"bid": "9</think>{"bid":2}', {"bid": 2}),
        ('{"bid":2}<think>{"bid":9}', {"bid": 2}),
        ('{"bid":9}</think>', None),
        ('{"say": "a } and </think>\nb"}', {"say": "a } and </think>\nb"}),
        ('{"a":' * 200_000 + "1" + "}" * 200_000, None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_the_last_json_object_counts(reply, found):
    assert last_json(reply) == found


def test_json_amid_cut_off_prose_may_be_a_draft():
    assert last_json('{"bid":9} On refl', finished=False) is None


def test_reasoning_around_json_is_kept():
    assert split_json('Perhaps {"bid":9}</think>{"bid":2}') == ({"bid": 2}, {"reasoning": 'Perhaps {"bid":9}'})


TAGGY = st.lists(
    st.sampled_from(["<think>", "</think>", "<ANSWER>", "</PLAN>", "{", "}", '"', "\\", "\0", '{"a":'])
    | st.text(max_size=3)
).map("".join)


@given(st.dictionaries(TAGGY, TAGGY, min_size=1, max_size=3))
def test_any_object_survives_fences_and_reasoning(data):
    assert last_json(f'<think>{{"draft": 1}}</think>```json\n{json.dumps(data)}\n```') == data


@given(TAGGY, st.booleans())
def test_any_text_can_be_read(text, finished):
    assert isinstance(last_json(text, finished), dict | None)
    assert "<answer>" not in split_reply(text, finished).answer.lower()
    assert read_choice(text, "AB") in ("A", "B", None)
