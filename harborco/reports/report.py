"""The report: every table and figure as files, and one page that opens from disk."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2

from harborco.reports import health, methods
from harborco.reports.export import write_csv
from harborco.reports.figures import write_figure
from harborco.reports.formats import listing
from harborco.reports.judging import label_sections
from harborco.reports.kinds import by_kind, reporter
from harborco.reports.output import replacing
from harborco.reports.parts import Figure, Options, Section, Table, named_apart
from harborco.reports.tables import html_grid, to_latex, to_markdown
from harborco.reports.viewer import write_viewer
from harborco.store.reader import StoredRun, run_names

_PAGE = Path(__file__).parent / "page"
_SCRIPTS = ("data.js", "transcript.js", "viewer.js")
_MOST_ROWS_SHOWN = 500


def write_report(runs: Sequence[StoredRun], options: Options, folder: Path) -> Path:
    with replacing(folder) as draft:
        sections = _sections(runs, options)
        exhibits = {exhibit.name: _write(exhibit, draft) for section in sections for exhibit in section.exhibits}
        own_methods = [sentence for section in sections for sentence in section.methods]
        sentences = list(dict.fromkeys([*own_methods, *methods.shared_methods(runs)]))
        transcripts = write_viewer(runs, options, draft / "viewer")
        for script in _SCRIPTS:
            shutil.copyfile(_PAGE / script, draft / "viewer" / script)
        templates = jinja2.Environment(
            loader=jinja2.FileSystemLoader(_PAGE), autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
        )
        page = templates.get_template("report.html").render(
            title=f"{len(runs)} runs compared" if len(runs) > 1 else runs[0].study["name"],
            description=listing(run_names(runs)) if len(runs) > 1 else runs[0].study.get("description"),
            facts=_facts(runs, options),
            warnings=health.warnings(runs),
            notes=dict.fromkeys(note for run in runs for note in run.study.get("notes", ())),
            findings=[finding for section in sections for finding in section.findings],
            sections=[section for section in sections if section.paragraphs or section.exhibits],
            exhibits=exhibits,
            methods=sentences,
            transcripts=transcripts,
            scripts=_SCRIPTS,
            footer=f"Written by Harborco {version('harborco')} on {datetime.now(UTC):%Y-%m-%d at %H:%M} UTC.",
        )
        (draft / "index.html").write_text(page, "utf-8", "replace")
    return folder / "index.html"


def _sections(runs: Sequence[StoredRun], options: Options) -> list[Section]:
    own = [section for kind, holders in by_kind(runs).items() for section in reporter(kind).sections(holders, options)]
    names: set[str] = set()
    sections = [*own, *label_sections(runs, options), health.health_section(runs)]
    return [replace(section, exhibits=named_apart(section.exhibits, names)) for section in sections]


def _write(exhibit: Table | Figure, folder: Path) -> dict[str, Any]:
    """Returns what the page needs to show it."""
    if isinstance(exhibit, Figure):
        return {"size": write_figure(exhibit, folder / "figures")}
    stem = folder / "tables" / exhibit.name
    stem.with_suffix(".tex").write_text(to_latex(exhibit), "utf-8")
    stem.with_suffix(".md").write_text(to_markdown(exhibit), "utf-8")
    write_csv(exhibit.data, stem.with_suffix(".csv"))
    shown = exhibit.shown.head(_MOST_ROWS_SHOWN)
    return {"grid": html_grid(replace(exhibit, shown=shown)), "rows": len(exhibit.shown), "shown": len(shown)}


def _facts(runs: Sequence[StoredRun], options: Options) -> dict[str, str]:
    trials = [trial for run in runs for trial in run.trials]
    complete = sum(trial.status == "complete" for trial in trials)
    spends = health.spend_of(runs)
    facts = {
        "Complete trials": f"{complete:,} of {len(trials):,}",
        "Models": ", ".join(dict.fromkeys(spend.agent for spend in spends)),
        "Cost": health.total_cost(spends) if spends else "",
        "Acceptance": "strict, as the testbed scored" if options.acceptance == "strict" else "",
        "Tests": "the paper's" if options.tests == "paper" else "",
    }
    return {name: fact for name, fact in facts.items() if fact}
