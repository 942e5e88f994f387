"""The JSON Schema of a negotiator's reply, in the strict subset that services enforce."""

from collections.abc import Collection, Mapping
from typing import Any

from harborco.llm.schemas import lengths_within, one_of, strict_object, text
from harborco.negotiation.view import View

_USUAL_LENGTHS = {"scratchpad": 700, "answer": 450, "plan": 250}


def part_lengths(max_tokens: int) -> dict[str, int]:
    """Return the most characters that each part of a constrained reply may have."""
    return lengths_within(max_tokens, _USUAL_LENGTHS)


def reply_schema(view: View, private_parts: Collection[str], lengths: Mapping[str, int]) -> dict[str, Any]:
    """Return the schema of this turn's reply. With `lengths`, its parts are bounded and the opening deal is fixed.

    Models write the fields in order. A constrained reply settles its deal before its answer, since a small model
    otherwise speaks for one deal and then enters another.
    """
    agenda, constrained = view.game.agenda, bool(lengths)
    options = agenda.codes
    if constrained and view.opening is not None:
        options = tuple((codes[option],) for codes, option in zip(options, view.opening, strict=True))
    deal = strict_object({issue: one_of(codes) for issue, codes in zip(agenda.issues, options, strict=True)})
    fields = {part: text(lengths.get(part)) for part in (*private_parts, "answer")}
    fields["deal"] = deal if view.final or view.opening is not None else {"anyOf": [deal, {"type": "null"}]}
    order = ("scratchpad", "deal", "answer", "plan") if constrained else ("scratchpad", "answer", "deal", "plan")
    return strict_object({name: fields[name] for name in order if name in fields})
