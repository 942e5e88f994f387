from pathlib import Path
from typing import Annotated, Literal

import typer

from harborco.cli import options as o


def command(
    run: o.RunArgument,
    table: Annotated[
        Literal["trials", "turns"], typer.Argument(help="One row per trial, or one per turn with its text.")
    ],
    to: Annotated[Path, typer.Option(help="A .csv, .parquet or .jsonl file.")],
    kind: Annotated[str | None, typer.Option(help="One kind of trial, where a run holds several.")] = None,
    acceptance: o.Acceptance = "default",
    force: o.Force = False,
) -> None:
    """Write a run's trials or turns to a file."""
    from harborco.api.results import load

    print(f"Wrote {load(run).export(table, to, kind, acceptance, force)}")
