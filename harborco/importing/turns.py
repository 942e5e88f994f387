"""A logged turn as we read it, and as the journal keeps it."""

import re
from collections.abc import Iterator

from harborco.games.agenda import Agenda
from harborco.importing.layouts import Log, LoggedTurn
from harborco.importing.setups import Seating
from harborco.negotiation.reading import read_logged
from harborco.negotiation.record import store_turns
from harborco.negotiation.view import Move, Turn
from harborco.store.layout import CallKey, Result, digest
from harborco.store.writer import RunWriter

_DEAL_TAG = re.compile(r"</?deal>", re.IGNORECASE)


def fingerprints(log: Log) -> Iterator[str]:
    """One for the transcript as it stood after each turn. The last names it, wherever its file has moved."""
    so_far = re.sub(r"%3A|_tmp|[\W_]", "", log.file, flags=re.IGNORECASE).lower()  # unzipping rewrites the colons
    yield (so_far := digest([so_far, log.slots]))
    for turn in log.turns:
        yield (so_far := digest([so_far, turn.speaker, turn.attempts[-1].reply if turn.attempts else turn.shown]))


def read_turns(log: Log, seating: Seating) -> Result:
    result, agenda = Result(), seating.game.agenda
    final = len(log.turns) - 1 if log.complete else None
    turns = [
        Turn(seating.parties[turn.speaker], _move(turn, agenda, opening=number == 0, final=number == final))
        for number, turn in enumerate(log.turns)
    ]
    store_turns(turns, agenda, result)
    return result


def _move(turn: LoggedTurn, agenda: Agenda, opening: bool, final: bool) -> Move:
    text = turn.attempts[-1].reply if turn.attempts else turn.shown or ""
    # The testbed asked for no ANSWER tags in the opening, and a public text has lost them.
    move = read_logged(text, agenda, needs_answer_tags=bool(turn.attempts) and not opening)
    if turn.shown is not None and _letters(turn.shown) != _letters(move.text):
        move.notes["shown"] = turn.shown.strip()
    if move.deal is None and (final or not move.text):
        move.flags += ("unreadable",)
    if len(turn.attempts) > 1:
        move.flags += ("reasked",)
    return move


def _letters(text: str) -> str:
    return "".join(_DEAL_TAG.sub("", text).split())


def journal(writer: RunWriter, trial: str, log: Log, seating: Seating) -> None:
    """The original prompts and replies. Those that an interrupted import wrote are not written again."""
    written = {key for key, _ in writer.answers(trial)}
    briefings = {player.agent: player.initial_prompt for player in log.players if player.initial_prompt}
    for number, turn in enumerate(log.turns):
        agent, briefing = seating.seats[seating.parties[turn.speaker]].agent, briefings.get(turn.speaker, "")
        for attempt, (prompt, reply) in enumerate(turn.attempts):
            if (key := CallKey(number, "move", attempt)) not in written:
                messages = [*([("user", briefing, len(briefing))] if briefing else []), ("user", prompt, 0)]
                answer = {"text": reply, "finish": "stop", "reasoning": "", "details": {}}
                writer.save_call(trial, key, "imported", agent, {"messages": messages}, answer)
