import json
from collections.abc import Sequence

from harborco.api.results import Run, load, summary
from harborco.cli.result_options import AcceptanceOption, DictionaryOption, JsonOption, RunsArgument, TestsOption
from harborco.reports.parts import Options


def command(
    runs: RunsArgument,
    acceptance: AcceptanceOption = "default",
    tests: TestsOption = "default",
    dictionary: DictionaryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print the results of a run, finished or not, or of several side by side."""
    print_summary([load(run) for run in runs], Options(acceptance, tests, dictionary), as_json)


def print_summary(runs: Sequence[Run], options: Options, as_json: bool) -> None:
    from harborco.reports.terminal import print_table, print_text

    results = summary(*runs, acceptance=options.acceptance, tests=options.tests, dictionary=options.dictionary)
    if as_json:
        print(json.dumps(results.to_dict(), indent=2))
        return
    for table in results.tables:
        print_table(table)
    for note in results.notes:
        print_text(note)
