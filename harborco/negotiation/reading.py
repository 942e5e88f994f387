"""Reads a model's reply as a move. The rules are in docs/transcripts.md."""

import re
from typing import Any, NamedTuple

from harborco.errors import InputError
from harborco.games.agenda import Agenda, Deal
from harborco.llm.messages import Reply
from harborco.negotiation.view import Move
from harborco.trials.replies import ReplyParts, add_note, split_json, split_reply, strip_tags
from harborco.trials.replies.markup import has_prose

PROSE_DEAL = "deal_from_prose"
"""The flag of a move whose reply had no DEAL tag, and whose text holds one whole deal."""
BAD_AMOUNT = "bad_amount"
"""The flag of a move whose deal could not be read in a game of amounts, as when one lies between two steps."""

# The second group catches a code that goes on, as in `A1/2`, `A1 or 2` and `A1.5`.
_CODE = re.compile(r"(?<![^\W_])([A-Z]{1,3}\d++)(?![^\W_])((?:[/–-]|\.| OR )\d{1,3}(?![\w%]|[,:.]\d| MILLION))?")
_HYPHEN_IN_CODE = re.compile(r"(?<=\b[A-Z])-(?=\d)")
IN_DEAL_TAGS = re.compile(r"<deal>((?:[^<]++|<(?!/?[a-z]+>))*+)")
_THROUGH_DEAL = re.compile(r".*?<deal>(?:[^<]*+</deal>|[^<\n]*+(?=\n?\s*+\Z))", re.DOTALL)
_LEAD_IN_WORDS = "here|s|is|my|our|the|i|we|final|propose|proposed|suggest|suggested|deal|proposal|offer"
_LEAD_IN = re.compile(rf"</answer>(?:</[a-z]+>|[^\w<]|(?i:{_LEAD_IN_WORDS})\b)*+(?=<deal>)")
_DEALS_IN_A_ROW = re.compile(r"(?:[^\w<]*+(?i:or\s*+)?<deal>[^<]*+</deal>)++|<deal>[^<\n]*+")


class Answer(NamedTuple):
    """The public part of a reply, with its DEAL tags still in it."""

    said: str
    proposal: str
    """The same text, with any DEAL tags that directly follow it."""


def read_reply(reply: Reply, agenda: Agenda, reply_format: str = "tags", speaker: str | None = None) -> Move:
    """Read a reply's speech and deal in live play. One in doubt gives a move with neither, and is asked for again."""
    if reply_format != "tags":
        fields, notes = json_fields(reply)
        return json_move(fields, notes, agenda, speaker)
    parts = split_reply(reply)
    answer = public_answer(parts, finished=reply.finish == "stop")
    return move_from(answer, parts.notes, agenda, speaker) if answer else Move(notes=parts.notes)


def public_answer(parts: ReplyParts, finished: bool) -> Answer | None:
    """Return the part of a reply that may be published, or None if that is in doubt."""
    if not parts.is_closed:  # nothing marks where it ends, so it is taken to end with its deal
        through_deal = _THROUGH_DEAL.match(parts.answer)
        parts.may_be_draft |= _is_draft_through(through_deal, parts)
        parts.answer = through_deal[0] if through_deal else ""
    is_deal_elsewhere = "<deal>" in parts.before + parts.after and "<deal>" not in _proposal(parts)
    is_cut_in_deal = not finished and "<deal>" in _proposal(parts) and not _proposal(parts).count("</deal>")
    if parts.is_ambiguous or parts.may_be_draft or is_deal_elsewhere or is_cut_in_deal or not parts.answer:
        return None
    return Answer(parts.answer, _proposal(parts))


def read_logged(text: str, agenda: Agenda, needs_answer_tags: bool) -> Move:
    """Read a reply of an imported log. It cannot be asked for again, so where it has two answers, the last counts."""
    parts = split_reply(Reply(text))
    said = parts.answer if needs_answer_tags else parts.speech
    return move_from(Answer(said, _proposal(parts) or said), parts.notes, agenda)


def _is_draft_through(through_deal: re.Match[str] | None, parts: ReplyParts) -> bool:
    return through_deal is not None and has_prose(parts.before) and has_prose(parts.answer[through_deal.end() :])


def _proposal(parts: ReplyParts) -> str:
    """Return the answer, with any DEAL tags that follow it directly or after a lead-in such as "My deal is:"."""
    lead_in = _LEAD_IN.match(parts.after)
    deals = lead_in and _DEALS_IN_A_ROW.match(parts.after, lead_in.end())
    return parts.answer + (deals[0] if deals else "")


