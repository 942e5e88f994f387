"""Role-play: the content analysis, conversations side by side, and transcripts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from harborco.analysis import roleplay
from harborco.analysis.design import compared_factors
from harborco.analysis.frames import cell_label, cell_labels, cells, join_runs, per_cell, varying
from harborco.analysis.markers import Lexicon, load_lexicon
from harborco.analysis.roleplay import FLAGS, KIND
from harborco.reports import formats
from harborco.reports.parts import Entry, Options, Section, Table, Transcript
from harborco.reports.roleplay_comparison import comparison_tables, finding
from harborco.store.reader import StoredRun, run_names

_HEADINGS = {
    "words": "Words",
    "words_per_sentence": "Words per sentence",
    "affect": "% affective words",
    "positive_emotion": "% positive emotion words",
    "negative_emotion": "% negative emotion words",
    "positive_minus_negative": "% positive − % negative",
    "first_person_singular": "% first person singular",
    "third_person": "% third person",
    "exclusive": "% exclusive words",
}
_ARCHITECTURES = {
    "no_memory": "Without memory, the character saw its role and the partner's last line.",
    "memory": "With memory, the character saw its role and the whole conversation.",
    "appraisal": (
        "With appraisal (the chain of emotion), a call of its own first asked how the character felt and why, and the "
        "reply saw the whole conversation and all appraisals so far."
    ),
}


def summary(runs: Sequence[StoredRun], options: Options) -> list[Table]:
    frame = join_runs(runs, roleplay.trials)
    troubled = [_health(frame)] if frame[list(FLAGS)].to_numpy().any() else []
    return [*(tables[0] for tables in _content(frame, options)), *troubled]


def sections(runs: Sequence[StoredRun], options: Options) -> list[Section]:
    frame = join_runs(runs, roleplay.trials)
    content = list(_content(frame, options))
    findings = [finding(table) for table, *_ in content if table.data["p"].count()]
    exhibits = [*(table for tables in content for table in tables), _health(frame)]
    by_name = dict(zip(run_names(runs), runs, strict=True))
    return [
        Section("Role-play: content", exhibits=exhibits, findings=findings, methods=_methods(runs, options)),
        Section("Role-play: side by side", exhibits=[_side_by_side(by_name, *stratum) for stratum in _strata(frame)]),
    ]


def transcripts(run: StoredRun, options: Options, only: str | None = None) -> Iterator[Transcript]:
    for trial in run.trials_of(KIND):
        if only in (None, trial.id) and trial.record:
            setup = run.setup(trial.setup)
            character = setup["character"]
            facts = {
                "Scenario": character["scenario"]["title"],
                "Agent": character["model"]["agent"],
                "Architecture": character["emotion"],
                "Partner": _partner(setup),
            }
            lines = entries(character["scenario"], run.texts(trial.id).get("turns", ()))
            yield Transcript(trial.id, trial.record["ending"] or trial.status, lines, facts)


def entries(scenario: Mapping[str, Any], turns: Sequence[Mapping[str, Any]], offset: int = 0) -> list[Entry]:
    """One conversation's lines, with the offset that it was played at."""
    found = []
    for number, turn in enumerate(turns, offset):
        private = {"appraisal": turn.get("appraisal"), "withheld": turn.get("moderation", {}).get("withheld")}
        notes = {name: text for name, text in private.items() if text}
        speaker = scenario["name" if turn["speaker"] == "character" else "player"]
        found.append(Entry(speaker, turn["text"], notes, flags=turn.get("flags", ()), turn=number))
    return found


def content_tables(
    frame: pd.DataFrame, by: Sequence[str], lexicon: Lexicon, paired_by: str | None = None, as_paper: bool = False
) -> list[Table]:
    """The content analysis of a frame with a `text` per conversation, and its follow-up tests if there are any.

    `paired_by` names the column of those who met every condition. `as_paper` tests a trend over sentences.
    """
    frame = frame.sort_values(list(by), kind="stable")
    if as_paper:
        frame = frame.assign(text=frame["text"].map(roleplay.sentences)).explode("text").dropna(subset="text")
    measures = roleplay.content(frame["text"], lexicon).drop(columns=["words"] if as_paper else [])
    unit, caption = "sentence" if as_paper else "conversation", "Content of the character's replies"
    note = f"Mean (SD) per {unit}, of the character's words alone. {_lexicon_note(lexicon)}"
    subjects = frame[paired_by].tolist() if paired_by else None
    return comparison_tables("content", caption, measures, cell_labels(frame, by), _HEADINGS, note, subjects, as_paper)


