"""A seat at a negotiation. Until the debrief, its page is made from that seat's view and from nothing else."""

from collections.abc import Iterable
from typing import Any

from harborco.emotion.chain import remembered
from harborco.errors import InputError
from harborco.games.agenda import Deal
from harborco.games.game import Party, PublicGame
from harborco.negotiation.agents.person import PersonView
from harborco.negotiation.prompts.briefing import briefing_modules, briefing_variables
from harborco.negotiation.record import read_record
from harborco.negotiation.setup import NegotiationSetup
from harborco.negotiation.view import PublicTurn, View
from harborco.web.pages import Form, Page, typed
from harborco.web.rooms import Place


def _seen_by(place: Place) -> PersonView | None:
    """Return what this seat may see now, or None unless its talks are being played."""
    look = place.room.session.views.get(place.seat) if place.room.session else None
    return look() if look else None


def progress(place: Place) -> int | None:
    """Return the number of turns so far."""
    return seen.view.turn if (seen := _seen_by(place)) else None


def status(place: Place) -> str:
    """Return how far the talks are and who is to move, for the researcher's page."""
    if not (seen := _seen_by(place)):
        return "Starting"
    view, schedule = seen.view, seen.schedule
    return f"Turn {view.turn + 1} of {len(schedule)}: {view.game.parties[schedule[view.turn].seat].name}"


def page(place: Place) -> Page:
    table, seen = place.room, _seen_by(place)
    game, own, seat = table.setup.game.public, table.setup.game.parties[place.seat], table.setup.seats[place.seat]
    variables = _briefing(table.setup, place.seat) | {
        "game": game,
        "own": own,
        "seat": seat,
        "phase": table.phase,
        "speech": table.setup.communication == "full",
        "handed_over": place.seat in read_record(table.result.record, len(game.parties), False).handed_to,
        "asking": place.asking,
        "view": None,
    }
    if seen:
        view, order = seen.view, [step.seat for step in seen.schedule]
        turns = remembered(seat.emotion, view.turns)
        own_turns = [turn for turn in range(view.turn, len(order)) if order[turn] == place.seat]
        variables |= {
            "view": view,
            "turns": shown_turns(turns, view.turn - len(turns), game, place.seat, own if seat.running_total else None),
            "opening": view.opening and game.agenda.format(view.opening).split(","),
            "first_turn": place.seat not in order[: view.turn],
            "speaker": game.parties[order[view.turn]].name,
            "length": len(order),
            "own_turns": own_turns,
            "final": own_turns[:1] == [len(order) - 1],
        }
    return Page("negotiation", variables)


def read(place: Place, view: View, form: Form) -> dict[str, Any]:
    agenda, setup = view.game.agenda, place.room.setup
    text = typed(form, "text", "message") if setup.communication == "full" else ""
    plan = typed(form, "plan", "note") if setup.seats[place.seat].planning else ""
    codes = [code for issue in agenda.issues if (code := form.get(f"issue-{issue}"))]
    deal = view.opening
    if deal is None and (view.final or not form.get("no_deal")):
        try:
            deal = agenda.from_codes(codes)
        except InputError as error:
            raise InputError(f"That was not sent: {error}.") from None
    if deal is None and not text:
        raise InputError("That was not sent: write a message, or propose a deal.")
    return {"text": text, "deal": None if deal is None else agenda.format(deal), "plan": plan}


def shown_turns(
    turns: Iterable[PublicTurn], first: int, game: PublicGame, party: str, scored_by: Party | None
) -> list[dict[str, Any]]:
    return [
        {
            "number": number,
            "name": game.parties[speaker].name,
            "own": speaker == party,
            "text": text,
            "deal": None if deal is None else shown_deal(deal, game, scored_by),
        }
        for number, (speaker, text, deal, *_) in enumerate(turns, first + 1)
    ]


def shown_deal(deal: Deal, game: PublicGame, scored_by: Party | None) -> dict[str, Any]:
    chosen = zip(game.issues.values(), game.agenda.codes, deal, strict=True)
    options = [{"code": codes[n], "issue": issue.name, "text": issue.options[n]} for issue, codes, n in chosen]
    if scored_by is None:
        return {"options": options, "score": None}
    score = round(sum(scores[n] for scores, n in zip(scored_by.scores.values(), deal, strict=True)), 6)
    return {"options": options, "score": score, "enough": score >= scored_by.threshold}


def _briefing(setup: NegotiationSetup, party: str) -> dict[str, Any]:
    """Return a seat's briefing. The rules and the payoff are in the words that a model in this seat would read."""
    game, own, seat = setup.game.public, setup.sheets[party], setup.seats[party]
    texts = briefing_modules(game, own, seat, setup.arrangements, is_mediator=party not in game.parties)

    def lines(*slots: str) -> list[str]:
        found = (line for slot in slots for line in texts[slot].splitlines())
        return [line.removeprefix("- ") for line in found if line and line[0] != "#"]

    return briefing_variables(game, own, setup.arrangements, seat.incentive) | {
        "rules": lines("rules", "mediator", "caucus", "relationship"),
        "payoff": lines("payoff", "incentive"),
        "guidelines": lines("guidelines"),
    }
