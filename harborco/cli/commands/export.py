from pathlib import Path
from typing import Annotated, Literal

import typer

from harborco.cli.result_options import AcceptanceOption, RunArgument


def command(
    run: RunArgument,
    table: Annotated[
        Literal["trials", "turns"], typer.Argument(help="One row per trial, or one per turn with its text.")
    ],
    to: Annotated[Path, typer.Option(help="A .csv, .parquet or .jsonl file.")],
    kind: Annotated[str | None, typer.Option(help="One kind of trial, where a run holds several.")] = None,
    acceptance: AcceptanceOption = "default",
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
) -> None:
    """Write a run's trials or turns to a file."""
    from harborco.api.results import load

    print(f"Wrote {load(run).export(table, to, kind, acceptance, force)}")
