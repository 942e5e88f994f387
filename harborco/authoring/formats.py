"""Writes a game in each of the formats that it can be saved in."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, get_args

from harborco.errors import InputError, unknown
from harborco.files.sheets import as_text_cell
from harborco.files.writing import Files
from harborco.files.yaml import dump_yaml
from harborco.games.agenda import Agenda, issue_id
from harborco.games.game import Game, Party, party_id
from harborco.games.testbed.reading import BONUS, EXTRAS

ROLE_SHEETS = ("html", "roles")
_LONGEST_CELL = 32_767
_LISTS_ONLY = dict.fromkeys(("csv", "tsv", "xlsx"), "a score sheet") | {"testbed": "a testbed folder"}
Rows = list[list[str | float]]
Format = Literal["yaml", "csv", "tsv", "xlsx", "html", "testbed", "roles"]
"""`html` is one file with all the role sheets, and `roles` is a folder with one such file for each party."""


def format_of(path: Path, chosen: str | None = None) -> str:
    """Return the `chosen` format, or else the one that the path's extension names. No extension means `testbed`."""
    suffix = path.suffix.lower().removeprefix(".")
    name = (chosen or {"": "testbed", "yml": "yaml"}.get(suffix, suffix)).lower()
    if name not in get_args(Format):
        raise InputError(f"{path}: {unknown('format', name, get_args(Format))}")
    return name


def game_files(
    game: Game, path: Path, chosen: str | None = None, comment: str = "", talks: Mapping[str, Any] | None = None
) -> Files:
    """Return the files that save a game at `path`, without writing them. `talks` has the settings of role sheets."""
    if not path.name:
        raise InputError(f"{path}: name a file, or a folder of the game's own")
    name = format_of(path, chosen)
    if talks and name not in ROLE_SHEETS:
        raise InputError(
            f"{path}: {', '.join(talks)} can be chosen only for role sheets (html or roles). "
            "A game file names its protocol in its rules, and a study sets the rest."
        )
    if name in _LISTS_ONLY and (lost := list(_beyond_lists(game))):
        raise InputError(
            f"{path}: {_LISTS_ONLY[name]} holds only listed options and fixed values, so it cannot hold this game's "
            f"{'; '.join(lost)}. Save it as YAML."
        )
    match name:
        case "yaml":
            return {path: as_yaml(game, comment)}
        case "csv" | "tsv":
            return {path: as_csv(game, "," if name == "csv" else "\t")}
        case "xlsx":
            return {path: as_xlsx(game)}
        case "testbed":
            return {path / file: text for file, text in as_testbed(game).items()}
        case _:
            from harborco.authoring.roles import RoleSheets

            sheets = RoleSheets(game, talks or {})
            if name == "html":
                return {path: sheets.page(sheets.seats)}
            return {path / f"{file}.html": sheets.page([seat]) for seat, file in file_names(sheets.seats).items()}


def _beyond_lists(game: Game) -> Iterator[str]:
    """Yield each kind of thing in a game that a table of options and scores has no place for."""
    parts = {
        "ranges": [issue.name for issue in game.issues.values() if issue.range],
        "splits": [issue.name for issue in game.issues.values() if issue.split],
        "motives by weight": [party.name for party in game.parties.values() if party.written.get("motives")],
        "draws": [*game.draws, *(["allow_no_deal"] if game.allow_no_deal else [])],
    }
    yield from (f"{kind} ({', '.join(names)})" for kind, names in parts.items() if names)


def as_yaml(game: Game, comment: str = "") -> str:
    heading = "".join(f"# {line}\n" for line in comment.splitlines())
    return heading + dump_yaml(game.model_dump(exclude_defaults=True))


def as_csv(game: Game, delimiter: str = ",") -> str:
    """Return the score sheet as text. It starts with a byte order mark, without which Excel garbles foreign names."""
    text = io.StringIO()
    cells = ([as_text_cell(cell) if isinstance(cell, str) else _exact(cell) for cell in row] for row in _rows(game))
    csv.writer(text, delimiter=delimiter, quoting=csv.QUOTE_MINIMAL).writerows(cells)
    return f"\ufeff{text.getvalue()}"


def as_xlsx(game: Game) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Font

    workbook, content = Workbook(), io.BytesIO()
    sheet = workbook.worksheets[0]
    sheet.title, sheet.freeze_panes = "Scores", "D2"
    for line, row in enumerate(_rows(game), start=1):
        for column, value in enumerate(row, start=1):
            if isinstance(value, str) and (len(value) > _LONGEST_CELL or ILLEGAL_CHARACTERS_RE.search(value)):
                raise InputError(f"a workbook cannot hold {value[:40]!r}: too long, or a control code. Use CSV.")
            if value != "":
                cell = sheet.cell(line, column, value)
                cell.data_type = "s" if isinstance(value, str) else "n"  # This keeps "=..." from being a formula.
                if line == 1 or column == 1:
                    cell.font = Font(bold=True)
    for column, width in enumerate([26, 7, 50, *[18] * len(game.parties)]):
        sheet.column_dimensions[issue_id(column)].width = width
    workbook.save(content)
    return content.getvalue()


def _exact(number: float) -> str:
    return repr(float(number)).removesuffix(".0")


