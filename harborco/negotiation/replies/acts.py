"""Reads an acceptance, a rejection, a walk-away or a vote. Each must be stated in its own place, and is never guessed.

Speech never counts: "I accept" in an answer whose DEAL tags hold nothing is only speech.
"""

import re
from typing import Any

from harborco.negotiation.protocols.acts import is_anothers_offer
from harborco.negotiation.reading import IN_DEAL_TAGS, Answer, deal_in_codes, deal_text, json_speech
from harborco.negotiation.view import Act, Move, View
from harborco.trials.replies import strip_tags

_ACTS: tuple[Act, ...] = ("accept", "reject", "walk_away")
_ACT = re.compile(
    r"""(?:(?:i|we)\ (?:vote\ to\ )?)?
        (?: (?P<accept>accept(?:ed)?) | (?P<reject>reject(?:ed)?) | (?P<walk_away>walk\ ?away) )
        (?:\ (?:(?:the|this|that|your)\ )?(?:deal|offer|proposal))?
        (?P<codes>(?:\ [a-z]{1,3}\d++)*+)""",
    re.VERBOSE,
)
_NO_MOVE = ("", "none", "null", "speak")
_DEAL_BLOCK = re.compile(r"<deal>[^<]*+(?:</deal>)?")
_MENTIONS_AN_ACT = re.compile(r"accept|reject|walk|refus|declin|\bnot?\b", re.IGNORECASE)
_SOUNDS_LIKE_REFUSAL = re.compile(
    r"\b(?:reject|refus|declin|unacceptable|walk(?:ing)? away)"
    r"|(?:not|n['’]t|unable to) (?:\w+ )?(?:accept|agree|support)",
    re.IGNORECASE,
)


def from_answer(answer: Answer, notes: dict[str, str], view: View) -> Move:
    """Read the move in an answer's DEAL tags. An answer that is nothing but an act, such as a vote, needs none."""
    has_tags = "<deal>" in answer.proposal
    if (view.voting or not has_tags) and (bare := _act_in(strip_tags(answer.proposal), view)):
        return Move("", bare.deal, bare.act, notes=notes)
    if not has_tags:
        return Move(notes=notes)
    stated = " ".join(dict.fromkeys(map(str.strip, IN_DEAL_TAGS.findall(answer.proposal))))
    return _move(stated, answer.said, notes, view)


def from_json(fields: dict[str, Any], notes: dict[str, str], view: View) -> Move:
    """Read the move in a reply's `vote` or `move` field."""
    name = "vote" if view.voting else "move"
    speech = json_speech(fields, notes) if "answer" in fields else ""
    if name not in fields or speech is None:
        return Move(notes=notes)
    move = fields[name] if isinstance(fields[name], dict) else {"act": fields[name]}
    act, deal = move.get("act", "offer") or "speak", deal_text(move.get("deal") if "act" in move else move)
    if not isinstance(act, str) or deal is None:
        return Move(notes=notes)
    if act == "offer":
        return _move(deal or "nothing", speech, notes, view)
    if deal and not _act_in(act, view):
        return Move(notes=notes)
    return _move(f"{act} {deal}", speech, notes, view)


def _move(stated: str, said: str, notes: dict[str, str], view: View) -> Move:
    """Return the move that is `stated`, with the speech that goes with it, or only the notes if it is in doubt."""
    speech = strip_tags(_DEAL_BLOCK.sub("", said))
    if act := _act_in(stated, view):
        return Move(speech, act.deal, act.act, notes=notes)
    if _words(stated) in _NO_MOVE:
        return Move(speech, notes=notes)
    deal = None if _MENTIONS_AN_ACT.search(stated) else deal_in_codes(stated, view.game.agenda)
    # Proposing an open offer accepts it, but a model may give an offer's codes only to say which one it refuses.
    would_accept = is_anothers_offer(deal, view.party, view.offers)
    if deal is None or (would_accept and _SOUNDS_LIKE_REFUSAL.search(speech)):
        return Move(notes=notes)
    return Move(strip_tags(said), deal, notes=notes)


def _act_in(text: str, view: View) -> Move | None:
    """Return the act that a text consists of, with any deal that it names. Any other word in it gives None."""
    found = None if "?" in text else _ACT.fullmatch(_words(text))
    if not found:
        return None
    deal = deal_in_codes(text, view.game.agenda)
    if found["codes"] and deal is None:
        return None
    return Move(deal=deal, act=next(act for act in _ACTS if found[act]))


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.lower()))
