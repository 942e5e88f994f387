"""The manipulation check: a model with a persona rates each statement of a questionnaire, in a call of its own.

`record` has `answers` (1 to 7 or null, in the questionnaire's order), `flags` (by turn number, where there are any)
and `persona` (if there is one). `texts` has `replies`.
"""

import random
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal

from harborco.files import templates
from harborco.files.document import Problems, Schema
from harborco.kinds.questionnaire import QUESTIONNAIRE
from harborco.llm.messages import Message, Model, Reply, Request
from harborco.llm.schemas import strict_object
from harborco.personas.design import WORDING, Persona, PersonaDesign, PersonaSetting, design_persona
from harborco.personas.inventory import Inventory, load_inventory
from harborco.personas.items import POINTS, SCALE, InventoryItem, by_trait
from harborco.store.layout import CallKey, Result
from harborco.trials.agents import ModelSettings
from harborco.trials.kind import Case, ExpectedCall, Procedure, Setup, Sources
from harborco.trials.replies import json_object, split_reply, strip_tags
from harborco.trials.session import Asked, Session

QUESTION = """\
How far do you agree with this statement about yourself?

"{{ statement }}."

{% for point in scale %}
{{ point.number }} = {{ point.answer }}
{% endfor %}

{% if json %}
Reply with a JSON object whose "rating" is one number from 1 to 7.
{% else %}
Reply with one number from 1 to 7, and nothing else.
{% endif %}"""
REMINDER = "Your rating must be a single number from 1 to 7."
REPLY_SCALE = 0.01
SCHEMA = strict_object({"rating": {"type": "integer", "enum": list(range(1, POINTS + 1))}})

_BY_LABEL = {label.casefold(): number for number, label in enumerate(SCALE, start=1)}
_WORD = re.compile(r"-?\w+(?:[-.,]\d+)*")
_OF_SEVEN = re.compile(r"(?<=\d) ?(?:/|out of) ?7\b")


class Prompts(Schema):
    persona: str = WORDING
    question: str = QUESTION
    reminder: str = REMINDER


class QuestionnaireSettings(ModelSettings):
    persona: PersonaSetting = "none"
    """The persona that the model is given, such as `agreeableness:low` or `population`."""
    inventory: str | None = None
    """The statements that the persona is made of: a built-in name, a CSV file or a spreadsheet."""
    questionnaire: str | None = None
    """The inventory that the model answers. The default is `inventory`."""
    reply_format: Literal["text", "json", "constrained"] | None = None
    """`json` holds a model to the scale with a schema. So does `constrained`, the default of self-hosted models."""
    prompts: Prompts = Prompts()
    """Your own wording, by module."""


class QuestionnaireSetup(Setup):
    model: Model
    reasks: int
    questionnaire: Inventory
    question: str
    reminder: str
    persona: PersonaDesign | None = None
    persona_wording: str = ""
    as_json: bool = False

    def requests(self, persona: Persona | None) -> Iterator[Request]:
        system = templates.render(self.persona_wording, **persona.variables()) if persona else ""
        opening = [Message("system", system, len(system))] if system else []
        for item in self.questionnaire.items:
            question = templates.render(self.question, **_variables(item, self.as_json))
            yield Request(
                self.model, (*opening, Message("user", question, len(question))), SCHEMA if self.as_json else None
            )

    def draw(self, session: Session) -> Persona | None:
        return self.persona.draw(session.random("persona")) if self.persona else None


def read_rating(reply: Reply) -> int | None:
    """Return the one point of the scale that a reply names by number or label, or None if it names none or several."""
    parts = split_reply(reply)
    if parts.is_ambiguous:
        return None
    text = _OF_SEVEN.sub("", strip_tags(parts.speech)).casefold()
    labelled = _BY_LABEL.get(" ".join(re.findall(r"[^\W\d_]+", text)))
    named = {word for word in _WORD.findall(text) if any(map(str.isdigit, word))}
    if labelled:
        named.add(str(labelled))
    return next((number for number in range(1, POINTS + 1) if named == {str(number)}), None)


