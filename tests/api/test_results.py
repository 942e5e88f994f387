import json
import re
import shutil
import subprocess
import sys

import pandas as pd
import pytest

import harborco
from harborco.cli.main import main
from harborco.errors import InputError
from tests.fake_server import completion, default_reply, error, prompt_of

RULES = {"name": "rules", "game": "base", "repeats": 3, "factors": {"agent": ["rule:random", "rule:conceder"]}}


@pytest.fixture(scope="module")
def rules(tmp_path_factory):
    return harborco.run(RULES, out=tmp_path_factory.mktemp("runs") / "rules", progress=False)


@pytest.fixture
def cli(capsys):
    def call(*arguments, status=0):
        capsys.readouterr()
        with pytest.raises(SystemExit) as ending:
            main(list(map(str, arguments)))
        out, err = capsys.readouterr()
        assert ending.value.code == status, err
        return err if status else out

    return call


@pytest.fixture
def troubled(server, tmp_path):
    """A run of a fake model with one superseded trial, and one cell that a content filter blocks."""

    def respond(body):
        if body["temperature"] == 1:
            return error(400, "Blocked by the filter", code="content_filter")
        return completion(default_reply(body), usage={"prompt_tokens": 100, "completion_tokens": 10})

    server.respond = respond
    study = {"game": "base", "agent": "compatible:m", "base_url": server.url, "rounds": 1, "repeats": 1}
    for levels in ([0.25], [0.5, 1]):
        run = harborco.run(
            study | {"factors": {"temperature": levels}}, tmp_path / "troubled", supersede=True, progress=False
        )
    return run


def test_a_loaded_run_gives_frames_and_describes_itself(rules):
    run = harborco.load(str(rules.folder))
    assert run.complete and "6 complete" in repr(run) and "<table>" in run._repr_html_()
    assert list(run.trials)[:6] == ["trial", "agent", "repeat", "status", "fault", "error"]
    assert len(run.turns) == 6 * 26
    summary = run.summary()
    assert summary[summary.tables[0].name] is summary.tables[0].data and "rule:conceder" in repr(summary)


def test_a_transcript_loads_neither_pandas_nor_every_trial_and_a_summary_no_scipy(tmp_path):
    agents = [f"rule:{name}" for name in ("hardliner", "random", "conceder", "consensus", "oracle")]
    study = RULES | {"rounds": 1, "factors": {"agent": agents}}
    run = harborco.run(study, tmp_path, progress=False)
    code = (
        "import sys, harborco; run = harborco.load(sys.argv[1]); run.transcript(); "
        "assert 'trials' not in vars(run.stored); repr(run); assert 'pandas' not in sys.modules; "
        "run.summary(); assert not {'scipy', 'matplotlib', 'openai'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, run.folder], check=True)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda run: harborco.load(run.folder.parent), "not a run folder"),
        (lambda run: run.frame("trial"), 'Did you mean "trials"'),
        (lambda run: run.frame("trials", kind="framing"), "no trials of the kind"),
        (lambda run: run.summary(acceptance="strikt"), 'Did you mean "strict"'),
        (lambda run: run.summary(dictionary="none.dic"), "no such dictionary"),
        (lambda run: run.summary()["nothing"], "unknown table"),
        (lambda run: run.transcript("zzz"), "no trials"),
        (lambda run: harborco.summary(run, run.folder), "twice"),
        (lambda run: harborco.power(10, 30), "between 0 and 1"),
        (lambda run: harborco.power(0.2, 0.2), "equal"),
        (lambda run: harborco.power(0.2, 0.4, power=1), "power between"),
    ],
)
def test_mistakes_are_named(rules, call, message):
    with pytest.raises(InputError, match=message):
        call(rules)


def test_summary_of_two_runs_as_json(rules, cli, tmp_path):
    copy = shutil.copytree(rules.folder, tmp_path / "copy")
    printed = json.loads(cli("summary", rules.folder, copy, "--json", "--acceptance", "strict", "--tests", "paper"))
    assert [run["complete"] for run in printed["runs"]] == [6, 6]
    assert {row["run"] for row in next(iter(printed["tables"].values()))["rows"]} == {"rules", "copy"}


