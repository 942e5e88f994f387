import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

from harborco.cli.options import Json
from harborco.cli.result_options import AcceptanceOption, DictionaryOption, RunsArgument, TestsOption

if TYPE_CHECKING:
    from harborco.api.results import Run
    from harborco.reports.parts import Options


def command(
    runs: RunsArgument,
    acceptance: AcceptanceOption = "default",
    tests: TestsOption = "default",
    dictionary: DictionaryOption = None,
    as_json: Json = False,
) -> None:
    """Print the results of a run, finished or not, or of several side by side."""
    from harborco.api.results import load
    from harborco.reports.parts import Options

    print_summary([load(run) for run in runs], Options(acceptance, tests, dictionary), as_json)


def print_summary(runs: Sequence["Run"], options: "Options", as_json: bool) -> None:
    from harborco.api.results import summary
    from harborco.reports.terminal import print_table, print_text

    results = summary(*runs, acceptance=options.acceptance, tests=options.tests, dictionary=options.dictionary)
    if as_json:
        print(json.dumps(results.to_dict(), indent=2))
        return
    for table in results.tables:
        print_table(table)
    for note in results.notes:
        print_text(note)
