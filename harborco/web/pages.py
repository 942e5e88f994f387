"""What all pages share: escaped templates, and the reading of what people type."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from harborco.errors import InputError
from harborco.files.text import printable
from harborco.games.scoring import show_score
from harborco.reports import formats

MAX_MESSAGE = 2000
Form = Mapping[str, str]

_jinja = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_jinja.globals["MAX_MESSAGE"] = MAX_MESSAGE
_jinja.filters |= {
    "score": show_score,
    "counted": formats.count,
    "printable": printable,
    "paragraphs": lambda text: [part for part in re.split(r"\n\s*\n", text or "") if part.strip()],
}


class Page(NamedTuple):
    template: str
    variables: Mapping[str, Any]

    def html(self, version: str = "", refusal: str = "", form: Form | None = None) -> str:
        """With a `version`, the page asks for news. `form` is what was refused, so that it need not be typed again."""
        template = _jinja.get_template(f"{self.template}.html")
        return template.render(self.variables, version=version, refusal=refusal, form=form or {})


def message(title: str, text: str) -> Page:
    return Page("message", {"title": title, "text": text})


def typed(form: Form, name: str, what: str) -> str:
    text = printable(form.get(name, "")).strip()
    if len(text) > MAX_MESSAGE:
        raise InputError(f"Your {what} has {len(text):,} characters. Please shorten it to {MAX_MESSAGE:,}.")
    return text
