import pkgutil
import subprocess
import sys

import pytest

from harborco import kinds
from harborco.kinds.registry import KINDS


def test_every_folder_is_registered():
    folders = {module.name for module in pkgutil.iter_modules(kinds.__path__)} - {"registry"}
    assert {type(kind).__module__.rpartition(".")[2] for kind in KINDS.values()} == folders


@pytest.mark.parametrize("name", KINDS)
def test_a_procedure_stores_its_trials_under_the_name_of_its_kind(name):
    assert KINDS[name].procedure().kind == name


def test_procedures_and_transcripts_load_no_pandas():
    script = (
        "import sys; from harborco.kinds.registry import KINDS; "
        "[(kind.procedure(), kind.transcriber()) for kind in KINDS.values()]; assert 'pandas' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
