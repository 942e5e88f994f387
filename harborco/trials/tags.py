"""The public and private parts of a model's reply. Whatever is in doubt is private, and nothing is guessed.

Every function takes time linear in the reply's length.
"""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

# A tag as models really write it: any case, spaced, emphasised, escaped, with attributes, or lacking its `>`.
_TAG = re.compile(
    r"""[<\[&◁](?:
        (?:(?<=[<◁])|(?<=&)lt;) [\s*_|]{0,3} ([\\/]{0,2}) [\s*_|]{0,3}
            ([a-z][a-z_:-]{0,30}+ (?:\ ?(?:pad|plan|answer|notes))?)
            (?:\s\w{1,20}=[^<>\n]{0,80})? [\s*|/\\]{0,3} (?:>|&gt;|▷)
      | (?<=<) (/?) (think|scratchpad|plan|answer|deal)\b
      | (?<=\[) (/?) (think(?:ing)?|thoughts?|reasoning|scratchpad|plan|answer|deal) \]
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_SPELLINGS = re.compile(
    r"(?P<thinking>thinking)|(?P<think>(?:\w+:)?think)|(?P<thought>thoughts?)|(?P<reasoning>reasoning)"
    r"|(?P<scratchpad>scra\w*pad|scratch)|(?P<plan>plan(?:s|ning)?)|(?P<history>history|prev(?:ious)?plan)"
    r"|(?P<answer>(?:final|public)?answ\w*)|(?P<deal>(?:final)?deal)"
    r"|(?P<style>[biup]|em|strong|br|[uo]l|li|code|\w*proposal|offer)"
)
_CANONICAL = re.compile(r"</?(?:think|thinking|thought|reasoning|scratchpad|plan|history|answer|deal|other|gap)>")
_GAP = "<gap>"  # stands where a private block was

# Outermost first: a tag that is quoted inside an earlier kind of block goes with that block.
_BLOCKS = {
    "think": "reasoning",
    "thinking": "reasoning",
    "thought": "reasoning",
    "reasoning": "reasoning",
    "scratchpad": "scratchpad",
    "plan": "plan",
    "history": "",  # a model's echo of its prompt: hidden, and not worth a note
}

_HEADING = re.compile(
    r"""(?: \n [ \t>#*_(\[-]{0,12}+ (?:\d[.)][ *_]{0,4}+)? | [.!?>][ \t*_(\[]{1,6}+ )
    (?:here(?:'s|\ is|\ are)\ (?=my\ (?:notes|scratch|p\w+\ (?:for|notes))))?
    (?:(?:my|secret|private|internal|hidden|confidential|updated|new|next|current|previous)\ ){0,3}+
    (?: (?P<plan> plan(?:ning)? | notes?\ (?:to|for)\ (?:my)?self | notes(?=\ for\ (?:the\ |my\ )?next)
            | (?:(?<=my\ )|(?<=private\ )|(?<=secret\ )|(?<=internal\ )|(?<=confidential\ ))notes? )
      | scratch\ ?pad | reasoning | thinking | thoughts? (?:\ process)? )
    (?: \ (?:for\ (?:the\ |my\ )?(?:next|future)[\w ]{0,24} | \([\w ]{1,24}\) | is | are) )?
    [ \t*_\])]{0,6}+ (?: [:：>] [*_]{0,3} | [–—] | -\s | (?=\r?\n|\Z) )""",
    re.IGNORECASE | re.VERBOSE,
)
_HEADING_WORDS = ("plan", "note", "scratch", "reasoning", "think", "thought")
_ANSWER_END = re.compile(r"</answer>|</?other>|<gap>")
_LEADING_GAPS = re.compile(r"(?:\s*+<gap>)*+")
_MID_SENTENCE = re.compile(r"""(?:[\w,] {1,3}|[`"'(])\Z""")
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


def split_reply(text: str, finished: bool = True) -> Parts:
    """`finished` is false for a reply that was cut off."""
    rest, notes = remove_private(text, finished)
    answer = last_answer(rest, notes, finished)
    public = answer.text if "<answer>" in rest else unmarked(rest, notes)
    return Parts(strip_tags(answer.text), strip_tags(public), notes)


def remove_private(text: str, finished: bool = True) -> tuple[str, dict[str, str]]:
    """The reply without its private blocks and with its tags in canonical form, and those blocks by name."""
    text = _TAG.sub(_canonical, text)
    notes: dict[str, str] = {}
    for tag, note in _BLOCKS.items():
        if f"{tag}>" in text:
            text, blocks = _remove_blocks(text, tag, finished)
            if note:
                add_note(notes, note, "\n".join(blocks))
    return text, notes


def last_answer(rest: str, notes: dict[str, str], finished: bool = True) -> Answer:
    """The last non-empty answer in what `remove_private` left. A plan under a heading is added to `notes`."""
    found = Answer()
    before, *candidates = rest.split("<answer>")
    preamble = before
    for candidate in candidates:
        visible, heading, private = _before_heading(candidate)
        closed = "</answer>" in candidate
        start = _LEADING_GAPS.match(visible).end() if closed else 0  # type: ignore[union-attr]
        end = _ANSWER_END.search(visible, start)
        text, after = (visible[start : end.start()], visible[end.end() :]) if end else (visible[start:], "")
        quoted = not closed and _MID_SENTENCE.search(before[-4:])
        before = candidate
        if quoted:
            continue
        if not (finished or end or heading):
            return Answer()  # it broke off, and any earlier answer was abandoned
        if not _ONLY_A_MENTION.fullmatch(strip_tags(text)):
            found = Answer(text, after)
        if heading:
            add_note(notes, heading, private)
        if heading == "plan" and found.text:
            break  # any later answer is a draft inside that plan
    # Some reasoning models omit `<think>`, so cut-off prose around an answer may all be reasoning.
    in_prose = not finished and _has_prose(preamble) and _has_prose(found.after)
    return Answer() if in_prose else found


def unmarked(rest: str, notes: dict[str, str]) -> str:
    """What `remove_private` left, up to any private heading or unknown tag. A heading's text is added to `notes`."""
    visible, heading, private = _before_heading(rest)
    add_note(notes, heading, private)
    return visible.partition("<other>")[0]


def _before_heading(text: str) -> tuple[str, str, str]:
    """The text before the first private heading, that heading's note (`plan` or `scratchpad`), and the rest."""
    lowered = text.lower()
    if any(word in lowered for word in _HEADING_WORDS) and (match := _HEADING.search(f"\n{text}")):
        return text[: match.start()], "plan" if match["plan"] else "scratchpad", text[match.end() - 1 :]
    return text, "", ""


def strip_tags(text: str) -> str:
    """Text with canonical tags, as plain text."""
    if "<" in text:
        first, *others = _CANONICAL.split(text)
        pieces = [first]
        for piece in filter(None, others):
            if pieces[-1][-1:].isspace():
                piece = piece.lstrip(" ") or piece
            elif piece[0].isalnum() or piece[0] in "<>":
                pieces.append(" ")
            pieces.append(piece)
        text = "".join(pieces)
    text = text.strip()
    if text.startswith("**") and text.endswith("**") and text[2:3].isspace():  # left by `**<ANSWER>**`
        return text[2:-2].strip()
    return text


def add_note(notes: dict[str, str], name: str, text: str) -> None:
    if text := strip_tags(text):
        notes[name] = f"{notes[name]}\n{text}" if name in notes else text


def _canonical(tag: re.Match[str]) -> str:
    last = tag.lastindex or 0
    spelling = _SPELLINGS.fullmatch(tag[last].lower().replace("_", "").replace("-", "").replace(" ", ""))
    name = spelling.lastgroup if spelling else "other"
    if name == "style":
        return " " if tag[last].lower() in ("br", "p", "li") else ""
    return f"</{name}>" if tag[last - 1] else f"<{name}>"


def _remove_blocks(text: str, tag: str, finished: bool) -> tuple[str, list[str]]:
    kept: list[str] = []
    blocks: list[str] = []
    *closed, tail = text.split(f"</{tag}>")
    for chunk in closed:
        before, opened, inside = chunk.partition(f"<{tag}>")
        if opened:
            kept.append(before)
            blocks.append(inside)
        elif tag not in ("plan", "history"):  # never opened, so it may have begun anywhere
            blocks += [*kept, chunk]
            kept = [""]
        elif kept:  # the block before it was closed too early
            blocks.append(chunk)
        else:  # plans follow answers
            answer, end, inside = chunk.partition("</answer>")
            kept.append(answer + end if end else "")
            blocks.append(inside if end else chunk)
    before, opened, inside = tail.partition(f"<{tag}>")
    kept.append(before)
    if opened:
        # Models often go from their scratchpad to their answer without closing it. Other blocks run to the end.
        resumes = tag == "scratchpad" and finished and not any("</answer>" in piece for piece in kept)
        start = _answer_start(inside) if resumes else len(inside)
        kept.append(inside[start:])
        blocks.append(inside[:start])
    return _GAP.join(kept), blocks


def _answer_start(block: str) -> int:
    """Where an unclosed scratchpad gives way to the answer: at its last ANSWER tag before any plan."""
    before_plan = block.partition("<plan>")[0]
    start = before_plan.rfind("<answer>")
    quoted = "</answer>" not in block[start:] and _MID_SENTENCE.search(block[max(start - 4, 0) : start])
    return len(block) if start < 0 or quoted else start


def _has_prose(text: str) -> bool:
    return any(character.isalpha() for character in strip_tags(text.partition("<deal>")[0]))


def read_choice(answer: str, labels: Iterable[str]) -> str | None:
    """The one label that an answer names, as in `A`, `(b)` or `Option C`. None if it names none, or several."""
    by_spelling = {_spelling(label): label for label in labels}
    if exact := by_spelling.get(_spelling(answer.strip(" \t\r\n.!*_`\"'()[]"))):
        return exact
    patterns = [
        # In a sentence a letter must be written as its label is, and `A` or `I` must not be an English word.
        rf"(?-i:{re.escape(label)})" + (r"(?! (?!and\b|or\b|is\b|because\b)(?-i:[a-z]))" if label in "AIa" else "")
        if len(spelling) == 1
        else re.escape(spelling).replace(r"\ ", r"[\s_-]")
        for spelling, label in sorted(by_spelling.items(), key=lambda item: -len(item[0]))
    ]
    named = re.compile(
        rf"(?P<denied>(?:\bnot|n't|\bnever|\bnon)[ -](?:option )?\(?)?(?<![^\W_])(?<!\w['’.-])"
        rf"(?:(?:option|choice|choose|pick|select) (?P<letter>(?-i:[A-Z]))|(?P<label>{'|'.join(patterns)}))"
        r"(?![^\W_]|['’.]\w)",
        re.IGNORECASE,
    )
    found = {
        None if match["denied"] else by_spelling.get(_spelling(match["letter"] or match["label"]))
        for match in named.finditer(answer)
    }
    return found.pop() if len(found) == 1 else None


def _spelling(label: str) -> str:
    return " ".join(re.split(r"(?<=\w)[\s_-]+", label.lower()))


_OBJECT_START = re.compile(r"""\{\s*+(?:["']|\w++\s*+:)""")
_JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[{}]', re.DOTALL)
_LEADING_REASONING = re.compile(r"\s*+<(think|thinking|thought|reasoning|scratchpad)>.*?</\1>", re.I | re.DOTALL)


def last_json(text: str, finished: bool = True) -> dict[str, Any] | None:
    """The last JSON object outside private blocks. If that one is broken or cut off, None: never an earlier one."""
    return split_json(text, finished)[0]


def split_json(text: str, finished: bool = True) -> tuple[dict[str, Any] | None, dict[str, str]]:
    """`last_json`, and the private blocks around it by name."""
    # Objects are set aside first, because a tag inside one of their strings is no tag of the reply.
    objects: list[str] = []
    pieces: list[str] = []
    text, position = text.replace("\0", ""), 0
    for start, end in _object_spans(text):
        pieces += [text[position:start], f"\0{len(objects)}\0"]
        objects.append(text[start:end])
        position = end
    rest, notes = remove_private("".join([*pieces, text[position:]]), finished)
    notes = {name: re.sub(r"\0(\d+)\0", lambda mark: objects[int(mark[1])], note) for name, note in notes.items()}
    visible = rest.rsplit("\0", 2)
    if len(visible) < 3 or (not finished and _has_prose(visible[2])):
        return None, notes
    try:
        return json.loads(objects[int(visible[1])], strict=False), notes
    except (ValueError, RecursionError):
        return None, notes


def _object_spans(text: str) -> Iterator[tuple[int, int]]:
    reasoning = _LEADING_REASONING.match(text)
    position = reasoning.end() if reasoning else 0
    while start := _OBJECT_START.search(text, position):
        depth, position = 0, len(text)
        for token in _JSON_TOKEN.finditer(text, start.start()):
            depth += {"{": 1, "}": -1}.get(token[0], 0)
            if depth == 0:
                position = token.end()
                break
        yield start.start(), position
