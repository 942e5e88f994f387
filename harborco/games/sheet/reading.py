"""Turns the lines of a score sheet into the data of a game."""

import re
from itertools import count, groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from harborco.errors import InputError, suggest
from harborco.files.document import Document, Location
from harborco.files.sheets import WORKBOOKS, read_number
from harborco.games.agenda import issue_id
from harborco.games.game import party_id
from harborco.games.sheet import rule_words as words
from harborco.games.sheet.layout import SETTING, TOTAL, SheetCell, SheetLine, place, read_layout

_CODE = re.compile(r"(?:option\s+)?([a-z]{1,3})(\d{1,4})(?:$|[:.)]?\s+(?:[-–]\s+)?|:)(.*)", re.IGNORECASE | re.DOTALL)
_ISSUE = re.compile(r"(?:(?i:issue)\s+)?([A-Z])(?:$|\s*[:.)]\s+|\s+[-–]\s+)(.*)", re.DOTALL)
_NO_OPTION = re.compile(r"|threshold|batna|weight|importance|target|aspiration")
_MOST_FAULTS = 50


class _Option(NamedTuple):
    """One option of an issue, as a line of the sheet gives it."""

    issue: str
    """The name of the issue, or an empty string if the sheet gives none."""
    key: str
    """The letters of the option's code, or an empty string if it has no code."""
    number: int
    """The number in the option's code, or 0 if it has no code."""
    text: str
    line: SheetLine


def read_sheet(path: Path) -> Document:
    """Return the game in a CSV file or workbook, before validation."""
    return _SheetReader(path).document()


def _code(line: SheetLine, column: int | None) -> re.Match[str] | None:
    return None if column is None else _CODE.fullmatch(line.labels[column].text)


def _adds_up(total: SheetLine, options: list[_Option]) -> bool:
    """Return whether a line holds the best scores of the last issue, or the sum of the best scores of all issues."""
    issues = [list(own) for _, own in groupby(options, key=lambda option: option.issue)]
    best = [np.max([[cell.value for cell in option.line.values] for option in own], axis=0) for own in issues]
    values = [cell.value for cell in total.values]
    return bool(best) and (np.allclose(values, best[-1]) or np.allclose(values, sum(best)))


