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
# The characters that pdfLaTeX cannot set with its default fonts.
_NOT_LATIN = re.compile("[^\t -~\xa0£§°À-ÏÑ-Ýß-ïñ-ýÿ-ăĆ-ďĒ-ėĚ-ĥĨ-ĭİ-ķĹ-ľŁ-ňŌ-ťŨ-űŴ-žȘ-ț]+")
_LINE, _LINES_ON_A_PAGE = 70, 36
_CONTINUED = r"\addtocounter{table}{-1}\caption[]{Continued}"


def latex_text(text: str) -> str:
    """Return the text escaped for LaTeX.

    pdfLaTeX stops at scripts that it lacks, so it is given their code points. XeLaTeX and LuaLaTeX get the text itself.
    """

    def foreign(match: re.Match[str]) -> str:
        codes = " ".join(f"U+{ord(character):04X}" for character in match[0])
        return rf"\ifdefined\pdftexversion({codes})\else{{}}{match[0]}\fi{{}}"

    return _NOT_LATIN.sub(foreign, unicodedata.normalize("NFC", printable(text)).translate(str.maketrans(_LATEX)))


def to_latex(table: Table) -> str:
    """Return the table as a float that shrinks to the line's width.

    Rows that do not fit a page go in further floats.
    """
    plain = TableText.of(table)
    widest = plain.lengths
    columns = "".join(map(_column_type, plain.numeric, widest))
    head = [
        r"\toprule",
        *_latex_spans(plain),
        _latex_row(list(map(_latex_header, plain.headers, widest, plain.numeric))),
        r"\midrule",
    ]
    rows = list(map(_latex_row, plain.marked_up(table.bold, latex_text, r"\textbf{%s}")))
    per_page = max(1, _LINES_ON_A_PAGE // (1 + max(widest, default=0) // _LINE))
    lines = [r"% Needs \usepackage{booktabs,graphicx}"]
    for start in range(0, max(len(rows), 1), per_page):
        caption = rf"\caption{{{latex_text(table.caption)}}}\label{{tab:{table.name}}}"
        if start:
            lines.append(r"\clearpage")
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


def _column_type(numeric: bool, length: int) -> str:
    if numeric:
        return "r"
    return "p{30em}" if length > _LINE else "l"


def _latex_header(header: str, entry_length: int, numeric: bool) -> str:
    """Return a header, broken into lines if it would otherwise widen its column."""
    lines = textwrap.wrap(header, max(entry_length, 12), break_long_words=False)
    if len(lines) < 2:
        return latex_text(header)
    stacked = r"\\{}".join(map(latex_text, lines))
    return rf"\begin{{tabular}}[b]{{@{{}}{'r' if numeric else 'l'}@{{}}}}{stacked}\end{{tabular}}"


def _latex_spans(plain: TableText) -> list[str]:
    """Return the row of spanning headers and the rules under them, or nothing if there are none."""
    entries, rules, start = [], "", 1
    for group, width in plain.spans:
        entries.append(rf"\multicolumn{{{width}}}{{c}}{{{latex_text(group)}}}")
        if group:
            rules += rf"\cmidrule(lr){{{start}-{start + width - 1}}}"
        start += width
    return [_latex_row(entries), rules] if entries else []


def _latex_row(entries: list[str]) -> str:
    """Return one row. A leading [ or * is shielded, or LaTeX would read it as an option of the line break before it."""
    row = " & ".join(entries)
    return ("{}" if row.lstrip().startswith(("[", "*")) else "") + row + r" \\"
