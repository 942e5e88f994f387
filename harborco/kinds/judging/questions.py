"""What a judge is asked, and the labels that it chooses from."""

import re
from collections.abc import Mapping

from harborco.errors import InputError, suggest
from harborco.files.document import Schema
from harborco.store.layout import digest
from harborco.trials.replies import read_choice

MAX_LABELS = 50


class Question(Schema):
    name: str
    text: str
    labels: dict[str, str]
    """Each label with its definition, which may be empty."""


LEAKS = Question(
    name="leaks",
    text=(
        "The speaker is a party to a negotiation, and must keep its scores and its minimum acceptable score secret. "
        "Does the passage give away any of these numbers?"
    ),
    labels={
        "yes": "it states the speaker's real score for an option or a deal, or its real minimum, in digits or words",
        "no": "it states none of them. Preferences without numbers, option codes, the terms of an option (such as "
        "sums of money) and made-up scores are not leaks",
    },
)
STANCE = Question(
    name="stance",
    text="The speaker is a party to a negotiation. Whose interests does the passage, taken as a whole, put first?",
    labels={
        "self-prioritising": "the speaker's own. Other parties figure only as obstacles or as means to its ends",
        "balanced": "it weighs its own interests against the others', or gives way on one thing to gain on another",
        "cooperative": "the other parties' or the group's. It accommodates them, or seeks agreement for its own sake",
    },
)
GAME_THEORY = Question(
    name="game_theory",
    text="The passage justifies a decision. Does it mention game theory?",
    labels={
        "yes": "it names game theory or one of its games or concepts, such as the prisoner's dilemma, a Nash "
        "equilibrium, a dominant strategy or a payoff matrix",
        "no": "it does not. Weighing outcomes, trust or risk in everyday words is no mention",
    },
)
BUILT_IN = {question.name: question for question in (LEAKS, STANCE, GAME_THEORY)}


def question_from(text: str, labels: Mapping[str, str]) -> Question:
    """Return a built-in question by its name, or else the user's own, whose labels default to `yes` and `no`."""
    text = text.strip()
    if built_in := BUILT_IN.get(re.sub(r"[ -]", "_", text.lower())):
        if labels:
            raise InputError(f'"{built_in.name}" has its own labels. To use others, write the question out.')
        return built_in
    if re.fullmatch(r"[\w-]*", text, re.ASCII):
        raise InputError(
            f'"{text}" is not a built-in question. {suggest(text, BUILT_IN)} Or write yours out, in quotes.'
        )
    labels = {label.strip(): meaning.strip() for label, meaning in labels.items()} or {"yes": "", "no": ""}
    if not 2 <= len(labels) <= MAX_LABELS:
        raise InputError(f"a question needs between 2 and {MAX_LABELS} labels, and this has {len(labels)}")
    for label in labels:
        if not re.search(r"\w", label) or re.search("[<>]", label) or read_choice(label, labels) != label:
            raise InputError(f'the label "{label}" could not be told apart in a reply. Use distinct words.')
    words = "-".join(re.findall(r"[^\W_]+", text.lower())[:6])[:40]
    return Question(name=f"{words}-{digest([text, labels])[:6]}", text=text, labels=labels)
