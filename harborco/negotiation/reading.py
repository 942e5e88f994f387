"""A model's reply as a move. The rules are in docs/transcripts.md."""

import re
from typing import Any

from harborco.errors import InputError
from harborco.games.agenda import Agenda, Deal
from harborco.llm.messages import Reply
from harborco.negotiation.view import Move
from harborco.trials import tags

# The second group catches a code that goes on, as in `A1/2`, `A1 or 2` and `A1.5`.
_CODE = re.compile(r"(?<![^\W_])([A-Z]{1,3}\d++)(?![^\W_])((?:[/–-]|\.| OR )\d{1,3}(?![\w%]|[,:.]\d| MILLION))?")
_IN_DEAL_TAGS = re.compile(r"<deal>((?:[^<]++|<(?!/?deal>))*+)")
_LEAD_IN_WORDS = "here|s|is|my|our|the|i|we|final|propose|proposed|suggest|suggested|deal|proposal|offer"
_LEAD_IN = re.compile(rf"(?:<gap>|</answer>|[^\w<]|(?i:{_LEAD_IN_WORDS})\b)*+(?=<deal>)")
_DEALS_IN_A_ROW = re.compile(r"(?:[^\w<]*+(?i:or\s*+)?<deal>[^<]*+</deal>)++|<deal>[^<\n]*+")


def read_reply(reply: Reply, agenda: Agenda, reply_format: str = "tags") -> Move:
    """The move has no text and no deal when the reply holds nothing that is safe to publish."""
    read = _read_tags if reply_format == "tags" else _read_json
    move = read(reply.text, agenda, reply.finish == "stop")
    tags.add_note(move.notes, "reasoning", reply.reasoning)
    return move


def read_speech(text: str, agenda: Agenda) -> Move:
    """Text that is public without ANSWER tags, but for any private blocks or headings in it."""
    return _read_speech(text, agenda, bare_codes=True)


def _read_tags(text: str, agenda: Agenda, finished: bool) -> Move:
    rest, notes = tags.remove_private(text, finished)
    answer, after = tags.last_answer(rest, notes, finished)
    if answer and not _codes_in_tags(answer) and (offer := _deal_right_after(after, finished)):
        if (deal := _deal(_codes_in_tags(offer), agenda)) is None:
            return Move(tags.strip_tags(answer), None, notes)
        return Move(_with_codes(tags.strip_tags(answer), deal, agenda), deal, notes)
    return Move(tags.strip_tags(answer), _find_deal(answer, agenda), notes)


def _deal_right_after(after: str, finished: bool) -> str:
    if (lead_in := _LEAD_IN.match(after)) and (deals := _DEALS_IN_A_ROW.match(after, lead_in.end())):
        return deals[0] if _CODE.search(deals[0].upper()) and (finished or deals[0].endswith("</deal>")) else ""
    return ""


def _read_json(text: str, agenda: Agenda, finished: bool) -> Move:
    found, notes = tags.split_json(text, finished)
    fields = {name.lower(): value for name, value in (found or {}).items()}
    for name in ("reasoning", "scratchpad", "plan"):
        if isinstance(note := fields.get(name), str):
            tags.add_note(notes, name, note)
    if not isinstance(answer := fields.get("answer"), str):
        return Move(notes=notes)
    # An explicit `"deal": null` says that the codes in the answer are not a proposal.
    move = _read_speech(answer, agenda, bare_codes="deal" not in fields)
    for name, note in move.notes.items():
        tags.add_note(notes, name, note)
    deal = _json_deal(fields["deal"], agenda) if fields.get("deal") else move.deal
    if deal is not None and move.deal not in (None, deal):
        deal = None  # two different deals
    return Move(move.text if deal is None else _with_codes(move.text, deal, agenda), deal, notes)


def _json_deal(value: Any, agenda: Agenda) -> Deal | None:
    codes = list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else [value]
    return _deal(_codes(" ".join(codes)), agenda) if all(isinstance(code, str) for code in codes) else None


def _read_speech(text: str, agenda: Agenda, bare_codes: bool) -> Move:
    rest, notes = tags.remove_private(text)
    speech = tags.last_answer(rest, notes).text or tags.unmarked(text, rest, notes)
    deal = _find_deal(speech, agenda) if bare_codes else _deal(_codes_in_tags(speech), agenda)
    return Move(tags.strip_tags(speech), deal, notes)


def _with_codes(text: str, deal: Deal, agenda: Agenda) -> str:
    return text if _find_deal(text, agenda) == deal else f"{text}\n{agenda.format(deal)}".lstrip()


def _find_deal(answer: str, agenda: Agenda) -> Deal | None:
    if tagged := _codes_in_tags(answer):
        return _deal(tagged, agenda)
    # In prose, `CO2` and `Q3` are words unless the game has such an issue.
    return _deal([code for code in _codes(answer) if code.rstrip("0123456789?") in agenda.issues], agenda)


def _codes_in_tags(answer: str) -> list[str]:
    return _codes(" ".join(_IN_DEAL_TAGS.findall(answer)))


def _codes(text: str) -> list[str]:
    return [f"{code}?" if goes_on else code for code, goes_on in _CODE.findall(text.upper())]


def _deal(codes: list[str], agenda: Agenda) -> Deal | None:
    try:
        return agenda.from_codes(codes)
    except InputError:
        return None
