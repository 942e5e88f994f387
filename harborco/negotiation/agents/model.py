"""A language model in a seat."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from harborco.emotion.chain import REMINDER, read_prose
from harborco.llm.messages import Reply
from harborco.negotiation.agents.calculator import calculator_for
from harborco.negotiation.prompts.prompter import Prompter
from harborco.negotiation.protocols.acts import IllegalMove, check_move
from harborco.negotiation.reading import BAD_AMOUNT, PROSE_DEAL
from harborco.negotiation.replies import read_move
from harborco.negotiation.view import Move, View
from harborco.store.layout import CallKey
from harborco.trials.session import Session
from harborco.trials.tool_use import ToolUse
from harborco.trials.tools import Tool, tools_by_name


@dataclass
class ModelAgent:
    session: Session
    prompter: Prompter
    system: str = ""
    """The system prompt, which holds the seat's persona."""
    advise: Callable[[], str] | None = None

    async def move(self, view: View, key: CallKey | None = None, tools: Iterable[Tool] = ()) -> Move:
        """Return the model's move. A user's class, which may want several in a turn, gives each a `key` of its own."""
        appraisal = CallKey(key.turn, f"{key.purpose}, appraisal") if key else CallKey(view.turn, "appraisal")
        feeling = await self._feel(view, appraisal)
        if feeling:
            view = view._replace(feelings=(*view.feelings, feeling))
        advice = self.advise() if self.advise else ""
        move = await self._speak(view, advice, key or CallKey(view.turn, "move"), tools)
        move.notes |= {name: text for name, text in (("appraisal", feeling), ("advice", advice)) if text}
        if feeling is None:
            move.flags += ("no_appraisal",)
        return move

    async def _feel(self, view: View, key: CallKey) -> str | None:
        """Ask for the model's appraisal. Return "" if the seat has none, and None if the answer could not be read."""
        if "appraisal" not in self.prompter.seat.wording:
            return ""
        request = self.prompter.appraisal(view, self.system)
        return (await self.session.ask_until_read(request, key, read_prose, REMINDER, self.prompter.seat.reasks)).value

    async def _speak(self, view: View, advice: str, key: CallKey, own_tools: Iterable[Tool]) -> Move:
        seat = self.prompter.seat
        readings: list[Move] = []

        def read(reply: Reply) -> Move | None:
            """Return the reply's move, or None to have it asked for again."""
            readings.append(move := read_move(reply, view, seat.reply_format, self.prompter.caucus))
            is_last_attempt = len(readings) > seat.reasks
            if (PROSE_DEAL in move.flags or BAD_AMOUNT in move.flags) and not is_last_attempt:
                return None
            return move if _can_be_played(move, view) else None

        request, reminder = self.prompter.move(view, self.system, advice), self.prompter.reminder(view)
        tools = tools_by_name([*calculator_for(seat, view), *own_tools])
        use = ToolUse(self.session, tools, seat.tool_rounds) if tools else None
        asked = await self.session.ask_until_read(request, key, read, reminder, seat.reasks, use.ask if use else None)
        move = asked.value or _what_is_left_of(readings[-1] if readings else Move(), view)
        move.flags = (*asked.flags, *move.flags)
        if use and use.results:
            move.notes["tools"] = "\n".join(map(str, use.results))
        return move


def _can_be_played(move: Move, view: View) -> bool:
    try:
        check_move(move, view)
    except IllegalMove:
        return False
    return bool(move.deal or move.act or (move.text and view.task != "put"))


def _what_is_left_of(reading: Move, view: View) -> Move:
    """Return the move of a turn whose every attempt failed. It has no deal, act or message, whatever was written."""
    if view.task == "put" and PROSE_DEAL not in reading.flags:
        return Move(reading.text, notes=reading.notes)
    return Move(notes=reading.notes)
