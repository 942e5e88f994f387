"""Made-up replies for the fake server that play every protocol. Each depends on its prompt alone."""

import hashlib
import json
import random
import re

from tests.fake_server import default_reply, prompt_of


def speaker_of(body):
    found = re.search(r"You represent (.*)\.", prompt_of(body))
    return found[1] if found else "Mediator"


def recipients_in(body):
    found = re.search(r"You can write to: (.*)\.", prompt_of(body))
    return found[1].split("; ") if found else []


def negotiator(body):
    """It accepts three votes in four and most offers, and writes to somebody whenever it may."""
    prompt = prompt_of(body)
    chance = random.Random(hashlib.sha256(prompt.encode()).digest())
    act = None
    if "## Your vote" in prompt:
        act = chance.choices(["accept", "reject"], [3, 1])[0]
    elif "You may accept or reject" in prompt:
        act = chance.choices(["accept", "reject", "walk_away", None], [14, 1, 0.5, 3])[0]
    reply = default_reply(body)
    if "response_format" in body:
        fields, chosen = json.loads(reply), {"vote": act, "move": {"act": act}}
        return json.dumps(fields | {name: value for name, value in chosen.items() if name in fields and act})
    if "## Your vote" in prompt:
        return f"<ANSWER>{act}</ANSWER>"
    if act:
        reply = re.sub("<DEAL>.*</DEAL>", f"<DEAL>{act}</DEAL>", reply)
    for recipient in chance.sample(recipients_in(body), min(1, len(recipients_in(body)))):
        reply += f'\n<MESSAGE to="{recipient}">Word {chance.randrange(10**6)}.</MESSAGE>'
    return reply
