"""Tables and transcripts in the terminal. All text goes out as `Text`, so none of it is read as markup."""

from collections.abc import Iterator, Sequence

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from harborco.reports.formats import heading, printable
from harborco.reports.grid import Grid
from harborco.reports.parts import Entry, Table, Transcript
from harborco.store.reader import StoredCall

_GAP = 2
_NARROWEST_TEXT = 14


def print_text(text: str, style: str = "", indent: int = 0) -> None:
    console = Console()
    content = Text(printable(text), style)
    if not indent:
        console.print(content, soft_wrap=not console.is_terminal)
        return
    lines = content.wrap(console, max(console.width - indent, 20))
    indented = "\n".join(f"{' ' * indent}{line.plain}".rstrip() for line in lines)
    console.print(Text(indented, style), soft_wrap=True)


def print_table(table: Table) -> None:
    """One row per line when piped. A terminal that is too narrow gets the columns in several parts."""
    console, grid = Console(), Grid.of(table)
    room = console.width if console.is_terminal else 100_000
    bold = table.bold
    if bold and console.color_system is None:
        for row, column in bold:
            grid.rows[row][column] += "*"
    print_text(table.caption, "bold")
    for widths in _parts(grid, room):
        if grid.spans:
            console.print(_spanning_line(grid, widths), soft_wrap=True)
        shown = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
        for column, width in widths.items():
            justify = "right" if grid.numeric[column] else "left"
            shown.add_column(Text(grid.headers[column]), width=width, justify=justify, overflow="fold")  # type: ignore[arg-type]
        for row, cells in enumerate(grid.rows):
            shown.add_row(*(Text(cells[column], "bold" if (row, column) in bold else "") for column in widths))
        Console(width=_total(widths)).print(shown)
    for note in (*table.notes, *(["* stands for bold."] if bold and console.color_system is None else [])):
        print_text(note, "dim")
    console.print()


def _parts(grid: Grid, room: int) -> Iterator[dict[int, int]]:
    """The widths of the columns of each part. The leading text columns are repeated in all of them."""
    columns = range(len(grid.headers))
    widths = {column: _width(grid, column, wrap_header=False) for column in columns}
    if _total(widths) > room:
        widths = {column: _width(grid, column, wrap_header=True) for column in columns}
    leading = next((column for column in columns if grid.numeric[column]), 0)
    widest_number = max((widths[column] for column in columns if grid.numeric[column]), default=0)
    keys = _squeeze({column: widths[column] for column in range(leading)}, room - widest_number - _GAP)
    if not leading:
        widths = _squeeze(widths, room, [column for column in columns if grid.numeric[column]])
    part = dict(keys)
    for column in columns[leading:]:
        width = widths[column] if grid.numeric[column] else min(widths[column], max(room - _total(keys) - _GAP, 14))
        if len(part) > len(keys) and _total(part | {column: width}) > room:
            yield part
            part = dict(keys)
        part[column] = width
    yield part


def _width(grid: Grid, column: int, wrap_header: bool) -> int:
    header = grid.headers[column].split() if wrap_header else [grid.headers[column]]
    group = grid.groups[column]
    share = -(-cell_len(group) // grid.groups.count(group))
    lines = (line for row in grid.rows for line in row[column].split("\n"))
    return max(1, share, *map(cell_len, (*header, *lines)))


def _squeeze(widths: dict[int, int], room: int, fixed: Sequence[int] = ()) -> dict[int, int]:
    """Take from the widest text column until they fit, or would be too narrow to read."""
    widths = {column: width if column in fixed else min(width, max(room, 14)) for column, width in widths.items()}
    while _total(widths) > room:
        loose = [column for column in widths if column not in fixed and widths[column] > _NARROWEST_TEXT]
        if not loose:
            break
        widths[max(loose, key=widths.__getitem__)] -= 1
    return widths


def _total(widths: dict[int, int]) -> int:
    return sum(widths.values()) + _GAP * (len(widths) - 1)


def _spanning_line(grid: Grid, widths: dict[int, int]) -> Text:
    line, previous, start = Text(style="bold"), "", 0
    for column, width in widths.items():
        if (group := grid.groups[column]) and group != previous:
            line.append(" " * max(start - line.cell_len, _GAP * bool(line)) + group)
        previous, start = group, start + width + _GAP
    return line


def print_transcript(transcript: Transcript, calls: Sequence[StoredCall] = ()) -> None:
    """Each of `calls` is shown in full before its turn."""
    print_text(f"Trial {transcript.trial}: {transcript.outcome}", "bold")
    for name, fact in transcript.facts.items():
        print_text(f"{name}: {fact}", "dim")
    waiting = list(calls)
    for entry in transcript.entries:
        for call in waiting:
            if call.key.turn == entry.turn:
                _print_call(call)
        waiting = [call for call in waiting if call.key.turn != entry.turn]
        _print_entry(entry)
    for call in waiting:
        _print_call(call)


def _print_entry(entry: Entry) -> None:
    flags = f" ({', '.join(flag.replace('_', ' ') for flag in entry.flags)})" if entry.flags else ""
    print_text(f"\n{'' if entry.turn is None else f'{entry.turn}. '}{entry.speaker}{flags}", "bold cyan")
    if entry.text:
        print_text(entry.text, indent=2)
    for name, note in entry.notes.items():
        print_text(f"{heading(name)} (private): {note}", "dim", indent=6)
    if entry.headline:
        print_text(entry.headline, "bold", indent=2)
    line, room = "", Console().width - 2
    for mark in (f"{'✓' if good else '✗'} {label}" for label, good in entry.marks):
        if line and cell_len(line + mark) > room:  # A mark is never broken across lines.
            print_text(line, indent=2)
            line = ""
        line += f"{mark}  "
    if line:
        print_text(line, indent=2)


def _print_call(call: StoredCall) -> None:
    """Unwrapped, so that what is copied from here is what was sent."""
    print_text(f"\n── Turn {call.key.turn}, {call.key.purpose}, attempt {call.key.attempt + 1}: {call.agent}", "yellow")
    for role, content in call.exchange:
        print_text(f"[{role}]", "yellow")
        Console().print(Text(printable(content)), soft_wrap=True)
