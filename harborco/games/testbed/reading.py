"""The files of a folder: its parties, their scores and its rules."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from harborco.errors import InputError, unknown
from harborco.files.document import Document, Location
from harborco.files.sheets import read_number
from harborco.files.text import MEGABYTE, read_text
from harborco.files.yaml import parse_yaml
from harborco.games.agenda import issue_id
from harborco.games.game import party_id
from harborco.games.testbed.prose import split_brief, split_story

BONUS = 10
"""What the testbed's own code promises the `p1` role."""
ROLES = ("p1", "p2", "target", "player")
EXTRAS = "harborco.yaml"
"""Holds what the format has no place for, such as another bonus or quorum."""

Reader = Callable[[str], str | None]
"""Gives the text of a file by its path inside the game's folder, or None if there is no such file."""


class ConfigEntry(NamedTuple):
    """A line of `config.txt`."""

    name: str
    file: str
    role: str
    incentive: str
    model: str
    place: str

    @property
    def id(self) -> str:
        return party_id(self.file)


class ScoreFile(NamedTuple):
    scores: dict[str, list[float]]
    threshold: float
    lines: list[int]
    """Where each issue stands, and then the threshold."""


def read_testbed(folder: Path) -> Document:
    """The game in a folder, before validation."""
    files = {
        path.relative_to(folder).as_posix().casefold(): path
        for pattern in ("*", "scores_files/*", "individual_instructions/*/*")
        for path in sorted(folder.glob(pattern))
        if path.is_file()
    }

    def read(name: str) -> str | None:
        path = files.get(name.casefold())
        if path and not path.resolve().is_relative_to(folder.resolve()):  # its text would go into a prompt
            raise InputError(f"{path}: a link to a file outside the game's folder. Replace it with a copy.")
        return read_text(path, 2 * MEGABYTE) if path else None

    incentives = [name.split("/")[1] for name in files if name.startswith("individual_instructions/")]
    return parse_testbed(read, str(folder), dict.fromkeys(incentives))


def parse_testbed(read: Reader, origin: str, incentives: Iterable[str] = ()) -> Document:
    """The same from any source, such as a zip. Only `config.txt` and `scores_files/` must exist."""
    if (config := read("config.txt")) is None:
        raise InputError(f"{origin}: a game folder needs a config.txt with a line per party, and this has none")
    seats = parse_config(config, f"{origin}/config.txt")
    sheets = _score_files(seats, read, origin)
    places: dict[Location, str] = {(): f"{origin}/config.txt", ("rules", "opening"): f"{origin}/initial_deal.txt:1"}
    common = split_story(read("global_instructions.txt") or "", _usual_sizes(sheets), [seat.name for seat in seats])
    parties = {}
    for seat, sheet in zip(seats, sheets, strict=True):
        folders = ("cooperative", seat.incentive, *incentives)
        brief, motives = split_brief(_first(read(f"individual_instructions/{f}/{seat.file}.txt") for f in folders))
        public = {"name": seat.name, "description": common.descriptions.get(seat.name, "")}
        private = {"brief": brief, "motives": motives, "scores": sheet.scores, "threshold": sheet.threshold}
        parties[seat.id] = public | private
        places |= _places(seat, sheet, f"{origin}/scores_files/{seat.file}.txt")
    rules = _rules(seats) | {"opening": (read("initial_deal.txt") or "").strip() or None}
    game = Document({"story": common.story, "issues": common.issues, "parties": parties, "rules": rules}, places)
    extras = read(EXTRAS)
    return game.overlaid(parse_yaml(extras, f"{origin}/{EXTRAS}")) if extras else game


