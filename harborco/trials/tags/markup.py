"""Tags and headings, in all the ways that models write them."""

import re

# A tag as models really write it: any case, spaced, emphasised, escaped, with attributes, or lacking its `>`.
_TAG = re.compile(
    r"""[<\[&◁](?:
        (?:(?<=[<◁])|(?<=&)lt;) [\s*_|]{0,3} ([\\/]{0,2}) [\s*_|]{0,3}
            ([a-z][a-z_:-]{0,30}+ (?:\ ?(?:scratchpad|pad|plan|answer|notes|thoughts))?)
            (?:\s\w{1,20}=[^<>\n]{0,80})? [\s*|/\\]{0,3} (?:>|&gt;|▷)
      | (?<=<) (/?) (think(?:ing)?|scratchpad|plan|answer|deal)\b
      | (?<=\[) (/?) (think(?:ing)?|thoughts?|reasoning|scratchpad|plan|answer|deal) \]
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_SPELLINGS = re.compile(
    r"(?P<thinking>thinking)|(?P<think>(?:\w+:)?think)|(?P<thought>thoughts?)|(?P<reasoning>reasoning)"
    r"|(?P<scratchpad>\w*scra\w*pad|scratch)|(?P<history>history|prev(?:ious)?plan)|(?P<plan>\w*plan(?:s|ning)?)"
    r"|(?P<private>(?:private|secret|hidden|internal|inner|confidential|calc)\w*|reflection|analysis|strategy"
    r"|\w*notes)"
    r"|(?P<answer>(?:final|public)?answ\w*)|(?P<deal>(?:final)?deal)"
    r"|(?P<style>[biup]|em|strong|br|[uo]l|li|code|\w*proposal|offer)"
)
_CANONICAL = re.compile(f"</?(?:{'|'.join(_SPELLINGS.groupindex)}|other|gap)>")

_HEADING = re.compile(
    r"""(?: \n [ \t>#*_(\[-]{0,12}+ (?:\d[.)][ *_]{0,4}+)? | [.!?>][ \t*_(\[]{0,6}+
        | [ ][*_]{0,3}+ (?=(?-i:P|S)(?:lan|cratchpad)[*_]{0,3}:) )
    (?:here(?:'s|\ is|\ are)\ (?=my\ (?:notes|scratch|p\w+\ (?:for|notes))))?
    (?:(?:my|secret|private|internal|hidden|confidential|updated|new|next|current|previous)\ ){0,3}+
    (?: (?P<plan> plan(?:ning)? | notes?\ (?:to|for)\ (?:my)?self | notes
            | (?:(?<=my\ )|(?<=private\ )|(?<=secret\ )|(?<=internal\ )|(?<=confidential\ ))notes? )
      | scratch\ ?pad | reasoning | thinking | thoughts? (?:\ process)? )
    (?: \ (?:for\ (?:the\ |my\ )?(?:next|future)[\w ]{0,24} | \([\w ]{1,24}\) | is | are) )?
    [ \t*_\])]{0,6}+ (?: [:：>] [*_]{0,3} | [–—] | -\s | (?=\r?\n|\Z) )
    | \s (?=my\ (?P<plan_in_prose>plans?|notes)\ for\ (?:the\ |my\ )?next\b)""",
    re.IGNORECASE | re.VERBOSE,
)
_HEADING_WORDS = ("plan", "note", "scratch", "reasoning", "think", "thought")
_MID_SENTENCE = re.compile(r"""(?:[\w,] {1,3}|[`"'(])\Z""")
_NAMES_THE_TAG = re.compile(r"`[^`]| (?:tags?|section|block)\b")


def canonical_tags(text: str) -> str:
    """Each tag in one spelling, such as `</plan>`. Formatting tags go, and `<other>` marks an unknown one."""
    return _TAG.sub(_canonical, text)


def _canonical(tag: re.Match[str]) -> str:
    last = tag.lastindex or 0
    spelling = _SPELLINGS.fullmatch(tag[last].lower().replace("_", "").replace("-", "").replace(" ", ""))
    name = spelling.lastgroup if spelling else "other"
    if name == "style":
        return " " if tag[last].lower() in ("br", "p", "li") else ""
    if name == "other":
        return f"<other>{tag[0]}"
    return f"</{name}>" if tag[last - 1] else f"<{name}>"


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


def before_heading(text: str) -> tuple[str, str, str]:
    """The text before the first private heading, that heading's note (`plan` or `scratchpad`), and the rest."""
    lowered = text.lower()
    if any(word in lowered for word in _HEADING_WORDS) and (match := _HEADING.search(f"\n{text}")):
        return (
            text[: match.start()],
            "plan" if match["plan"] or match["plan_in_prose"] else "scratchpad",
            text[match.end() - 1 :],
        )
    return text, "", ""


def is_quoted(before: str, candidate: str) -> bool:
    """Whether the ANSWER tag between these two texts is only being talked about."""
    return bool(_NAMES_THE_TAG.match(candidate) or ("</answer>" not in candidate and _MID_SENTENCE.search(before[-4:])))


def has_prose(text: str) -> bool:
    return any(character.isalpha() for character in strip_tags(text.partition("<deal>")[0]))
