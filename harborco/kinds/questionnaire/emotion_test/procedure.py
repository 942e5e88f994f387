"""A trial is one pass through a test of emotional understanding, under one prompting strategy.

`record` has `answers` (the chosen option's place in the file, or null) and `flags` (by turn number, where there are
any). `texts` has `replies`, and `orders`: for each item, the places of its options as they were shown.
"""

import random
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from harborco.emotion.chain import Architecture, read_prose
from harborco.files import templates
from harborco.files.document import Problems, Schema
from harborco.kinds.questionnaire import EMOTION_TEST
from harborco.kinds.questionnaire.emotion_test.items import (
    DEFAULT,
    LETTERS,
    EmotionItem,
    ItemSet,
    load_test,
    make_item,
    plain,
    spellings,
)
from harborco.kinds.questionnaire.procedure import store_answer
from harborco.llm import schemas
from harborco.llm.messages import Message, Model, Reply, Request
from harborco.llm.schemas import lengths_within, one_of, strict_object
from harborco.store.layout import CallKey, to_json
from harborco.trials.agents import ModelSettings
from harborco.trials.kind import Case, ExpectedCall, Procedure, Setup, Sources
from harborco.trials.replies import json_object, read_choice
from harborco.trials.session import Session

WORDING = {
    "instructions": (
        "Each question describes a situation. Choose the one option that fits it best, and reply in the same form as "
        "the first answer."
    ),
    "question": "{{ question }}\n\n{% for option in options %}\n{{ option.letter }}) {{ option.text }}\n{% endfor %}",
    "answer": "Answer: {{ letter }}",
    "appraised_answer": "Appraisal: {{ appraisal }}\nAnswer: {{ letter }}",
    "reminder": 'End your reply with "Answer:" and the letter of one option.',
}
CONSTRAINED_WORDING = {
    "answer": '{"answer": "{{ letter }}"}',
    "appraised_answer": '{"appraisal": {{ quoted_appraisal }}, "answer": "{{ letter }}"}',
    "reminder": 'Reply with a JSON object whose "answer" is the letter of one option.',
}
REPLY_SCALES = {"no_memory": 0.02, "memory": 0.02, "appraisal": 0.2}
_ANNOUNCEMENT = re.compile(r"\banswer(?: is\b[*_ ]{0,4}:?|[*_ ]{0,4}:)", re.IGNORECASE)

Exchange = tuple[Message, Message]


class Example(Schema):
    question: str
    options: tuple[str, ...]
    key: str
    """The right option's letter or text."""
    appraisal: str
    """The first step of its answer, under `emotion: appraisal`."""

    @model_validator(mode="after")
    def _is_an_item(self) -> "Example":
        self.item()
        return self

    def item(self) -> EmotionItem:
        return make_item(self.question, self.options, self.key)


EXAMPLE = Example(
    question="Tomas has missed his friend for years, and she turns up at his door. What is he most likely to feel?",
    options=("Joy", "Guilt", "Boredom", "Disgust", "Envy"),
    key="Joy",
    appraisal="Something that Tomas has long wished for has happened, and it costs him nothing. That makes him happy.",
)


class EmotionTestSettings(ModelSettings):
    test: str = DEFAULT
    """A built-in name, a CSV file or spreadsheet, or EmoBench's JSON Lines."""
    emotion: Architecture = "memory"
    window: Annotated[int, Field(ge=0)] | Literal["all"] = 50
    """How many earlier items and answers a prompt holds, where there is memory."""
    shuffle: bool = True
    """Whether each item's options are put in seeded random order."""
    example: Example = EXAMPLE
    reply_format: Literal["text", "constrained"] | None = None
    """`constrained`, the default of self-hosted models, holds the reply to JSON with one option's letter."""
    prompts: dict[str, str] = {}
    """Your own wording, by module."""


class EmotionTestSetup(Setup):
    model: Model
    reasks: int
    test: ItemSet
    emotion: str
    window: int
    shuffle_seed: int | None
    example: Example
    wording: dict[str, str]
    constrained: bool = False

    def order(self, item: EmotionItem, repeat: int) -> list[int]:
        """Return the order in which an item's options are shown.

        It is not drawn from the trial's id, because all strategies must meet the same orders for their answers to be
        paired.
        """
        places = list(range(len(item.options)))
        if self.shuffle_seed is not None:
            random.Random(f"{self.shuffle_seed}/{repeat}/{item.question}").shuffle(places)
        return places

    def question(self, item: EmotionItem, order: Sequence[int]) -> Message:
        return _message("user", templates.render(self.wording["question"], **_question_variables(item, order)))

    def opening(self, repeat: int) -> tuple[Message, ...]:
        """Return the messages that start every prompt: the instructions and the worked example."""
        item = self.example.item()
        order = self.order(item, repeat)
        answer = templates.render(self.wording["answer"], **_answer_variables(self.example, order))
        instructions = templates.render(self.wording["instructions"])
        system = [_message("system", instructions)] if instructions else []
        return *system, self.question(item, order), _message("assistant", answer)

    def request(
        self, opening: Sequence[Message], history: Sequence[Exchange], question: Message, item: EmotionItem
    ) -> Request:
        messages = (*opening, *chain(*history[max(0, len(history) - self.window) :]), question)
        return Request(self.model, messages, self._schema(item) if self.constrained else None)

    def _schema(self, item: EmotionItem) -> dict[str, Any]:
        [length] = lengths_within(self.model.max_tokens, {"appraisal": 500}).values()
        appraisal = {"appraisal": schemas.text(length)} if self.emotion == "appraisal" else {}
        return strict_object(appraisal | {"answer": one_of(LETTERS[: len(item.options)])})