def _rows(game: Game) -> Rows:
    parties, rules = game.parties.values(), game.rules
    rows: Rows = [["Issue", "Code", "Option", *(party.name for party in parties)]]
    for (key, issue), codes in zip(game.issues.items(), game.agenda.codes, strict=True):
        for option, (code, text) in enumerate(zip(codes, issue.options, strict=True)):
            rows.append([issue.name, code, text, *(party.scores[key][option] for party in parties)])
    roles = {**dict.fromkeys(rules.veto, "veto"), rules.proposer: "proposer"}
    settings: dict[str, list[str | float]] = {
        "Threshold": [party.threshold for party in parties],
        "Role": [roles.get(key, "") for key in game.parties],
        "Proposer veto": ["no" if key == rules.proposer and not rules.proposer_veto else "" for key in game.parties],
        "Bonus": [rules.bonus if key == rules.proposer and rules.bonus else "" for key in game.parties],
        "Quorum": [rules.quorum or ""],
        "Opening": [rules.opening or ""],
        "Protocol": ["" if rules.protocol == "final_proposal" else rules.protocol],
        "Id": list(game.parties),
        "Title": [game.title],
        "Story": [game.story],
        **{f"About {key}": [issue.description] for key, issue in game.issues.items()},
        "Description": [party.description for party in parties],
        "Brief": [party.brief for party in parties],
        **{f"Motive {key}": [party.motives.get(key, "") for party in parties] for key in game.issues},
    }
    rows += [[name, "", "", *values] for name, values in settings.items() if any(value != "" for value in values)]
    return [row + [""] * (len(rows[0]) - len(row)) for row in rows]


def as_testbed(game: Game) -> dict[str, str]:
    """Return the text of each file in a testbed folder. The testbed goes by position, so issues are lettered from A."""
    letters = {key: issue_id(index) for index, key in enumerate(game.issues)}
    agenda = Agenda(dict(zip(letters.values(), game.agenda.sizes, strict=True)))
    roles = {**dict.fromkeys(game.rules.veto, "p2"), game.rules.proposer: "p1"}
    names = {key: re.sub(r"\s*[,\n]\s*", " ", party.name) for key, party in game.parties.items()}
    files = {
        "config.txt": "\n".join(
            f"{names[key]},{file},{roles.get(key, 'player')},cooperative,MODEL"
            for key, file in file_names(game.parties).items()
        ),
        "global_instructions.txt": _common_text(game, letters, names),
        "initial_deal.txt": agenda.format(game.opening),
    }
    for party, file in zip(game.parties.values(), file_names(game.parties).values(), strict=True):
        lines = [", ".join(map(_exact, scores)) for scores in party.scores.values()]
        files[f"scores_files/{file}.txt"] = "\n".join([*lines, _exact(party.threshold)])
        files[f"individual_instructions/cooperative/{file}.txt"] = _confidential_text(party, letters, agenda)
    renamed = {
        file: {"name": game.parties[key].name}
        for key, file in file_names(game.parties).items()
        if names[key] != game.parties[key].name
    }
    extras = {"title": game.title, "parties": renamed, "rules": beyond_testbed(game)}
    # This file is always written, so that a folder that is overwritten does not keep its old rules.
    return files | {
        EXTRAS: f"# What the testbed's format has no place for. Only Harborco reads this.\n{dump_yaml(extras)}"
    }


def beyond_testbed(game: Game) -> dict[str, Any]:
    """Return those of the game's rules that differ from the ones that are built into the testbed's code."""
    # The testbed's files hold the roles and the opening, and its bonus is not a game file's default.
    rules = game.rules.model_dump(exclude_defaults=True, exclude={"proposer", "veto", "opening", "bonus"})
    return rules if game.rules.bonus == BONUS else {"bonus": game.rules.bonus, **rules}


def file_names(seats: Iterable[str]) -> dict[str, str]:
    """Return a file name for each seat. The names differ even on a file system that ignores letter case."""
    names = {key: party_id(key) for key in seats}
    if len({name.casefold() for name in names.values()}) == len(names):
        return names
    return {key: f"{number}_{name}" for number, (key, name) in enumerate(names.items(), start=1)}


def _indented(text: str) -> str:
    return text.strip().replace("\n", "\n    ")


def _common_text(game: Game, letters: dict[str, str], names: dict[str, str]) -> str:
    parties = [f'Party "{names[key]}": {_indented(party.description)}' for key, party in game.parties.items()]
    blocks = [game.story.strip(), "\n".join(parties)]
    for letter, issue in zip(letters.values(), game.issues.values(), strict=True):
        options = [f"{letter}{number}: {_indented(text)}" for number, text in enumerate(issue.options, start=1)]
        blocks.append("\n".join(filter(None, [f'Issue {letter}: "{issue.name}"', issue.description.strip(), *options])))
    return "\n\n".join(filter(None, blocks)) + "\n"


def _confidential_text(party: Party, letters: dict[str, str], agenda: Agenda) -> str:
    blocks = [party.brief.strip()]
    for (key, letter), codes in zip(letters.items(), agenda.codes, strict=True):
        scores = ", ".join(f"{code} (#{code}_NUM)" for code in codes)
        motive = f"Your reasons on issue {letter}: {_indented(party.motives[key])}\n" if key in party.motives else ""
        blocks.append(f"{motive}Issue {letter} (max score #{letter}_MAX_NUM): {scores}")
    return "\n\n".join(filter(None, blocks)) + "\n"
