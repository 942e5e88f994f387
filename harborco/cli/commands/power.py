import json
from typing import Annotated

import typer

from harborco.cli import options as o


def rate(text: str) -> float:
    """Read a rate that is written as `0.3` or as `30%`."""
    return float(text[:-1]) / 100 if str(text).endswith("%") else float(text)


def command(
    first: Annotated[float, typer.Argument(parser=rate, help="One cell's true rate, such as 0.1 or 10%.")],
    second: Annotated[float, typer.Argument(parser=rate, help="The other cell's.")],
    power: Annotated[float, typer.Option(parser=rate, help="The chance wanted of a significant result.")] = 0.8,
    alpha: Annotated[float, typer.Option(parser=rate, help="The level of significance.")] = 0.05,
    comparisons: Annotated[int, typer.Option(help="The number of tests in the table, for Holm's correction.")] = 1,
    repeats: Annotated[int | None, typer.Option(help="Give the power of this many repeats instead.")] = None,
    as_json: o.Json = False,
) -> None:
    """Find the repeats needed to tell two success rates apart."""
    from harborco.api import sample_size
    from harborco.reports.formats import count, percent

    found = sample_size.power(first, second, power, alpha, comparisons, repeats)
    if as_json:
        print(json.dumps({"first": first, "second": second, "comparisons": comparisons, **found._asdict()}, indent=2))
        return
    family = f" ({alpha:g} over {comparisons:,} comparisons)" if comparisons > 1 else ""
    print(
        f"With {count(found.repeats, 'repeat')} per cell, the chance of telling {100 * first:g}% from "
        f"{100 * second:g}% is {percent(found.power, 1)}.\n"
        f"Test: Fisher's exact, two-sided, at {found.alpha:.3g}{family}."
    )
