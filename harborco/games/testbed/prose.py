"""Takes the lists of issues and scores out of a testbed game's texts.

Prompts print those from the game's data, so the story and the briefs must not repeat them.
"""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from harborco.games.agenda import issue_id

_DIVIDER = re.compile(r"^[ \t]*={3,}[ \t]*$", re.MULTILINE)
_HEADING = re.compile(r"^[-*# \t]*Issue ([A-Z]{1,3})[ \t]*[:.][ \t]*", re.MULTILINE)
_PLACEHOLDER = r"#([A-Z]{1,3})(\d+|_MAX)_NUM"
_SCORE_LIST = re.compile(rf"{_PLACEHOLDER}|\b[A-Z]{{1,3}}\d*\b|(?i:\b(issue|options?|max(imum)?|scores?)\b)")
_MOTIVE = re.compile(r"^Your reasons on issue ([A-Z]{1,3}): (.*(?:\n {4}.*)*)\n?", re.MULTILINE)


class CommonText(NamedTuple):
    """The parts of the text that every party reads."""

    story: str
    issues: dict[str, dict[str, Any]]
    descriptions: dict[str, str]
    """Each party's public description, by the party's name."""


def split_story(text: str, sizes: Sequence[int], names: Sequence[str]) -> CommonText:
    """Split the common text into the story, the issues and the parties' descriptions.

    If the text does not list each issue and option in order, it stays in the story, and they get placeholder names.
    """
    text = _DIVIDER.sub("", text)
    descriptions = {}
    for name in names:
        if found := re.search(rf'^Party "{re.escape(name)}": ?(.*(?:\n {{4}}.*)*)\n?', text, re.MULTILINE):
            descriptions[name] = _unindent(found[1])
            text = text[: found.start()] + text[found.end() :]
    ids = [issue_id(index) for index in range(len(sizes))]
    headings = list(_HEADING.finditer(text))[-len(ids) :]
    if [heading[1] for heading in headings] == ids:
        ends = [*(heading.start() for heading in headings[1:]), len(text)]
        parts = zip(headings, ends, sizes, strict=True)
        issues = {heading[1]: _issue(heading[1], size, text[heading.end() : end]) for heading, end, size in parts}
        if all(issues.values()):
            return CommonText(_tidy(text[: headings[0].start()]), issues, descriptions)
    plain = {
        key: {"name": f"Issue {key}", "options": [f"Option {option + 1}" for option in range(size)]}
        for key, size in zip(ids, sizes, strict=True)
    }
    return CommonText(_tidy(text), plain, descriptions)


def _issue(key: str, size: int, text: str) -> dict[str, Any]:
    """Return an issue's name, description and options, or an empty mapping unless the text lists every option."""
    head, *parts = re.split(rf"^[-* \t]*{key}(\d+)\b[ \t]*[:.]?[ \t]*", text, flags=re.MULTILINE)
    if parts[::2] != [str(option + 1) for option in range(size)]:
        return {}
    *options, last = parts[1::2]
    last, _, afterword = last.partition("\n\n")
    title = re.match(r'"(.*)"[ \t]*$|"(.*?)"[.:]?|(.*?)(?:\. |$)', head, re.MULTILINE)
    assert title is not None
    return {
        "name": "".join(title.groups("")).strip() or f"Issue {key}",
        "description": _tidy(f"{head[title.end() :]}\n\n{afterword}"),
        "options": [_unindent(option) for option in (*options, last)],
    }


def split_brief(text: str) -> tuple[str, dict[str, str]]:
    """Return a party's brief and motives. Lists of scores are dropped, and other placeholders are put into words."""
    lines = "\n".join(line for line in text.splitlines() if not _is_score_list(line))
    prose = re.sub(rf" ?\((?i:(max(imum)? )?score:? )?{_PLACEHOLDER}\)", "", lines)
    prose = re.sub(_PLACEHOLDER, _in_words, prose)
    motives = {issue: _unindent(motive) for issue, motive in _MOTIVE.findall(prose)}
    return _tidy(_MOTIVE.sub("", prose)), motives


def _is_score_list(line: str) -> bool:
    return bool(re.search(_PLACEHOLDER, line)) and not re.search(r"[^\W\d]", _SCORE_LIST.sub("", line))


def _in_words(placeholder: re.Match[str]) -> str:
    issue, option = placeholder.groups()
    return f"your top score on issue {issue}" if option == "_MAX" else f"your score for {issue}{option}"


def _unindent(text: str) -> str:
    return _tidy(text.replace("\n    ", "\n"))


def _tidy(text: str) -> str:
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in text.splitlines())).strip()
