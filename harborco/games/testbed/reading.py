"""Reads a game's parties, scores and rules from the files of a testbed folder."""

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
"""The bonus that the testbed's own code promises to the party with the role `p1`."""
ROLES = ("p1", "p2", "target", "player")
EXTRAS = "harborco.yaml"
"""The name of the file that holds what the testbed's format has no place for, such as another bonus or quorum."""

Reader = Callable[[str], str | None]
"""A function that returns a file's text from its path inside the game's folder, or None if there is no such file."""


class ConfigEntry(NamedTuple):
    """One line of `config.txt`, which describes a party."""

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
    """The contents of one party's file in `scores_files/`."""

    scores: dict[str, list[float]]
    threshold: float
    lines: list[int]
    """The line number of each issue's scores, and then that of the threshold."""


def read_testbed(folder: Path) -> Document:
    """Return the game in a testbed folder, before validation."""
    files = {
        path.relative_to(folder).as_posix().casefold(): path
        for pattern in ("*", "scores_files/*", "individual_instructions/*/*")
        for path in sorted(folder.glob(pattern))
        if path.is_file()
    }

    def read(name: str) -> str | None:
        path = files.get(name.casefold())
        if path and not path.resolve().is_relative_to(folder.resolve()):  # Its text would go into a prompt.
            raise InputError(f"{path}: a link to a file outside the game's folder. Replace it with a copy.")
        return read_text(path, 2 * MEGABYTE) if path else None

    incentives = [name.split("/")[1] for name in files if name.startswith("individual_instructions/")]
    return parse_testbed(read, str(folder), dict.fromkeys(incentives))


def parse_testbed(read: Reader, origin: str, incentives: Iterable[str] = ()) -> Document:
    """Return the game whose files `read` gives, before validation. Only `config.txt` and `scores_files/` must exist.

    `incentives` names further folders of `individual_instructions/` to look for briefs in.
    """
    config = read("config.txt")
    if config is None:
        raise InputError(f"{origin}: a game folder needs a config.txt with a line per party, and this has none")
    entries = parse_config(config, f"{origin}/config.txt")
    score_files = _score_files(entries, read, origin)
    places: dict[Location, str] = {(): f"{origin}/config.txt", ("rules", "opening"): f"{origin}/initial_deal.txt:1"}
    common = split_story(
        read("global_instructions.txt") or "", _usual_sizes(score_files), [entry.name for entry in entries]
    )
    parties = {}
    for entry, score_file in zip(entries, score_files, strict=True):
        folders = ("cooperative", entry.incentive, *incentives)
        brief, motives = split_brief(_first(read(f"individual_instructions/{f}/{entry.file}.txt") for f in folders))
        public = {"name": entry.name, "description": common.descriptions.get(entry.name, "")}
        private = {"brief": brief, "motives": motives, "scores": score_file.scores, "threshold": score_file.threshold}
        parties[entry.id] = public | private
        places |= _places(entry, score_file, f"{origin}/scores_files/{entry.file}.txt")
    rules = _rules(entries) | {"opening": (read("initial_deal.txt") or "").strip() or None}
    game = Document({"story": common.story, "issues": common.issues, "parties": parties, "rules": rules}, places)
    extras = read(EXTRAS)
    return game.overlaid(parse_yaml(extras, f"{origin}/{EXTRAS}")) if extras else game


def parse_config(text: str, name: str) -> list[ConfigEntry]:
    """Read `config.txt`. A line has a name and a file name, and optionally a role, an incentive and a model."""
    entries: dict[str, ConfigEntry] = {}
    faults = []
    for number, line in _lines(text):
        party, file, role, incentive, model = [*_fields(line), "", "", "", ""][:5]
        file, role = file.removesuffix(".txt"), role.lower() or "player"
        entry = ConfigEntry(party, file, role, incentive.lower(), model, f"{name}:{number}")
        if not party or not file:
            faults.append(f"{entry.place}: expected name, file name, role, incentive and model, separated by commas")
        elif role not in ROLES:
            faults.append(f"{entry.place}: {unknown('role', role, ROLES)}")
        elif role == "p1" and any(other.role == "p1" for other in entries.values()):
            faults.append(f"{entry.place}: a second party has the role p1, but a game has one proposer")
        elif entries.setdefault(entry.id, entry) is not entry:
            faults.append(f'{entry.place}: two parties have the file name "{file}"')
    if faults or not entries:
        raise InputError("\n".join(faults) or f"{name}: the file is empty")
    return list(entries.values())


def parse_scores(text: str, name: str) -> ScoreFile:
    """Read a party's score file, which has a line of scores for each issue and then a line with the threshold."""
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
    """Split a line at its most frequent separator. Among numbers a semicolon wins, as the commas are decimal ones."""
    separator = ";" if ";" in line and not re.search(r"[^\W\d]", line) else max(",;\t", key=line.count)
    return [field.strip() for field in line.split(separator)]


def _first(texts: Iterable[str | None]) -> str:
    return next(filter(None, texts), "")


def _score_files(entries: list[ConfigEntry], read: Reader, origin: str) -> list[ScoreFile]:
    score_files, faults = [], []
    for entry in entries:
        name = f"scores_files/{entry.file}.txt"
        try:
            text = read(name)
            if text is None:
                raise InputError(f'{entry.place}: "{entry.name}" has no scores, as there is no {name}')
            score_files.append(parse_scores(text, f"{origin}/{name}"))
        except InputError as error:
            faults.append(str(error))
    if faults:
        raise InputError("\n".join(faults))
    return score_files


def _usual_sizes(score_files: list[ScoreFile]) -> tuple[int, ...]:
    """Return the numbers of options that most parties' files have, so that an error points at the odd file."""
    shapes = [tuple(map(len, score_file.scores.values())) for score_file in score_files]
    return max(shapes, key=shapes.count)


def _places(entry: ConfigEntry, score_file: ScoreFile, file: str) -> dict[Location, str]:
    parts: list[Location] = [*(("scores", issue) for issue in score_file.scores), ("threshold",)]
    lines = {("parties", entry.id, *part): f"{file}:{line}" for part, line in zip(parts, score_file.lines, strict=True)}
    return {("parties", entry.id): entry.place, ("parties", entry.id, "scores"): file, **lines}


def _rules(entries: list[ConfigEntry]) -> dict[str, Any]:
    """Return the rules that the roles imply. Without a `p1`, the first party proposes and there is no bonus."""
    proposer = next((entry for entry in entries if entry.role == "p1"), entries[0])
    vetoes = [entry.id for entry in entries if entry.role == "p2"]
    return {"proposer": proposer.id, "veto": vetoes, "bonus": BONUS if proposer.role == "p1" else 0}
