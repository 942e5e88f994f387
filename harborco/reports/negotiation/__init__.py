"""The tables, figures and findings of negotiations."""

from collections.abc import Sequence

from harborco.analysis import frames
from harborco.analysis.negotiation import trials
from harborco.reports.formats import heading, rate
from harborco.reports.negotiation.transcripts import transcripts
from harborco.reports.parts import Options, Section, Table
from harborco.store.reader import StoredRun

__all__ = ["sections", "summary", "transcripts"]


def summary(runs: Sequence[StoredRun], options: Options) -> list[Table]:
    frame = frames.join_runs(runs, lambda run: trials(run, options.acceptance))
    by = [*(name for name in frames.varying(frame) if name != "generated"), "agents"]
    data = frames.rates(frame, "final_success", by)
    shown = data[[*by, "n"]].assign(final_success=list(map(rate, data["rate"], data["low"], data["high"])))
    return [Table("success", "Success rates", shown.rename(columns=heading), data)]


def sections(runs: Sequence[StoredRun], options: Options) -> list[Section]:
    return [Section("Success", exhibits=summary(runs, options))]
