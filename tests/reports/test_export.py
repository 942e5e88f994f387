import csv
import json

import pandas as pd
import pytest

from harborco.analysis.frames import as_factor
from harborco.errors import HarborcoError, InputError
from harborco.reports.export import export

TEXTS = ["=1+1", " @SUM(A1)", "-2+3", "\t=1", 'Zürich, "so"\n=x', "-5", "a\r=1", None]
FRAME = pd.DataFrame(
    {
        "=level": as_factor(["+a", "b"] * 4),
        "text": TEXTS,
        "surplus": [-1 / 3, None] * 4,
        "passed": pd.array([True, None] * 4, dtype="boolean"),
    }
)


def test_a_spreadsheet_runs_nothing_in_a_csv(tmp_path):
    with export(iter([FRAME]), tmp_path / "new" / "t.CSV").open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert header[0] == "'=level"
    assert [row[1] for row in rows] == [*(f"'{text}" for text in TEXTS[:4]), *TEXTS[4:7], ""]
    assert rows[0] == ["'+a", "'=1+1", repr(-1 / 3), "True"]


def test_parquet_and_json_lines_keep_values_exactly(tmp_path):
    pd.testing.assert_frame_equal(pd.read_parquet(export(iter([FRAME]), tmp_path / "t.parquet")), FRAME)
    rows = [json.loads(line) for line in export(iter([FRAME]), tmp_path / "t.jsonl").read_bytes().splitlines()]
    assert [row["text"] for row in rows] == TEXTS
    assert rows[0] == {"=level": "+a", "text": "=1+1", "surplus": -1 / 3, "passed": True}
    assert rows[1]["surplus"] is rows[1]["passed"] is None


def test_a_file_is_only_replaced_on_request(tmp_path):
    (path := tmp_path / "coded.csv").write_text("my coding")
    with pytest.raises(InputError, match="--force"):
        export(iter([FRAME]), path)
    assert path.read_text() == "my coding"
    assert len(pd.read_csv(export(iter([FRAME]), path, force=True))) == 8
    assert list(tmp_path.iterdir()) == [path]


def test_bad_places_are_named(tmp_path):
    with pytest.raises(InputError, match=r"t\.xlsx.*\.csv"):
        export(iter([FRAME]), tmp_path / "t.xlsx")
    (tmp_path / "file").touch()
    with pytest.raises(HarborcoError, match="is a file, where a folder is needed"):
        export(iter([FRAME]), tmp_path / "file" / "t.csv")


@pytest.mark.parametrize(("name", "text", "marked"), [("a", "cafe", False), ("a", "café", True), ("é", "cafe", True)])
def test_only_csv_with_accents_has_a_byte_order_mark(tmp_path, name, text, marked):
    frame = pd.DataFrame({name: pd.Categorical([text, None]), "n": [1, 2]})
    assert export(iter([frame]), tmp_path / "t.csv").read_bytes().startswith(b"\xef\xbb\xbf") == marked
