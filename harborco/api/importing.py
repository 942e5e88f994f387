"""Other people's transcripts as a run."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from harborco.api.results import Run, load
from harborco.games.loading import AnyGame, as_game
from harborco.importing import importer
from harborco.importing.names import AskForParty, PartyMatcher


def import_logs(
    logs: str | Path | Sequence[str | Path],
    game: AnyGame,
    out: str | Path,
    *,
    parties: Mapping[str, str] = {},
    model: str = "unknown",
    name: str | None = None,
    ask: AskForParty | None = None,
) -> Run:
    """Add the testbed's transcripts, from folders or zips, to the run in `out`. `run.notes` names any broken ones.

    `parties` gives the party id of names in the logs that are ambiguous, and `ask` is called for any others. `model`
    is for logs that do not name theirs. Each folder of logs is a cell, unless `name` puts them all in one.
    """
    sources = [Path(each).expanduser() for each in ([logs] if isinstance(logs, str | Path) else logs)]
    game, folder = as_game(game), Path(out).expanduser()
    tally = importer.import_logs(sources, game, folder, PartyMatcher(game, parties, ask), model, name)
    counts = (
        f"Transcripts imported: {tally.complete} complete, {tally.incomplete} incomplete. "
        f"Already there: {tally.known}. Skipped: {len(tally.skipped)}."
    )
    run = load(folder)
    run.notes = [*(f"Skipped {fault}" for fault in tally.skipped), *tally.notes, counts]
    return run
