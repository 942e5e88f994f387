"""A model's reasoning, which servers without a parser for it leave in the reply between a chat template's markers."""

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
"""What is left of a marker where the server drops its control tokens, and the templates that use words for one."""
_OPENS_REPLY = re.compile(r"\s*+(?:<response>|<\|START_RESPONSE\|>|<\|begin_of_solution\|>|final(?=[A-Z<{\d]))")
_CLOSES_REPLY = re.compile(
    r"<(?:/response|/s|end_of_turn|turn\||[|｜](?i:im_end|eot(?:_id)?|return|end[\w▁]{0,20})[|｜])>\s*+"
    r"|\[END FINAL RESPONSE\]\s*+"
)
_CONTROL_TOKEN = re.compile(
    r"<[|｜][^<>\s]{1,40}>|<[^<>\s]{1,40}[|｜]>|◁[^▷]{1,40}▷|<(?:start|end)_of_\w{1,20}>|\[/?INST\]"
)


class VisibleText(NamedTuple):
    text: str
    reasoning: str
    in_doubt: bool
    """Whether some of the text may be reasoning all the same, or some of what was removed may be the reply."""


def without_reasoning(reply: Reply) -> VisibleText:
    """The reply is what follows the last end of reasoning, up to any new start. Either marker may be missing."""
    written = reply.text.replace("&lt;", "<").replace("&gt;", ">")
    if bare := _BARE_START.match(written):
        written = f"<think>{written[bare.end() :]}"
    ends = list(_END.finditer(written))
    head, rest = (written[: ends[-1].start()], written[ends[-1].end() :]) if ends else ("", written)
    text, *tail = _START.split(rest, maxsplit=1)
    text = _unwrapped(text)
    before, *blocks = _START.split(head)
    starts_late = bool(blocks) and any(map(str.isalnum, before.removeprefix("<|start|>assistant")))
    in_doubt = starts_late or len(blocks) > len(ends) or bool(_CONTROL_TOKEN.search(text))
    reasoning = (_CONTROL_TOKEN.sub(" ", part).strip() for part in (before, *blocks, *tail))
    return VisibleText(text, "\n".join(filter(None, (reply.reasoning, *reasoning))), in_doubt)


def _unwrapped(text: str) -> str:
    """Without the tokens by which a template opens and closes a reply."""
    opener, end = _OPENS_REPLY.match(text), len(text)
    for token in reversed(list(_CLOSES_REPLY.finditer(text))):
        if token.end() == end:
            end = token.start()
    return text[opener.end() if opener else 0 : end]
