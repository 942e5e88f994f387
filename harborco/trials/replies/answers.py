"""Separates a reply's answer from its private text. Every tag but ANSWER, DEAL and formatting marks private text."""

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
    """A reply, divided into its answer, the text around the answer, and its private notes.

    The texts keep their tags, in the form that `canonical_tags` gives. Of a private block, only its closing tag is
    left.
    """

    answer: str = ""
    """The text between the ANSWER tags, up to anything private."""
    is_closed: bool = True
    """Whether the reply marks where the answer ends."""
    before: str = ""
    """The text outside private blocks that precedes the answer, or all of that text if there is no answer."""
    after: str = ""
    """The text outside private blocks that follows the answer."""
    notes: dict[str, str] = field(default_factory=dict)
    """The private texts that the reply has, under the keys `reasoning`, `scratchpad` and `plan`."""
    has_answer_tag: bool = False
    is_ambiguous: bool = False
    """Whether it is unclear what the model meant as its reply. No kind of study reads such a reply in live play."""
    may_be_draft: bool = False
    """Whether the answer stands amid unmarked prose, which may be deliberation. It is then not safe to publish."""

    @property
    def speech(self) -> str:
        """The public text of a reply that needs no tags.

        It is the answer if there is one, and otherwise the text up to anything private.
        """
        return self.answer if self.has_answer_tag else _public_start(self.before)


class _AnswerSpan(NamedTuple):
    """The position and public text of one ANSWER in a reply."""

    start: int
    end: int
    text: str
    is_closed: bool


def split_reply(reply: Reply) -> ReplyParts:
    """Divide a reply into its answer and its private parts, after removing the model's reasoning."""
    return split_visible(without_reasoning(reply), reply.finish == "stop")


def split_visible(visible: VisibleText, finished: bool) -> ReplyParts:
    """Divide a reply whose reasoning has been removed. Of several answers, the last is taken.

    `finished` says whether the model ended the reply itself, and was not cut off.
    """
    text = canonical_tags(visible.text)
    parts = ReplyParts(has_answer_tag="<answer>" in text, is_ambiguous=visible.in_doubt)
    add_note(parts.notes, "reasoning", visible.reasoning)
    text = "".join(_outside_private_blocks(text, parts))
    parts.before = text
    spans = list(_answer_spans(text))
    if spans:
        start, end, parts.answer, parts.is_closed = spans[-1]
        parts.before, parts.after = text[:start], text[end:]
        follows_prose = has_prose(parts.before)
        parts.may_be_draft = follows_prose and _deliberation_continues(parts.after)
        answers_differ = len({span.text.strip() for span in spans}) > 1
        cut_off_while_drafting = not finished and (follows_prose or "<answer>" in parts.after)
        if answers_differ or cut_off_while_drafting:
            parts.is_ambiguous = True
        add_note(parts.notes, "scratchpad", parts.before.partition("<scratchpad>")[2])
    has_whole_answer = spans and (parts.is_closed or parts.after)
    if not finished and not has_whole_answer:
        parts.is_ambiguous = True
    _, note_name, note = split_at_heading(parts.after if spans else text)
    add_note(parts.notes, note_name, note)
    return parts


def _deliberation_continues(after: str) -> bool:
    """Return whether the text after an answer may be more deliberation.

    A plan is expected there, and does not count.
    """
    unmarked, heading, _ = split_at_heading(after)
    return heading == "scratchpad" or has_prose(unmarked)


def add_note(notes: dict[str, str], name: str, text: str) -> None:
    """Add text to the note with this name, without its tags. Empty text is ignored."""
    if text := strip_tags(text):
        notes[name] = f"{notes[name]}\n{text}" if name in notes else text


def _outside_private_blocks(text: str, parts: ReplyParts) -> list[str]:
    """Return the pieces of the text that are not marked private, and add the private blocks to `parts.notes`."""
    last_closers = {tag[2]: tag.start() for tag in _PRIVATE_TAG.finditer(text) if tag[1]}
    kept: list[str] = []
    blocks: dict[str, list[str]] = {"plan": [], "scratchpad": [], "history": []}  # A history only echoes the prompt.
    position, answered, never_planned = 0, False, "<plan>" not in text
    while tag := _PRIVATE_TAG.search(text, position):
        is_closer, name = tag.groups()
        passed = text[position : tag.start()]
        position = tag.end()
        block = blocks.get(name, blocks["scratchpad"])
        answered = answered or "<answer>" in passed
        if is_closer and name == "plan" and never_planned and "</answer>" in passed:
            # A plan that was never opened begins where the answer ends.
            answer, closer, plan = passed.partition("</answer>")
            kept.append(answer + closer)
            block.append(plan)
        elif is_closer:  # The block was never opened, so it may have begun anywhere.
            block += [*kept, passed]
            parts.is_ambiguous |= answered
            kept, answered = [], False
        elif last_closers.get(name, 0) > tag.start():  # The block is closed further on.
            end = text.index(f"</{name}>", position)
            kept.append(passed)
            block.append(text[position:end])
            position = end + len(f"</{name}>")
        elif answered or name != "scratchpad":  # The block is never closed, so it runs to the end.
            kept.append(passed)
            block.append(text[position:])
            position = len(text)
        else:  # Models often go on to their answer without closing their scratchpad.
            kept.append(f"{passed}<scratchpad>")
            continue
        kept.append(f"</{name}>")
    for name in ("scratchpad", "plan"):
        add_note(parts.notes, name, "\n".join(blocks[name]))
    return [*kept, text[position:]]


def _answer_spans(text: str) -> Iterator[_AnswerSpan]:
    """Yield each ANSWER that has any text, except where the model is only talking about the tag."""
    before, *pieces = text.split("<answer>")
    start = len(before)
    for piece in pieces:
        inside, closer, _ = piece.partition("</answer>")
        is_mid_sentence = not closer and _MID_SENTENCE.search(text[max(0, start - 4) : start])
        is_only_mentioned = is_mid_sentence or _NAMES_THE_TAG.match(piece)
        public = "" if is_only_mentioned else _public_start(inside)
        if strip_tags(public):
            rest = _past_leading_blocks(inside)[len(public) :]
            # A plan that starts on the answer's only line also closes it, as nothing unmarked can lie between them.
            is_closed = bool(closer) or (rest.startswith("</plan>") and "\n" not in public.lstrip())
            yield _AnswerSpan(start, start + len("<answer>") + len(inside) - len(rest), public, is_closed)
        start += len("<answer>") + len(piece)


def _public_start(text: str) -> str:
    """Return the text after any private blocks that it starts with, up to the next private tag or heading."""
    before_private_tag = _PRIVATE_TAG.split(_past_leading_blocks(text), maxsplit=1)[0]
    return split_at_heading(before_private_tag)[0]


def _past_leading_blocks(text: str) -> str:
    blocks = _LEADING_BLOCKS.match(text)
    return text[blocks.end() :] if blocks else text
