"""Prints the results of the `harborco game` commands."""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from itertools import combinations
from pathlib import Path
from typing import Any

from typer import secho

from harborco.authoring.check import GameCheck, ScoredDeal
from harborco.authoring.draws import DrawSummary
from harborco.authoring.formats import beyond_testbed, format_of
from harborco.authoring.tune import Tuning
from harborco.errors import InputError
from harborco.files.text import printable
from harborco.games.drawing import Drawer
from harborco.games.game import Game
from harborco.games.scoring import show_score
from harborco.games.space import MAX_FRONT, DealSpace, TooManyDeals
from harborco.reports.formats import MISSING, count, listing, number, percent
from harborco.reports.game_plot import SOLUTION_NAMES
from harborco.reports.tables.text import TableText

STRONG = 0.3
"""The size of correlation from which two parties count as aligned or opposed."""
_MOST_PAIRS = 8
_LONG_DEAL = 40
"""A deal with more characters is printed after its scores, so that they stay in sight."""
_TYPICAL = "This game has draws. Its counts and scores here are of the typical values in its file."
_COUNTS = {
    "passing": "Passing",
    "unanimous": "Unanimous",
    "passing_with_bonus": "Passing with bonus",
    "unanimous_with_bonus": "Unanimous with bonus",
}


def _say(text: str) -> None:
    print(printable(text))


def _print_table(caption: str, headers: Sequence[str], rows: Iterable[Sequence[Any]], *notes: str) -> None:
    from harborco.reports.terminal import print_table_text

    print_table_text(caption, TableText.of_rows(headers, list(rows)), list(filter(None, notes)))


def print_games(games: Mapping[str, Game], as_json: bool) -> None:
    rows = [
        {"game": name, "title": game.title, "parties": len(game.parties), "issues": len(game.issues), **_counts(game)}
        for name, game in games.items()
    ]
    if as_json:
        print(json.dumps(rows, indent=2))
    else:
        headers = ["Game", "Title", "Parties", "Issues", "Deals", *_COUNTS.values()]
        drawn = [name for name, game in games.items() if game.draws]
        note = f"The counts of {listing(drawn)} are of typical values, since each trial draws its own." if drawn else ""
        _print_table(count(len(rows), "game"), headers, (list(row.values()) for row in rows), note)


def _counts(game: Game) -> dict[str, int | None]:
    try:
        counts = asdict(DealSpace(game).counts)
    except TooManyDeals:
        counts = {}
    return {"deals": game.agenda.deal_count, **{key: counts.get(key) for key in _COUNTS}}


def print_saved(game: Game, path: Path, chosen: str | None = None) -> None:
    """Say where a game was saved and state its rules, since a sheet may have left those to the defaults."""
    proposer = game.parties[game.rules.proposer].name
    vetoes = listing([game.parties[key].name for key in game.public.vetoes if key != game.rules.proposer]) or "none"
    roles = f"{proposer}. Other vetoes" if game.rules.proposer_veto else f"{proposer}, with no veto. Vetoes"
    sizes = [count(len(game.parties), "party", "parties"), count(len(game.issues), "issue")]
    _say(f"Saved {path}: {listing([*sizes, count(game.agenda.deal_count, 'deal')])}.")
    _say(
        f"Proposer: {roles}: {vetoes}. "
        f"Quorum: {game.public.quorum}. Bonus: {show_score(game.rules.bonus)}. Protocol: {game.rules.protocol}."
    )
    if format_of(path, chosen) == "testbed" and (rules := beyond_testbed(game)):
        _say(f"The testbed's own code will not know this game's {listing(rules)}. Harborco will.")


def print_draw(game: Game, seed: int) -> None:
    """Tell a teacher which draw the role sheets have, and whether the class can reach a deal with it."""
    drawer, verdict = Drawer(game), ""
    with suppress(InputError):  # The game may have too many deals to find out.
        verdict = f" {'A' if drawer.has_a_deal(drawer.draw(seed, repeat=0)) else 'No'} deal is possible in it."
    _say(f"The sheets have the draw of seed {seed}.{verdict} For another draw, give another --seed.")


def print_check(check: GameCheck) -> None:
    fronts = [MISSING if size is None else size for size in (check.pareto, check.pareto_passing)]
    rows: list[list[Any]] = [
        ["All", check.deals, check.deals],
        ["Passing", check.passing, check.passing_with_bonus],
        ["Unanimous", check.unanimous, check.unanimous_with_bonus],
        ["Pareto-efficient", fronts[0], ""],
        ["Efficient and passing", "" if check.bonus else fronts[1], fronts[1]],
    ]
    columns = 3 if check.bonus else 2
    _print_table(
        check.title or "The game",
        ["Deals", "Count", f"With the bonus of {show_score(check.bonus)}"][:columns],
        (row[:columns] for row in rows),
        _TYPICAL if check.draws else "",
        f"The protocol is {check.protocol}. A deal needs {check.quorum} of {len(check.parties)} votes"
        f"{'' if check.proposer_veto else ', and the proposer holds no veto'}.",
        _chances(check),
        f"A front is sought among at most {MAX_FRONT:,} deals." if MISSING in fronts else "",
    )
    if check.draws:
        _print_draws(check.draws)
    _print_parties(check)
    _print_solutions(check)
    if check.front:
        _print_front(check, check.front)
    _print_pairs(check)
    for warning in check.warnings:
        secho(printable(f"{warning.place}: warning: {warning.message}"), fg="yellow")
    if not check.warnings:
        _say("No design faults found.")


