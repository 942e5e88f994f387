"""Checks a game's draws against its parties and issues, and words what every party is told about them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from harborco.errors import InputError, unknown
from harborco.files.document import Location
from harborco.games.amounts import count_steps
from harborco.games.draws import Draw, Target
from harborco.games.scoring import show_score
from harborco.games.valuations import refuse_too_many_scores, weight_of

if TYPE_CHECKING:
    from harborco.games.game import Game


def draw_problems(game: Game) -> Iterator[tuple[Location, str]]:
    """Yield a fault for each draw that refers to nothing, or that could give an invalid game."""
    paths: dict[Target, str] = {}
    is_sound = bool(game.draws)
    for path, draw in game.draws.items():
        try:
            if (first := paths.setdefault(Target.at(path), path)) != path:
                raise InputError(f'"{first}" and "{path}" draw the same value. Remove one.')
            _check(Target.at(path), draw, game)
        except InputError as error:
            yield ("draws", path), str(error)
            is_sound = False
    if is_sound:
        yield from _joint_problems(game, paths)


def _joint_problems(game: Game, paths: Mapping[Target, str]) -> Iterator[tuple[Location, str]]:
    """Yield the faults of draws that are sound one by one, but not together."""
    draws = {target: game.draws[path] for target, path in paths.items()}
    splits = {key: issue.split for key, issue in game.issues.items() if issue.split}
    for target, draw in draws.items():
        if target.kind == "total":
            splits[target.issue] = splits[target.issue].model_copy(update={"total": draw.extremes[1]})
    for target, draw in draws.items():
        if target.kind != "value":
            continue
        shuffle = draws.get(Target("priorities", target.party))
        moved_to = shuffle.shuffle if shuffle and target.issue in shuffle.shuffle else ()
        if max(map(abs, draw.extremes)) * max(splits[key].total for key in (target.issue, *moved_to)) > 1e9:
            yield ("draws", paths[target]), "this value times the total can pass 1,000,000,000, the limit of a score"
        if shuffle and moved_to and {draw.told, shuffle.told} != {"nothing"}:
            cause = "this value is shuffled too, so what is told of one draw would be wrong or give away the other"
            yield ("draws", paths[target]), f"{cause}. Tell nothing of either, or leave the issue out of the shuffle."
    parties = len(game.parties)
    try:
        options = sum(issue.range.count for issue in game.issues.values() if issue.range)
        refuse_too_many_scores(options + sum(split.count(parties) for split in splits.values()), parties)
    except InputError as error:
        yield ("draws",), f"with the largest totals, {error}"


def _check(target: Target, draw: Draw, game: Game) -> None:
    if target.party and target.party not in game.parties:
        raise unknown("party", target.party, game.parties)
    for issue in filter(None, (target.issue, *draw.shuffle)):
        if issue not in game.issues:
            raise unknown("issue", issue, game.issues)
    if (target.kind == "priorities") != bool(draw.shuffle):
        raise InputError("a party's `scores` as a whole are drawn by a `shuffle`, and nothing else is")
    if target.issue and not game.issues[target.issue].split:
        raise InputError(f"issue {target.issue} is not a split, so it has no {target.kind} to draw")
    if target.kind == "priorities":
        _check_shuffle(target.party, draw.shuffle, game)
    elif target.kind == "total":
        _check_total(target.issue, draw, game)
    elif max(map(abs, draw.extremes)) > 1e9:
        raise InputError("a score or threshold can be at most 1,000,000,000")


def _check_shuffle(party: str, issues: tuple[str, ...], game: Game) -> None:
    splits = [issue for issue in issues if game.issues[issue].split]
    if splits and len(splits) < len(issues):
        raise InputError("shuffle either splits or other issues, since their weights are not on one scale")
    for issue in () if splits else issues:
        if not _weight(party, issue, game):
            raise InputError(f"issue {issue} scores the same for every option, so it cannot be given another weight")


def _check_total(issue: str, draw: Draw, game: Game) -> None:
    split = game.issues[issue].split
    assert split is not None
    if game.rules.opening:
        raise InputError("the game's opening deal would not fit every total. Remove `rules.opening`.")
    lowest, highest = draw.extremes
    if lowest <= 0:
        raise InputError("a total must be above 0")
    for total in draw.one_of or (lowest, highest, min(highest, lowest + draw.step)):
        count_steps(0, total, split.step)
    split.model_copy(update={"total": highest}).count(len(game.parties))


def _weight(party: str, issue: str, game: Game) -> float:
    own = game.parties[party]
    return weight_of(own.written.get("scores", {}).get(issue), own.scores[issue])


def told(game: Game) -> Iterator[str]:
    """Yield a sentence for each draw that the parties are told about. A split's total is in plain sight anyway."""
    for path, draw in game.draws.items():
        target = Target.at(path)
        if draw.told == "nothing" or target.kind == "total":
            continue
        name = game.parties[target.party].name
        if target.kind == "priorities":
            yield _told_of_priorities(target.party, draw, game)
        elif target.kind == "value":
            value = _weight(target.party, target.issue, game)
            yield f"The score of {name} for each unit of {game.issues[target.issue].name} {_outcome(draw, value)}."
        else:
            yield _told_of_threshold(target.party, draw, game)


def _outcome(draw: Draw, value: float) -> str:
    if draw.told == "value":
        return f"is {show_score(value)}"
    if draw.one_of:
        return f"was drawn at random from these values: {', '.join(map(show_score, draw.one_of))}"
    return "was drawn at random between {} and {}".format(*map(show_score, draw.extremes))


def _told_of_threshold(party: str, draw: Draw, game: Game) -> str:
    """In a game of one range, a threshold is given as the amount at which it is just met, such as a price."""
    own = game.parties[party]
    thresholds = [own.threshold] if draw.told == "value" else draw.extremes
    limits = [own.limit(game.issues, threshold) for threshold in thresholds]
    if None in limits or (draw.one_of and draw.told == "range"):
        return f"The threshold of {own.name} {_outcome(draw, own.threshold)}."
    [issue] = game.issues.values()
    amounts = " and ".join(issue.options[option] for option in sorted(option or 0 for option in limits))
    outcome = "is" if draw.told == "value" else "was drawn at random between"
    return f"The limit of {own.name} for {issue.name}, beyond which it is better off with no deal, {outcome} {amounts}."


def _told_of_priorities(party: str, draw: Draw, game: Game) -> str:
    names = [game.issues[issue].name for issue in draw.shuffle]
    weights = [_weight(party, issue, game) for issue in draw.shuffle]
    what = "for each unit" if game.issues[draw.shuffle[0]].split else "at stake"
    if draw.told == "value":
        pairs = ", ".join(f"{name} {show_score(weight)}" for name, weight in zip(names, weights, strict=True))
        return f"The points of {game.parties[party].name} {what} are: {pairs}."
    values = ", ".join(map(show_score, sorted(weights, reverse=True)))
    return f"For {', '.join(names)}, the points of {game.parties[party].name} {what} are {values}, in a random order."
