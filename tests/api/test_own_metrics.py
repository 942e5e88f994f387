"""Users' own metrics, runs given to the analysis functions as they are, and frames in statsmodels."""

import dataclasses
import inspect
import json
import sys

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import harborco
from harborco import InputError, analysis
from harborco.analysis.negotiation.names import ALL_MEASURES
from harborco.cli.main import main
from tests.analysis.negotiation.scripted import MAJORITY, OPENING, TINY, trial, write

STUDY = {"game": "used-car", "repeats": 24, "factors": {"agent": ["rule:random", "rule:conceder"]}}


def closed(trial):
    """The talks ended in a deal."""
    return trial.outcome == "passed"


def sellers_gain(trial):
    return trial.results["seller"] - trial.game.parties["seller"].threshold if trial.deal else None


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return harborco.run(STUDY, tmp_path_factory.mktemp("runs") / "car", progress=False)


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Commands run in a folder that holds the module `my_metrics`."""
    (tmp_path / "my_metrics.py").write_text(inspect.getsource(closed) + inspect.getsource(sellers_gain))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def call(*arguments):
        with pytest.raises(SystemExit) as ending:
            main(list(map(str, arguments)))
        out, err = capsys.readouterr()
        return err if ending.value.code else out

    yield call
    sys.modules.pop("my_metrics", None)


def test_a_metric_that_repeats_one_of_ours_gets_the_same_intervals_and_tests(run):
    summary = run.summary(metrics=[closed, sellers_gain])
    for end in ("", "_low", "_high", "_n"):
        assert summary["metrics"][f"closed{end}"].tolist() == summary["success"][f"final_success{end}"].tolist()
    assert summary["contrasts-closed"].equals(analysis.compare_rates(run))
    sellers = analysis.fairness(run).query("party == 'seller'")
    assert summary["metrics"]["sellers_gain_high"].tolist() == pytest.approx(sellers["surplus_high"].tolist())
    assert summary["contrasts-sellers_gain"]["test"].tolist() == ["Wilcoxon, by draw"]
    assert "Closed: The talks ended in a deal." in repr(summary)


def test_the_commands_take_metrics(run, cli, tmp_path):
    metrics = ["--metric", "my_metrics:closed", "--metric", "my_metrics.py:sellers_gain"]
    assert {"metrics", "contrasts-closed"} <= set(json.loads(cli("summary", run.folder, *metrics, "--json"))["tables"])
    cli("export", run.folder, "trials", "--to", "trials.csv", *metrics)
    exported = pd.read_csv("trials.csv")
    assert exported["closed"].equals(exported["final_success"]) and exported["closed"].dtype == bool
    assert exported["sellers_gain"].notna().equals(exported["closed"])
    cli("report", run.folder, "--out", "report", "--public", *metrics)
    written = {path.name for path in (tmp_path / "report").glob("*/*")}
    assert {"metric-closed.png", "metric-sellers_gain.pdf", "metrics.tex", "contrasts-sellers_gain.csv"} <= written
    assert "Sellers gain had a mean of" in (tmp_path / "report/index.html").read_text()


@pytest.mark.parametrize(
    ("reference", "cause"),
    [
        ("closed", "should be written as module:function"),
        ("nowhere:closed", "No module named 'nowhere'"),
        ("my_metrics:close", 'Did you mean "closed"'),
    ],
)
def test_a_metric_that_cannot_be_found_gets_its_cause(run, cli, reference, cause):
    assert cause in " ".join(cli("summary", run.folder, "--metric", reference).split())


def broken(trial):
    return 1 / (trial.repeat - 2)


def wordy(trial):
    return trial.outcome


def mixed(trial):
    return trial.repeat or False


def surplus(trial):
    return 1


def agent(trial):
    return 1


@pytest.mark.parametrize(
    ("metric", "cause"),
    [
        (broken, r'"broken" failed on trial {third}: ZeroDivisionError: .*test_own_metrics.py:\d+'),
        (wordy, "returned '[a-z_]+' for trial {first}"),
        (mixed, "booleans for some trials and numbers for others"),
        (surplus, "has the name of"),
        (agent, "has the name of"),
        (lambda trial: 1, "a function that has a name"),
    ],
)
def test_a_faulty_metric_gets_its_cause(run, metric, cause):
    with pytest.raises(InputError, match=cause.format(first=run.trials.trial[0], third=run.trials.trial[2])):
        run.summary(metrics=[metric])


def test_a_metric_sees_a_whole_trial_that_it_cannot_change(tmp_path):
    texts = {"public": ["Hello", "Done"], "plan": ["Wait", None], "message_to_bob": ["Psst", None]}
    played = [trial(OPENING, MAJORITY, speakers=["ann", "ann"], texts=texts), trial(OPENING, status="failed")]
    seen = []

    def watch(trial):
        seen.append(trial)

    assert analysis.trials(write(tmp_path, [({"mood": "calm"}, played)]), metrics=[watch])["watch"].isna().all()
    [only] = seen
    first = only.turns[0]
    assert (only.id, only.factors, only.outcome, only.deal) == ("t0-0", {"mood": "calm"}, "passed", (1, 0))
    assert only.results == {"ann": 70, "bob": 55, "cat": 20} and only.game.parties == TINY.parties
    assert (first.text, first.notes, first.messages) == ("Hello", {"plan": "Wait"}, {"bob": "Psst"})
    assert (first.deal, first.act, first.scores) == ((0, 0), None, {"ann": 100, "bob": 5, "cat": 0})
    for mapping in (only.factors, only.results, only.game.parties, first.scores):
        with pytest.raises(TypeError):
            mapping.clear()
    with pytest.raises(dataclasses.FrozenInstanceError):
        first.text = ""


def test_a_rate_stays_one_beside_a_run_to_which_it_never_applies(run, tmp_path):
    def sold(trial):
        return closed(trial) if "seller" in trial.results else None

    write(tmp_path / "other", [({}, [trial(MAJORITY)])])
    table = harborco.summary(tmp_path / "other", run, metrics=[sold])["metrics"]
    assert table["sold_count"].tolist() == [0, *analysis.success(run)["final_success_count"]]


def test_every_column_has_a_reserved_name(run):
    names = {*run.trials.columns[6:], *run.parties.columns[4:]} - {"game"}
    assert {name for name in names - ALL_MEASURES if not name.startswith(("drawn.", "chance_"))} == set()


@pytest.mark.parametrize(
    ("table", "names"),
    [
        ("trials", "success surplus efficiency agreement possibility bargaining first_passing_turn health ranking"),
        ("trials", "compare_rates compare_pooled compare_ranks"),
        ("parties", "fairness dynamics claims"),
        ("turns", "wrong_deals mistakes leaks trajectories"),
    ],
)
def test_the_analysis_functions_take_a_run_as_it_is(run, table, names):
    frame = getattr(run, table)
    assert getattr(analysis, table)(run).equals(frame) and getattr(analysis, table)(run.stored).equals(frame)
    for function in (getattr(analysis, name) for name in names.split()):
        assert function(run).equals(function(frame))


def test_parties_are_exported(run, cli):
    cli("export", run.folder, "parties", "--to", "parties.csv")
    names = ["trial", "party", "party_agent", "result", "threshold"]
    assert pd.read_csv("parties.csv")[names].to_dict("list") == run.parties[names].to_dict("list")
    assert len(run.parties) == 96
    assert "column of the trials" in cli(
        "export", run.folder, "parties", "--to", "p.csv", "--metric", "my_metrics:closed"
    )


@pytest.mark.filterwarnings("ignore:The design matrix is rank-deficient")  # Some columns never vary.
def test_columns_go_into_formulas_without_a_cast(run):
    trials = run.frame("trials", metrics=[closed])
    rate, other = trials.groupby("agent")["final_success"].mean()
    odds = smf.logit("final_success ~ agent", run.trials[run.trials.status == "complete"]).fit(disp=0).params
    assert odds.iloc[0] == pytest.approx(np.log(rate / (1 - rate)))
    assert smf.ols("closed ~ agent", trials).fit().params.tolist() == pytest.approx([rate, other - rate])
    for name in trials.columns[trials.dtypes.map(pd.api.types.is_numeric_dtype) & trials.notna().any()]:
        assert smf.ols(f"repeat ~ Q('{name}')", trials).fit().nobs == trials[name].count()
    assert smf.ols("accepts ~ threshold", run.parties).fit().nobs == run.parties["accepts"].count()


def test_yes_or_no_columns_still_select_rows(run):
    trials = run.trials
    passed = trials["trial"][trials["outcome"] == "passed"].tolist()
    for chosen in (trials[trials.final_success], trials.loc[trials.final_success], trials.query("final_success")):
        assert chosen["trial"].tolist() == passed
    assert trials.iloc[trials.final_success.to_numpy()]["trial"].tolist() == passed
    assert len(trials[~trials.final_success]) == len(trials) - len(passed)
    assert set(map(repr, trials.deal_if_impossible.tolist())) == {"False", "<NA>"}
