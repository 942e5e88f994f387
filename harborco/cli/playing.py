"""The end of every command that plays a plan: estimate it, or run it and print the results."""

import json
import sys
from contextlib import nullcontext, redirect_stdout
from dataclasses import replace
from pathlib import Path

import typer

from harborco.api.results import Run
from harborco.api.running import estimate_plan, execute, folder_for
from harborco.cli.commands.summary import print_summary
from harborco.errors import InputError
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
        with redirect_stdout(sys.stderr) if as_json and options.watch else nullcontext():
            run = _converse(plan, folder, options) if _is_for_terminal(plan) else execute(plan, folder, options)
    except KeyboardInterrupt:
        print(f"Interrupted. Every answer so far is in {folder}. Run the same command to resume.", file=sys.stderr)
        raise typer.Exit(130) from None
    print_summary([run], Options(), as_json)
    if not run.complete:
        print(f"Not every trial in {folder} is complete. Run the same command to resume.", file=sys.stderr)
        raise typer.Exit(1)
    print(f"Saved in {folder}. For figures and transcripts: harborco report {folder}", file=sys.stderr)


def _is_for_terminal(plan: Plan) -> bool:
    """Only a role-play can be played by a person here. All else needs `harborco serve`, as the runner will say."""
    return {cell.kind for cell in plan.cells if any("human" in each.agents for each in cell.setups)} == {"roleplay"}


def _converse(plan: Plan, folder: Path, options: RunOptions) -> Run:
    """Without a progress bar, which would write over what the person types."""
    from harborco.cli.terminal_person import TerminalPerson

    if options.batch:
        raise InputError("a person cannot wait for batches. Leave out --batch.")
    run = execute(
        plan, folder, replace(options, people=TerminalPerson(), watch=False, one_at_a_time=True), progress=False
    )
    for note in run.notes:
        print(note, file=sys.stderr)
    return run


def _print_estimate(plan: Plan, out: Path | None, batch: bool, as_json: bool) -> None:
    estimate = estimate_plan(plan, out, batch)
    if as_json:
        print(json.dumps(estimate.as_data(), indent=2))
    else:
        print(estimate)
