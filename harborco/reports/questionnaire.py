"""The manipulation check's tables, figure and transcripts."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from harborco.analysis import questionnaire
from harborco.analysis.frames import FLAGS, cell_labels, cells, join_runs, per_cell, varying
from harborco.analysis.questionnaire import KIND, LEAST_ANSWERED, items_of, targets_of
from harborco.analysis.statistics import ALPHA
from harborco.personas.design import WORDING
from harborco.personas.inventory import describe
from harborco.personas.items import POINTS, SCALE
from harborco.reports import formats, style
from harborco.reports.parts import Entry, Figure, Options, Section, Table, Transcript
from harborco.store.reader import StoredRun

if TYPE_CHECKING:
    import matplotlib.figure


def summary(runs: Sequence[StoredRun], options: Options) -> list[Table]:
    frame = join_runs(runs, questionnaire.trials)
    unreadable = [_health(frame)] if frame["unreadable"].any() else []
    return [_profiles(runs, frame), *_fidelity(frame), *unreadable]


def sections(runs: Sequence[StoredRun], options: Options) -> list[Section]:
    frame = join_runs(runs, questionnaire.trials)
    fidelity = _fidelity(frame)
    caption = "Intended against measured traits. A dot is a trial, moved sideways a little. On the line, the two agree."
    figures = [Figure("intended-measured", caption, partial(_draw, frame)) for _ in fidelity]
    exhibits: list[Table | Figure] = [
        *figures,
        *fidelity,
        _profiles(runs, frame),
        *map(_reliability, runs),
        _health(frame),
    ]
    findings = [_finding(table.data) for table in fidelity]
    return [Section("Manipulation check", exhibits=exhibits, findings=findings, methods=_methods(runs))]


def transcripts(run: StoredRun, options: Options, only: str | None = None) -> Iterator[Transcript]:
    for trial in run.trials_of(KIND):
        if only not in (None, trial.id) or not trial.record:
            continue
        asked = zip(items_of(run, trial), trial.record["answers"], run.texts(trial.id).get("replies", ()), strict=False)
        entries = [
            Entry(
                speaker=item.statement,
                text=reply,
                headline=f"{answer}: {SCALE[answer - 1]}" if answer else "",
                flags=trial.record["flags"].get(str(turn), ()),
                turn=turn,
            )
            for turn, (item, answer, reply) in enumerate(asked)
        ]
        targets = ", ".join(f"{trait} {target:.3g}" for trait, target in targets_of(trial).items())
        facts = {"Agent": run.setup(trial.setup)["model"]["agent"], "Persona": targets or "none"}
        yield Transcript(trial.id, trial.status, entries, facts)


def _profiles(runs: Sequence[StoredRun], frame: pd.DataFrame) -> Table:
    asked = {trial.setup: items_of(run, trial) for run in runs for trial in run.trials_of(KIND)}
    domains = [item.domain for items in asked.values() for item in items]
    facets = [trait for trait in questionnaire.traits(frame, "intended_") if f"measured_{trait}" in frame]
    names = list(dict.fromkeys([*domains, *facets]))
    data = questionnaire.profiles(frame, names)
    texts = [
        formats.number(measured, 2) + ("" if formats.is_missing(intended) else f" ({formats.number(intended, 2)})")
        for measured, intended in zip(data["measured"], data["intended"], strict=True)
    ]
    shown = pd.DataFrame(np.reshape(texts, (-1, len(names))), columns=[formats.heading(name) for name in names])
    shown.insert(0, "Cell", cell_labels(data[:: len(names)], varying(frame)), allow_duplicates=True)
    shown.insert(1, "n", [int((cell["status"] == "complete").sum()) for _, cell in cells(frame)])
    note = "Means on the scale from 1 to 7. The intended mean is in brackets where the persona sets the trait."
    return Table("traits", "Measured traits", shown, data, notes=[note])


def _fidelity(frame: pd.DataFrame) -> list[Table]:
    by, data = questionnaire.fidelity(frame)
    if data.empty:
        return []
    gaps = data[["gap", "low", "high"]].to_numpy()
    columns: dict[str, Any] = {
        "n": data["n"],
        "Spearman's ρ": [formats.number(rho, 2) for rho in data["rho"]],
        "p": data["p"].map(formats.p_value),
        "Holm p": data["p_holm"].map(formats.p_value),
        "Mean error": [formats.number(error, 2) for error in data["error"]],
        "High − low": [formats.interval(gap, low, high, 2, True) for gap, low, high in gaps],
    }
    shown = _labels(data, by).assign(**columns)
    bold = frozenset((int(row), list(shown).index("Spearman's ρ")) for row in np.flatnonzero(data["p_holm"] < ALPHA))
    note = (
        "Over the trials whose persona sets the trait. The error is the distance between the intended and the measured "
        "score. High − low compares targets of 6 or more with those of 2 or less, with a 95% interval. "
        "Bold: Holm-adjusted p < .05."
    )
    return [Table("fidelity", "How closely measured traits follow intended ones", shown, data, bold, [note])]


def _reliability(run: StoredRun) -> Table:
    data = questionnaire.reliability(run)
    shown = _labels(data, list(data.columns[:-3])).assign(
        n=data["n"], Alpha=[formats.number(a, 2) for a in data["alpha"]]
    )
    note = "Over all personas. Personas that differ widely raise it, so it is no match for a human sample's."
    return Table("reliability", f"Cronbach's alpha in {run.folder.name}", shown, data, notes=[note])


def _health(frame: pd.DataFrame) -> Table:
    data = per_cell(frame, None, **{name: (name, "sum") for name in ("asked", *FLAGS)})
    shown = data[["asked", *FLAGS]].rename(columns=formats.heading)
    shown.insert(0, "Cell", cell_labels(data, varying(frame)))
    note = f"An unreadable answer is left out. A trait is scored if {LEAST_ANSWERED:.0%} of its items are answered."
    return Table("answers", "Statements asked, and trouble with their answers", shown, data, notes=[note])


def _labels(data: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    conditions = {"Condition": cell_labels(data, by)} if by else {}
    return pd.DataFrame({**conditions, "Trait": [formats.heading(trait) for trait in data["trait"]]})


def _finding(data: pd.DataFrame) -> str:
    rising = ((data["p_holm"] < ALPHA) & (data["rho"] > 0)).sum()
    error = formats.number(np.average(data["error"], weights=data["n"]), 2)
    tested = f"The measured score rose with the intended one in {rising} of {formats.count(data['p'].count(), 'test')}"
    opening = f"{tested} (Holm-adjusted p < .05). " if data["p"].count() else ""
    return f"{opening}Measured and intended scores were {error} points apart on average, on the scale from 1 to 7."


def _methods(runs: Sequence[StoredRun]) -> list[str]:
    setups = [run.setup(setup) for run in runs for setup in dict.fromkeys(t.setup for t in run.trials_of(KIND))]
    given = dict.fromkeys(describe(setup["persona"]["inventory"]) for setup in setups if "persona" in setup)
    asked = dict.fromkeys(describe(setup["questionnaire"]["source"]) for setup in setups)
    personas = [f"Personas were given in the system prompt as answers to {formats.listing(given)}."] if given else []
    if any(setup.get("persona_wording", WORDING) not in ("", WORDING) for setup in setups):
        personas = [f"Personas were drawn from {formats.listing(given)}, and given in the study's own wording."]
    rated = f"The model rated each statement of {formats.listing(asked)} on a 7-point scale, in a call of its own."
    return [*personas, rated, "A trait's score is the mean of its keyed answers."]


def _draw(frame: pd.DataFrame) -> "matplotlib.figure.Figure":
    by, data = questionnaire.fidelity(frame)
    names = list(dict.fromkeys(data["trait"]))
    columns = min(5, len(names))
    rows = -(-len(names) // columns)
    width = style.COLUMN if columns < 3 else style.PAGE
    height = rows * (min(2.4, width / columns) + 0.1) + 0.3 + 0.25 * bool(by)
    figure, grid = style.subplots(rows, columns, width, height, squeeze=False)
    conditions, key = pd.Series(cell_labels(frame, by), index=frame.index), {}
    jitter = np.random.default_rng(0).uniform(-0.12, 0.12, len(frame))
    for axes, trait in zip(grid.flat, names, strict=False):
        axes.axline((1, 1), slope=1, color=style.GREY, linewidth=0.8, linestyle="--")
        for number, condition in enumerate(conditions.unique()):
            own, look = conditions == condition, style.series(number)
            dots = (frame[f"intended_{trait}"] + jitter)[own], frame[f"measured_{trait}"][own]
            [key[style.wrap(condition)]] = axes.plot(*dots, look.marker, color=look.color, alpha=0.5, markersize=2.5)
        limits, ticks = (0.6, POINTS + 0.4), range(1, POINTS + 1)
        axes.set(title=style.wrap(formats.heading(trait), 22), xlim=limits, ylim=limits, xticks=ticks, yticks=ticks)
        axes.set_aspect("equal")
    for axes in grid.flat[len(names) :]:
        axes.remove()
    figure.supxlabel("Intended")
    figure.supylabel("Measured")
    if by:
        figure.legend(key.values(), key, loc="outside upper center", ncols=min(len(key), int(width / 1.6)))
    return figure
