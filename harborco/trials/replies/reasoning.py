"""Removes a model's reasoning from its reply.

A server that has no parser for the reasoning leaves it in the reply, between the markers of the chat template.
"""

import re
from typing import NamedTuple

from harborco.llm.messages import Reply

# In a pattern that scans a whole reply, each branch starts with a plain character. That makes the scan much faster.
_THINK = r"(?i:(?:\w{1,10}:)?(?:think(?:ing)?|thoughts?|reasoning))"
_PAD = r"[\s*_|]{0,3}"
_START = re.compile(
    rf"""<{_PAD}{_THINK}{_PAD}> | \[{_THINK}\] | ◁think▷ | <\|(?i:(?:begin|start)_(?:of_)?){_THINK}\|>
      | <\|channel\|?>\s?(?:analysis|commentary|thought)""",
    re.VERBOSE,
)
_END = re.compile(
    rf"""<{_PAD}[\\/]{{1,2}}{_PAD}{_THINK}{_PAD}> | \[/{_THINK}\] | ◁/think▷ | <\|(?i:end_(?:of_)?){_THINK}\|>
      | <\|channel\|>\s?final (?:\s?<\|constrain\|>\w{{0,10}})? (?:<\|message\|>)? | <channel\|>
      | assistantfinal | \nHere\ is\ my\ response: | \[BEGIN\ FINAL\ RESPONSE\]""",
    re.VERBOSE,
)
_BARE_START = re.compile(
    r"\s*+(?:(?:assistant)?(?:analysis|commentary)(?![a-z])|thought\n"
    r"|Here (?:is my thought process|are my reasoning steps):)"
)
"""Matches a start of reasoning that is plain words, because the template uses words or the server drops its tokens."""
_OPENS_REPLY = re.compile(r"\s*+(?:<response>|<\|START_RESPONSE\|>|<\|begin_of_solution\|>|final(?=[A-Z<{\d]))")
_CLOSES_REPLY = re.compile(
    r"<(?:/response|/s|end_of_turn|turn\||[|｜](?i:im_end|eot(?:_id)?|return|end[\w▁]{0,20})[|｜])>\s*+"
    r"|\[END FINAL RESPONSE\]\s*+"
)
_CONTROL_TOKEN = re.compile(
    r"<[|｜][^<>\s]{1,40}>|<[^<>\s]{1,40}[|｜]>|◁[^▷]{1,40}▷|<(?:start|end)_of_\w{1,20}>|\[/?INST\]"
)


class VisibleText(NamedTuple):
    """A reply's text without its reasoning, and the reasoning that was removed."""

    text: str
    reasoning: str
    in_doubt: bool
    """Whether the text may still hold reasoning, or what was removed may hold part of the reply."""


def without_reasoning(reply: Reply) -> VisibleText:
    """Separate a reply's text from its reasoning.

    The text is what follows the last marker that ends reasoning, up to any that starts it again. Either may be missing.
    """
    written = reply.text.replace("&lt;", "<").replace("&gt;", ">")
    if bare := _BARE_START.match(written):
        written = f"<think>{written[bare.end() :]}"
    ends = list(_END.finditer(written))
    head, rest = "", written
    if ends:
        head, rest = written[: ends[-1].start()], written[ends[-1].end() :]
    text, *tail = _START.split(rest, maxsplit=1)
    text = _unwrapped(text)
    before, *blocks = _START.split(head)
    starts_late = bool(blocks) and any(map(str.isalnum, before.removeprefix("<|start|>assistant")))
    in_doubt = starts_late or len(blocks) > len(ends) or bool(_CONTROL_TOKEN.search(text))
    reasoning = (_CONTROL_TOKEN.sub(" ", part).strip() for part in (before, *blocks, *tail))
    return VisibleText(text, "\n".join(filter(None, (reply.reasoning, *reasoning))), in_doubt)


def _unwrapped(text: str) -> str:
    """Return the text without the tokens with which a chat template opens and closes a reply."""
    opener, end = _OPENS_REPLY.match(text), len(text)
    for token in reversed(list(_CLOSES_REPLY.finditer(text))):
        if token.end() == end:
            end = token.start()
    return text[opener.end() if opener else 0 : end]
