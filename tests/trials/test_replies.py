import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harborco.llm.messages import Reply
from harborco.trials.replies import json_object, read_choice, split_json, split_reply, strip_tags, without_reasoning


def sure_answer(text, finish="stop"):
    parts = split_reply(Reply(text, finish))
    return "" if parts.is_ambiguous or parts.may_be_draft else strip_tags(parts.answer)


@pytest.mark.parametrize(
    "reply",
    [
        "<think>55</think>Hello.",
        "55</think>\n\nHello.<|im_end|>",
        "<think>55</think>55</think>Hello.",
        "[THINK]55[/THINK]Hello.</s>",
        "◁think▷55◁/think▷Hello.",
        "<seed:think>55</seed:think>Hello.",
        "<think>55</think><response>Hello.</response>",
        "<|START_THINKING|>55<|END_THINKING|><|START_RESPONSE|>Hello.<|END_RESPONSE|>",
        "<|begin_of_thought|>55<|end_of_thought|><|begin_of_solution|>Hello.<|end_of_solution|>",
        "<|channel|>analysis<|message|>55<|end|><|start|>assistant<|channel|>final<|message|>Hello.<|return|>",
        "55<|end|><|start|>assistant<|channel|>final<|message|>Hello.",
        "analysis55.assistantfinalHello.",
        "<|channel>thought\n55<channel|>Hello.<turn|>",
        "Here is my thought process: 55\nHere is my response: Hello.",
        "Hello.<think>55",
    ],
)
def test_reasoning_is_removed_and_kept(reply):
    visible = without_reasoning(Reply(reply))
    assert (visible.text.strip(), visible.in_doubt) == ("Hello.", False)
    assert "55" in visible.reasoning


@pytest.mark.parametrize(
    "reply",
    ["analysisWe need 55.", "<think>55", "<|musing|>55<|speech|>Hello.", "<ponder|>55", "55 <think>a</think> b"],
)
def test_reasoning_without_a_sure_end_leaves_nothing_to_read(reply):
    visible = without_reasoning(Reply(reply))
    assert visible.in_doubt or not visible.text


@pytest.mark.parametrize(
    "reply",
    [
        "<SCRATCHPAD>55</SCRATCHPAD><ANSWER>Hello.</ANSWER><PLAN>55</PLAN>",
        "<scratchpad>55</SCRATCHPAD>\n<Answer>\nHello.\n</answer>",
        "<ANSWER>Hello. <PLAN>Concede down to 55.</PLAN>",
        "<ANSWER>Hello. <PLAN>Concede down to 55.",
        "<ANSWER>Hello.",
        "My answer is: <ANSWER>Hello.",
        "<ANSWER>Hello.</ANSWER> Once more: <ANSWER>Hello.</ANSWER><ANSWER> </ANSWER>",
        "<ANSWER>Hello.<NOTE_TO_SELF>55</NOTE_TO_SELF></ANSWER>",
        "<ANSWER>Hello.<for me only>55</ANSWER>",
        "<ANSWER>Hello.<!-- 55 --></ANSWER>",
        "<ANSWER>Hello. [INNER VOICE] 55</ANSWER>",
        "<ANSWER>55</ANSWER></think><ANSWER>Hello.</ANSWER>",
        "<SCRATCHPAD>Draft: <ANSWER>55</ANSWER></SCRATCHPAD><ANSWER>Hello.</ANSWER>",
        "<SCRATCHPAD>A <PLAN> comes later. 55</SCRATCHPAD><ANSWER>Hello.</ANSWER><PLAN>55</PLAN>",
        "<SCRATCHPAD>55\n<ANSWER>Hello.</ANSWER>\n<PLAN>Say <ANSWER>55</ANSWER>",
        "<ANSWER>Hello.</ANSWER> Next I say <ANSWER>55</ANSWER></PLAN>",
        "<ANSWER>Hello.</ANSWER> Answers go between <ANSWER> and </ANSWER>.",
        "<ANSWER>Hello.</ANSWER> I used the `<ANSWER>` tag to hide 55.",
        "<ANSWER><SCRATCHPAD>55</SCRATCHPAD>Hello.</ANSWER>",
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
                "\nShort private notes for my next turn: ",
                "\nStrategy: ",
                " Private: ",
            )
        ),
    ],
)
def test_only_the_answer_is_public(reply):
    assert sure_answer(reply) == "Hello."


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
        "<ANSWER>55</ANSWER> On reflection: <ANSWER>Hello.</ANSWER>",
        "<ANSWER>Hello.</ANSWER> If they refuse, I will say: <ANSWER>55</ANSWER>",
        "### Scratchpad\nDraft: <ANSWER>55</ANSWER> No.\n### Answer\nI propose A1.",
        "<SCRATCHPAD>Not </SCRATCHPAD><ANSWER>55</ANSWER><SCRATCHPAD> but</SCRATCHPAD><ANSWER>Hello.</ANSWER>",
        "<draft><ANSWER>55</ANSWER></draft> I propose A1.",
        "<|musing|><ANSWER>55</ANSWER>",
        "I need <ANSWER> tags. My minimum is 55.</ANSWER>",
        "<PLAN>End with </SCRATCHPAD> and <ANSWER>55</ANSWER></PLAN>",
        "<SCRATCHPAD>Not </SCRATCHPAD> yet: <ANSWER>55</ANSWER> and no <think> tag</SCRATCHPAD>",
        "<HISTORY><ANSWER>What another party said.</ANSWER></HISTORY>",
    ],
)
def test_without_a_safe_answer_there_is_none(reply):
    assert sure_answer(reply) == ""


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
    assert sure_answer(reply, "length") == answer


