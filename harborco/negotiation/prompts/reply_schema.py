"""The JSON Schema of a negotiator's reply, in the strict subset that services enforce."""

from collections.abc import Collection, Mapping
from typing import Any

from harborco.games.agenda import MAX_OPTIONS
from harborco.llm.schemas import lengths_within, one_of, strict_object, text
from harborco.negotiation.view import View, name_of

_USUAL_LENGTHS = {"scratchpad": 700, "answer": 450, "plan": 250}
_MESSAGE_LENGTH = 250
_AMOUNT_LENGTH = 200
MOST_MESSAGES = 2
"""How many private messages a constrained reply may hold."""


def part_lengths(max_tokens: int, caucus: bool = False) -> dict[str, int]:
    """Return the most characters that each part of a constrained reply may have."""
    if not caucus:
        return lengths_within(max_tokens, _USUAL_LENGTHS)
    lengths = lengths_within(max_tokens, _USUAL_LENGTHS | {"message": MOST_MESSAGES * _MESSAGE_LENGTH})
    return lengths | {"message": max(1, lengths["message"] // MOST_MESSAGES)}


def reply_schema(view: View, private_parts: Collection[str], lengths: Mapping[str, int]) -> dict[str, Any]:
    """Return the schema of this turn's reply. With `lengths`, its parts are bounded and the opening deal is fixed.

    Models write the fields in order. A constrained reply settles its deal before its answer, since a small model
    otherwise speaks for one deal and then enters another.
    """
    fields = {part: text(lengths.get(part)) for part in private_parts}
    if view.voting:
        fields["vote"] = one_of(["accept", "reject"])
    else:
        fields |= {"answer": text(lengths.get("answer"))} | _choice(view, constrained=bool(lengths))
    if view.recipients:
        fields["messages"] = _messages(view, lengths.get("message"))
    choice = ("deal", "move", "vote")
    public = (*choice, "answer") if lengths else ("answer", *choice)
    return strict_object({name: fields[name] for name in ("scratchpad", *public, "messages", "plan") if name in fields})


def _choice(view: View, constrained: bool) -> dict[str, Any]:
    """Return the field that holds the turn's deal or, when bargaining, its one move."""
    deal = deal_schema(view, constrained)
    if view.task == "bargain":
        # Every move starts alike, and is told apart by a word. If only acts were strings, a small model that began to
        # write its offer as a string would be forced to walk away.
        acts = ["speak", "walk_away"] if view.offer is None else ["accept", "reject", "speak", "walk_away"]
        offer = strict_object({"act": one_of(["offer"]), "deal": deal})
        return {"move": {"anyOf": [offer, strict_object({"act": one_of(acts)})]}}
    return {"deal": deal if view.task == "put" or view.opening is not None else {"anyOf": [deal, {"type": "null"}]}}


def deal_schema(view: View, constrained: bool) -> dict[str, Any]:
    """Return the schema of a deal. A range or a split goes under its name, and any other issue under its id."""
    agenda, fields = view.game.agenda, {}
    for number, issue in enumerate(agenda.issues):
        terms = agenda.terms.get(issue)
        options = terms.texts if terms else agenda.codes[number]
        if constrained and view.opening is not None:
            options = (options[view.opening[number]],)
        # A hosted service bills a schema's tokens with every call, so it is not sent hundreds of amounts.
        is_listed = not terms or (constrained and len(options) <= MAX_OPTIONS)
        fields[terms.name if terms else issue] = (
            one_of(options) if is_listed else text(_AMOUNT_LENGTH if constrained else None)
        )
    return strict_object(fields)


def _messages(view: View, length: int | None) -> dict[str, Any]:
    names = [name_of(seat, view.game) for seat in view.recipients]
    messages = {"type": "array", "items": strict_object({"to": one_of(names), "text": text(length)})}
    return messages | {"maxItems": MOST_MESSAGES} if length else messages
