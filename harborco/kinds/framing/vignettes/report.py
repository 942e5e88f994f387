"""The tables and findings on how the writing of vignettes went."""

from collections.abc import Iterator, Sequence

import pandas as pd

from harborco.analysis.frames import cell_labels, join_runs, totals, varying
from harborco.kinds.framing.story import TEMPLATES
from harborco.kinds.framing.vignettes import frames
from harborco.kinds.framing.vignettes.transcripts import VERDICTS
from harborco.reports import formats
from harborco.reports.parts import Options, Section, Table
from harborco.store.reader import StoredRun


def summary(runs: Sequence[StoredRun], options: Options) -> list[Table]:
    batches = _batches(runs)
    written = batches[batches["source"] != TEMPLATES]
    cells = totals(batches, frames.COUNTS)
    short = cells[cells["accepted"] < cells["wanted"]]
    return [
        *([_verdicts(written)] if len(written) else []),
        *([_cell_table(short, "stopped-cells", "Cells that stopped for want of stories")] if len(short) else []),
    ]


def sections(runs: Sequence[StoredRun], options: Options) -> list[Section]:
    batches = _batches(runs)
    written = batches[batches["source"] != TEMPLATES]
    if written.empty:
        return [Section("Stories", exhibits=summary(runs, options))]
    setups = [setup for run in runs for setup in run.setups_of(frames.KIND).values()]
    checkers = formats.listing(dict.fromkeys(setup["checker"]["agent"] for setup in setups if "checker" in setup))
    rejected, drafts = written["rejected"].sum(), written["written"].sum()
    outcome = f"{rejected:,} of {formats.count(drafts, 'draft')} ({formats.percent(rejected / (drafts or 1))})"
    method = (
        f"Stories were written in batches by {formats.listing(written['source'].unique())}, given one-line summaries "
        f"of the cell's earlier stories. Those that passed rule-based checks, such as for near-duplicates, were read "
        f"by {checkers}, which ranked the outcomes for both characters without being told the matrix. In all, "
        f"{outcome} were rejected. The ranks are model-labelled, and were not checked by people."
    )
    tables = [*summary(runs, options), *_by_factor(written)]
    return [Section("Stories", [], tables, [f"Of the writer's stories, {outcome} were rejected."], [method])]


def _batches(runs: Sequence[StoredRun]) -> pd.DataFrame:
    batches = join_runs(runs, frames.trials)
    return batches[batches["status"] == "complete"]


def _verdicts(batches: pd.DataFrame) -> Table:
    sums = batches[frames.COUNTS].sum()
    data = pd.DataFrame({"verdict": list(VERDICTS), "drafts": sums[list(VERDICTS)].to_numpy()})
    data["share"] = data["drafts"] / sums["written"]
    seen = data[(data["drafts"] > 0) | (data["verdict"] == "accepted")]
    shown = {
        "Verdict": seen["verdict"].map(VERDICTS),
        "Drafts": seen["drafts"],
        "Share": seen["share"].map(formats.percent),
    }
    notes = ["The order of outcomes is model-labelled."]
    if lacking := sums["asked"] - sums["written"]:
        notes.append(
            f"Another {formats.count(lacking, 'draft')} never came: replies were short, cut off (see the writer's "
            "max_tokens), refused or not JSON."
        )
    caption = f"Drafts of stories by {formats.listing(batches['source'].unique())}"
    return Table("stories", caption, pd.DataFrame(shown), data, notes=notes)


def _by_factor(batches: pd.DataFrame) -> Iterator[Table]:
    """Yield a table of drafts per level, since stories are more strongly selected where the checks reject more."""
    if names := varying(batches):
        sums = [totals(batches, frames.COUNTS, [name]).rename(columns={name: "level"}) for name in names]
        levels = [each.astype({"level": str}) for each in sums]
        data = pd.concat(levels, keys=names, names=["factor"]).reset_index("factor").reset_index(drop=True)
        yield _cell_table(data, "stories-by-factor", "Stories by each factor")


def _cell_table(cells: pd.DataFrame, name: str, caption: str) -> Table:
    by = [column for column in cells.columns if column not in frames.COUNTS]
    commonest = cells[frames.REASONS].idxmax(axis=1).map(VERDICTS).where(cells["rejected"] > 0)
    shown = {
        "Stories on": cell_labels(cells, by),
        **{formats.heading(count): cells[count] for count in ("wanted", "written", "accepted")},
        "Rejected": (cells["rejected"] / cells["written"]).map(formats.percent),
        "Commonest reason": commonest,
    }
    return Table(name, caption, pd.DataFrame(shown), cells)
