import json
from typing import Annotated

from typer import Option

from harborco.cli import options as o


def command(
    study: o.StudyArgument,
    cell: Annotated[str, Option(help="A number from the dry run, or factor=level,factor=level.")] = "1",
    diff: Annotated[str | None, Option(help="Show only how this other cell differs.", metavar="CELL")] = None,
    party: Annotated[str | None, Option(help="Whose prompt to show.")] = None,
    turn: Annotated[int | None, Option(help="Which turn to show, from 0.")] = None,
    agent: o.Agents = None,
    sets: o.Sets = None,
    as_json: o.Json = False,
) -> None:
    """Show a study's exact prompts, or how two cells' differ."""
    from harborco.api.running import plan_for_prompts
    from harborco.files.text import printable
    from harborco.studies.grids import label_of
    from harborco.studies.preview import difference, pick, prompts_of

    plan = plan_for_prompts(study, o.overrides(sets, agent=agent))
    prompt = pick(prompts_of(plan, cell), party, turn)
    if diff:
        same_call = (each for each in prompts_of(plan, diff, like=cell) if each.title == prompt.title)
        other = next(same_call, None) or pick(prompts_of(plan, diff, like=cell), party, turn)
        text = difference(prompt, other)
        data, text = {"difference": text}, text or "The two prompts are the same."
    else:
        heading = f"Cell {prompt.cell} of {len(plan.cells)} ({label_of(prompt.factors)}): {prompt.title}"
        data, text = prompt._asdict(), f"{heading}\n\n{prompt}"
    if as_json:
        print(json.dumps(data, indent=2))
    else:
        print(printable(text))