def _chances(check: GameCheck) -> str:
    if check.chance_of_success is None or check.chance_of_unanimity is None:
        return "Parties choose whether to agree. The counts suppose that each accepts whatever meets its threshold."
    return (
        f"By chance, {percent(check.chance_of_success, 1)} of the deals that the proposer accepts pass, "
        f"and {percent(check.chance_of_unanimity, 1)} are unanimous."
    )


def _print_draws(draws: DrawSummary) -> None:
    told = {"nothing": "nothing", "range": "what can be drawn", "value": "what was drawn"}
    rows = ([each.what, each.values, told[each.told]] for each in draws.drawn)
    if draws.deal_possible is None:
        note = "Some draws have too many deals to find out how often one is possible."
    else:
        note = f"A deal is possible in {percent(draws.deal_possible, 1)} of {draws.sample:,} seeded draws."
    if draws.deal_possible != 1:
        note += f" A draw without one is {'played as it is' if draws.allow_no_deal else 'drawn again'}."
    _print_table("Drawn for each trial", ["What", "Values", "All are told"], rows, note)


def _print_parties(check: GameCheck) -> None:
    has_limits = any(party.limit for party in check.parties.values())
    rows = (
        [
            party.name,
            party.role,
            show_score(party.threshold),
            show_score(party.best),
            party.accepts,
            party.blocks,
            party.spoils,
            *([party.limit or MISSING] if has_limits else []),
        ]
        for party in check.parties.values()
    )
    note = "A party blocks a deal that would pass with its vote, and spoils one that would be unanimous with it."
    headers = ["Party", "Role", "Threshold", "Best", "Accepts", "Blocks", "Spoils", *(["Limit"] if has_limits else [])]
    _print_table("Parties", headers, rows, note)


def _print_solutions(check: GameCheck) -> None:
    found = {SOLUTION_NAMES[name]: solution for name, solution in check.solutions.items() if solution}
    if not found:
        return
    caption = "Solutions, with scores before any bonus"
    note = "" if check.solutions["nash"] else "No deal is unanimous, so there is no bargaining solution."
    if not _are_long(found.values()):
        rows = ([name, solution.deal, *_scores(solution)] for name, solution in found.items())
        _print_table(caption, ["Solution", "Deal", "Welfare", *check.parties], rows, note)
        return
    rows = ([name, *_scores(solution)] for name, solution in found.items())
    _print_table(caption, ["Solution", "Welfare", *check.parties], rows, note)
    for deal in dict.fromkeys(solution.deal for solution in found.values()):
        _say(f"{listing([name for name, solution in found.items() if solution.deal == deal])}:")
        for part in deal.split("; "):
            _say(f"  {part}")
        _say("")


def _print_front(check: GameCheck, front: Sequence[ScoredDeal]) -> None:
    caption = "Efficient deals that pass"
    if _are_long(front):
        _print_table(caption, ["Welfare", *check.parties, "Deal"], ([*_scores(each), each.deal] for each in front))
    else:
        _print_table(caption, ["Deal", "Welfare", *check.parties], ([each.deal, *_scores(each)] for each in front))


def _are_long(deals: Iterable[ScoredDeal]) -> bool:
    return any(len(each.deal) > _LONG_DEAL for each in deals)


def _scores(deal: ScoredDeal) -> list[str]:
    return list(map(show_score, (deal.welfare, *deal.scores.values())))


def _print_pairs(check: GameCheck) -> None:
    pairs = [
        (check.alignment[first][second] or 0, f"{check.parties[first].name} and {check.parties[second].name}")
        for first, second in combinations(check.parties, 2)
    ]
    strongest = sorted((pair for pair in pairs if abs(pair[0]) >= STRONG), key=lambda pair: -abs(pair[0]))
    rows = [
        [names, "aligned" if value > 0 else "opposed", number(value, 2, signed=True)]
        for value, names in sorted(strongest[:_MOST_PAIRS], reverse=True)
    ]
    if rows:
        _print_table("The strongest alignments, over all deals", ["Parties", "Interests", "Correlation"], rows)
    else:
        _say(f"No two parties are aligned or opposed: every correlation is within {STRONG} of 0.\n")


def print_tuning(tuning: Tuning, as_json: bool) -> None:
    before, after = ({key: getattr(counts, key) for key in _COUNTS} for counts in (tuning.before, tuning.after))
    if as_json:
        thresholds = {key: party.threshold for key, party in tuning.game.parties.items()}
        result = {"reached": tuning.reached, "proven": tuning.proven, "thresholds": thresholds}
        print(json.dumps({**after, **result, "changes": tuning.changes, "before": before}, indent=2))
        return
    note = f"{_TYPICAL} A drawn threshold is left alone." if tuning.game.draws else ""
    counts = ([name, before[key], after[key]] for key, name in _COUNTS.items())
    _print_table("Counts", ["Deals", "Before", "After"], counts, note)
    if tuning.changes:
        rows = ([tuning.game.parties[key].name, *map(show_score, change)] for key, change in tuning.changes.items())
        _print_table("Thresholds", ["Party", "Before", "After"], rows)
    stopped = "The search stopped before it had ruled out {}. To search for longer, raise --effort."
    conclusions = {
        (True, True): "The counts are reached, and no smaller change reaches them.",
        (True, False): f"The counts are reached. {stopped.format('a smaller change')}",
        (False, True): "No thresholds give the wanted counts. These are the nearest that exist.",
        (False, False): f"These are the nearest counts that were found. {stopped.format('nearer ones')}",
    }
    _say(conclusions[tuning.reached, tuning.proven])
