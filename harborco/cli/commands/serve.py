from typing import Annotated

from typer import Option

from harborco.cli import options as o


def command(
    study: o.StudyArgument,
    out: o.Out = None,
    port: Annotated[int, Option(help="0 takes any free port.", min=0, max=65535)] = 8000,
    host: Annotated[str, Option(help="The address to listen on. 0.0.0.0 lets other machines in.")] = "127.0.0.1",
    url: Annotated[str | None, Option(help="The address that links start with, if it is another.")] = None,
    agent: o.Agents = None,
    base_url: o.BaseUrl = None,
    repeats: o.Repeats = None,
    sets: o.Sets = None,
    concurrency: Annotated[int, Option(help="Model calls at once.", min=1)] = 64,
    budget: o.Budget = None,
    supersede: o.Supersede = False,
) -> None:
    """Let people play in a browser. Start with: harborco serve play"""
    from harborco.errors import require_extra

    require_extra("web", "fastapi", "uvicorn", "python_multipart")
    from harborco.api.running import check_folder, folder_for, make_plan
    from harborco.kinds.registry import KINDS
    from harborco.studies.runner import RunOptions
    from harborco.web.serving import serve

    plan = make_plan(study, o.overrides(sets, agent=agent, base_url=base_url, repeats=repeats))
    options = RunOptions(concurrency, budget=budget, supersede=supersede, confirm=o.confirmer())
    folder = folder_for(plan, out)
    check_folder(folder)
    serve(plan, folder, options, KINDS, host, port, url)
