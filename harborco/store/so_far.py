"""What a run folder holds before a command writes to it. Looking creates nothing, and takes no lock."""

from contextlib import closing
from pathlib import Path
from typing import Any

import orjson

from harborco.store.layout import ANSWERED, DATABASE, MEMO, SETTLED, connect_to_read, storage_errors, stored_format


class FolderSoFar:
    """A folder that does not exist yet holds nothing."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def query(self, sql: str, *parameters: object) -> list[Any]:
        with storage_errors(self.folder):
            if not (self.folder / DATABASE).is_file():
                return []
            with closing(connect_to_read(self.folder)) as db:
                return db.execute(sql, parameters).fetchall() if stored_format(db, self.folder) else []

    def settled(self) -> set[str]:
        """The trials that running again leaves alone."""
        return {trial for (trial,) in self.query(SETTLED)}

    def answered(self) -> dict[str, int]:
        """How many questions each trial has had answered, re-asks aside."""
        return dict(self.query(ANSWERED))

    def recall(self, key: str) -> Any:
        rows = self.query(MEMO, key)
        return orjson.loads(rows[0][0]) if rows else None
