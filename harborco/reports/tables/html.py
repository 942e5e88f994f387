"""A table as HTML."""

import html

from harborco.reports.parts import Table
from harborco.reports.tables.text import TableText

_PROSE = 35
"""Characters. A column with longer cells may wrap."""


def to_html(table: Table) -> str:
    """With its caption and notes, for a notebook."""
    notes = "".join(f"<p><small>{html.escape(note)}</small></p>" for note in table.notes)
    return f"<p><b>{html.escape(table.caption)}</b></p>{html_table(table)}{notes}"


def html_table(table: Table) -> str:
    grid = TableText.of(table)
    classes = [
        ' class="number"' if numeric else ' class="prose"' if length > _PROSE else ""
        for numeric, length in zip(grid.numeric, grid.lengths, strict=True)
    ]

    def row(tag: str, cells: list[str], scope: str = "") -> str:
        tagged = (f"<{tag}{scope}{style}>{cell}</{tag}>" for style, cell in zip(classes, cells, strict=True))
        return f"<tr>{''.join(tagged)}</tr>"

    spans = "".join(
        f'<th scope="colgroup" colspan="{width}">{html.escape(group)}</th>' if group else f'<td colspan="{width}"></td>'
        for group, width in grid.spans
    )
    head = (f"<tr>{spans}</tr>" if spans else "") + row("th", list(map(html.escape, grid.headers)), ' scope="col"')
    body = "\n".join(row("td", cells) for cells in grid.cells(table.bold, html.escape, "<strong>%s</strong>"))
    return f"<table><thead>{head}</thead><tbody>{body}</tbody></table>"
