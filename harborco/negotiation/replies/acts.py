"""Reads an acceptance, a rejection, a walk-away or a vote. Each must be stated in its own place, and is never guessed.

Speech does not count: "I accept in principle" is no acceptance. An answer that is nothing but an act is that act.
"""

import re
from typing import Any

from harborco.games.terms import any_of
from harborco.negotiation.protocols.acts import is_anothers_offer
from harborco.negotiation.reading import IN_DEAL_TAGS, Answer, deal_text, json_speech, stated_deal
from harborco.negotiation.view import Act, Move, View
from harborco.trials.replies import strip_tags

_ACTS: tuple[Act, ...] = ("accept", "reject", "walk_away")
_ACT = re.compile(
    r"""(?:(?:i|we)\ (?:vote\ to\ )?)?
        (?: (?P<accept>accept(?:ed)?) | (?P<reject>reject(?:ed)?) | (?P<walk_away>walk\ ?away) )
        (?:\ (?:(?:the|this|that|your)\ )?(?:deal|offer|proposal))?
        (?P<rest>\ .*)?""",
    re.VERBOSE,
)
_QUESTION_OR_BOUND = re.compile(r"[?<≤≥≠]|(?<![-=])>")
_NO_MOVE = ("", "none", "null", "speak")
_DEAL_BLOCK = re.compile(r"<deal>[^<]*+(?:</deal>)?")
_WORDS_OF_DEALS = re.compile(
    r"""(?<!\S)(?: [a-z]{0,3}\d\S* | [a-z] | zero|one|two|three|four|five|six|seven|eight|nine|ten|none|nothing|all
      | rest|remainder|thousand|million|percent|usd|eur|gbp|dollars?|euros?|pounds?|units?|each|per|total
      | me|myself|mine|my|we|us|our|you|yours?|they|them | for|to|of|at|and|the|is|with|go|goes
      | (?:get|take|keep|receive)s? | propose|proposal|offer|deal|final|issue|option )(?!\S)""",
    re.VERBOSE,
)
"""The words with which a deal can be written, beside the game's own. Any other may change what is meant by it."""
_NEGATION = re.compile(
    r"n['’]t\b|\b(?:no|not|never|cannot|unable|against|too|oppos\w*|reject\w*|refus\w*|declin\w*|unaccept\w*|walk\w*)\b",
    re.IGNORECASE,
)


def from_answer(answer: Answer, notes: dict[str, str], view: View) -> Move:
    """Read the move in an answer's DEAL tags. An answer that is nothing but an act, such as a vote, needs none."""
    has_tags = "<deal>" in answer.proposal
    bare = _act_in(strip_tags(answer.proposal), view) if view.voting or not has_tags else None
    if bare and (view.voting or bare.deal is None):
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
    if not move.keys() <= {"act", "deal"}:  # Other keys may hold the meaning, as in `{"reject": DEAL}`.
        return Move(notes=notes)
    act, deal = move.get("act", "offer") or "speak", deal_text(move.get("deal"), view.game.agenda)
    if not isinstance(act, str) or deal is None:
        return Move(notes=notes)
    if _words(act) == "offer" and deal:
        return _move(deal, speech, notes, view)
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
    deal = None if _says_more_than_a_deal(stated, view) else stated_deal(stated, view.game.agenda, view.party)
    # Proposing an open offer accepts it, but a model may give an offer's codes only to say which one it refuses.
    would_accept = is_anothers_offer(deal, view.party, view.offers)
    if deal is None or (would_accept and _NEGATION.search(speech)):
        return Move(notes=notes)
    # Others would read a split's "me" and "you" from their own side, so amounts are shown only as the talks write them.
    return Move(speech if view.game.agenda.terms else strip_tags(said), deal, notes=notes)


def _act_in(text: str, view: View) -> Move | None:
    """Return the act that a text consists of, with any deal that it names. Any other word in it gives None."""
    found = None if _QUESTION_OR_BOUND.search(text) else _ACT.fullmatch(_words(text))
    if not found:
        return None
    deal, rest = stated_deal(text, view.game.agenda, view.party), found["rest"]
    if rest and (deal is None or _says_more_than_a_deal(rest, view)):
        return None
    return Move(deal=deal, act=next(act for act in _ACTS if found[act]))


def _says_more_than_a_deal(text: str, view: View) -> bool:
    """Return whether a text has any word that no deal needs, as in "$9,000 is too much"."""
    if _QUESTION_OR_BOUND.search(text):
        return True
    if not _WORDS_OF_DEALS.sub("", words := _words(text)).strip():
        return False
    game = view.game
    names = [*game.parties, *game.issues, *(party.name for party in game.parties.values())]
    names += [issue.name for issue in game.issues.values()] + [terms.unit for terms in game.agenda.terms.values()]
    options = [option for issue in game.issues.values() if not issue.has_amounts for option in issue.options]
    # A name may be shortened to one of its words, but not to a small one: an issue can be called "Buy or lease".
    shortened = {word.removesuffix("s") for name in names for word in _words(name).split() if len(word) > 3}
    others = _WORDS_OF_DEALS.sub("", re.sub(any_of([_words(each) or "?" for each in (*names, *options)]), "", words))
    return any(word.removesuffix("s") not in shortened for word in others.split())


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.lower()))