def _read_constrained(options: Sequence[str], reply: Reply) -> int | None:
    letter = (json_object(reply) or {}).get("answer", "")
    return read_answer(options, Reply(str(letter)))


def read_answer(options: Sequence[str], reply: Reply) -> int | None:
    """Return the place of the one option that is named after the last "Answer:", or else on the last line."""
    if reply.finish != "stop" or not (text := read_prose(reply)):
        return None
    *before, after = _ANNOUNCEMENT.split(text)
    lines = [line for line in after.splitlines() if plain(line)] or [""]
    line = lines[0 if before else -1]
    said, letters = plain(line), LETTERS[: len(options)]
    exact = [place for place, option in enumerate(options) if said in spellings(place, option)]
    if len(exact) == 1:
        return exact[0]
    letter = read_choice(line.replace("*", ""), letters)
    # A letter that is followed by the text of another option is no answer.
    if letter is None or said.removeprefix(f"{letter.lower()} ") in map(plain, options):
        return None
    return letters.index(letter)


class EmotionTestProcedure(Procedure[EmotionTestSettings, EmotionTestSetup]):
    kind = EMOTION_TEST.name
    settings = EmotionTestSettings

    def cases(self, settings: EmotionTestSettings, sources: Sources) -> Iterable[Case[EmotionTestSetup]]:
        _check_prompts(settings)
        test = sources.once(("test",), load_test, settings.test, sources.folder)
        reply_format = settings.reply_format or settings.usual_format("text")
        wording = WORDING | (CONSTRAINED_WORDING if reply_format == "constrained" else {}) | settings.prompts
        appraised = wording.pop("appraised_answer")
        window = len(test.items) if settings.window == "all" else min(settings.window, len(test.items))
        setup = EmotionTestSetup(
            model=settings.as_model(reply_format),
            reasks=settings.reasks,
            test=test,
            emotion=settings.emotion,
            window=0 if settings.emotion == "no_memory" else window,
            shuffle_seed=sources.seed if settings.shuffle else None,
            example=settings.example,
            wording=wording | ({"answer": appraised} if settings.emotion == "appraisal" else {}),
            constrained=reply_format == "constrained",
        )
        return [Case(setup)]

    def agents(self, setup: EmotionTestSetup) -> Iterable[str]:
        return [setup.model.agent]

    async def play(self, setup: EmotionTestSetup, session: Session) -> None:
        record, texts = session.result.record, session.result.texts
        record |= {"answers": [], "flags": {}}
        texts |= {"replies": [], "orders": []}
        opening, history, reminder = setup.opening(session.repeat), list[Exchange](), setup.wording["reminder"]
        for turn, item in enumerate(setup.test.items):
            order = setup.order(item, session.repeat)
            question = setup.question(item, order)
            read = partial(_read_constrained if setup.constrained else read_answer, [item.options[at] for at in order])
            request, key = setup.request(opening, history, question, item), CallKey(turn, "answer")
            asked = await session.ask_until_read(request, key, read, templates.render(reminder), setup.reasks)
            store_answer(session.result, None if asked.value is None else order[asked.value], asked)
            texts["orders"].append(order)
            if asked.value is not None:  # an unreadable reply would teach the wrong form
                history.append((question, _message("assistant", read_prose(asked.replies[-1]) or "")))

    def forecast(self, setup: EmotionTestSetup, session: Session) -> Iterator[ExpectedCall]:
        opening, history, scale = setup.opening(session.repeat), list[Exchange](), REPLY_SCALES[setup.emotion]
        for turn, item in enumerate(setup.test.items):
            question = setup.question(item, setup.order(item, session.repeat))
            request = setup.request(opening, history, question, item)
            yield ExpectedCall(f"respondent, turn {turn}", request, scale * min(turn, setup.window), scale)
            history.append((question, _message("assistant", "[its answer]")))

    def notes(self, setups: Sequence[EmotionTestSetup]) -> Iterator[str]:
        for setup in setups:
            if 0 < setup.window < len(setup.test.items) - 1:
                yield f"The memory of the emotion test holds the last {setup.window} items. `window` changes that."


def _message(role: Literal["system", "user", "assistant"], text: str) -> Message:
    """Return a message that is marked as recurring in later prompts, so that it is stored only once."""
    return Message(role, text, len(text))


def _question_variables(item: EmotionItem, order: Sequence[int]) -> dict[str, Any]:
    options = [{"letter": letter, "text": item.options[place]} for letter, place in zip(LETTERS, order, strict=False)]
    return {"question": item.question, "options": options}


def _answer_variables(example: Example, order: Sequence[int]) -> dict[str, Any]:
    key = example.item().key
    return {
        "letter": LETTERS[order.index(key)],
        "text": example.options[key],
        "appraisal": example.appraisal,
        "quoted_appraisal": to_json(example.appraisal),
    }


def _check_prompts(settings: EmotionTestSettings) -> None:
    item, order = settings.example.item(), range(len(settings.example.options))
    answer = _answer_variables(settings.example, order)
    variables = {"question": _question_variables(item, order), "answer": answer, "appraised_answer": answer}
    templates.check_prompts(settings.prompts, {module: variables.get(module, {}) for module in WORDING})
    if "question" in settings.prompts:
        shown = templates.render(settings.prompts["question"], **variables["question"])
        if not all(part in shown for part in (item.question, *item.options)):
            raise Problems.at(
                "prompts", "question", cause="it must show {{ question }} and the text of all the options"
            )
