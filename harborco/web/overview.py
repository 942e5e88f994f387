"""The researcher's page. It shows no scores and no conversation, but its links open every seat."""

import csv
import io
from typing import Any

from harborco.analysis.labels import cell_label
from harborco.errors import InputError
from harborco.web.host import Host
from harborco.web.links import Links
from harborco.web.pages import Form, Page
from harborco.web.rooms import Place, Refusal, Room

_PHASES = {
    "queued": "Waiting for room in the budget",
    "playing": "Playing",
    "paused": "Paused",
    "failed": "Failed for good",
    "over": "Finished",
}


def link_of(place: Place, links: Links) -> str:
    return links.url("seat", place.room.trial.id, place.seat)


def link_label(place: Place) -> str:
    """Return whose link this is. It starts with a word of ours, so that a spreadsheet never runs it as a formula."""
    return f"Table {place.room.number}, {place.name}"


def vacancies(host: Host) -> dict[Place, Page]:
    """Return the places that wait for a newcomer, with their invitations, in an order that keeps the study balanced."""
    places = (place for room in host.rooms.values() for place in room.places)
    return {place: invitation for place in places if (invitation := place.room.pages.invitation(place))}


def page(host: Host, links: Links) -> Page:
    rooms, client = host.rooms.values(), host.runner.client
    enrolling = [room for room in rooms if room.pages.enrols]
    variables = {
        "name": host.plan.study["name"],
        "folder": host.folder,
        "rooms": [_room(room, links) for room in rooms if room.result.record or not room.pages.enrols],
        "finished": sum(room.phase == "over" for room in rooms),
        "planned": len(rooms),
        "join": links.url("join") if enrolling else None,
        "sheet": f"{links.token('researcher')}/links.csv" if len(enrolling) < len(rooms) else None,
        "vacancies": len(vacancies(host)),
        "queued": sum(room.phase == "queued" for room in enrolling),
        "trouble": host.pause_reason,
        "paused": sum(room.phase == "paused" for room in rooms),
        "spent": client.budget.spent if client else 0,
        "cap": host.runner.options.budget,
    }
    return Page("overview", variables)


def personal_places(host: Host) -> list[Place]:
    """Return the places whose links the researcher hands out, one to each person."""
    return [place for room in host.rooms.values() if not room.pages.enrols for place in room.places]


def link_sheet(host: Host, links: Links) -> str:
    """Return those links as CSV."""
    rows = ((link_label(each), link_of(each, links)) for each in personal_places(host))
    sheet = io.StringIO()
    csv.writer(sheet).writerows([("seat", "link"), *rows])
    return "\ufeff" + sheet.getvalue()


async def act(host: Host, form: Form) -> None:
    """Do what the researcher's form asks: retry the paused trials, or let a trial go on without a person."""
    if form.get("retry"):
        return await host.retry()
    room = host.rooms.get(form.get("trial", ""))
    if not room or (place := Place(room, form.get("seat", ""))) not in room.places:
        raise InputError("There is no such seat.")
    if not place.asking or place.asking.step != form.get("step"):
        raise Refusal("Nothing was changed, because the table is no longer waiting for that person.")
    return await host.answer(place, form["step"], room.pages.answer_for_absent(place, form))


def _room(room: Room, links: Links) -> dict[str, Any]:
    return {
        "title": room.title,
        "trial": room.trial.id,
        "cell": cell_label(room.factors) if room.factors else "",
        "phase": room.phase,
        "status": room.pages.status(room) or _PHASES[room.phase],
        "error": room.error,
        "enrols": room.pages.enrols,
        "people": [_person(place, links) for place in room.places],
        "agents": room.pages.other_players(room),
    }


def _person(place: Place, links: Links) -> dict[str, Any]:
    asking, pages = place.asking, place.room.pages
    return {
        "seat": place.seat,
        "name": place.name,
        "link": link_of(place, links),
        "substitute": pages.substitute_of(place),
        "step": asking and asking.step,
        "minutes": asking and asking.minutes,
        "substitutes": pages.substitutes(place) if asking else {},
    }
