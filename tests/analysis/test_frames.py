import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harborco.analysis import frames
from harborco.errors import InputError
from tests.reports.stored import write_run


def columns(run):
    return frames.trial_columns(run, "negotiation")


def test_columns_and_order_follow_the_study(tmp_path):
    cells = [{"window": window, "calculator": on} for window in (6, "all", None, 1, True) for on in (True, False)]
    trials = columns(write_run(tmp_path, cells, ["complete", None]))
    assert list(trials) == ["trial", "window", "calculator", "repeat", "status", "fault", "error"]
    assert frames.factors(trials) == ["window", "calculator"]
    assert trials.groupby("window").size().to_dict() == {"6": 4, "all": 4, "default": 4, "1": 4, "true": 4}
    assert [levels["calculator"] for levels, _ in frames.cells(trials[::-1], ["calculator"])] == [True, False]
    assert len(trials[trials["calculator"]]) == 10


@given(
    st.lists(st.one_of(st.none(), st.booleans(), st.integers(0, 3), st.sampled_from([0.5, "a", "none"])), min_size=1)
)
def test_levels_that_differ_stay_apart_and_in_order(levels):
    distinct = list(dict.fromkeys(map(repr, levels)))
    assert list(frames.as_factor(levels).codes) == [distinct.index(repr(level)) for level in levels]


def test_runs_with_different_factors_join_without_losing_a_cell(tmp_path):
    first = write_run(tmp_path / "b" / "run", [{"rounds": 4}, {"rounds": 2}])
    second = write_run(tmp_path / "a" / "run", [{"persona": "none", "status": "x"}])
    joined = frames.join_runs([first, second], columns)
    assert frames.factors(joined) == ["run", "rounds", "persona", "status_factor"]
    assert frames.cell_labels(frames.health(joined), ["run", "rounds", "persona"]) == [
        "b/run, rounds: 4",
        "b/run, rounds: 2",
        "a/run, persona: none",
    ]
    with pytest.raises(InputError, match="twice"):
        frames.join_runs([first, first], columns)


def test_cells_never_share_a_label():
    cells = pd.DataFrame({"a": ["x", frames.NOT_VARIED], "b": [frames.NOT_VARIED, "x"]})
    assert len(set(frames.cell_labels(cells, ["a", "b"]))) == 2


def test_failed_trials_are_counted_by_fault(tmp_path):
    trials = columns(write_run(tmp_path, [{}], ["complete", "complete", "service", "filtered", None]))
    assert frames.health(trials).to_dict("records") == [
        {
            "planned": 5,
            "complete": 2,
            "incomplete": 1,
            "failed": 2,
            "service": 1,
            "filtered": 1,
            "overflow": 0,
        }
    ]


def test_a_cell_without_complete_trials_keeps_its_row(tmp_path):
    trials = columns(write_run(tmp_path, [{"a": 1}, {"a": 2}], [None]))
    assert frames.health(trials)["complete"].tolist() == [0, 0]