def test_summary_accounts_for_failed_and_superseded_trials_and_for_spend(troubled, cli):
    printed = cli("summary", troubled.folder)
    assert "1 of 2 trials failed because a content filter" in printed and "1 superseded trial" in printed
    assert "16 calls, 1,600 input and 160 output tokens" in printed
    assert "Blocked by the filter" in cli("show", troubled.folder, troubled.stored.trials[1].id)


def test_show_gives_the_prompts_that_were_sent(troubled, server, cli):
    printed = cli("show", troubled.folder, "--prompts")
    sent = [prompt_of(body) for body in server.requests if body["temperature"] == 0.5]
    assert len(sent) == 8 and all(prompt in printed for prompt in sent)
    assert len(json.loads(cli("show", troubled.folder, "--prompts", "--json"))["calls"]) == 8


def test_show_lists_trials_and_finds_one_by_the_start_of_its_id(rules, cli):
    last = rules.stored.trials[-1].id
    assert re.search(rf"{last} +rule:conceder", cli("show", rules.folder, "--list"))
    assert cli("show", rules.folder, last[:6]).startswith(f"Trial {last}")


@pytest.mark.parametrize("table", ["trials", "turns"])
def test_export_writes_the_same_rows_in_each_format(rules, cli, tmp_path, table):
    readers = {"csv": pd.read_csv, "parquet": pd.read_parquet, "jsonl": lambda path: pd.read_json(path, lines=True)}
    for extension, read in readers.items():
        cli("export", rules.folder, table, "--to", tmp_path / f"out.{extension}")
        written, frame = read(tmp_path / f"out.{extension}"), rules.frame(table)
        assert list(written) == list(frame) and written["trial"].tolist() == frame["trial"].tolist()
    assert "--force" in cli("export", rules.folder, table, "--to", tmp_path / "out.csv", status=2)


def test_power(cli):
    assert "69 repeats per cell" in cli("power", "10%", "0.3")
    corrected = json.loads(cli("power", "0.1", "0.3", "--repeats", 69, "--comparisons", 5, "--json"))
    assert corrected["alpha"] == 0.01 and corrected["power"] < 0.7


def test_methods_give_the_parameters_that_were_sent(troubled):
    from harborco.reports.page.methods import shared_methods

    model, trials, software = shared_methods([troubled.stored])
    assert "compatible:m (served as fake) answered 8 calls" in model
    assert "temperature 0.5 and at most 4,096 tokens" in model and "0.25" not in model
    assert "1 of 2 planned trials, leaving out 1 failed" in trials and "Harborco" in software


@pytest.mark.slow
def test_report_of_a_troubled_run_says_so_and_links_only_to_its_own_files(troubled, rules, cli):
    written = json.loads(cli("report", troubled.folder, rules.folder, "--json"))
    folder = troubled.folder / "joint-report"
    page = (folder / "index.html").read_text()
    assert "failed because a content filter" in page and "Blocked by the filter" in page and "superseded" in page
    links = set(re.findall(r'(?:href|src)="(?!#|data:|viewer/)([^"]+)"', page))
    assert {str(folder / link) for link in links} == {*written["tables"], *written["figures"]}
    assert all((folder / link).stat().st_size for link in links)


@pytest.mark.slow
def test_a_run_without_a_finished_trial_still_gets_a_report(server, tmp_path):
    server.respond = lambda body: error(401, "Wrong key")
    run = harborco.run({"game": "base", "agent": "compatible:m", "base_url": server.url}, tmp_path, progress=False)
    assert not run.complete and "The run is unfinished" in run.report().read_text()


@pytest.mark.slow
def test_other_processes_write_the_same_report(rules, tmp_path, monkeypatch):
    def files(folder):
        rules.report(folder)
        return {path.name: path.read_bytes() for path in folder.glob("*/*") if path.suffix not in (".pdf", ".svg")}

    alone = files(tmp_path / "alone")
    monkeypatch.setattr("harborco.reports.page.workers.FEWEST_TRIALS", 0)
    assert files(tmp_path / "helped") == alone and {"0.js", "success-rates.png"} <= set(alone)
