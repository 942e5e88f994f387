"""The part of a reply that is published."""

import re
from itertools import pairwise
from typing import NamedTuple

from harborco.trials.tags.blocks import add_note, remove_private
from harborco.trials.tags.markup import before_heading, canonical_tags, has_prose, is_quoted, strip_tags

_CLOSED_ANSWER_END = re.compile(r"</answer>|<gap>")
# Without its closing tag, an answer may run into a private block under a name that we do not know.
_OPEN_ANSWER_END = re.compile(r"<other>|<gap>")
# An unknown tag that closes a block, is a chat template's token, or names inner life may hide something private.
_NO_DIRECTION = re.compile(
    r"<other>(?:&lt;|.)[\s*_]{0,3}(?:[\\/|]|(?:start|end)_|eo[st]\b|[\w:-]{0,30}?(?:apprais|feeling|emotion|monolog))",
    re.IGNORECASE,
)
_LEADING_GAPS = re.compile(r"\A(?:\s*+<gap>)++")
_ONLY_A_MENTION = re.compile(r"\W*+(?:(?:and|tags?)\W*+)?", re.IGNORECASE)


class Parts(NamedTuple):
    answer: str
    """The last non-empty ANSWER, without tags. Empty if there is none that is safe to publish."""
    public: str
    """For replies that need no ANSWER tags: the answer if they have them, else all that is not marked private."""
    notes: dict[str, str]
    """The private `reasoning`, `scratchpad` and `plan`, where there are any."""


class Answer(NamedTuple):
    """With tags in canonical form, such as `<deal>`. `strip_tags` removes them."""

    text: str = ""
    after: str = ""
    """What follows it, without private parts."""


def split_reply(text: str, finished: bool = True, directions: bool = False) -> Parts:
    """`finished` is false for a reply that was cut off. With `directions`, a lone tag such as `<sighs>` is text."""
    rest, notes = remove_private(text, finished)
    if directions and finished and not _NO_DIRECTION.search(rest):
        rest = rest.replace("<other>", "")
    answer = last_answer(rest, notes, finished)
    public = answer.text or unmarked(text, rest, notes)
    return Parts(strip_tags(answer.text), strip_tags(public), notes)


def last_answer(rest: str, notes: dict[str, str], finished: bool = True) -> Answer:
    """The last non-empty answer in what `remove_private` left. A plan under a heading is added to `notes`."""
    found, in_prose = Answer(), False
    headed: dict[str, list[str]] = {"plan": [], "scratchpad": [], "": []}
    for before, candidate in pairwise(rest.split("<answer>")):
        if is_quoted(before, candidate):
            continue
        visible, heading, private = before_heading(candidate)
        headed[heading].append(private)
        if "</answer>" in visible:
            text, *after = _CLOSED_ANSWER_END.split(_LEADING_GAPS.sub("", visible), maxsplit=1)
        else:
            text, *after = _OPEN_ANSWER_END.split(visible, maxsplit=1)
        if not (finished or after or heading):
            found = Answer()  # it broke off, and any earlier answer was abandoned
        elif not _ONLY_A_MENTION.fullmatch(strip_tags(text)):
            found = Answer(text, "".join(after))
            # A cut-off reply may lack both tags of a private block, so an answer amid its prose may be a draft.
            in_prose = not finished and has_prose(before.rpartition("</answer>")[2])
        if heading == "plan" and found.text:
            break  # any later answer is a draft inside that plan
    for name, texts in headed.items():
        add_note(notes, name, "\n".join(texts))
    return Answer() if in_prose else found


def unmarked(text: str, rest: str, notes: dict[str, str]) -> str:
    """What `remove_private` left of a text, up to any private heading or unknown tag. A heading adds to `notes`.

    Empty if the text has an ANSWER tag anywhere, since that marks everything else as not for others.
    """
    if "<answer>" in rest or "<answer>" in canonical_tags(text):
        return ""
    visible, heading, private = before_heading(rest)
    add_note(notes, heading, private)
    return visible.partition("<other>")[0]
