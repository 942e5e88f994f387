import subprocess
import sys

import harborco
from harborco.api import public


def test_editors_and_python_see_the_same_names():
    assert dir(harborco) == harborco.__all__ == sorted(public.__all__)
    assert all(getattr(harborco, name) is getattr(public, name) for name in public.__all__)


def test_a_name_loads_no_other_part_of_the_api():
    script = "import sys, harborco; harborco.load; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert [name for name in loaded if name.startswith(("harborco.api.", "numpy"))] == ["harborco.api.results"]
