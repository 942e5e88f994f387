"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from harborco.errors import InputError

StudyArgument = Annotated[str, Argument(help="A study file, or a built-in name such as quickstart.")]
Out = Annotated[Path | None, Option(help="The run folder. The default is runs/out/NAME.", metavar="RUN")]
Agents = Annotated[
    list[str] | None, Option("--agent", help="The agent for every seat, such as openai:MODEL. Repeat it to compare.")
]
BaseUrl = Annotated[str | None, Option(help="The server's address, or several with commas between.", metavar="URL")]
Repeats = Annotated[int | None, Option(help="Trials per cell.", min=1)]
Sets = Annotated[
    list[str] | None, Option("--set", help="Replace any key of the study, as in temperature=0.", metavar="KEY=VALUE")
]
Concurrency = Annotated[int, Option(help="Trials in progress at once.", min=1)]
Jobs = Annotated[str, Option(help="Processes for rule-based trials, or a Dask scheduler's address.", metavar="N")]
Budget = Annotated[float | None, Option(help="Spend at most this, earlier invocations included.", metavar="USD", min=0)]
Batch = Annotated[bool, Option("--batch", help="Use the Batch API: half the price, and up to a day for each turn.")]
DryRun = Annotated[bool, Option("--dry-run", help="Show the cells, calls and cost, and make no call.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]


def overrides(sets: list[str] | None, **named: Any) -> dict[str, Any]:
    from harborco.files.yaml import parse_yaml

    found = {key: value for key, value in named.items() if value not in (None, [])}
    for assignment in sets or ():
        key, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f'--set {assignment}: write KEY=VALUE, as in "--set temperature=0"')
        is_wording = "prompts" in key.split(".")[-2:-1]  # its braces, colons and # are no YAML
        found[key.strip()] = value if is_wording else parse_yaml(f"value: {value}", f"--set {key}").data["value"]
    return found


def job_count(jobs: str) -> int | str:
    if ":" in jobs:
        return jobs
    if jobs != "-1" and not (jobs.isdecimal() and int(jobs)):
        raise InputError(f"--jobs {jobs}: give a number, -1 for every core, or an address such as tcp://HOST:8786")
    return int(jobs)
