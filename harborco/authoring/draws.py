"""Says what a game draws for each trial, and estimates how often a deal is then possible."""

from dataclasses import dataclass

from harborco.games.drawing import Drawer
from harborco.games.draws import Draw, Target
from harborco.games.game import Game
from harborco.games.scoring import show_score
from harborco.games.space import DealSpace, TooManyDeals

MOST_DRAWS, FEWEST_DRAWS = 1000, 20
_WORK = 300_000_000
"""How many scores a sample may compare, which takes a few seconds. It is a count, so that results can be repeated."""
_WORK_TO_BUILD = 500
"""The cost of making one option's score, in the same unit."""
_MOST_LISTED = 12


@dataclass(frozen=True)
class DrawnValue:
    path: str
    what: str
    values: str
    told: str
    """What every party is told: `nothing`, the `range`, or the `value`."""


@dataclass(frozen=True)
class DrawSummary:
    drawn: list[DrawnValue]
    allow_no_deal: bool
    sample: int
    """How many draws were tried: those of a study's first repeats with the seed 0, before any is drawn again."""
    deal_possible: float | None
    """The share of them in which some deal passes. It is None if a draw had too many deals to find out."""


def summarise_draws(game: Game) -> DrawSummary | None:
    if not game.draws:
        return None
    drawn = [_described(game, path, draw) for path, draw in game.draws.items()]
    try:
        outcomes = _sample(game)
    except TooManyDeals:
        return DrawSummary(drawn, game.allow_no_deal, 0, None)
    return DrawSummary(drawn, game.allow_no_deal, len(outcomes), sum(outcomes) / len(outcomes))


def _sample(game: Game) -> list[bool]:
    """Return, for each draw of a seeded sample, whether some deal passes. A large game gets a smaller sample."""
    drawer, work = Drawer(game), 0
    known: dict[tuple[object, ...], bool] = {}
    outcomes: list[bool] = []
    while len(outcomes) < (MOST_DRAWS if work < _WORK else FEWEST_DRAWS):
        values = next(drawer.attempts(seed=0, repeat=len(outcomes)))
        if (key := tuple(values.values())) not in known:
            space = DealSpace(drawer.game_with(values))
            known[key] = space.has_a_deal()
            is_rescored = space.game.score_table.by_issue is not game.score_table.by_issue
            work += len(game.parties) * (space.size + is_rescored * _WORK_TO_BUILD * sum(space.game.agenda.sizes))
        outcomes.append(known[key])
    return outcomes


def _described(game: Game, path: str, draw: Draw) -> DrawnValue:
    target = Target.at(path)
    party = game.parties[target.party].name if target.party else ""
    issue = game.issues[target.issue].name if target.issue else ""
    what = {
        "threshold": f"Threshold of {party}",
        "value": f"Score of {party} for each unit of {issue}",
        "priorities": f"Priorities of {party}",
        "total": f"Total of {issue}",
    }
    told = "value" if target.kind == "total" else draw.told  # The issue itself states its total.
    return DrawnValue(path, what[target.kind], _values(game, target, draw), told)


def _values(game: Game, target: Target, draw: Draw) -> str:
    if draw.shuffle:
        return f"shuffled among {', '.join(game.issues[issue].name for issue in draw.shuffle)}"
    span = " to ".join(map(show_score, draw.extremes))
    if len(draw.one_of) > _MOST_LISTED:
        text = f"one of {len(draw.one_of):,} values from {span}"
    elif draw.one_of:
        text = f"one of {', '.join(map(show_score, draw.one_of))}"
    else:
        text = f"{span}, in steps of {show_score(draw.step)}"
    limits = [game.limit(target.party, each) for each in draw.extremes if target.kind == "threshold"]
    return f"{text} (a limit of {limits[0]} to {limits[1]})" if limits and all(limits) else text
