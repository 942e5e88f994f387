"""Tables and figures of a judge's labels. Each says that they are a model's."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import pandas as pd

from harborco.analysis.frames import cell_labels, stack, varying
from harborco.kinds.judging import frames
from harborco.kinds.judging.questions import BUILT_IN, Question
from harborco.reports import columns, formats
from harborco.reports.parts import Figure, Options, Section, Table
from harborco.reports.plots import rates_plot
from harborco.store.reader import StoredRun, run_names

_UNIT = "Brackets hold 95% intervals with the trial as the unit, since the turns of one trial are not independent."


class _Labelled(NamedTuple):
    """All answers to one question about one part of the turns."""

    name: str
    question: Question
    part: str
    passages: pd.DataFrame
    planned: int

    @property
    def judges(self) -> str:
        return formats.listing(self.passages["judge"].unique())


def summary(runs: Sequence[StoredRun], options: Options) -> list[Table]:
    return [_table(each, _shares(each)) for each in _own(runs)]


def sections(runs: Sequence[StoredRun], options: Options) -> list[Section]:
    return list(map(_section, _own(runs)))


def label_sections(runs: Sequence[StoredRun], options: Options) -> list[Section]:
    """Return a section for each question that has been asked about any of these runs."""
    found = [
        (run_name, judged, frames.current_passages(run, judged))
        for run_name, run in zip(run_names(runs), runs, strict=True)
        for judged in frames.judged_runs(run).values()
    ]
    return list(map(_section, _by_question(found)))


def _own(runs: Sequence[StoredRun]) -> list[_Labelled]:
    """Return the labels of runs that are themselves judging runs."""
    return _by_question([(name, run, frames.trials(run)) for name, run in zip(run_names(runs), runs, strict=True)])


def _by_question(found: Sequence[tuple[str, StoredRun, pd.DataFrame]]) -> list[_Labelled]:
    """Group the labels of several runs, so that those of the same question under the same name share a table."""
    groups: dict[tuple[str, str, str], dict[str, pd.DataFrame]] = {}
    questions: dict[str, Question] = {}
    planned: dict[tuple[str, str, str], int] = {}
    for run_name, judged, passages in found:
        asked = [each.question for each in frames.judge_tasks(judged).values()]
        questions |= {question.name: question for question in asked}
        for name, rows in passages.groupby("question", sort=False):
            key = (judged.study["name"], judged.study.get("part", "given"), str(name))
            groups.setdefault(key, {})[run_name] = rows
            planned[key] = planned.get(key, 0) + sum(question.name == name for question in asked)
    return [
        _Labelled(key[0], questions[key[2]], key[1], stack("run", by_run), planned[key])
        for key, by_run in groups.items()
    ]


def _shares(labelled: _Labelled) -> pd.DataFrame:
    return frames.shares(labelled.passages, list(labelled.question.labels))


def _section(labelled: _Labelled) -> Section:
    shares, question = _shares(labelled), labelled.question
    title = formats.heading(labelled.name) if question.name in BUILT_IN else question.text
    # The share of no follows from that of yes, so it is not drawn.
    drawn = shares[shares["label"] == "yes"] if set(question.labels) == {"yes", "no"} else shares
    figure = Figure(
        f"label-shares-{labelled.name}",
        f"{_caption(labelled)} {_UNIT.replace('Brackets hold', 'Lines are')}",
        partial(rates_plot, drawn, _rows(labelled), series="label", label="Share of turns, model-labelled"),
    )
    definitions = [f'"{label}": {meaning}.' for label, meaning in question.labels.items() if meaning]
    done = labelled.passages.dropna(subset="label")
    trials = len(done.drop_duplicates([name for name in ("run", "judged_trial") if name in done]))
    method = (
        f"The {labelled.part} text of {formats.count(len(done), 'turn')} in {formats.count(trials, 'trial')} was "
        f"model-labelled by {labelled.judges} as "
        f"{' or '.join(question.labels)}, one turn at a time and without being told its cell. "
        "These labels were not checked by people."
    )
    return Section(
        f"{title} (model-labelled)",
        [f"The judge was asked: {question.text}", *([" ".join(definitions)] if definitions else [])],
        [_table(labelled, shares), *([figure] if shares["n"].any() else [])],
        methods=[method],
    )


def _rows(labelled: _Labelled) -> list[str]:
    return varying(labelled.passages)


def _caption(labelled: _Labelled) -> str:
    question = labelled.question
    topic = f"{formats.heading(question.name)}." if question.name in BUILT_IN else question.text
    return f"{topic} Share of turns by the label of their {labelled.part} text, model-labelled by {labelled.judges}."


def _table(labelled: _Labelled, shares: pd.DataFrame) -> Table:
    labels = list(labelled.question.labels)
    cells = shares.iloc[:: len(labels)]
    shown = {
        ("", "Cell"): cell_labels(cells, _rows(labelled)),
        ("", "Trials"): columns.numbers(cells["trials"], 0),
        ("", "Turns"): columns.numbers(cells["n"], 0),
        **{("Model-labelled", str(label)): columns.rates(rows) for label, rows in shares.groupby("label", sort=False)},
    }
    data = shares.assign(model_labelled_by=labelled.judges)
    return Table(
        f"labels-{labelled.name}", _caption(labelled), pd.DataFrame(shown), data, notes=[_UNIT, *_gaps(labelled)]
    )


def _gaps(labelled: _Labelled) -> list[str]:
    """Return a note on the turns that have no label, if there are any."""
    passages = labelled.passages
    unreadable, failed = int(passages["unreadable"].sum()), int((passages["status"] == "failed").sum())
    counts = {
        "got no readable label": unreadable,
        "failed at the service": failed,
        "not judged yet or no longer in the study": labelled.planned - passages["label"].count() - unreadable - failed,
    }
    left_out = [f"{formats.count(number, 'turn')} {why}" for why, number in counts.items() if number]
    return [f"Left out: {formats.listing(left_out)}."] if left_out else []
