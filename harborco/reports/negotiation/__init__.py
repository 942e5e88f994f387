"""The tables, figures and findings of negotiations."""

from collections.abc import Sequence

from harborco.reports.negotiation import details, rates
from harborco.reports.negotiation.comparisons import Comparisons
from harborco.reports.negotiation.results import Results
from harborco.reports.negotiation.transcripts import transcripts
from harborco.reports.parts import Options, Section, Table
from harborco.store.reader import StoredRun

__all__ = ["sections", "summary", "transcripts"]


def summary(runs: Sequence[StoredRun], options: Options) -> list[Table]:
    results = Results(runs, options, quick=True)
    comparisons = Comparisons(results)
    standings = [*details.fork_tables(results)[:1], *details.ranking_tables(results)]
    return [rates.success_table(results, comparisons), *comparisons.summary(), *standings]


def sections(runs: Sequence[StoredRun], options: Options) -> list[Section]:
    from harborco.reports.markers import marker_section
    from harborco.reports.negotiation.contents import contents

    markers = marker_section(runs, options)
    *results, health = contents(Results(runs, options))
    return [*results, *([markers] if markers else []), health]