class _SheetReader:
    """Reads one sheet, and collects its faults so that all are reported together.

    A setting is a line that holds something other than scores, such as "Role" or "Brief".
    """

    def __init__(self, path: Path) -> None:
        self.path, self.layout = path, read_layout(path)
        self.faults: list[str] = []
        self.places: dict[Location, str] = {(): str(path)}
        self.settings: dict[str, SheetLine] = {}
        self.remarks = [cell for cell in self.layout.preamble if cell.text != self.layout.title]
        """The cells that are not read as part of the game."""
        lines = (*self.layout.above, self.layout.thresholds, *self.layout.below)
        self.marks = {re.sub(r"[^.,]", "", cell.text) for line in lines for cell in line.values if cell.is_number}
        """The decimal marks that the sheet's numbers use. A whole number adds an empty string."""

    @property
    def _written_by_harborco(self) -> bool:
        """Whether the sheet has a line of party ids. Harborco's own sheets do, and they need no guessing."""
        return "id" in self.settings

    def document(self) -> Document:
        issues = self._issues(self._options(self._score_lines()))
        parties = self._parties(issues)
        self._check_for_totals(issues)
        data = {
            "title": self._game_setting("title") or self.layout.title,
            "story": self._game_setting("story"),
            "issues": {key: self._issue(key, options) for key, options in issues.items()},
            "parties": parties,
            "rules": self._rules(list(parties)),
        }
        if self.faults:
            extra = len(self.faults) - _MOST_FAULTS
            more = [f"... and {extra} more"] if extra > 0 else []
            raise InputError("\n".join([*self.faults[:_MOST_FAULTS], *more]))
        return Document(data, self.places)

    def _fault(self, cell: SheetCell, cause: object) -> None:
        self.faults.append(f"{place(self.path, cell)}: {cause}")

    def _number(self, cell: SheetCell, what: str) -> float:
        try:
            if not cell.text:
                raise InputError("the cell is empty. Write 0 if it is worth nothing.")
            grouped = re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", cell.text)
            if grouped and ("," in self.marks or ("" in self.marks and cell.text.endswith("0"))):
                decimal = cell.text.rstrip("0").rstrip(".").replace(".", "," if "," in self.marks else ".")
                raise InputError(f'"{cell.text}" is ambiguous. Write {cell.text.replace(".", "")} or {decimal}.')
            return read_number(cell.text)
        except InputError as error:
            self._fault(cell, f"{what}: {error}")
            return 0

    def _is_setting(self, line: SheetLine) -> bool:
        """Return whether a line is a setting.

        Its label must be no further right than that of the thresholds. Further right, "Story" would be an option.
        """
        last = max(column for column, cell in enumerate(self.layout.thresholds.labels) if cell.text)
        is_outer = not any(cell.text for cell in line.labels[last + 1 :])
        return is_outer and line.has_values and bool(SETTING.fullmatch(line.word))

    def _score_lines(self) -> list[SheetLine]:
        """Return the lines of scores, and store the settings before and after them.

        Among the scores, "Bonus" or "Title" is just the name of an issue.
        """
        layout, names = self.layout, [cell.text for cell in self.layout.header.values]
        above, below = (
            [line for line in lines if [cell.text for cell in line.values] != names]
            for lines in (layout.above, layout.below)
        )
        scores_come_first = any(line.has_values and not self._is_setting(line) for line in above)
        scores, rest = (above, below) if scores_come_first else (below, above)
        while scores and self._is_setting(scores[0]):
            rest.append(scores.pop(0))
        while scores and (self._is_setting(scores[-1]) or not (scores[-1].has_values or scores_come_first)):
            rest.append(scores.pop())
        for line in rest:
            self._take_setting(line)
        for line in scores:
            if line.word and line.word == layout.thresholds.word:
                self._fault(line.labels[0], f"thresholds are given here and at {layout.thresholds.labels[0].address}")
        return scores

    def _take_setting(self, line: SheetLine) -> None:
        if self._is_setting(line):
            if self.settings.setdefault(words.setting_name(line.word), line) is not line:
                self._fault(line.labels[0], f'"{line.word}" is given twice')
        elif any(cell.is_number for cell in line.values) and not TOTAL.fullmatch(line.word):
            label = " ".join(cell.text for cell in line.labels).strip()
            hint = suggest(label, ["Role", "Veto", "Proposer veto", "Bonus", "Quorum", "Opening", "Protocol", "Total"])
            self._fault(line.labels[0], f'"{label}" is apart from the options, and is not a setting. {hint}')
        else:
            self.remarks += [*line.labels, *line.values]

    def _options(self, lines: list[SheetLine]) -> list[_Option]:
        scored = [line for line in lines if line.has_values and not TOTAL.fullmatch(line.word)]
        if not scored:
            raise InputError(f"{place(self.path, self.layout.thresholds.labels[0])}: no scores were found")
        used = [column for column in range(len(scored[0].labels)) if any(line.labels[column].text for line in scored)]
        coded = next((column for column in used if all(_code(line, column) for line in scored)), None)
        if coded == used[-1] and len(used) > 1 and not self._written_by_harborco:
            # Beside an issue's name, Q1 may be a quarter. The labels are only codes if there is an issue A.
            codes = (_code(line, coded) for line in scored)
            if not any(code and code[1] in "Aa" for code in codes):
                coded = None
        issue_column = self._issue_column(used, coded)
        options: list[_Option] = []
        issue = ""
        for line in lines:
            labels = {column: cell.text for column, cell in enumerate(line.labels) if cell.text}
            code = _code(line, coded)
            if not line.has_values and not code and (issue_column is None or not labels.keys() & used[1:]):
                issue = next(iter(labels.values()), issue)
            elif code or (coded is None and not TOTAL.fullmatch(line.word)):
                issue = labels.pop(issue_column, issue) if issue_column is not None else issue
                texts = [code[3] if code and column == coded else text for column, text in labels.items()]
                key, number = (code[1].upper(), int(code[2])) if code else ("", 0)
                options.append(_Option(issue, key, number, self._option_text(texts), line))
            elif coded is None and issue_column not in labels and not _adds_up(line, options):
                cause = "this could be an option or a total. Give the option a longer name, or remove the total."
                self._fault(line.labels[next(iter(labels))], cause)
        return options

    def _issue_column(self, used: list[int], coded: int | None) -> int | None:
        for column in used:
            if self.layout.header.labels[column].word in ("issue", "issues") and column != coded and len(used) > 1:
                return column
        return used[0] if len(used) > 1 and used[0] != coded else None

    @staticmethod
    def _option_text(texts: list[str]) -> str:
        texts = [text for text in texts if text]
        is_numbered = len(texts) > 1 and re.fullmatch(r"\d{1,2}", texts[0])
        return ". ".join(texts[1:] if is_numbered else texts)

    def _issues(self, options: list[_Option]) -> dict[str, list[_Option]]:
        if options[0].key:
            return self._by_code(options)
        if not options[0].issue:
            options = [self._split_label(option) for option in options]
        issues: dict[str, list[_Option]] = {}
        for option in options:
            issues.setdefault(option.issue.casefold(), []).append(option)
        typed = [match[1] for own in issues.values() if (match := _ISSUE.fullmatch(own[0].issue))]
        keys = typed if len(set(typed)) == len(issues) else map(issue_id, count())
        return dict(zip(keys, issues.values(), strict=False))

    def _split_label(self, option: _Option) -> _Option:
        """Split a label such as `Price: high` into the issue's name and the option's text."""
        issue, *text = re.split(r":\s*|\s+[-–]\s+", option.text, maxsplit=1)
        if not text:
            cause = f'which issue is "{option.text}" an option of? Add a column "Issue", or codes such as A1.'
            self._fault(option.line.labels[-1], cause)
        return option._replace(issue=issue, text="".join(text))

    def _by_code(self, options: list[_Option]) -> dict[str, list[_Option]]:
        keys = list(dict.fromkeys(option.key for option in options))
        if not self._written_by_harborco:  # Harborco writes the issues in the game's own order.
            keys.sort(key=lambda key: (len(key), key))
        order = {key: index for index, key in enumerate(keys)}
        ranked = sorted(options, key=lambda option: (order[option.key], option.number))
        issues = {key: list(own) for key, own in groupby(ranked, key=lambda option: option.key)}
        for key, own in issues.items():
            if odd := next((option for due, option in enumerate(own, 1) if option.number != due), None):
                codes = ", ".join(f"{key}{option.number}" for option in own)
                self._fault(odd.line.labels[0], f"the options {codes} should count from 1, without gaps or repeats")
        return issues

    def _check_for_totals(self, issues: dict[str, list[_Option]]) -> None:
        """Report any row or column whose numbers follow from the others, since it may be a total under another name."""
        if self._written_by_harborco or self.faults:
            return
        blocks = [np.array([[cell.value for cell in each.line.values] for each in own]) for own in issues.values()]
        all_end_in_sums = len(blocks) > 1 and all(np.allclose(rows[-1], rows[:-1].sum(axis=0)) for rows in blocks)
        so_far: list[_Option] = []
        for rows, (*others, last) in zip(blocks, issues.values(), strict=True):
            so_far += others
            is_new = len(others) > 1 and not (rows[:-1] == rows[-1]).all(axis=1).any()
            if is_new and not last.key and (all_end_in_sums or _adds_up(last.line, so_far)):
                cause = "this row follows from those above it. Remove it if it is a total, or else give options codes."
                self._fault(last.line.labels[-1], f'"{last.text}": {cause}')
            else:
                so_far.append(last)
        scores = np.vstack(blocks)
        for column, header in enumerate(self.layout.header.values):
            own, rest = scores[:, column], np.delete(scores, column, axis=1)
            if rest.any(axis=0).sum() > 1 and np.allclose(own, rest.sum(axis=1)):
                cause = (
                    'this column follows from the others. Remove it if it is a total, or else add a row "ID" of ids.'
                )
                self._fault(header, f'"{header.text}": {cause}')

    def _issue(self, key: str, options: list[_Option]) -> dict[str, Any]:
        self.places["issues", key] = place(self.path, options[0].line.labels[0])
        typed = _ISSUE.fullmatch(options[0].issue)
        name = typed[2] if typed and typed[1] == key else options[0].issue
        texts = [option.text or f"Option {number}" for number, option in enumerate(options, 1)]
        if not self._written_by_harborco:
            self._check_options(options, texts)
        description = self._game_setting(f"about_{key.lower()}")
        return {"name": name or f"Issue {key}", "description": description, "options": texts}

    def _check_options(self, options: list[_Option], texts: list[str]) -> None:
        for index, option in enumerate(options):
            if _NO_OPTION.fullmatch(option.text.casefold()) and not option.key:
                cause = "these numbers may not be an option's scores. Give the option a longer name, or remove them."
                self._fault(option.line.labels[-1], cause)
            elif option.text in texts[:index] and not option.key:
                self._fault(option.line.labels[-1], f'the option "{option.text}" is given twice')
            elif self.path.suffix.lower() in WORKBOOKS and re.fullmatch(r"-?0\.\d+", option.text):
                cause = f"the workbook holds {option.text}, but may show a percentage. Add a word, or save it as CSV."
                self._fault(option.line.labels[-1], cause)

    def _parties(self, issues: dict[str, list[_Option]]) -> dict[str, Any]:
        parties: dict[str, Any] = {}
        for column, header in enumerate(self.layout.header.values):
            name = self._name_and_roles(column)[0]
            key = self._party_setting("id", column) or party_id(name.lower())
            if not name or key in parties:
                self._fault(header, f'two parties are called "{name}"' if name else "these scores have no party's name")
                key = header.address
            self.places["parties", key] = place(self.path, header)
            scores = {
                issue: [self._number(option.line.values[column], f'a score of "{name}"') for option in options]
                for issue, options in issues.items()
            }
            parties[key] = {
                "name": name,
                "description": self._party_setting("description", column),
                "brief": self._party_setting("brief", column),
                "motives": {
                    issue: text for issue in issues if (text := self._party_setting(f"motive_{issue.lower()}", column))
                },
                "scores": scores,
                "threshold": self._number(self.layout.thresholds.values[column], f'the threshold of "{name}"'),
            }
        return parties

    def _party_setting(self, setting: str, column: int) -> str:
        return self.settings[setting].values[column].text if setting in self.settings else ""

    def _game_setting_cell(self, setting: str) -> SheetCell | None:
        """Return the cell with the value of a setting for the whole game, which may be in any party's column."""
        cells = [cell for cell in self.settings[setting].values if cell.text] if setting in self.settings else []
        cells = [cell for cell in cells if cell.text != "0"] or cells
        if len({cell.text for cell in cells}) > 1:
            self._fault(cells[1], f'"{setting}" has one value for the whole game, but several are given')
        return next(iter(cells), None)

    def _game_setting(self, setting: str) -> str:
        cell = self._game_setting_cell(setting)
        return cell.text if cell else ""

    def _rules(self, parties: list[str]) -> dict[str, Any]:
        roles = {key: self._roles(column) for column, key in enumerate(parties)}
        proposer, *rivals = [key for key in parties if "proposer" in roles[key]] or parties[:1]
        for rival in rivals:
            self._fault(self.layout.header.values[parties.index(rival)], "a second proposer, but a game has only one")
        rules: dict[str, Any] = {"proposer": proposer, "veto": [key for key in parties if "veto" in roles[key]]}
        for setting in ("bonus", "quorum", "opening", "protocol"):
            if cell := self._game_setting_cell(setting):
                rules[setting] = self._rule(setting, cell)
                self.places["rules", setting] = place(self.path, cell)
        if (has_veto := self._proposer_veto(parties.index(proposer), roles[proposer])) is not None:
            rules["proposer_veto"] = has_veto
        given_roles = {role for own in roles.values() for role in own}
        given_settings = rules.keys() - {"proposer", "veto"}
        self._check_remarks(given_roles | given_settings)
        return rules

    def _rule(self, setting: str, cell: SheetCell) -> str | float:
        if setting == "opening":
            return cell.text
        if setting == "protocol":
            return words.protocol_name(cell.word) or cell.text
        number = self._number(cell, f"the {setting}")
        return int(number) if setting == "quorum" and number.is_integer() else number

    def _proposer_veto(self, column: int, roles: set[str]) -> bool | None:
        """Return whether the proposer holds a veto, or None if the sheet does not say."""
        answers = {role == "veto" for role in roles & {"veto", "no_veto"}}
        cell = self._game_setting_cell("proposer_veto")
        if cell and cell.text not in words.BLANK:
            answers.add(self._is_yes(cell))
        if len(answers) > 1:
            self._fault(cell or self.layout.header.values[column], "the proposer is given both a veto and no veto")
        elif not answers and self._party_setting("veto", column).lower() in words.NO:
            cause = 'this may mean that the proposer has no veto, or that "Veto" is for the other parties.'
            self._fault(self.settings["veto"].values[column], f'{cause} Add a row "Proposer veto", with yes or no.')
        return min(answers, default=None)

    def _is_yes(self, cell: SheetCell) -> bool:
        if cell.text.lower() not in words.YES | words.NO | words.BLANK:
            self._fault(cell, f'"{cell.text}" should be yes or no')
        return cell.text.lower() in words.YES

    def _check_remarks(self, given: set[str]) -> None:
        """Report a rule that is mentioned only in a cell that is not read, since it would silently keep its default."""
        for cell in self.remarks:
            rule = words.rule_mentioned(cell.word)
            if rule and rule not in given:
                label = rule.replace("_", " ").capitalize()
                way_out = f'Name a row "{label}", fill it in the parties\' columns, and remove this.'
                self._fault(cell, f'"{cell.text:.60}" is not read as a rule. {way_out}')

    def _name_and_roles(self, column: int) -> tuple[str, str]:
        """Return a party's name, and any roles in brackets after it, as in `Bank (veto)`."""
        header = self.layout.header.values[column].text
        marked = None if self._written_by_harborco else words.ROLE_IN_NAME.fullmatch(header)
        return (marked[1], marked[2]) if marked else (header, "")

    def _roles(self, column: int) -> set[str]:
        typed = words.role_words(self._name_and_roles(column)[1])
        for setting in self.settings.keys() & {"role", "roles", "proposer", "veto"}:
            cell = self.settings[setting].values[column]
            if setting not in words.ROLES:
                own = words.role_words(cell.text)
                typed += own
                for word in {*own} - words.ROLES.keys() - words.NO_ROLE:
                    self._fault(cell, f'unknown role "{word}". {suggest(word, ["proposer", "veto", "player"])}')
            elif self._is_yes(cell):
                typed.append(setting)
        return {words.ROLES[word] for word in typed if word in words.ROLES}
