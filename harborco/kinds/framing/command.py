"""The command `harborco predict`."""

import json
from typing import Annotated

from typer import Option

from harborco.cli import options as o


def command(
    run: o.RunArgument,
    embeddings: Annotated[
        str | None, Option(help="A Sentence Transformers model, its folder, or none. The default is the paper's.")
    ] = None,
    quick: Annotated[bool, Option("--quick", help="Search 6 settings in place of the paper's 384.")] = False,
    seed: Annotated[int, Option(help="Draws the held-out vignettes.", min=0, max=2**31)] = 0,
    as_json: o.Json = False,
) -> None:
    """Predict a framing study's decisions. It learns from the factors and the stories, and needs the predict extra."""
    from harborco.kinds.framing.api import EMBEDDING_MODEL, predict
    from harborco.reports.terminal import print_table

    results = predict(run, None if embeddings == "none" else embeddings or EMBEDDING_MODEL, quick, seed)
    if as_json:
        print(json.dumps(results.to_dict(), indent=2))
    else:
        print_table(results.tables[0])
