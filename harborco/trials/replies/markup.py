"""Recognises tags and headings in all the ways that models write them."""

import re
from functools import lru_cache

# This matches a tag in any letter case, with spaces, emphasis or attributes, or in square brackets. The four tags that
# our prompts ask for may also lack their `>`.
_TAG = re.compile(
    r"""<(?i: [\s*_]{0,3} ([\\/]{0,2}) [\s*_]{0,3} ((?![a-z]\d)[a-z][\w:-]{0,40}+)
            (?:\s\w{1,20}=[^<>\n]{0,200}+)? [\s*/\\]{0,3} > )
      | <(/?) ((?i:(?:scratchpad|plan|answer|deal)\b | [a-z]{2,20}+(?:\ [a-z]{1,20}+){1,4}>)|!--)
      | \[(/?) ((?i:scratchpad|plan|answer|deal) | [A-Z][A-Z_\ ]{3,30}+) \]""",
    re.VERBOSE,
)
FORMATTING = r"[biup]|em|strong|br|[uo]l|li|h\d|code|span|div"
"""A pattern for the names of the tags that only format text."""
_SPELLINGS = re.compile(
    r"(?P<scratchpad>\w*scra\w*pad|scratch)|(?P<history>history|prev(?:ious)?plan)|(?P<plan>\w*plan(?:s|ning)?)"
    r"|(?P<answer>(?:final|public)?answ\w*)|(?P<deal>(?:final)?deal)"
    rf"|(?P<formatting>{FORMATTING}|\w*proposal|offer)"
)
CANONICAL_TAG = re.compile(r"<(/?)([a-z]+)>")

_PRIVATE_STEMS = (
    *("private", "secret", "confidential", "internal", "hidden", "inner", "self", "scratch", "plan", "notes"),
    *("strategy", "reasoning", "thinking", "thought", "appraisal", "reflection", "monologue"),
)
_PRIVATE_WORDS = rf"(?:my)?(?:{'|'.join(_PRIVATE_STEMS)})(?:\ ?pad|ning|(?<=thought)s)?"
_OTHER_WORDS = (
    r"my|a|the|short|brief|new|updated|current|previous|next|future|note|to|for|turns?|rounds?|moves?|steps?|process"
)
_PRIVATE_HEADING = re.compile(
    rf"""(?: \n [ \t>#*_(\[-]{{0,12}}+ (?:\d[.)][ *_]{{0,4}}+)?  # at the start of a line
           | [.!?>][ \t*_(\[]{{0,6}}+  # or of a sentence
           | [ ][*_]{{0,3}}+ (?=(?-i:Plan|Scratchpad)[*_]{{0,3}}:) )
        (?:here\ are\ )?
        (?P<label> (?:(?:{_OTHER_WORDS})\ ){{0,4}} (?:{_PRIVATE_WORDS})
            (?:\ \(?(?:{_PRIVATE_WORDS}|{_OTHER_WORDS})\b){{0,8}}+ )
        (?:\ is|\ are)? [ \t*_\])]{{0,6}}+ (?: [:：>][*_]{{0,3}} | [–—] | -\s | (?=\r?\n|\Z) )
      | \s(?=my\ (?:plans?|notes)\ for\ (?:the\ |my\ )?next\ (?:turn|round|move))""",
    re.IGNORECASE | re.VERBOSE,
)


def canonical_tags(text: str) -> str:
    """Rewrite each tag in lower-case letters alone, such as `</plan>`, and remove the tags that only format text."""
    return _TAG.sub(_canonical, text)


def _canonical(tag: re.Match[str]) -> str:
    name = tag.lastindex or 0  # In each branch of the pattern, the slash is the group before the name.
    return _canonical_spelling(tag[name], is_closer=bool(tag[name - 1]))


@lru_cache(1024)
def _canonical_spelling(written: str, is_closer: bool) -> str:
    spelling = _SPELLINGS.fullmatch(re.sub(r"[\W_]", "", written.lower()))
    if spelling and spelling.lastgroup == "formatting":
        return " " if spelling[0] in ("br", "p", "li") else ""
    name = spelling.lastgroup if spelling else re.sub("[^a-z]", "", written.lower()) or "comment"
    return f"</{name}>" if is_closer else f"<{name}>"


def strip_tags(text: str) -> str:
    """Remove the tags from text that has been through `canonical_tags`, without joining the words around them."""
    first, *others = CANONICAL_TAG.split(text)[::3]
    pieces = [first]
    for piece in filter(None, others):
        if pieces[-1][-1:].isspace():
            piece = piece.lstrip(" ") or piece
        elif piece[0].isalnum() or piece[0] in "<>":
            pieces.append(" ")
        pieces.append(piece)
    text = "".join(pieces).strip()
    if text.startswith("**") and text.endswith("**") and text[2:3].isspace():  # `**<ANSWER>**` leaves these.
        return text[2:-2].strip()
    return text


def split_at_heading(text: str) -> tuple[str, str, str]:
    """Return the text before the first private heading, the note's name (`plan` or `scratchpad`), and the rest.

    A private heading is a label made only of words such as those in "Short private notes for my next turn:". Without
    one, the name and the rest are empty.
    """
    # The pattern is slow, so it is only tried on text that has one of its words.
    lower_case = text.lower()
    may_have_heading = any(stem in lower_case for stem in _PRIVATE_STEMS)
    heading = _PRIVATE_HEADING.search(f"\n{text}") if may_have_heading else None
    if not heading:
        return text, "", ""
    is_plan = re.search("plan|note|strategy", heading["label"] or "plan", re.IGNORECASE)
    return text[: heading.start()], "plan" if is_plan else "scratchpad", text[heading.end() - 1 :]


def has_prose(text: str) -> bool:
    """Return whether the text has any words outside DEAL tags."""
    return any(character.isalpha() for character in strip_tags(re.sub("<deal>[^<]*+", "", text)))
