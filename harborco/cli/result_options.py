"""The arguments that the commands for results share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

RunArgument = Annotated[Path, typer.Argument(metavar="RUN", help="A run folder.")]
RunsArgument = Annotated[list[Path], typer.Argument(metavar="RUN...", help="One run folder, or several to compare.")]
AcceptanceOption = Annotated[
    Literal["default", "strict"],
    typer.Option(help="strict re-scores as the testbed did: all but the proposer must exceed their threshold."),
]
TestsOption = Annotated[
    Literal["default", "paper"], typer.Option(help="paper uses the paper's own tests, such as raw one-sided ones.")
]
DictionaryOption = Annotated[Path | None, typer.Option(help="Your LIWC dictionary, in place of our word lists.")]