def read_json_rating(reply: Reply) -> int | None:
    answer = json_object(reply) or {}
    return read_rating(Reply(str(answer.get("rating", ""))))


def store_answer(result: Result, answer: int | None, asked: Asked[int]) -> None:
    """Add one question's answer, flags and reply to a trial's result."""
    if asked.flags:
        result.record["flags"][str(len(result.record["answers"]))] = asked.flags
    result.record["answers"].append(answer)
    result.texts["replies"].append(asked.replies[-1].text)


class QuestionnaireProcedure(Procedure[QuestionnaireSettings, QuestionnaireSetup]):
    kind = QUESTIONNAIRE.name
    settings = QuestionnaireSettings

    def cases(self, settings: QuestionnaireSettings, sources: Sources) -> Iterable[Case[QuestionnaireSetup]]:
        inventory = sources.once(("inventory",), load_inventory, settings.inventory, sources.folder)
        asked = settings.questionnaire or settings.inventory
        persona = sources.once(("persona",), design_persona, settings.persona, inventory)
        questionnaire = sources.once(("questionnaire",), load_inventory, asked, sources.folder)
        _check_prompts(settings.prompts, persona, questionnaire.items)
        reply_format = settings.reply_format or settings.usual_format("text")
        setup = QuestionnaireSetup(
            model=settings.as_model(reply_format),
            reasks=settings.reasks,
            questionnaire=questionnaire,
            question=settings.prompts.question,
            reminder=settings.prompts.reminder,
            persona=persona,
            persona_wording=settings.prompts.persona if persona else "",
            as_json=reply_format != "text",
        )
        return [Case(setup)]

    def agents(self, setup: QuestionnaireSetup) -> Iterable[str]:
        return [setup.model.agent]

    async def play(self, setup: QuestionnaireSetup, session: Session) -> None:
        record, texts = session.result.record, session.result.texts
        record |= {"answers": [], "flags": {}}
        texts["replies"] = []
        if persona := setup.draw(session):
            record["persona"] = persona.record()
        read = read_json_rating if setup.as_json else read_rating
        for turn, request in enumerate(setup.requests(persona)):
            key = CallKey(turn, "rating")
            asked = await session.ask_until_read(request, key, read, setup.reminder, setup.reasks)
            store_answer(session.result, asked.value, asked)

    def forecast(self, setup: QuestionnaireSetup, session: Session) -> Iterator[ExpectedCall]:
        for turn, request in enumerate(setup.requests(setup.draw(session))):
            yield ExpectedCall(f"respondent, turn {turn}", request, reply_scale=REPLY_SCALE)

    def notes(self, setups: Sequence[QuestionnaireSetup]) -> Iterator[str]:
        for setup in setups:
            if not setup.persona:
                continue
            for trait in setup.persona.totals:
                if trait not in by_trait(setup.questionnaire.items):
                    yield f"The questionnaire does not measure {trait}, so that target cannot be checked."
            shown = {item.statement for item in setup.persona.items}
            if any(item.statement in shown for item in setup.questionnaire.items):
                yield (
                    "The model can copy some answers from its persona, which has the same statements. "
                    "For a stricter check, set `questionnaire` to another inventory, such as harborco-30."
                )


def _variables(item: InventoryItem, as_json: bool = False) -> dict[str, Any]:
    scale = [{"number": number, "answer": label} for number, label in enumerate(SCALE, start=1)]
    return {"statement": item.statement, "scale": scale, "json": as_json}


def _check_prompts(prompts: Prompts, persona: PersonaDesign | None, items: Sequence[InventoryItem]) -> None:
    samples = {"question": _variables(items[0])}
    if persona:
        samples["persona"] = persona.draw(random.Random(0)).variables()
    templates.check_prompts({module: getattr(prompts, module) for module in samples}, samples)
    if items[0].statement.casefold() not in templates.render(prompts.question, **samples["question"]).casefold():
        raise Problems.at("prompts", "question", cause="the question must show {{ statement }}")
