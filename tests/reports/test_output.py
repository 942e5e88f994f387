import pytest

from harborco.errors import HarborcoError, InputError
from harborco.reports.page.output import MANIFEST, replacing


def write(folder, *names, content="report"):
    with replacing(folder) as draft:
        for name in names:
            (draft / name).write_text(content)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and not path.name.startswith(".report"))
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def test_stale_files_go_and_the_users_stay(tmp_path):
    write(tmp_path, "index.html", "tables/old.tex", "figures/old.pdf")
    (tmp_path / "tables/mine.tex").write_text("mine")
    write(tmp_path, "index.html", "tables/new.tex", content="new")
    assert contents(tmp_path) == {"index.html": "new", "tables/new.tex": "new", "tables/mine.tex": "mine"}


@pytest.mark.parametrize("name", ["index.html", "figures/rates.pdf"])
def test_a_file_of_the_same_name_is_never_overwritten(tmp_path, name):
    (tmp_path / "figures").mkdir()
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="not from an earlier report"):
        write(tmp_path, "index.html", "figures/rates.pdf")
    assert contents(tmp_path) == {name: "mine"}


def test_an_interrupted_report_leaves_the_earlier_one(tmp_path):
    write(tmp_path, "index.html")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path) as draft:
        (draft / "index.html").write_text("half")
        raise KeyboardInterrupt
    assert contents(tmp_path) == {"index.html": "report"}


def test_a_doctored_list_deletes_nothing_elsewhere(tmp_path):
    (folder := tmp_path / "report").mkdir()
    (paper := tmp_path / "paper.tex").write_text("mine")
    (folder / "figures").symlink_to(tmp_path)
    (folder / MANIFEST).write_text(f"../paper.tex\n{paper}\ntables/../../paper.tex\nfigures/paper.tex\ntables/..\n")
    write(folder, "index.html", "tables/a.tex")
    assert paper.read_text() == "mine"


def test_two_reports_do_not_write_at_once(tmp_path):
    with replacing(tmp_path), pytest.raises(HarborcoError, match="another report"):
        write(tmp_path, "index.html")
