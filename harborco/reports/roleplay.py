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
from harborco.analysis.statistics import ALPHA
from harborco.reports import formats
from harborco.reports.parts import Entry, Options, Section, Table, Transcript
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
    findings = [_finding(table) for table, *_ in content if table.data["p"].count()]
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
    measures, conditions = roleplay.content(frame["text"], lexicon), cell_labels(frame, by)
    measures = measures.drop(columns=["words"] if as_paper else []).reset_index(drop=True)
    tests, pairs = roleplay.compare(measures, conditions, frame[paired_by].tolist() if paired_by else None, as_paper)
    shown, described = pd.DataFrame({"Measure": tests["measure"].map(_HEADINGS)}), []
    for label, own in measures.groupby(pd.Index(conditions), sort=False):
        means, sds = own.mean().to_numpy(), own.std().to_numpy()
        described.append(tests.assign(condition=label, n=len(own), mean=means, sd=sds))
        texts = [f"{formats.number(mean, 2)} ({formats.number(sd, 2)})" for mean, sd in zip(means, sds, strict=True)]
        shown[f"{label} (n = {len(own):,})"] = texts
    unit = "sentence" if as_paper else "conversation"
    notes = [f"Mean (SD) per {unit}, of the character's words alone. {_lexicon_note(lexicon)}"]
    if len(pairs):
        shown = shown.assign(df=_degrees(tests, "df", "error_df"), **_test_columns(tests, "F"))
        method = "a repeated-measures ANOVA" if paired_by else "a one-way ANOVA"
        trend = "the paper's linear trend over the conditions, which takes one conversation's sentences as independent"
        notes.append(f"F is {trend if as_paper else method}. Bold: p < .05 after Holm's adjustment over the measures.")
    data = pd.concat(described or [tests.iloc[:0]], ignore_index=True)
    table = Table("content", "Content of the character's replies", shown, data, _bold(tests, shown), notes)
    return [table, _follow_ups(pairs, bool(paired_by))] if pairs["p"].count() else [table]


def _follow_ups(pairs: pd.DataFrame, paired: bool) -> Table:
    effects = pairs[["difference", "low", "high"]].to_numpy()
    columns = {
        "Measure": pairs["measure"].map(_HEADINGS),
        "Comparison": pairs["first"] + " − " + pairs["second"],
        "Difference": [formats.interval(value, low, high, 2, True) for value, low, high in effects],
        "df": _degrees(pairs, "df"),
    }
    shown = pd.DataFrame(columns | _test_columns(pairs, "t"))
    test = "Paired" if paired else "Welch's"
    note = f"{test} t tests, with 95% intervals. Bold: p < .05 after Holm's adjustment within the measure."
    return Table("content-follow-ups", "Follow-up tests of content", shown, pairs, _bold(pairs, shown), [note])


def _degrees(tests: pd.DataFrame, *names: str) -> list[str]:
    rows = ([formats.number(df).removesuffix(".0") for df in row] for row in tests[list(names)].to_numpy())
    return [", ".join(row) if formats.MISSING not in row else formats.MISSING for row in rows]


def _test_columns(tests: pd.DataFrame, statistic: str) -> dict[str, Any]:
    return {
        statistic: [formats.number(value, 2) for value in tests[statistic]],
        "p": tests["p"].map(formats.p_value),
        "Holm p": tests["p_holm"].map(formats.p_value),
    }


def _bold(tests: pd.DataFrame, shown: pd.DataFrame) -> frozenset[tuple[int, int]]:
    return frozenset((row, shown.shape[1] - 1) for row, p in enumerate(tests["p_holm"]) if p < ALPHA)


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


def _finding(table: Table) -> str:
    differing = table.data[table.data["p_holm"] < ALPHA]["measure"].unique()
    names = formats.listing(_HEADINGS[name].lower() for name in differing)
    verdict = f"the conditions differed in {names}" if names else "no measure differed between the conditions at"
    return f"{table.caption}: {verdict} {'(Holm-adjusted p < .05)' if names else 'Holm-adjusted p < .05'}."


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
