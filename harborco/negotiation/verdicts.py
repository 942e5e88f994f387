"""A proposed deal in words, for transcripts: whether it passes, and who accepts it."""

from harborco.games.agenda import Deal
from harborco.games.game import Game
from harborco.games.scoring import show_score
from harborco.games.voting import Acceptance


def describe_deal(
    game: Game, deal: Deal | None, final: bool, acceptance: Acceptance = "default"
) -> tuple[str, list[tuple[str, bool]]]:
    """A headline, and for each party its score and threshold, with whether it accepts."""
    if deal is None:
        return ("Final proposal: unreadable" if final else ""), []
    verdict = game.vote([deal], acceptance)
    result = "passes" if final else "would pass"
    if verdict.unanimous[0]:
        result += " unanimously"
    elif not verdict.passes[0]:
        result = "rejected" if final else "would not pass"
    scores = dict(zip(game.parties, map(show_score, game.score_table.scores(deal).tolist()), strict=True))
    if verdict.unanimous[0] and game.rules.bonus:
        scores[game.rules.proposer] += f"+{show_score(game.rules.bonus)}"
    marks = [
        (f"{party.name} {scores[key]}/{show_score(party.threshold)}", accepts)
        for (key, party), accepts in zip(game.parties.items(), verdict.accepts[:, 0].tolist(), strict=True)
    ]
    headline = f"{game.agenda.format(deal)}: {result}"
    return (f"Final proposal {headline}" if final else headline), marks
