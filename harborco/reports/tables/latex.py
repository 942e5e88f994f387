"""A table as LaTeX."""

import re
import textwrap
import unicodedata

from harborco.files.text import printable
from harborco.reports.parts import Table
from harborco.reports.tables.text import TableText

_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau phi chi psi omega"
_LATEX = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"${sign}$" for sign in "<>|"},
    **{
        unicodedata.lookup(f"greek small letter {name.replace('mbda', 'mda')}"): f"$\\{name}$"
        for name in _GREEK.split()
    },
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", '"': "''", "\n": " "},
    **{"−": "$-$", "–": "--", "—": "---", "±": r"$\pm$", "×": r"$\times$", "≥": r"$\geq$", "≤": r"$\leq$"},
    **{"∞": r"$\infty$", "→": r"$\rightarrow$", "↑": r"$\uparrow$", "↓": r"$\downarrow$", "≈": r"$\approx$"},
    **{"Δ": r"$\Delta$", "²": "$^2$", "✓": r"$\surd$", "✗": r"$\times$", "†": r"\dag{}", "‡": r"\ddag{}"},
    **{"…": r"\dots{}", "‘": "`", "’": "'", "“": "``", "”": "''", "·": r"$\cdot$", "€": r"\texteuro{}"},
}
_NOT_LATIN = re.compile("[^\t -~\xa0£§°À-ÏÑ-Ýß-ïñ-ýÿ-ăĆ-ďĒ-ėĚ-ĥĨ-ĭİ-ķĹ-ľŁ-ňŌ-ťŨ-űŴ-žȘ-ț]+")
_LINE, _LINES_ON_A_PAGE = 70, 36
_CONTINUED = r"\addtocounter{table}{-1}\caption[]{Continued}"


def latex_text(text: str) -> str:
    """pdfLaTeX stops at scripts that it lacks, so it is given their code points. XeLaTeX and LuaLaTeX get the text."""

    def foreign(match: re.Match[str]) -> str:
        codes = " ".join(f"U+{ord(character):04X}" for character in match[0])
        return rf"\ifdefined\pdftexversion({codes})\else{{}}{match[0]}\fi{{}}"

    return _NOT_LATIN.sub(foreign, unicodedata.normalize("NFC", printable(text)).translate(str.maketrans(_LATEX)))


def to_latex(table: Table) -> str:
    """A float that shrinks to the line if it is wider. Rows that would not fit on a page go on in further floats."""
    grid = TableText.of(table)
    widest = grid.lengths
    columns = "".join(
        "r" if numeric else r"p{30em}" if width > _LINE else "l"
        for numeric, width in zip(grid.numeric, widest, strict=True)
    )
    head = [
        r"\toprule",
        *_latex_spans(grid),
        _latex_row(list(map(_latex_header, grid.headers, widest, grid.numeric))),
        r"\midrule",
    ]
    rows = list(map(_latex_row, grid.cells(table.bold, latex_text, r"\textbf{%s}")))
    per_page = max(1, _LINES_ON_A_PAGE // (1 + max(widest, default=0) // _LINE))
    lines = [r"% Needs \usepackage{booktabs,graphicx}"]
    for start in range(0, max(len(rows), 1), per_page):
        caption = rf"\caption{{{latex_text(table.caption)}}}\label{{tab:{table.name}}}"
        lines += [r"\clearpage"] if start else []
        lines += [r"\begin{table}[htbp]", r"\centering\small", _CONTINUED if start else caption, r"\smallskip"]
        lines += [
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{columns}}}",
        ]
        lines += [*head, *rows[start : start + per_page], r"\bottomrule", r"\end{tabular}}"]
        if table.notes and start + per_page >= len(rows):
            lines.append(rf"\par\smallskip{{\footnotesize\raggedright {latex_text(' '.join(table.notes))}\par}}")
        lines.append(r"\end{table}")
    return "\n".join(lines) + "\n"


def _latex_header(header: str, cell_length: int, numeric: bool) -> str:
    """Broken into lines where it would widen its column."""
    lines = textwrap.wrap(header, max(cell_length, 12), break_long_words=False)
    if len(lines) < 2:
        return latex_text(header)
    stacked = r"\\{}".join(map(latex_text, lines))
    return rf"\begin{{tabular}}[b]{{@{{}}{'r' if numeric else 'l'}@{{}}}}{stacked}\end{{tabular}}"


def _latex_spans(grid: TableText) -> list[str]:
    cells, rules, start = [], "", 1
    for group, width in grid.spans:
        cells.append(rf"\multicolumn{{{width}}}{{c}}{{{latex_text(group)}}}")
        rules += rf"\cmidrule(lr){{{start}-{start + width - 1}}}" if group else ""
        start += width
    return [_latex_row(cells), rules] if cells else []


def _latex_row(cells: list[str]) -> str:
    """After the end of the row before, a leading [ or * would be read as its option."""
    row = " & ".join(cells)
    return ("{}" if row.lstrip().startswith(("[", "*")) else "") + row + r" \\"
