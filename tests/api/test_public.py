import re
import subprocess
import sys
from pathlib import Path

import pytest

import harborco
from harborco import analysis
from harborco.analysis import negotiation
from harborco.kinds.registry import KINDS


@pytest.mark.parametrize("package", [harborco, analysis])
def test_every_listed_name_can_be_loaded(package):
    stub = Path(package.__file__).with_suffix(".pyi").read_text()
    of_deleted_kinds = {
        name for kind, name in re.findall(r"from \.kinds\.(\w+)\.api import (\w+)", stub) if kind not in KINDS
    }
    for name in set(package.__all__) - of_deleted_kinds:
        assert getattr(package, name).__name__.rpartition(".")[2] == name


def test_every_metric_of_negotiations_is_offered_by_analysis():
    assert set(negotiation.__all__) <= set(analysis.__all__)


def test_the_modules_that_the_manual_shows_need_no_import_of_their_own():
    script = "import harborco; print(harborco.analysis.statistics.ALPHA, harborco.analysis.markers.valence.__name__)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["0.05", "valence"]


def test_a_name_loads_no_other_part_of_the_api():
    script = "import sys, harborco; harborco.load; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert [name for name in loaded if name.startswith(("harborco.api.", "numpy"))] == ["harborco.api.results"]
