"""Reads a model's reply as the move that its turn asks for: speech and a deal, an act, a vote and private messages."""

from harborco.llm.messages import Reply
from harborco.negotiation.reading import json_fields, json_move, move_from, public_answer, read_reply
from harborco.negotiation.replies import acts, messages
from harborco.negotiation.view import Move, View
from harborco.trials.replies import without_reasoning
from harborco.trials.replies.answers import split_visible


def read_move(reply: Reply, view: View, reply_format: str, caucus: bool) -> Move:
    """Return the move in a reply. If the reply is in doubt, the move has only notes, and the caller asks again."""
    if not (caucus or view.task in ("bargain", "vote")):
        return read_reply(reply, view.game.agenda, reply_format, view.party)
    move, written = (_read_tags if reply_format == "tags" else _read_json)(reply, view, caucus)
    if caucus and messages.has_untagged_message(move.text):
        move = Move(notes=move.notes | {"withheld": move.text})
    return messages.addressed(move, written, view)


def _read_tags(reply: Reply, view: View, caucus: bool) -> tuple[Move, list[messages.Written]]:
    visible, finished = without_reasoning(reply), reply.finish == "stop"
    text, blocks = messages.take_out(visible.text) if caucus else (visible.text, {})
    parts = split_visible(visible._replace(text=text), finished)
    written = messages.mark_misplaced(blocks, parts)
    if not (answer := public_answer(parts, finished)):
        return Move(notes=parts.notes), written
    if view.task in ("bargain", "vote"):
        return acts.from_answer(answer, parts.notes, view), written
    return move_from(answer, parts.notes, view.game.agenda, view.party), written


def _read_json(reply: Reply, view: View, caucus: bool) -> tuple[Move, list[messages.Written]]:
    fields, notes = json_fields(reply)
    written = messages.in_json(fields.get("messages"))
    if caucus and isinstance(fields.get("answer"), str):
        fields["answer"], misplaced = messages.take_out(fields["answer"])
        written += [message._replace(in_doubt=True) for message in misplaced.values()]
    if view.task in ("bargain", "vote"):
        return acts.from_json(fields, notes, view), written
    return json_move(fields, notes, view.game.agenda, view.party), written
