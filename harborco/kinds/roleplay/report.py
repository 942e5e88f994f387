"""The report on role-play, which has the content analysis and shows conversations side by side."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from harborco.analysis.design import compared_factors
from harborco.analysis.frames import cell_labels, cells, join_runs
from harborco.analysis.labels import cell_label
from harborco.analysis.markers import load_lexicon
from harborco.kinds.roleplay import frames
from harborco.kinds.roleplay.comparison import content_tables, findings, lexicon_note
from harborco.kinds.roleplay.frames import FLAGS, KIND
from harborco.kinds.roleplay.transcripts import partner
from harborco.reports import columns, formats
from harborco.reports.parts import Options, Section, Table
from harborco.store.reader import StoredRun, run_names

_ARCHITECTURES = {
    "no_memory": "Without memory, the character saw its role and the partner's last line.",
    "memory": "With memory, the character saw its role and the whole conversation.",
    "appraisal": (
        "With appraisal (the chain of emotion), a call of its own first asked how the character felt and why, and the "
        "reply saw the whole conversation and all appraisals so far."
    ),
}


def summary(runs: Sequence[StoredRun], options: Options) -> list[Table]:
    frame = join_runs(runs, frames.trials)
    troubled = [_health(frame)] if frame[list(FLAGS)].to_numpy().any() else []
    return [*(tables[0] for tables in _content(frame, options)), *troubled]


def sections(runs: Sequence[StoredRun], options: Options) -> list[Section]:
    frame = join_runs(runs, frames.trials)
    content = list(_content(frame, options))
    exhibits = [*(table for tables in content for table in tables), _health(frame)]
    by_name = dict(zip(run_names(runs), runs, strict=True))
    return [
        Section("Role-play: content", exhibits=exhibits, findings=findings(content), methods=_methods(runs, options)),
        Section("Role-play: side by side", exhibits=[_side_by_side(by_name, *stratum) for stratum in _strata(frame)]),
    ]


def _strata(frame: pd.DataFrame) -> Iterator[tuple[str, list[str], pd.DataFrame]]:
    """Yield the groups of finished conversations within which conditions are compared.

    Each comes with an ending for its caption and the factors to compare. If architectures vary, they are compared at
    each level of the other factors. Otherwise all cells are compared in one group.
    """
    names = compared_factors(frame)
    by = ["emotion"] if "emotion" in names else names
    finished = frame[frame["ending"] == "finished"]
    if finished.empty:
        return
    for levels, rows in cells(finished, [name for name in names if name not in by]):
        yield f" ({cell_label(levels)})" if levels else "", by, rows


def _content(frame: pd.DataFrame, options: Options) -> Iterator[list[Table]]:
    lexicon = load_lexicon(options.dictionary)
    for where, by, rows in _strata(frame):
        tables = content_tables(rows, by, lexicon, as_paper=options.tests == "paper")
        yield [table.placed(where) for table in tables]


def _side_by_side(runs: Mapping[str, StoredRun], where: str, by: list[str], frame: pd.DataFrame) -> Table:
    firsts = frame.loc[[rows.index[0] for _, rows in cells(frame, by)]]
    texts: dict[tuple[str, str], list[str]] = {}
    for label, (_, row) in zip(cell_labels(firsts, by), firsts.iterrows(), strict=True):
        run = runs[row.get("run", next(iter(runs)))]
        turns = run.texts(row["trial"])["turns"]
        texts[label, "Partner"] = ["(opening)", *(turn["text"] for turn in turns[1::2])]
        texts[label, "Reply"] = [turn["text"] for turn in turns[::2]]
    partners = [key for key in texts if key[1] == "Partner"]
    if len(scripts := {tuple(texts[key]) for key in partners}) == 1:
        texts = {("", "Partner"): list(*scripts)} | {key: own for key, own in texts.items() if key not in partners}
    shown = pd.DataFrame({key: pd.Series(own) for key, own in texts.items()}).fillna("")
    data = shown.set_axis([": ".join(filter(None, key)) for key in texts], axis=1)
    note = f"The first finished conversation of each: {formats.listing(firsts['trial'])}. Appraisals are in the viewer."
    return Table(f"side-by-side{where}", f"Conversations side by side{where}", shown, data, notes=[note])


def _health(frame: pd.DataFrame) -> Table:
    frame, counts = frame.assign(finished=frame["ending"] == "finished"), ["finished", "turns", *FLAGS]
    note = "An unreadable or flagged turn ends its conversation, which is then left out of the content analysis."
    return columns.counts_table("conversations", "Finished conversations, and trouble with turns", frame, counts, note)


def _methods(runs: Sequence[StoredRun], options: Options) -> list[str]:
    setups = [setup for run in runs for setup in run.setups_of(KIND).values()]
    characters = [setup["character"] for setup in setups]
    titles = formats.listing(dict.fromkeys(f"“{each['scenario']['title']}”" for each in characters))
    moderators = dict.fromkeys(each["moderator"] for each in characters if "moderator" in each)
    return [
        f"A model played a character in {titles}, opposite {formats.listing(dict.fromkeys(map(partner, setups)))}.",
        "Harborco's own scenarios and prompts are model-written, and are not those of Croissant et al. (2023).",
        *dict.fromkeys(_ARCHITECTURES[each["emotion"]] for each in characters),
        *(f"Each reply was checked by {agent}, and a flagged one ended the conversation." for agent in moderators),
        lexicon_note(load_lexicon(options.dictionary)),
    ]
