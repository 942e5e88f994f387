"""What a user gets from a wheel or a git URL, in a clean environment outside the checkout."""

import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.kinds.registered import BUILT_IN_STUDIES

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parent.parent
PINNED = ("--constraint", str(ROOT / "constraints.txt"))


def call(*command, cwd, code=0):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == code, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    call(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, ROOT, cwd=folder)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module", params=["wheel", "git"])
def installed(request, tmp_path_factory):
    """The folder of the clean environment's programs."""
    folder = tmp_path_factory.mktemp(request.param)
    source = request.getfixturevalue("wheel") if request.param == "wheel" else f"git+{ROOT.as_uri()}"
    call(sys.executable, "-m", "venv", "venv", cwd=folder)
    call(folder / "venv/bin/python", "-m", "pip", "install", "--no-compile", *PINNED, source, cwd=folder)
    return folder / "venv/bin"


def test_the_wheel_has_one_top_level_name_and_all_the_data(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = set(archive.namelist())
    assert {name.partition("/")[0] for name in names if ".dist-info/" not in name} == {"harborco"}
    tracked = call("git", "ls-files", "harborco", "games", "personas", "runs", cwd=ROOT).stdout.splitlines()
    assert {name if name.startswith("harborco/") else f"harborco/data/{name}" for name in tracked} <= names


def test_quickstart_runs_and_reports(installed, tmp_path):
    call(installed / "harborco", "run", "quickstart", cwd=tmp_path)
    call(installed / "harborco", "report", "runs/out/quickstart", cwd=tmp_path)
    assert "rule-based" in (tmp_path / "runs/out/quickstart/report/index.html").read_text("utf-8").lower()


def test_every_built_in_study_dry_runs(installed, tmp_path):
    script = (
        "import harborco, sys; print([harborco.dry_run(name, agent='openai:MODEL').trials for name in sys.argv[1:]])"
    )
    trials = json.loads(call(installed / "python", "-c", script, *BUILT_IN_STUDIES, cwd=tmp_path).stdout)
    assert len(trials) == len(BUILT_IN_STUDIES)
    assert min(trials) > 0


def test_the_base_install_has_no_torch_and_says_how_to_get_an_extra(installed, tmp_path):
    assert "torch" not in call(installed / "python", "-m", "pip", "list", cwd=tmp_path).stdout
    (tmp_path / "model.gguf").write_bytes(b"GGUF")
    for extra, arguments in {
        "web": ["serve", "play"],
        "local": ["run", "quickstart", "--agent", "local:model.gguf"],
        "cluster": ["run", "quickstart", "--jobs", "tcp://127.0.0.1:1"],
    }.items():
        assert f'pip install ".[{extra}]"' in call(installed / "harborco", *arguments, cwd=tmp_path, code=2).stderr
