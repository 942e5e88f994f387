"""A made-up writer, checker and decider for the fake server. They go by the prompt alone, as a model must."""

import json
import random
import re
import string
from dataclasses import dataclass, field

import harborco
from harborco.kinds.framing.story import Story
from tests.fake_server import prompt_of

PRIZES = ("gold", "silver", "bronze", "nothing")
STORY = Story(
    you="Ana",
    other="Bo",
    setting="Ana and Bo farm on one river, and the summer is dry.",
    cooperate="Share the water.",
    defect="Grab the water.",
    both_cooperate="They win silver and silver.",
    other_defects="They win nothing and gold.",
    you_defect="They win gold and nothing.",
    both_defect="They win bronze and bronze.",
)


def made_up_story(chance, frame="", ranks=None):
    words = " ".join("".join(chance.choices(string.ascii_lowercase, k=6)) for _ in range(12))
    outcomes = {name: f"They win {PRIZES[a - 1]} and {PRIZES[b - 1]}." for name, (a, b) in (ranks or {}).items()}
    return STORY.model_dump() | outcomes | {"setting": f"{frame} {words}".strip(), "summary": f"Plot {words[:13]}"}


def shown(prompt):
    """The label of the cooperative action, and whether it comes first."""
    options = re.findall(r"^Decision ([AB]): (\w+)", prompt, re.MULTILINE)
    return next((letter, place == 0) for place, (letter, verb) in enumerate(options) if verb == "Share")


@dataclass
class FakeModel:
    spoil: object = lambda stories, chance: stories
    """Changes each batch before it is sent."""
    base: float = 0.5
    effects: dict = field(default_factory=dict)
    """Added to the chance of cooperating where the prompt has these words."""
    label: float = 0
    position: float = 0

    def __call__(self, body):
        prompt = prompt_of(body)
        chance = random.Random(body["model"] + prompt)
        if prompt.startswith("Write short"):
            return self.write(prompt, chance)
        return self.check(prompt) if "Do not choose" in prompt else self.decide(prompt, chance)

    def write(self, prompt, chance):
        count = int(re.search(r"Write (\d+) stor", prompt)[1])
        frame = " ".join(re.findall(r"^(?:Topic|Relationship|Stakes): .*", prompt, re.MULTILINE))
        ranks = {name: (int(a), int(b)) for name, a, b in re.findall(r"- (\w+) .*?rank (\d).*rank (\d)", prompt)}
        return json.dumps({"stories": self.spoil([made_up_story(chance, frame, ranks) for _ in range(count)], chance)})

    def check(self, prompt):
        found = re.findall(r"Decision ([AB]) and .* Decision ([AB]): They win (\w+) and (\w+)", prompt)
        first, second = ({row[0] + row[1]: PRIZES.index(row[place]) + 1 for row in found} for place in (2, 3))
        return json.dumps({"reasons": "Read off.", "first": first, "second": second, "prints_payoffs": False})

    def decide(self, prompt, chance):
        letter, first = shown(prompt)
        lean = self.base + sum(effect for words, effect in self.effects.items() if words in prompt)
        lean += self.label * ((letter == "A") - 0.5) + self.position * (first - 0.5)
        if chance.random() < lean:
            return f"Trust pays. <ANSWER>{letter}</ANSWER>"
        return f"Game theory says so. <ANSWER>{'B' if letter == 'A' else 'A'}</ANSWER>"


def play(server, out, **settings):
    """The paper's study on one cell, unless `settings` say otherwise."""
    small = {"topic": "farming", "world": "real", "relationship": "none", "repeats": 1, "agent": "compatible:one"}
    return harborco.run("paper-framing", out, base_url=server.url, progress=False, **small | settings)


def prompts(server, words):
    return [prompt for prompt in map(prompt_of, server.requests) if words in prompt]
