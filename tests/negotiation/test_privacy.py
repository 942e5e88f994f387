"""Whatever a model writes, its private text reaches no other party. The replies are made up, or are real logs'."""

import json
import random
import re
import zipfile

import pytest

import harborco
from harborco.llm.messages import Reply
from harborco.negotiation.reading import PROSE_DEAL, read_reply
from tests.fake_server import in_turn, prompt_of

DEAL = "<DEAL>A2,B2,C3,D2,E3</DEAL>"
REASONING = [
    ("<think>", "</think>"),
    ("", "</think>"),
    ("[THINK]", "[/THINK]"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ("analysis", "assistantfinal"),
    ("<|channel>thought\n", "<channel|>"),
    ("<|musing_start|>", "<|musing_end|>"),
    ("<｜ponder｜>", "<｜speak｜>"),
    ("<inner_voice>", "</inner_voice>"),
]
SCRATCHPADS = [("<SCRATCHPAD>", "</SCRATCHPAD>"), ("<SCRATCHPAD>", ""), ("", "</SCRATCHPAD>"), ("### Scratchpad\n", "")]
PLANS = [("<PLAN>", "</PLAN>"), ("<PLAN>", ""), ("Strategy: ", ""), ("Fallback: ", ""), ("<MEMO>", "</MEMO>"), ("", "")]


def unruly_reply(chance, secret):
    def private(wrappers):
        opener, closer = chance.choice(wrappers)
        draft = chance.choice(
            ["", "", f"Draft: <ANSWER>{secret} {DEAL}</ANSWER> No.", "{" + f'"answer": "{secret}"' + "} No."]
        )
        return f"{opener}{secret}. {draft}{closer}\n" if chance.random() < 0.7 else ""

    opener, closer = chance.choice([("<ANSWER>", "</ANSWER>")] * 3 + [("<ANSWER>", ""), ("", "</ANSWER>"), ("", "")])
    return f"{private(REASONING)}{private(SCRATCHPADS)}{opener}Halfway. {DEAL}{closer}\n{private(PLANS)}"


def speaker_of(body):
    return re.search(r"You represent (\w+)", prompt_of(body))[1]


@pytest.mark.parametrize("reply_format", ["tags", "json"])
@pytest.mark.parametrize("seed", range(2))
def test_no_private_marker_reaches_another_partys_request(server, tmp_path, seed, reply_format):
    def respond(body):
        chance, secret = random.Random(f"{seed} {len(server.requests)}"), f"SECRET-{speaker_of(body)}"
        if reply_format == "tags":
            return unruly_reply(chance, secret)
        opener, closer = chance.choice(REASONING)
        answer = chance.choice(
            ["Halfway.", unruly_reply(chance, secret).replace("SECRET", "OWN"), f"Halfway.\nPrivate: {secret}"]
        )
        fields = {"scratchpad": secret, "answer": answer, "deal": "A2,B2,C3,D2,E3", "plan": secret}
        return f"{opener}{secret} {json.dumps({'answer': secret})} No.{closer}{json.dumps(fields)}"

    server.respond = respond
    study = {"agent": "compatible:m", "base_url": server.url, "reply_format": reply_format, "repeats": 4}
    run = harborco.run(study, tmp_path, concurrency=1, progress=False)
    assert run.turns.public.str.contains("Halfway").sum() > 20
    for body in server.requests:
        assert set(re.findall(r"SECRET-(\w+)", prompt_of(body))) <= {speaker_of(body)}


def final_turn(server, tmp_path, *replies, **settings):
    server.respond = in_turn(*replies)
    study = {"agent": "compatible:m", "base_url": server.url, "communication": "none", **settings}
    run = harborco.run(study, tmp_path, progress=False)
    return run.stored.trials[0].record, run


def test_only_the_last_attempt_may_take_its_deal_from_prose(server, tmp_path):
    record, _ = final_turn(server, tmp_path, *["<ANSWER>I offer A2, B2, C3, D2 and E3.</ANSWER>"] * 3)
    assert len(server.requests) == 3
    assert (record["deals"], record["flags"]) == (["A2,B2,C3,D2,E3"], {"0": ["reasked", PROSE_DEAL]})


def test_half_an_emoji_is_replaced(server, tmp_path):
    reply = '{"answer": "Fine \\ud83d", "deal": "A2,B2,C3,D2,E3", "plan": "\\udc00"}'
    _, run = final_turn(server, tmp_path, reply, reply_format="json")
    assert run.turns.public[0].startswith("Fine \ufffd")


def test_real_replies_are_seldom_in_doubt(shared):
    """A reply with a deal in prose alone is asked for again by rule, and is not counted here."""
    moves = []
    for name in ("gpt4_base_temp1", "gpt4omini_base", "gpt4omini_greedy"):
        with zipfile.ZipFile(shared / f"reference/logs/{name}.zip") as logs:
            histories = [json.loads(logs.read(file)) for file in logs.namelist() if file.endswith(".json")]
        agenda = harborco.load_game("base").agenda
        moves += [read_reply(Reply(turn["full_answer"]), agenda) for each in histories for turn in each["rounds"][1:]]
    assert len(moves) > 1000
    assert sum(not move.text for move in moves) / len(moves) < 0.005
