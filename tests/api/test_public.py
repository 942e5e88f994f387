import subprocess
import sys

import harborco
from harborco.api import public


def test_editors_and_python_see_the_same_names():
    assert dir(harborco) == harborco.__all__ == sorted(public.__all__)
    assert all(getattr(harborco, name) is getattr(public, name) for name in public.__all__)


def test_a_name_loads_no_other_part_of_the_api():
    script = "import sys, harborco; harborco.load; print([name for name in sys.modules if 'harborco.api.' in name])"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "['harborco.api.results']"
