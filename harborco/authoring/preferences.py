"""Describes a party's preferences to a model that writes its story, without giving any score."""

from itertools import groupby

import numpy as np

from harborco.games.draws import Target
from harborco.games.game import Game

_VARIES = "its weight changes from one play to the next"


def choices(game: Game, key: str) -> dict[str, dict[str, float]]:
    """Return, by issue, the choices that a story can speak of, each with the party's score.

    They are an issue's codes, a range's ends and the amounts at which its scores turn, or all and none of a split.
    """
    party, found = game.parties[key], {}
    for (letter, issue), codes in zip(game.issues.items(), game.agenda.codes, strict=True):
        scores = party.scores[letter]
        if issue.split:
            found[letter] = {"all of it": party.written["scores"][letter] * issue.split.total, "none of it": 0}
        elif issue.range:
            turns = np.flatnonzero(np.diff(np.sign(np.diff(scores)))) + 1
            found[letter] = {issue.options[option]: scores[option] for option in (0, *turns, -1)}
        else:
            found[letter] = dict(zip(codes, scores, strict=True))
    return found


def preferences(game: Game, key: str) -> list[dict[str, str]]:
    """Return each issue's rough weight for a party, and its order of the choices."""
    scores, issues = choices(game, key), []
    spans = {issue: max(own.values()) - min(own.values()) for issue, own in scores.items()}
    widest, drawn = max(spans.values()), drawn_weights(game, key)
    for issue, own in scores.items():
        ranked = groupby(sorted(own, key=own.__getitem__, reverse=True), key=own.__getitem__)
        ranking = " > ".join(" = ".join(tied) for _, tied in ranked)
        levels = [(0, "does not care"), (0.35 * widest, "minor"), (0.99 * widest, "important"), (widest, "weighs most")]
        weight = _VARIES if issue in drawn else next(word for most, word in levels if spans[issue] <= most)
        issues.append({"id": issue, "weight": weight, "ranking": ranking})
    return issues


def drawn_weights(game: Game, key: str) -> set[str]:
    """Return the issues whose weight for a party depends on a draw."""
    targets = {path: Target.at(path) for path in game.draws}
    own = (path for path, target in targets.items() if target.party == key or target.kind == "total")
    return {issue for path in own for issue in (targets[path].issue, *game.draws[path].shuffle) if issue}


def motive_weights(game: Game, key: str) -> dict[str, dict[str, str]]:
    """Return, for each issue with motives by weight, a name for each weight that gives away only its rank."""
    by_issue = game.parties[key].written.get("motives", {})
    return {
        issue: {f"level {rank}": weight for rank, weight in enumerate(sorted(texts, key=float), start=1)}
        for issue, texts in by_issue.items()
        if texts
    }
