"""Private blocks: reasoning, scratchpads and plans."""

from harborco.trials.tags.markup import before_heading, canonical_tags, has_prose, is_quoted, strip_tags

_GAP = "<gap>"  # stands where a private block was

# Outermost first: a tag that is quoted inside an earlier kind of block goes with that block.
_BLOCKS = {
    "think": "reasoning",
    "thinking": "reasoning",
    "thought": "reasoning",
    "reasoning": "reasoning",
    "scratchpad": "scratchpad",
    "plan": "plan",
    "private": "scratchpad",
    "history": "",  # a model's echo of its prompt: hidden, and not worth a note
}


def remove_private(text: str, finished: bool = True) -> tuple[str, dict[str, str]]:
    """The reply without its private blocks and with its tags in canonical form, and those blocks by name."""
    text = canonical_tags(text)
    notes: dict[str, str] = {}
    never_planned = "<plan>" not in text
    for tag, note in _BLOCKS.items():
        if f"{tag}>" in text:
            text, blocks = _remove_blocks(text, tag, finished, after_answer=tag == "plan" and never_planned)
            if note:
                add_note(notes, note, "\n".join(blocks))
    return text, notes


def add_note(notes: dict[str, str], name: str, text: str) -> None:
    if text := strip_tags(text):
        notes[name] = f"{notes[name]}\n{text}" if name in notes else text


def _remove_blocks(text: str, tag: str, finished: bool, after_answer: bool) -> tuple[str, list[str]]:
    """With `after_answer`, a block that was never opened is taken to begin where the first answer ends."""
    kept: list[str] = []
    blocks: list[str] = []
    *closed, tail = text.split(f"</{tag}>")
    for chunk in closed:
        before, opened, inside = chunk.partition(f"<{tag}>")
        if opened:
            kept.append(before)
            blocks.append(inside)
        elif kept and tag in ("plan", "history"):  # the block before it was closed too early
            blocks.append(chunk)
        elif after_answer and "</answer>" in chunk:
            answer, end, inside = chunk.partition("</answer>")
            kept.append(answer + end)
            blocks.append(inside)
        else:  # never opened, so it may have begun anywhere
            blocks += [*kept, chunk]
            kept = [""]
    before, opened, inside = tail.partition(f"<{tag}>")
    kept.append(before)
    if opened:
        # Models often go from their scratchpad to their answer without closing it. Other blocks run to the end.
        resumes = tag == "scratchpad" and finished and not any("</answer>" in piece for piece in kept)
        hidden, answer, later = _split_at_answer(inside) if resumes else (inside, "", "")
        kept += [_closers_of_outer_blocks(hidden) + answer, _closers_of_outer_blocks(later)]
        blocks += [hidden, later]
    return _GAP.join(kept), blocks


def _closers_of_outer_blocks(block: str) -> str:
    """An opening tag that was only quoted must not swallow the end of the block that quotes it."""
    return "".join(f"</{tag}>" for tag in _BLOCKS if f"</{tag}>" in block.partition(f"<{tag}>")[0])


def _split_at_answer(block: str) -> tuple[str, str, str]:
    """An unclosed scratchpad, the answer and plan that it gives way to, and any scratchpad opened after those."""
    first = max(block.find("<answer>"), 0)
    reopened = block.find("<scratchpad>", first)
    own, later = (block, "") if reopened < 0 else (block[:reopened], block[reopened:])
    before, opened, candidate = own.partition("<plan>")[0].rpartition("<answer>")
    # Prose after the answer means that the scratchpad went on, and the answer was a draft.
    went_on = has_prose(before_heading(candidate.partition("</answer>")[2])[0])
    if not opened or went_on or is_quoted(before, candidate):
        return block, "", ""
    return before, own[len(before) :], later
