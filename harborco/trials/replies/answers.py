"""Which part of a reply is its answer. Every tag but ANSWER, DEAL and formatting marks private text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from harborco.llm.messages import Reply
from harborco.trials.replies.markup import canonical_tags, has_prose, split_at_heading, strip_tags
from harborco.trials.replies.reasoning import VisibleText, without_reasoning

_PRIVATE_TAG = re.compile(r"<(/?)(?!answer>|deal>)([a-z]+)>")
_LEADING_BLOCKS = re.compile(r"(?:\s*+</(?!answer>|deal>)[a-z]+>)*+")
_MID_SENTENCE = re.compile(r"""(?:[\w,] {1,3}|[`"'(])\Z""")
_NAMES_THE_TAG = re.compile(r"`[^`]| (?:tags?|section|block)\b| ?and ?</answer>")


@dataclass
class ReplyParts:
    """Texts keep their tags, in canonical form. A private block leaves only its closing tag."""

    answer: str = ""
    """What is between the ANSWER tags, up to anything private."""
    is_closed: bool = True
    before: str = ""
    """The text outside private blocks that precedes the answer. Where there is no answer, that is all of it."""
    after: str = ""
    """The same for the text that follows the answer."""
    notes: dict[str, str] = field(default_factory=dict)
    """The private `reasoning`, `scratchpad` and `plan`, where there are any."""
    has_answer_tag: bool = False
    is_ambiguous: bool = False
    """Whether it is unclear what the model meant as its reply. No kind of study reads such a reply in live play."""
    may_be_draft: bool = False
    """Whether the answer stands amid unmarked prose, which may be deliberation. It is then not safe to publish."""

    @property
    def speech(self) -> str:
        """For a reply that needs no tags: its answer if it has them, and else its text up to anything private."""
        return self.answer if self.has_answer_tag else _public_start(self.before)


class _Candidate(NamedTuple):
    start: int
    end: int
    text: str
    is_closed: bool


def split_reply(reply: Reply) -> ReplyParts:
    return split_visible(without_reasoning(reply), reply.finish == "stop")


def split_visible(visible: VisibleText, finished: bool) -> ReplyParts:
    """Where it is in doubt, this takes the last answer."""
    text = canonical_tags(visible.text)
    parts = ReplyParts(has_answer_tag="<answer>" in text, is_ambiguous=visible.in_doubt)
    add_note(parts.notes, "reasoning", visible.reasoning)
    parts.before = text = "".join(_outside_private_blocks(text, parts))
    if candidates := list(_candidates(text)):
        start, end, parts.answer, parts.is_closed = candidates[-1]
        parts.before, parts.after = text[:start], text[end:]
        follows_prose = has_prose(parts.before)
        parts.may_be_draft = follows_prose and _goes_on(parts.after)
        parts.is_ambiguous |= len({each.text.strip() for each in candidates}) > 1
        parts.is_ambiguous |= not finished and (follows_prose or "<answer>" in parts.after)
        add_note(parts.notes, "scratchpad", parts.before.partition("<scratchpad>")[2])
    parts.is_ambiguous |= not (finished or (candidates and (parts.is_closed or parts.after)))
    add_note(parts.notes, *split_at_heading(parts.after if candidates else text)[1:])
    return parts


def _goes_on(after: str) -> bool:
    """Whether deliberation may go on after an answer. A plan is expected there."""
    unmarked, heading, _ = split_at_heading(after)
    return heading == "scratchpad" or has_prose(unmarked)


def add_note(notes: dict[str, str], name: str, text: str) -> None:
    if text := strip_tags(text):
        notes[name] = f"{notes[name]}\n{text}" if name in notes else text


def _outside_private_blocks(text: str, parts: ReplyParts) -> list[str]:
    """The pieces of the text that are not marked private. The blocks go into the notes of `parts`."""
    last_closers = {tag[2]: tag.start() for tag in _PRIVATE_TAG.finditer(text) if tag[1]}
    kept: list[str] = []
    blocks: dict[str, list[str]] = {"plan": [], "scratchpad": [], "history": []}  # a history only echoes the prompt
    position, answered, never_planned = 0, False, "<plan>" not in text
    while tag := _PRIVATE_TAG.search(text, position):
        (is_closer, name), passed, position = tag.groups(), text[position : tag.start()], tag.end()
        block, answered = blocks.get(name, blocks["scratchpad"]), answered or "<answer>" in passed
        if is_closer and name == "plan" and never_planned and "</answer>" in passed:
            answer, closer, plan = passed.partition("</answer>")
            kept.append(answer + closer)
            block.append(plan)
        elif is_closer:  # it was never opened, so it may have begun anywhere
            block += [*kept, passed]
            parts.is_ambiguous |= answered
            kept, answered = [], False
        elif last_closers.get(name, 0) > tag.start():
            end = text.index(f"</{name}>", position)
            kept.append(passed)
            block.append(text[position:end])
            position = end + len(f"</{name}>")
        elif answered or name != "scratchpad":  # it is never closed, so it runs to the end
            kept.append(passed)
            block.append(text[position:])
            position = len(text)
        else:  # models often go from their scratchpad to their answer without closing it
            kept.append(f"{passed}<scratchpad>")
            continue
        kept.append(f"</{name}>")
    for name in ("scratchpad", "plan"):
        add_note(parts.notes, name, "\n".join(blocks[name]))
    return [*kept, text[position:]]


def _candidates(text: str) -> Iterator[_Candidate]:
    """Each ANSWER that has any text, unless its tag is only being talked about."""
    before, *pieces = text.split("<answer>")
    start = len(before)
    for piece in pieces:
        inside, closer, _ = piece.partition("</answer>")
        is_mid_sentence = not closer and _MID_SENTENCE.search(text[max(0, start - 4) : start])
        if not (is_mid_sentence or _NAMES_THE_TAG.match(piece)) and strip_tags(public := _public_start(inside)):
            rest = _past_leading_blocks(inside)[len(public) :]
            # A plan's tag on the answer's only line leaves no room for anything unmarked between the two.
            is_closed = bool(closer) or (rest.startswith("</plan>") and "\n" not in public.lstrip())
            yield _Candidate(start, start + len("<answer>") + len(inside) - len(rest), public, is_closed)
        start += len("<answer>") + len(piece)


def _public_start(text: str) -> str:
    """The text after any private blocks that it starts with, up to the next private tag or heading."""
    return split_at_heading(_PRIVATE_TAG.split(_past_leading_blocks(text), maxsplit=1)[0])[0]


def _past_leading_blocks(text: str) -> str:
    blocks = _LEADING_BLOCKS.match(text)
    return text[blocks.end() :] if blocks else text
