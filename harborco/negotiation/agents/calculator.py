"""The tool of `calculator: tool`, which gives a party its own exact score for any deal."""

from typing import Any

from harborco.files.document import Schema
from harborco.games.agenda import Deal
from harborco.games.scoring import ScoreTable, show_score
from harborco.games.voting import meets_threshold
from harborco.llm.schemas import strict_object
from harborco.negotiation.prompts.amounts import deal_form
from harborco.negotiation.prompts.reply_schema import deal_schema
from harborco.negotiation.reading import deal_text, stated_deal
from harborco.negotiation.setup import Seat
from harborco.negotiation.view import View
from harborco.trials.tools import Tool

_DESCRIPTION = "Gives your own exact score for one complete deal, and says whether it meets your threshold."


class _Arguments(Schema):
    deal: str | list[str] | dict[str, Any]


def calculator_for(seat: Seat, view: View) -> list[Tool]:
    """Return the seat's calculator in a list, or an empty one. A mediator has no scores, and an opening no choice."""
    if seat.calculator != "tool" or view.party not in view.game.parties or view.opening is not None:
        return []

    async def run(arguments: str) -> str:
        agenda = view.game.agenda
        written = deal_text(_Arguments.model_validate_json(arguments).deal, agenda) or ""
        # Whatever counts as a deal in a reply counts here. For anything else, `parse` says what is wrong.
        return _assess(stated_deal(written, agenda, view.party) or agenda.parse(written, view.party), view)

    return [Tool("score_deal", _DESCRIPTION, strict_object({"deal": _deal_parameter(seat, view)}), run)]


def _deal_parameter(seat: Seat, view: View) -> dict[str, Any]:
    """Return the schema of the deal to score, which has the form that a deal has in the seat's replies."""
    if seat.reply_format != "tags":
        return deal_schema(view, constrained=seat.reply_format == "constrained")
    by_codes = f"one option code for each issue ({', '.join(view.game.agenda.issues)}), separated by commas"
    form = deal_form(view.game, as_json=False) if view.game.agenda.terms else by_codes
    return {"type": "string", "description": f"The deal, as {form}."}


def _assess(deal: Deal, view: View) -> str:
    bonus = view.game.bonus if view.party == view.game.proposer else 0
    table = ScoreTable([[view.own.scores[issue] for issue in view.game.agenda.issues]], [view.own.threshold], bonus)
    verdict = "meets" if meets_threshold(table.surplus(deal))[0] else "is below"
    text = (
        f"Your score for {view.game.agenda.format(deal, view.party)} is {show_score(table.scores(deal)[0])}, "
        f"which {verdict} your threshold of {show_score(view.own.threshold)}."
    )
    return f"{text} That is without your bonus." if bonus else text
