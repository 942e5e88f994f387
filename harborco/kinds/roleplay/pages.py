"""The pages of a person who talks to a character in the browser."""

from collections.abc import Hashable
from typing import Any

from harborco.errors import InputError
from harborco.kinds.roleplay.conversation import Cue
from harborco.web.pages import Form, Page, message, typed
from harborco.web.rooms import Pages, Place, Room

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


class RoleplayPages(Pages):
    room_label = "Participant"

    def seats(self, room: Room) -> list[str]:
        return ["player"]

    def name_of(self, place: Place) -> str:
        return "Participant"

    def page(self, place: Place) -> Page:
        if place.room.phase == "playing":
            return self.playing_page(place)
        if place.room.phase == "over":
            return self.closing_page(place.room)
        return message(*_STOPPED[place.room.phase])

    def progress(self, place: Place) -> Hashable:
        begun, cue = self.latest(place.room)
        return begun, cue and len(cue.lines)

    def read(self, place: Place, question: Any, form: Form) -> dict[str, Any]:
        if question.ending:
            return {}
        if not (text := typed(form, "text", "line")):
            raise InputError("Please write what you say.")
        return {"text": text}

    def status(self, room: Room) -> str | None:
        if room.phase != "playing":
            return None
        begun, cue = self.latest(room)
        return f"Conversation {begun}, {cue.left if cue else 0} lines left"

    def latest(self, room: Room) -> tuple[int, Cue | None]:
        """Return how many conversations have begun, and what the person may see of the last of them."""
        return 1, room.setup.character.cue(room.result.texts.get("turns", ()))

    def playing_page(self, place: Place) -> Page:
        cue = place.asking.question if place.asking else self.latest(place.room)[1]
        return own_page("conversation", asking=place.asking, number=1, total=1, rated=False, question=cue)

    def closing_page(self, room: Room) -> Page:
        return message("Thank you", "The conversation is saved.")


def own_page(template: str, **variables: Any) -> Page:
    """Return a page whose template lies in this folder."""
    return Page(template, variables, "harborco.kinds.roleplay")