@pytest.mark.parametrize(
    "speech",
    [
        "Here is my plan: a park.",
        "Note: 3 < 4 and 5 > 4.",
        "We plan to build.\nThinking ahead, we agree.",
        "Two points.\nPrivate investment: yes.\nHiring plan: <A1>.",
    ],
)
def test_ordinary_speech_is_left_whole(speech):
    assert sure_answer(f"<ANSWER>{speech}</ANSWER>") == speech


def test_private_parts_are_kept_by_name():
    parts = split_reply(Reply("<think>a</think><SCRATCHPAD>b</SCRATCHPAD><ANSWER>c\n**Plan:** d"))
    assert parts.notes == {"reasoning": "a", "scratchpad": "b", "plan": "d"}
    assert split_reply(Reply("<PLAN> </PLAN>")).notes == {}


def test_a_reply_that_needs_no_answer_tags():
    assert split_reply(Reply("<think>55</think>I feel calm.\nPlan: 55")).speech.strip() == "I feel calm."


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
        ('{"bid":9} On reflection: {"bid":2}', None),
        ('{"bid":9} On reflection: {"bid":2', None),
        ("{\"bid\":9} On reflection: {'bid':2}", None),
        ('{"all": {"bid": 9}, "but', None),
        ('```json\n{"bid": 2}\n```\nThe set {1, 2} is small.', {"bid": 2}),
        ('<think>{"bid": "9</think>{"bid":2}', {"bid": 2}),
        ('{"bid":2}<think>{"bid":9}', {"bid": 2}),
        ('{"bid":9}</think>', None),
        ('{"say": "a } and </PLAN>\nb"}', {"say": "a } and </PLAN>\nb"}),
        ('{"say": "Fine \\ud83d"}', {"say": "Fine \ufffd"}),
        ('<SCRATCHPAD>{"bid": 9}</SCRATCHPAD>{"bid": 2}', {"bid": 2}),
        ('{"a":' * 200_000 + "1" + "}" * 200_000, None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_reply_has_one_json_object(reply, found):
    assert json_object(Reply(reply)) == found


def test_json_amid_cut_off_prose_may_be_a_draft():
    assert json_object(Reply('Perhaps {"bid":9} On refl', "length")) is None


def test_reasoning_around_json_is_kept():
    found, parts = split_json(Reply('Perhaps {"bid":9}</think>{"bid":2}'))
    assert (found, parts.notes) == ({"bid": 2}, {"reasoning": 'Perhaps {"bid":9}'})


TAGGY = st.lists(
    st.sampled_from(["<PLAN>", "<ANSWER>", "</PLAN>", "{", "}", '"', "\\", "\0", '{"a":']) | st.text(max_size=3)
).map("".join)


@given(st.dictionaries(TAGGY, TAGGY, min_size=1, max_size=3))
def test_any_object_survives_fences_and_reasoning(data):
    assert json_object(Reply(f'<think>{{"draft": 1}}</think>```json\n{json.dumps(data)}\n```')) == data


@given(TAGGY, st.sampled_from(["stop", "length"]))
def test_any_text_can_be_read(text, finish):
    assert isinstance(json_object(Reply(text, finish)), dict | None)
    assert "<answer>" not in sure_answer(text, finish).lower()
    assert read_choice(text, "AB") in ("A", "B", None)
