"""Reads the private messages of a caucus. One whose recipient or end is in doubt is not delivered."""

import re
from dataclasses import replace
from typing import Any, NamedTuple

from harborco.games.agenda import issue_id
from harborco.negotiation.protocols.caucus import with_undelivered
from harborco.negotiation.view import Move, View, name_of
from harborco.trials.replies import ReplyParts, add_note, strip_tags
from harborco.trials.replies.markup import CANONICAL_TAG, FORMATTING, canonical_tags, split_at_heading

_NAME = r"[\s*_]{0,3}(?:private[ _-]?)?message"
# A block's text runs to the next tag, so that it ends there unless that tag closes it. It may quote a deal.
_TEXT = rf"(?:[^<\[]++|</?(?:deal|{FORMATTING})\s*/?>|<(?![/a-z])|\[(?!/?{_NAME}))*+"
_BLOCK = re.compile(
    rf"[<\[]{_NAME}(?P<address>[^<>\[\]\n]{{0,200}}+)[>\]](?P<text>{_TEXT})[<\[]/{_NAME}\s*[>\]]", re.IGNORECASE
)
_BROKEN_OPENER = re.compile(
    rf"[<\[]{_NAME}(?=(?P<address>[^<>\[\]\n]{{0,200}}+)[>\]]?(?P<text>[^<]{{0,2000}}+))", re.IGNORECASE
)
_BEFORE_RECIPIENT = re.compile(r"^[\s_:-]*+(?:(?:to|for|recipients?)\b)?[\s_:=]*+", re.IGNORECASE)
_BETWEEN_RECIPIENTS = re.compile(r"[,;&]|\band\b")
_UNTAGGED = re.compile(
    r"""\b(?:private|confidential|secret)\ (?:message|note|word|aside)s?(?:\ (?:to|for)\b|[ *_)\]]{0,4}:)
      | \b(?:privately|confidentially|in\ private|in\ confidence),?\ (?:to|for)\b
      | (?:^\W{0,8}|[(\[]|[.!?]\ )(?:private|confidential|secret|aside|whisper(?:ed)?|dm|pm)[ ,:–—-]{1,3}(?:to|for)\b
      | \b(?:privately|confidentially|in\ private|in\ confidence)[ *_)\]]{0,4}:
      | [(\[](?:privately|private|in\ private|confidential(?:ly)?)[)\]]
      | ^\W{0,8}(?:to|for)\ [^\n:]{1,60}\ only[ *_)\]]{0,4}:
      | ^\W{0,8}messages?(?:\ (?:to|for)\b|[ *_]{0,4}:)""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)


class Written(NamedTuple):
    """A message as the model wrote it."""

    to: str
    text: str
    in_doubt: bool = False


def take_out(text: str) -> tuple[str, dict[str, Written]]:
    """Replace each whole MESSAGE block by an empty private block with a name of its own, and return them by name.

    The usual reader then shows where each stood: one inside a scratchpad or a plan is a draft, and disappears with it.
    What is left of a broken block becomes a private tag, so that it is never published, and is returned as in doubt.
    """
    blocks: dict[str, Written] = {}

    def stand_in(block: re.Match[str]) -> str:
        name = f"sent{issue_id(len(blocks)).lower()}"  # A tag's name has only letters, so count in A, B, ..., AA.
        blocks[name] = Written(_BEFORE_RECIPIENT.sub("", block["address"]), block["text"])
        return f"<{name}></{name}>"

    def note_broken(opener: re.Match[str]) -> str:
        blocks[f"broken {len(blocks)}"] = Written(_BEFORE_RECIPIENT.sub("", opener["address"]), opener["text"])
        return "<message>"

    return _BROKEN_OPENER.sub(note_broken, _BLOCK.sub(stand_in, text)), blocks


def mark_misplaced(blocks: dict[str, Written], parts: ReplyParts) -> list[Written]:
    """Return every block, marked as in doubt unless it follows the answer and lies outside all private text."""
    in_place = {name for _, name in CANONICAL_TAG.findall(split_at_heading(parts.after)[0])}
    return [block._replace(in_doubt=name not in in_place) for name, block in blocks.items()]


def in_json(value: Any) -> list[Written]:
    """Return the messages of a `messages` field: a list of `to` and `text`, or a text for each recipient."""
    if isinstance(value, dict) and "to" not in value:
        value = [{"to": to, "text": text} for to, text in value.items()]
    return [_json_message(item) for item in (value if isinstance(value, list) else [value]) if item]


def _json_message(item: Any) -> Written:
    if isinstance(item, dict) and isinstance(item.get("text"), str):
        return Written(str(item.get("to", "")), item["text"])
    return Written("", str(item), in_doubt=True)


def has_untagged_message(text: str) -> bool:
    """Return whether a model seems to have written a private message into this text, without any tags."""
    return bool(_UNTAGGED.search(text))


def addressed(move: Move, written: list[Written], view: View) -> Move:
    """Return the move with each sound message under its recipient's id, and the others in a private note."""
    sent: dict[str, str] = {}
    lost = []
    for message in written:
        text, recipients = canonical_tags(message.text), _recipients(message.to, view)
        if recipients and not (message.in_doubt or _has_private_part(text)):
            for recipient in recipients:
                add_note(sent, recipient, text)
        else:
            lost.append((message.to, strip_tags(text)))
    return with_undelivered(replace(move, messages=sent), lost)


def _has_private_part(text: str) -> bool:
    """Return whether a message runs on into a plan, a scratchpad or another message."""
    has_tag = any(name != "deal" for _, name in CANONICAL_TAG.findall(text))
    return has_tag or bool(split_at_heading(text)[1] or _BROKEN_OPENER.search(text) or has_untagged_message(text))


def _recipients(address: str, view: View) -> list[str]:
    """Return the seats that an address names, by name or id. It is empty unless every part names exactly one."""
    seats = dict.fromkeys((*view.game.parties, *view.recipients))

    def seat_called(name: str) -> str | None:
        found = [seat for seat in seats if _plain(name) in (_plain(seat), _plain(name_of(seat, view.game)))]
        return found[0] if len(found) == 1 and found[0] in view.recipients else None

    if whole := seat_called(address):
        return [whole]
    named = [seat_called(part) for part in _BETWEEN_RECIPIENTS.split(address) if _plain(part)]
    return [] if None in named else list(dict.fromkeys(filter(None, named)))


def _plain(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", name.casefold())).removeprefix("the ")
