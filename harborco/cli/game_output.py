"""Prints the results of the `harborco game` commands."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from itertools import combinations
from pathlib import Path
from typing import Any

from typer import secho

from harborco.authoring.check import GameCheck, ScoredDeal
from harborco.authoring.formats import beyond_testbed, format_of
from harborco.authoring.tune import Tuning
from harborco.files.text import printable
from harborco.games.game import Game
from harborco.games.scoring import show_score
from harborco.games.space import MAX_FRONT, DealSpace, TooManyDeals
from harborco.reports.formats import MISSING, count, listing, number, percent
from harborco.reports.game_plot import SOLUTION_NAMES
from harborco.reports.tables.text import TableText

STRONG = 0.3
"""The size of correlation from which two parties count as aligned or opposed."""
_MOST_PAIRS = 8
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
        _print_table(count(len(rows), "game"), headers, (list(row.values()) for row in rows))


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


def print_check(check: GameCheck) -> None:
    fronts = [MISSING if size is None else size for size in (check.pareto, check.pareto_passing)]
    _print_table(
        check.title or "The game",
        ["Deals", "Count", f"With the bonus of {show_score(check.bonus)}"],
        [
            ["All", check.deals, check.deals],
            ["Passing", check.passing, check.passing_with_bonus],
            ["Unanimous", check.unanimous, check.unanimous_with_bonus],
            ["Pareto-efficient", fronts[0], ""],
            ["Efficient and passing", "", fronts[1]],
        ],
        f"The protocol is {check.protocol}. A deal needs {check.quorum} of {len(check.parties)} votes"
        f"{'' if check.proposer_veto else ', and the proposer holds no veto'}.",
        _chances(check),
        f"A front is sought among at most {MAX_FRONT:,} deals." if MISSING in fronts else "",
    )
    _print_parties(check)
    _print_solutions(check)
    if check.front:
        _print_table("Efficient deals that pass", ["Deal", "Welfare", *check.parties], map(_deal_cells, check.front))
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


def _print_parties(check: GameCheck) -> None:
    rows = (
        [
            party.name,
            party.role,
            show_score(party.threshold),
            show_score(party.best),
            party.accepts,
            party.blocks,
            party.spoils,
        ]
        for party in check.parties.values()
    )
    note = "A party blocks a deal that would pass with its vote, and spoils one that would be unanimous with it."
    _print_table("Parties", ["Party", "Role", "Threshold", "Best", "Accepts", "Blocks", "Spoils"], rows, note)


def _print_solutions(check: GameCheck) -> None:
    found = {SOLUTION_NAMES[name]: solution for name, solution in check.solutions.items() if solution}
    if not found:
        return
    rows = ([name, *_deal_cells(solution)] for name, solution in found.items())
    note = "" if check.solutions["nash"] else "No deal is unanimous, so there is no bargaining solution."
    _print_table("Solutions, with scores before any bonus", ["Solution", "Deal", "Welfare", *check.parties], rows, note)


def _deal_cells(solution: ScoredDeal) -> list[str]:
    return [solution.deal, *map(show_score, (solution.welfare, *solution.scores.values()))]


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
    _print_table(
        "Counts", ["Deals", "Before", "After"], ([name, before[key], after[key]] for key, name in _COUNTS.items())
    )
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
