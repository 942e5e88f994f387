"""Reads a model's reply as a line of speech. The rules are in docs/transcripts.md."""

import re
from dataclasses import replace

from harborco.llm.messages import Reply
from harborco.trials.replies import split_reply, strip_tags

_LABEL = re.compile(
    r"""^[ \t]*+(?:\#|-{3}) | (?:\n[ \t-]*+ | [*_(\[]{1,3}+) [^\W\d][\w'’\ ]{0,40}+ [*_)\]]{0,3}+ :(?!\d)""",
    re.VERBOSE | re.MULTILINE,
)
"""A Markdown heading or rule, or a few words and a colon that start a later line or are set off by a mark."""
_DIRECTION = re.compile(
    r"<((?:\w{1,12}[ -])?(?:sigh|pause|laugh|chuckle|smile|nod|shrug|cough|sob|silence)s?)>", re.IGNORECASE
)
"""The stage directions that are known to be harmless. Any other tag may open something private."""


def read_line(name: str, reply: Reply) -> str | None:
    """Return what the speaker says aloud, or None if that is in doubt.

    Speech has no headings, so it ends at any label, whether that looks private or not.
    """
    parts = split_reply(replace(reply, text=_DIRECTION.sub(r"(\1)", reply.text)))
    if parts.is_ambiguous or parts.may_be_draft or not parts.is_closed:
        return None
    # Models often copy the layout of the history. Those words were not spoken, so they must not be counted.
    text = re.sub(rf"\A[*_]*{re.escape(name)}(?: said)?[*_]*:[*_]*", "", strip_tags(parts.speech)).strip()
    spoken = "\n".join(line.removeprefix("> ") for line in text.splitlines())
    return _LABEL.split(spoken, maxsplit=1)[0].strip() or None
