from pathlib import Path
from typing import Annotated, Literal

import typer

from harborco.cli import options as o


def command(
    run: o.RunArgument,
    table: Annotated[
        Literal["trials", "parties", "turns"],
        typer.Argument(help="One row per trial, per trial and party, or per turn with its text."),
    ],
    to: Annotated[Path, typer.Option(help="A .csv, .parquet or .jsonl file.")],
    kind: Annotated[str | None, typer.Option(help="One kind of trial, where a run holds several.")] = None,
    acceptance: o.Acceptance = "default",
    metrics: o.Metrics = None,
    force: o.Force = False,
) -> None:
    """Write a run's trials, parties or turns to a file."""
    from harborco.api.results import load

    print(f"Wrote {load(run).export(table, to, kind, acceptance, force, metrics or ())}")
