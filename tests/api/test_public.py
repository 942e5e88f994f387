import subprocess
import sys

import pytest

import harborco
from harborco import analysis
from harborco.analysis import negotiation


@pytest.mark.parametrize("package", [harborco, analysis])
def test_every_listed_name_can_be_loaded(package):
    for name in package.__all__:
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
