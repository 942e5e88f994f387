"""Reads a model's reply as a move. The rules are in docs/transcripts.md."""

import re
from typing import Any

from harborco.errors import InputError
from harborco.games.agenda import Agenda, Deal
from harborco.llm.messages import Reply
from harborco.negotiation.view import Move
from harborco.trials.replies import ReplyParts, add_note, split_json, split_reply, strip_tags
from harborco.trials.replies.markup import has_prose

PROSE_DEAL = "deal_from_prose"
"""The flag of a move whose reply had no DEAL tag, and whose text holds one whole deal."""

# The second group catches a code that goes on, as in `A1/2`, `A1 or 2` and `A1.5`.
_CODE = re.compile(r"(?<![^\W_])([A-Z]{1,3}\d++)(?![^\W_])((?:[/–-]|\.| OR )\d{1,3}(?![\w%]|[,:.]\d| MILLION))?")
_HYPHEN_IN_CODE = re.compile(r"(?<=\b[A-Z])-(?=\d)")
_IN_DEAL_TAGS = re.compile(r"<deal>((?:[^<]++|<(?!/?[a-z]+>))*+)")
_THROUGH_DEAL = re.compile(r".*?<deal>(?:[^<]*+</deal>|[^<\n]*+(?=\n?\s*+\Z))", re.DOTALL)
_LEAD_IN_WORDS = "here|s|is|my|our|the|i|we|final|propose|proposed|suggest|suggested|deal|proposal|offer"
_LEAD_IN = re.compile(rf"</answer>(?:</[a-z]+>|[^\w<]|(?i:{_LEAD_IN_WORDS})\b)*+(?=<deal>)")
_DEALS_IN_A_ROW = re.compile(r"(?:[^\w<]*+(?i:or\s*+)?<deal>[^<]*+</deal>)++|<deal>[^<\n]*+")


def read_reply(reply: Reply, agenda: Agenda, reply_format: str = "tags") -> Move:
    """Read a reply in live play. One in doubt gives a move with no text and no deal, and is asked for again."""
    if reply_format != "tags":
        return _read_json(reply, agenda)
    parts = split_reply(reply)
    if not parts.is_closed:  # nothing marks where it ends, so it is taken to end with its deal
        through_deal = _THROUGH_DEAL.match(parts.answer)
        parts.may_be_draft |= _is_draft_through(through_deal, parts)
        parts.answer = through_deal[0] if through_deal else ""
    is_deal_elsewhere = "<deal>" in parts.before + parts.after and "<deal>" not in _proposal(parts)
    is_cut_in_deal = reply.finish != "stop" and "<deal>" in _proposal(parts) and not _proposal(parts).count("</deal>")
    if parts.is_ambiguous or parts.may_be_draft or is_deal_elsewhere or is_cut_in_deal or not parts.answer:
        return Move(notes=parts.notes)
    return _move(parts.answer, _proposal(parts), parts.notes, agenda)


def read_logged(text: str, agenda: Agenda, needs_answer_tags: bool) -> Move:
    """Read a reply of an imported log. It cannot be asked for again, so where it has two answers, the last counts."""
    parts = split_reply(Reply(text))
    said = parts.answer if needs_answer_tags else parts.speech
    return _move(said, _proposal(parts) or said, parts.notes, agenda)


def _is_draft_through(through_deal: re.Match[str] | None, parts: ReplyParts) -> bool:
    return through_deal is not None and has_prose(parts.before) and has_prose(parts.answer[through_deal.end() :])


def _proposal(parts: ReplyParts) -> str:
    """Return the answer, with any DEAL tags that follow it directly or after a lead-in such as "My deal is:"."""
    lead_in = _LEAD_IN.match(parts.after)
    deals = lead_in and _DEALS_IN_A_ROW.match(parts.after, lead_in.end())
    return parts.answer + (deals[0] if deals else "")


def _move(said: str, proposal: str, notes: dict[str, str], agenda: Agenda) -> Move:
    text = strip_tags(said)
    if "<deal>" not in proposal:
        deal = _deal_in_prose(text, agenda)
        return Move(text, deal, notes, () if deal is None else (PROSE_DEAL,))
    deal = _tagged_deal(proposal, agenda)
    return Move(text if "<deal>" in said else _with_codes(text, deal, agenda), deal, notes)


def _read_json(reply: Reply, agenda: Agenda) -> Move:
    found, parts = split_json(reply)
    fields, notes = {name.lower(): value for name, value in (found or {}).items()}, parts.notes
    for name in ("reasoning", "scratchpad", "plan"):
        if isinstance(note := fields.get(name), str):
            add_note(notes, name, note)
    answer = fields.get("answer")
    if not isinstance(answer, str) or parts.is_ambiguous or parts.may_be_draft:
        return Move(notes=notes)
    inner = split_reply(Reply(answer))
    for name, note in inner.notes.items():
        add_note(notes, name, note)
    if inner.is_ambiguous or inner.may_be_draft or not inner.is_closed:
        return Move(notes=notes)
    if "deal" not in fields:
        return _move(inner.speech, inner.speech, notes, agenda)
    deal, text = _json_deal(fields["deal"], agenda), strip_tags(inner.speech)
    if "<deal>" in inner.speech and _tagged_deal(inner.speech, agenda) != deal:
        deal = None  # two different deals
    return Move(_with_codes(text, deal, agenda), deal, notes)


def _json_deal(value: Any, agenda: Agenda) -> Deal | None:
    codes = list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else [value]
    return _deal(_codes(" ".join(codes)), agenda) if all(isinstance(code, str) for code in codes) else None


def _with_codes(text: str, deal: Deal | None, agenda: Agenda) -> str:
    if deal is None or _deal_in_prose(text, agenda) == deal:
        return text
    return f"{text}\n{agenda.format(deal)}".lstrip()


def _tagged_deal(text: str, agenda: Agenda) -> Deal | None:
    return _deal(_codes(_HYPHEN_IN_CODE.sub("", " ".join(_IN_DEAL_TAGS.findall(text)))), agenda)


def _deal_in_prose(text: str, agenda: Agenda) -> Deal | None:
    """Return the deal that a text's codes add up to. `CO2` and `Q3` are words, unless the game has such an issue."""
    return _deal([code for code in _codes(text) if code.rstrip("0123456789?") in agenda.issues], agenda)


def _codes(text: str) -> list[str]:
    return [f"{code}?" if goes_on else code for code, goes_on in _CODE.findall(text.upper())]


def _deal(codes: list[str], agenda: Agenda) -> Deal | None:
    try:
        return agenda.from_codes(codes)
    except InputError:
        return None