def parse_config(text: str, name: str) -> list[ConfigEntry]:
    """Each line has a name, a file name, a role, an incentive and a model. The last three may be missing."""
    seats: dict[str, ConfigEntry] = {}
    faults = []
    for number, line in _lines(text):
        party, file, role, incentive, model = [*_fields(line), "", "", "", ""][:5]
        file, role = file.removesuffix(".txt"), role.lower() or "player"
        seat = ConfigEntry(party, file, role, incentive.lower(), model, f"{name}:{number}")
        if not party or not file:
            faults.append(f"{seat.place}: expected name, file name, role, incentive and model, separated by commas")
        elif role not in ROLES:
            faults.append(f"{seat.place}: {unknown('role', role, ROLES)}")
        elif role == "p1" and any(other.role == "p1" for other in seats.values()):
            faults.append(f"{seat.place}: a second party has the role p1, but a game has one proposer")
        elif seats.setdefault(seat.id, seat) is not seat:
            faults.append(f'{seat.place}: two parties have the file name "{file}"')
    if faults or not seats:
        raise InputError("\n".join(faults) or f"{name}: the file is empty")
    return list(seats.values())


def parse_scores(text: str, name: str) -> ScoreFile:
    """A line of scores per issue, then the threshold."""
    rows, faults = {}, []
    for number, line in _lines(text):
        try:
            rows[number] = [read_number(cell) for cell in _fields(line.rstrip(",; \t"))]
        except InputError as error:
            faults.append(f"{name}:{number}: {error}")
    if faults:
        raise InputError("\n".join(faults))
    *issues, last = rows.values() or [[]]
    if not issues or len(last) != 1:
        place = f"{name}:{max(rows, default=1)}"
        raise InputError(f"{place}: expected a line of scores per issue, and then a line with the threshold alone")
    return ScoreFile({issue_id(index): scores for index, scores in enumerate(issues)}, last[0], list(rows))


def _lines(text: str) -> list[tuple[int, str]]:
    return [(number, line) for number, line in enumerate(text.splitlines(), start=1) if line.strip(",; \t")]


def _fields(line: str) -> list[str]:
    """Between numbers a semicolon always wins, as the commas are then decimal ones."""
    separator = ";" if ";" in line and not re.search(r"[^\W\d]", line) else max(",;\t", key=line.count)
    return [field.strip() for field in line.split(separator)]


def _first(texts: Iterable[str | None]) -> str:
    return next(filter(None, texts), "")


def _score_files(seats: list[ConfigEntry], read: Reader, origin: str) -> list[ScoreFile]:
    sheets, faults = [], []
    for seat in seats:
        name = f"scores_files/{seat.file}.txt"
        try:
            if (text := read(name)) is None:
                raise InputError(f'{seat.place}: "{seat.name}" has no scores, as there is no {name}')
            sheets.append(parse_scores(text, f"{origin}/{name}"))
        except InputError as error:
            faults.append(str(error))
    if faults:
        raise InputError("\n".join(faults))
    return sheets


def _usual_sizes(sheets: list[ScoreFile]) -> tuple[int, ...]:
    """The options per issue that most parties have, so that the error points at the odd file."""
    shapes = [tuple(map(len, sheet.scores.values())) for sheet in sheets]
    return max(shapes, key=shapes.count)


def _places(seat: ConfigEntry, sheet: ScoreFile, file: str) -> dict[Location, str]:
    parts: list[Location] = [*(("scores", issue) for issue in sheet.scores), ("threshold",)]
    lines = {("parties", seat.id, *part): f"{file}:{line}" for part, line in zip(parts, sheet.lines, strict=True)}
    return {("parties", seat.id): seat.place, ("parties", seat.id, "scores"): file, **lines}


def _rules(seats: list[ConfigEntry]) -> dict[str, Any]:
    """Without a `p1`, the first party proposes, and nobody was promised a bonus."""
    proposer = next((seat for seat in seats if seat.role == "p1"), seats[0])
    vetoes = [seat.id for seat in seats if seat.role == "p2"]
    return {"proposer": proposer.id, "veto": vetoes, "bonus": BONUS if proposer.role == "p1" else 0}
