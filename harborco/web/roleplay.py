"""A participant's pages. They never name an architecture, so the ratings are blind."""

from collections.abc import Hashable
from typing import Any

from harborco.errors import InputError
from harborco.files.text import printable
from harborco.roleplay.conversation import Cue
from harborco.roleplay.ratings.kind import Terms
from harborco.roleplay.ratings.questions import Questionnaire
from harborco.store.layout import digest
from harborco.web.host import Place, Table
from harborco.web.pages import Form, Page, message, typed

_STOPPED = {
    "queued": ("Not started yet", "This page will go on by itself."),
    "paused": (
        "The study is paused",
        "Everything that you have sent is saved. Please tell the researcher, and keep this page or its address: it "
        "will go on by itself from where you were.",
    ),
    "failed": (
        "The study cannot go on",
        "The character's service refused this conversation. Please tell the researcher.",
    ),
}
_LEFT = {
    "withdrew": ("You have withdrawn", "Your answers will be left out of the results. You can close this page."),
    "abandoned": ("This session is closed", "The researcher closed it, because it was not finished."),
}


def latest(table: Table) -> tuple[int, Cue | None]:
    """How many conversations have begun, and the last of them so far."""
    texts = table.result.texts
    if not table.is_rated:
        return 1, table.setup.character.cue(texts.get("turns", ()))
    if not (conversations := texts.get("conversations")):
        return 0, None
    name = next(reversed(conversations))
    return len(conversations), table.setup.characters[name].cue(conversations[name])


def progress(place: Place) -> Hashable:
    """Changes whenever the page does."""
    begun, cue = latest(place.table)
    return begun, cue and len(cue.lines)


def page(place: Place) -> Page:
    table, asking = place.table, place.asking
    if table.phase == "over":
        thanks = ("Thank you", table.setup.debrief if table.is_rated else "The conversation is saved.")
        return message(*_LEFT.get(table.result.record.get("left", ""), thanks))
    if table.phase != "playing":
        return message(*_STOPPED[table.phase])
    begun, cue = latest(table)
    question = asking.question if asking else cue
    if isinstance(question, Terms) or question is None:
        return consent_page(table.setup.terms)
    total = len(table.setup.characters) if table.is_rated else 1
    variables = {"asking": asking, "number": begun, "total": total, "rated": table.is_rated, "question": question}
    return Page("questions" if isinstance(question, Questionnaire) else "conversation", variables)


def consent_page(terms: Terms, visit: str = "", earlier: str = "") -> Page:
    return Page("consent", {"terms": terms, "seal": digest(tuple(terms)), "visit": visit, "earlier": earlier})


def read(place: Place, question: Terms | Cue | Questionnaire, form: Form) -> dict[str, Any]:
    if isinstance(question, Terms):
        if not form.get("agree"):
            raise InputError("To take part, please tick the box.")
        if form.get("seal") != digest(tuple(question)):
            raise InputError("The information has changed. Please read it again.")
        return question._asdict()
    if form.get("withdraw") and place.table.is_rated:
        return {"left": "withdrew"}
    if isinstance(question, Questionnaire):
        return {"answers": question.read({key: printable(form.get(f"item-{key}", "")) for key in question.items})}
    if question.ending:
        return {}
    if not (text := typed(form, "text", "line")):
        raise InputError("Please write what you say.")
    return {"text": text}
