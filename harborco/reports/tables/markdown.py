"""A table as Markdown."""

import re

from harborco.files.text import printable
from harborco.reports.parts import Table
from harborco.reports.tables.text import TableText

_MARKDOWN = re.compile(r"[\\`*|~$]|(?<![^\W_])_|_(?![^\W_])|<(?![\d.])|&(?=#?\w+;)|\](?=[(\[:])|^[#>]")


def markdown_text(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", " ".join(printable(text).split()))


def to_markdown(table: Table) -> str:
    grid = TableText.of(table)
    rows = [list(map(markdown_text, grid.full_headers)), *grid.cells(table.bold, markdown_text, "**%s**")]
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    shapes = list(zip(widths, grid.numeric, strict=True))
    rows.insert(1, [":".rjust(width, "-") if numeric else "-" * width for width, numeric in shapes])
    padded = ([c.rjust(w) if numeric else c.ljust(w) for c, (w, numeric) in zip(r, shapes, strict=True)] for r in rows)
    lines = "\n".join(f"| {' | '.join(row)} |" for row in padded)
    return "\n\n".join([markdown_text(table.caption), lines, *map(markdown_text, table.notes)]) + "\n"
