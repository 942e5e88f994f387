import json
from pathlib import Path
from typing import Annotated

import typer

from harborco.cli import options as o


def command(
    runs: o.RunsArgument,
    out: Annotated[Path | None, typer.Option(help="The folder to write to. By default RUN/report.")] = None,
    acceptance: o.Acceptance = "default",
    tests: o.Tests = "default",
    dictionary: o.Dictionary = None,
    metrics: o.Metrics = None,
    public: Annotated[
        bool, typer.Option("--public", help="Write RUN/public-report, with no transcript, note or prompt in it.")
    ] = False,
    as_json: o.Json = False,
) -> None:
    """Write figures, tables and a page with every transcript. The page opens without a server."""
    from harborco.api.results import report
    from harborco.reports.page.output import written_files

    page = report(
        *runs, out=out, acceptance=acceptance, tests=tests, dictionary=dictionary, public=public, metrics=metrics or ()
    )
    files = {name: [str(path) for path in written_files(page.parent, name)] for name in ("tables", "figures")}
    if as_json:
        print(json.dumps({"page": str(page), **files}, indent=2))
        return
    print(f"Report: {page}")
    for name, formats in (("tables", "LaTeX, Markdown, CSV"), ("figures", "PDF, SVG, PNG")):
        if files[name]:
            print(f"{name.capitalize()}: {page.parent / name} ({formats})")
