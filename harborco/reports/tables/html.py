"""A table as HTML."""

import html

from harborco.reports.parts import Table
from harborco.reports.tables.text import TableText

_PROSE = 35
"""A column whose entries have more characters than this may wrap."""


def to_html(table: Table) -> str:
    """Return the table with its caption and notes, for a notebook."""
    notes = "".join(f"<p><small>{html.escape(note)}</small></p>" for note in table.notes)
    return f"<p><b>{html.escape(table.caption)}</b></p>{html_table(table)}{notes}"


def html_table(table: Table) -> str:
    """Return the `<table>` element alone."""
    plain = TableText.of(table)
    classes = list(map(_class_attribute, plain.numeric, plain.lengths))

    def row(tag: str, entries: list[str], scope: str = "") -> str:
        tagged = (f"<{tag}{scope}{style}>{entry}</{tag}>" for style, entry in zip(classes, entries, strict=True))
        return f"<tr>{''.join(tagged)}</tr>"

    spans = "".join(
        f'<th scope="colgroup" colspan="{width}">{html.escape(group)}</th>' if group else f'<td colspan="{width}"></td>'
        for group, width in plain.spans
    )
    head = (f"<tr>{spans}</tr>" if spans else "") + row("th", list(map(html.escape, plain.headers)), ' scope="col"')
    body = "\n".join(row("td", entries) for entries in plain.marked_up(table.bold, html.escape, "<strong>%s</strong>"))
    return f"<table><thead>{head}</thead><tbody>{body}</tbody></table>"


def _class_attribute(numeric: bool, length: int) -> str:
    if numeric:
        return ' class="number"'
    return ' class="prose"' if length > _PROSE else ""
