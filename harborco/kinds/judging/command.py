"""The command `harborco judge`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from harborco.cli import options as o


def command(
    run: Annotated[Path, Argument(help="The run whose turns are labelled.")],
    question: Annotated[str, Argument(help="leaks, stance, game_theory, or your own question in quotes.")],
    label: Annotated[
        list[str] | None,
        Option(help="A label for your own question. Repeat it. The default is yes and no.", metavar="LABEL[=MEANING]"),
    ] = None,
    agent: Annotated[str | None, Option(help="The judge, such as openai:MODEL.")] = None,
    base_url: o.BaseUrl = None,
    part: Annotated[str, Option(help="The text to label: public, scratchpad, plan or reasoning.")] = "public",
    sample: Annotated[int | None, Option(help="Label this many trials of each cell.", min=1, metavar="N")] = None,
    name: Annotated[str | None, Option(help="Keep the labels in RUN/judged/NAME.")] = None,
    sets: o.Sets = None,
    concurrency: o.Concurrency = 64,
    budget: o.Budget = None,
    batch: o.Batch = False,
    supersede: o.Supersede = False,
    dry_run: o.DryRun = False,
    as_json: o.Json = False,
) -> None:
    """Have a model label the turns of a run, or resume that."""
    from harborco.cli.playing import play_plan
    from harborco.kinds.judging.api import plan_judging
    from harborco.studies.runner import RunOptions

    settings = o.overrides(sets, agent=agent, base_url=base_url)
    plan, folder = plan_judging(run, question, _labels(label or []), part, name, sample, settings)
    options = RunOptions(concurrency, budget=budget, batch=batch, supersede=supersede, confirm=o.confirmer())
    play_plan(plan, folder, options, dry_run, as_json)


def _labels(given: list[str]) -> dict[str, str]:
    """Return each label with its meaning. `--label a,b` is short for `--label a --label b`."""
    if len(given) == 1 and "=" not in given[0]:
        given = given[0].split(",")
    return {label: meaning for label, _, meaning in (each.partition("=") for each in given)}