def move_from(answer: Answer, notes: dict[str, str], agenda: Agenda, speaker: str | None = None) -> Move:
    """Return an answer's speech, with the deal in its DEAL tags or, if it has none, in its prose."""
    text = strip_tags(answer.said)
    if "<deal>" not in answer.proposal:
        deal = _deal_in_prose(text, agenda)
        return Move(text, deal, notes=notes, flags=() if deal is None else (PROSE_DEAL,))
    stated = " ".join(IN_DEAL_TAGS.findall(answer.proposal))
    deal = stated_deal(stated, agenda, speaker)
    text = text if "<deal>" in answer.said else _with_codes(text, deal, agenda)
    return Move(text, deal, notes=notes, flags=_amount_flags(stated, deal, agenda))


def json_fields(reply: Reply) -> tuple[dict[str, Any], dict[str, str]]:
    """Return the fields of a reply's JSON object, which are none if it is in doubt, and the reply's private notes."""
    found, parts = split_json(reply)
    fields = {name.lower(): value for name, value in (found or {}).items()}
    for name in ("reasoning", "scratchpad", "plan"):
        if isinstance(note := fields.get(name), str):
            add_note(parts.notes, name, note)
    return ({} if parts.is_ambiguous or parts.may_be_draft else fields), parts.notes


def json_speech(fields: dict[str, Any], notes: dict[str, str]) -> str | None:
    """Return the public part of the `answer` field, or None if that is in doubt. Its private parts join `notes`."""
    if not isinstance(answer := fields.get("answer"), str):
        return None
    inner = split_reply(Reply(answer))
    for name, note in inner.notes.items():
        add_note(notes, name, note)
    return None if inner.is_ambiguous or inner.may_be_draft or not inner.is_closed else inner.speech


def json_move(fields: dict[str, Any], notes: dict[str, str], agenda: Agenda, speaker: str | None) -> Move:
    """Return the speech and deal of a reply's JSON fields."""
    if (speech := json_speech(fields, notes)) is None:
        return Move(notes=notes)
    if "deal" not in fields:
        return move_from(Answer(speech, speech), notes, agenda, speaker)
    stated = deal_text(fields["deal"], agenda) or ""
    deal, text = stated_deal(stated, agenda, speaker), strip_tags(speech)
    if "<deal>" in speech and stated_deal(" ".join(IN_DEAL_TAGS.findall(speech)), agenda, speaker) != deal:
        deal = None  # It names two different deals.
    return Move(_with_codes(text, deal, agenda), deal, notes=notes, flags=_amount_flags(stated, deal, agenda))


def _amount_flags(stated: str, deal: Deal | None, agenda: Agenda) -> tuple[str, ...]:
    has_number = any(character.isdigit() for character in stated)
    return (BAD_AMOUNT,) if agenda.terms and has_number and deal is None else ()


def deal_text(value: Any, agenda: Agenda) -> str | None:
    """Return the deal in a JSON field as it would be written between tags, or None if it is of no form that we know."""
    if agenda.terms:
        return _with_keys(value or "")
    if isinstance(value, dict):
        value = list(value.values())
    parts = value if isinstance(value, list) else [value or ""]
    return " ".join(parts) if all(isinstance(part, str) for part in parts) else None


def _with_keys(value: Any) -> str:
    """Return JSON data as text such as `Price: 8450; Food: Ann: 2; Bob: 1`, since an amount means nothing alone."""
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_with_keys(inner)}" for key, inner in value.items())
    return "; ".join(map(_with_keys, value)) if isinstance(value, list) else str(value)


def _with_codes(text: str, deal: Deal | None, agenda: Agenda) -> str:
    if deal is None or agenda.terms or _deal_in_prose(text, agenda) == deal:
        return text
    return f"{text}\n{agenda.format(deal)}".lstrip()


def stated_deal(text: str, agenda: Agenda, speaker: str | None = None) -> Deal | None:
    """Return the deal in a text that is meant to hold one, or None unless it is exactly one whole deal."""
    if not agenda.terms:
        return _deal(_codes(_HYPHEN_IN_CODE.sub("", text)), agenda)
    try:
        return agenda.parse(text, speaker)
    except InputError:
        return None


def _deal_in_prose(text: str, agenda: Agenda) -> Deal | None:
    """Return the deal that a text's codes add up to. `CO2` and `Q3` are words, unless the game has such an issue."""
    if agenda.terms:  # Speech is full of numbers that are no offer.
        return None
    return _deal([code for code in _codes(text) if code.rstrip("0123456789?") in agenda.issues], agenda)


def _codes(text: str) -> list[str]:
    return [f"{code}?" if goes_on else code for code, goes_on in _CODE.findall(text.upper())]


def _deal(codes: list[str], agenda: Agenda) -> Deal | None:
    try:
        return agenda.from_codes(codes)
    except InputError:
        return None
