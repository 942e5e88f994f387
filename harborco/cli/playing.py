"""The end of every command that plays a plan: estimate it, or run it and print the results."""

import json
import sys
from pathlib import Path

import typer

from harborco.api.running import estimate_plan, execute, folder_for
from harborco.cli.commands.summary import print_summary
from harborco.reports.parts import Options
from harborco.studies.plan import Plan
from harborco.studies.runner import RunOptions


def play_plan(plan: Plan, out: Path | None, options: RunOptions, dry_run: bool, as_json: bool) -> None:
    """Exits 0 only if every trial is complete."""
    if dry_run:
        _print_estimate(plan, out, options.batch, as_json)
        return
    folder = folder_for(plan, out)
    try:
        run = execute(plan, folder, options)
    except KeyboardInterrupt:
        print(f"Interrupted. Every answer so far is in {folder}. Run the same command to resume.", file=sys.stderr)
        raise typer.Exit(130) from None
    print_summary([run], Options(), as_json)
    if not run.complete:
        print(f"Not every trial in {folder} is complete. Run the same command to resume.", file=sys.stderr)
        raise typer.Exit(1)
    print(f"Saved in {folder}. For figures and transcripts: harborco report {folder}", file=sys.stderr)


def _print_estimate(plan: Plan, out: Path | None, batch: bool, as_json: bool) -> None:
    estimate = estimate_plan(plan, out, batch)
    if as_json:
        print(json.dumps(estimate.as_data(), indent=2))
    else:
        print(estimate)
