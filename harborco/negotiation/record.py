"""How a negotiation's turns are stored: as columns, which are quick to read by the thousand.

`record` has `speakers`, `deals` (codes, or null), `flags` (by turn number, where there are any) and `personas`
(by party, where there are any). `texts` has `public`, and one column for each kind of private note.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from harborco.games.agenda import Agenda
from harborco.negotiation.view import Move, Turn
from harborco.store.layout import Result


def store_turns(turns: Sequence[Turn], agenda: Agenda, result: Result) -> None:
    moves = [turn.move for turn in turns]
    result.record["speakers"] = [turn.speaker for turn in turns]
    result.record["deals"] = [None if move.deal is None else agenda.format(move.deal) for move in moves]
    result.record["flags"] = {str(number): move.flags for number, move in enumerate(moves) if move.flags}
    for name in dict.fromkeys(name for move in moves for name in move.notes):
        result.texts[name] = [move.notes.get(name) for move in moves]
    result.texts["public"] = [move.text for move in moves]


def load_turns(record: Mapping[str, Any], texts: Mapping[str, Any], agenda: Agenda) -> list[Turn]:
    def move(number: int, code: str | None) -> Move:
        notes = {name: column[number] for name, column in texts.items() if column[number] is not None}
        deal = None if code is None else agenda.parse(code)
        return Move(notes.pop("public", ""), deal, notes, tuple(record["flags"].get(str(number), ())))

    turns = zip(record.get("speakers", ()), record.get("deals", ()), strict=True)
    return [Turn(speaker, move(number, code)) for number, (speaker, code) in enumerate(turns)]