def _lexicon_note(lexicon: Lexicon) -> str:
    return f"Words were counted with {lexicon.description}."


def _strata(frame: pd.DataFrame) -> Iterator[tuple[str, list[str], pd.DataFrame]]:
    """Finished conversations. Architectures are compared at each level of the other factors, or else all cells are."""
    names = compared_factors(frame)
    by = ["emotion"] if "emotion" in names else names
    finished = frame[frame["ending"] == "finished"]
    for levels, rows in cells(finished, [name for name in names if name not in by]) if len(finished) else ():
        yield f" ({cell_label(levels)})" if levels else "", by, rows


def _content(frame: pd.DataFrame, options: Options) -> Iterator[list[Table]]:
    lexicon = load_lexicon(options.dictionary)
    for where, by, rows in _strata(frame):
        tables = content_tables(rows, by, lexicon, as_paper=options.tests == "paper")
        yield [replace(table, name=table.name + where, caption=table.caption + where) for table in tables]


def _side_by_side(runs: Mapping[str, StoredRun], where: str, by: list[str], frame: pd.DataFrame) -> Table:
    firsts = frame.loc[[rows.index[0] for _, rows in cells(frame, by)]]
    columns: dict[tuple[str, str], list[str]] = {}
    for label, (_, row) in zip(cell_labels(firsts, by), firsts.iterrows(), strict=True):
        run = runs[row.get("run", next(iter(runs)))]
        turns = run.texts(row["trial"])["turns"]
        columns[label, "Partner"] = ["(opening)", *(turn["text"] for turn in turns[1::2])]
        columns[label, "Reply"] = [turn["text"] for turn in turns[::2]]
        if any("appraisal" in turn for turn in turns):
            columns[label, "Private appraisal before it"] = [turn.get("appraisal", "") for turn in turns[::2]]
    partners = [key for key in columns if key[1] == "Partner"]
    if len(scripts := {tuple(columns[key]) for key in partners}) == 1:
        columns = {("", "Partner"): list(*scripts)} | {key: own for key, own in columns.items() if key not in partners}
    shown = pd.DataFrame({key: pd.Series(own) for key, own in columns.items()}).fillna("")
    data = shown.set_axis([": ".join(filter(None, key)) for key in columns], axis=1)
    note = f"The first finished conversation of each: {formats.listing(firsts['trial'])}. The viewer has them all."
    return Table(f"side-by-side{where}", f"Conversations side by side{where}", shown, data, notes=[note])


def _health(frame: pd.DataFrame) -> Table:
    counts = ["finished", "turns", *FLAGS]
    data = per_cell(frame.assign(finished=frame["ending"] == "finished"), **{name: (name, "sum") for name in counts})
    shown = data[counts].rename(columns=formats.heading)
    shown.insert(0, "Cell", cell_labels(data, varying(frame)))
    note = "An unreadable or flagged turn ends its conversation, which is then left out of the content analysis."
    return Table("conversations", "Finished conversations, and trouble with turns", shown, data, notes=[note])


def _partner(setup: Mapping[str, Any]) -> str:
    return str(
        setup["partner"]["model"]["agent"] if "partner" in setup else "a script" if "script" in setup else "a person"
    )


def _methods(runs: Sequence[StoredRun], options: Options) -> list[str]:
    setups = [run.setup(setup) for run in runs for setup in dict.fromkeys(t.setup for t in run.trials_of(KIND))]
    characters = [setup["character"] for setup in setups]
    titles = formats.listing(dict.fromkeys(f"“{each['scenario']['title']}”" for each in characters))
    moderators = dict.fromkeys(each["moderator"] for each in characters if "moderator" in each)
    return [
        f"A model played a character in {titles}, opposite {formats.listing(dict.fromkeys(map(_partner, setups)))}.",
        "Harborco's own scenarios and prompts are model-written, and are not those of Croissant et al. (2023).",
        *dict.fromkeys(_ARCHITECTURES[each["emotion"]] for each in characters),
        *(f"Each reply was checked by {agent}, and a flagged one ended the conversation." for agent in moderators),
        _lexicon_note(load_lexicon(options.dictionary)),
    ]
