"""The researcher's page. It shows no scores and no conversation, but its links open every seat."""

import csv
import io
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from harborco.analysis.labels import cell_label
from harborco.errors import InputError
from harborco.negotiation.agents.lookup import RULES, check_negotiator
from harborco.roleplay.ratings.kind import Terms
from harborco.trials.agents import describe_agent, models_called_by
from harborco.web import negotiation, roleplay
from harborco.web.host import Host, Place, Refusal, Table
from harborco.web.links import Links
from harborco.web.pages import Form, Page

_PHASES = {
    "queued": "Waiting for room in the budget",
    "paused": "Paused",
    "failed": "Failed for good",
    "over": "Finished",
}


def link_of(place: Place, links: Links) -> str:
    return links.url("seat", place.table.trial.id, place.seat)


def vacancies(host: Host) -> list[Place]:
    """The places that wait for a participant to enrol, in the order that keeps the study balanced."""
    places = (Place(table, "player") for table in host.tables.values())
    return [place for place in places if place.asking and isinstance(place.asking.question, Terms)]


def page(host: Host, links: Links) -> Page:
    tables, client = host.tables.values(), host.runner.client
    rated = [table for table in tables if table.is_rated]
    variables = {
        "name": host.plan.study["name"],
        "folder": host.folder,
        "tables": [_table(table, links) for table in tables if table.result.record or not table.is_rated],
        "finished": sum(table.phase == "over" for table in tables),
        "planned": len(tables),
        "join": links.url("join") if rated else None,
        "sheet": f"{links.token('researcher')}/links.csv" if len(rated) < len(tables) else None,
        "vacancies": len(vacancies(host)),
        "queued": sum(table.phase == "queued" for table in rated),
        "trouble": host.trouble,
        "paused": sum(table.phase == "paused" for table in tables),
        "spent": client.budget.spent if client else 0,
        "cap": host.runner.options.budget,
    }
    return Page("overview", variables)


def personal_places(host: Host) -> list[Place]:
    """Those whose links the researcher hands out."""
    return [place for table in host.tables.values() if not table.is_rated for place in table.places]


def link_sheet(host: Host, links: Links) -> str:
    """One cell says whose link it is, and starts with a word of ours, so that no party's name can be a formula."""
    rows = ((f"Table {each.table.number}, {name_of(each)}", link_of(each, links)) for each in personal_places(host))
    csv.writer(sheet := io.StringIO()).writerows([("seat", "link"), *rows])
    return "\ufeff" + sheet.getvalue()


async def act(host: Host, form: Form) -> None:
    if form.get("retry"):
        return await host.retry()
    table = host.tables.get(form.get("trial", ""))
    if not table or (place := Place(table, form.get("seat", ""))) not in table.places:
        raise InputError("There is no such seat.")
    if not place.asking or place.asking.step != form.get("step"):
        raise Refusal("Nothing was changed, because the table is no longer waiting for that person.")
    if table.is_rated:
        return await host.answer(place, form["step"], {"left": "abandoned"})
    if form.get("agent") not in _substitutes(place):
        raise InputError("Choose one of the agents in the list.")
    return await host.answer(place, form["step"], {"hand_to": form["agent"]})


def _table(table: Table, links: Links) -> dict[str, Any]:
    status = table.result.record.get("left", "").capitalize() or _PHASES.get(table.phase) or _status(table)
    seats = table.setup.speaking if table.is_negotiation else {}
    return {
        "title": f"{'Table' if seats else 'Participant'} {table.number}",
        "trial": table.trial.id,
        "cell": cell_label(table.factors) if table.factors else "",
        "phase": table.phase,
        "status": status,
        "error": table.error,
        "rated": table.is_rated,
        "people": [_person(place, links) for place in table.places],
        "agents": [
            (name_of(Place(table, party)), _label(seat.agent)) for party, seat in seats.items() if seat.agent != "human"
        ],
    }


def _status(table: Table) -> str:
    place = table.places[0]
    if table.is_negotiation:
        return negotiation.status(place)
    begun, cue = roleplay.latest(table)
    purpose = place.asking.key.purpose if place.asking else ""
    steps = {"ratings": f"Rating conversation {begun}", "demographics": "Last questions"}
    return steps.get(purpose, f"Conversation {begun}, {cue.left if cue else 0} lines left")


def _person(place: Place, links: Links) -> dict[str, Any]:
    asking, agent = place.asking, place.table.result.record.get("handed_to", {}).get(place.seat)
    return {
        "seat": place.seat,
        "name": name_of(place),
        "link": link_of(place, links),
        "handed_to": agent and _label(agent),
        "step": asking and asking.step,
        "minutes": asking and asking.minutes,
        "substitutes": {agent: _label(agent) for agent in _substitutes(place)} if asking else {},
    }


def name_of(place: Place) -> str:
    is_party = place.table.is_negotiation
    return str(place.table.setup.game.parties[place.seat].name) if is_party else "Participant"


def _label(agent: str) -> str:
    kinds = {"rule-based": "rule-based, no words", "model": "language model", "custom": "your own class"}
    return f"{agent} ({kinds[describe_agent(agent).label]})"


@cache
def _substitutes(place: Place) -> list[str]:
    """The rules, and this table's models: their keys are checked, and they stay in the study as long as it does."""
    if not place.table.is_negotiation:
        return []
    models = sorted(models_called_by(place.table.trial.planned.agents))
    return [*models, *_fitting_rules(place.table.setup.seats[place.seat].options)]


def _fitting_rules(options: dict[str, Any]) -> Iterator[str]:
    for agent in (f"rule:{name}" for name in reversed(RULES)):
        try:
            check_negotiator(agent, options, Path())
        except InputError:
            continue
        yield agent
