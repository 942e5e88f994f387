"""Makes the game of one trial from a game with draws."""

import random
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import islice
from typing import Any

from harborco.errors import InputError
from harborco.games.draws import Drawn, Target
from harborco.games.game import Game
from harborco.games.space import MAX_DEALS, DealSpace
from harborco.games.valuations import weight_of

MOST_ATTEMPTS = 1000
_Values = tuple[tuple[str, Drawn], ...]


class Drawer:
    """Draws the values of one game, and remembers the latest games that it has made from them."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.targets = {path: Target.at(path) for path in game.draws}
        self._with = lru_cache(maxsize=4096)(self._build)
        self._with_scores = lru_cache(maxsize=1024)(self._build_scores)
        self._has_a_deal = lru_cache(maxsize=4096)(self._search)

    def draw(self, seed: int, repeat: int) -> dict[str, Drawn]:
        """Return each draw's value, by its path. They depend on the seed and the repeat alone.

        Unless the game has `allow_no_deal`, all are drawn again until some deal would pass.
        """
        for values in islice(self.attempts(seed, repeat), MOST_ATTEMPTS):
            if self.game.allow_no_deal or self.has_a_deal(values):
                return values
        raise InputError(
            f"no deal could pass in any of {MOST_ATTEMPTS:,} draws of this game. Change its draws, or set "
            "`allow_no_deal: true` in it."
        )

    def attempts(self, seed: int, repeat: int) -> Iterator[dict[str, Drawn]]:
        """Yield values without end, whether or not a deal can pass with them."""
        # Each path has a generator of its own, so that adding a draw leaves the others as they were.
        generators = {path: random.Random(f"draw/{seed}/{repeat}/{path}") for path in self.game.draws}
        while True:
            yield {path: draw.sample(generators[path]) for path, draw in self.game.draws.items()}

    def has_a_deal(self, values: Mapping[str, Any]) -> bool:
        """Return whether some deal would pass with these values."""
        return self._has_a_deal(_hashable(values))

    def game_with(self, values: Mapping[str, Any]) -> Game:
        """Return the game with these values, as `draw` gave them or as a run stored them."""
        return self._with(_hashable(values))

    def game_without_thresholds(self, values: Mapping[str, Any]) -> Game:
        """Return the game with all of these values but its thresholds, which many trials can then share."""
        return self._with_scores(self.without_thresholds(values))

    def without_thresholds(self, values: Mapping[str, Any]) -> _Values:
        return tuple(each for each in _hashable(values) if self.targets[each[0]].kind != "threshold")

    def thresholds(self, values: Mapping[str, Any]) -> dict[str, float]:
        """Return the drawn thresholds, by party."""
        return {
            target.party: value for path, value in values.items() if (target := self.targets[path]).kind == "threshold"
        }

    def _build(self, values: _Values) -> Game:
        return self.game_without_thresholds(dict(values)).with_thresholds(self.thresholds(dict(values)))

    def _build_scores(self, values: _Values) -> Game:
        if not values:
            return self.game
        data = self.game.model_dump()
        # A shuffle comes last, since it moves values that may have been drawn too.
        for path, value in sorted(values, key=lambda each: isinstance(each[1], tuple)):
            _, party, issue = target = self.targets[path]
            if isinstance(value, tuple):
                self._shuffle(data["parties"][party]["scores"], party, self.game.draws[path].shuffle, value)
            elif target.kind == "total":
                data["issues"][issue]["split"]["total"] = value
            else:
                data["parties"][party]["scores"][issue] = value
        return Game.model_validate(data)

    def _shuffle(self, scores: dict[str, Any], party: str, issues: tuple[str, ...], sources: tuple[str, ...]) -> None:
        """Give each issue the weight of its source. Its scores keep their proportions."""
        weights = {issue: weight_of(scores[issue], self.game.parties[party].scores[issue]) for issue in issues}
        for issue, source in zip(issues, sources, strict=True):
            if self.game.issues[issue].split:
                scores[issue] = weights[source]
                continue
            factor = weights[source] / weights[issue]
            if isinstance(scores[issue], dict):
                scores[issue] = {amount: round(score * factor, 6) for amount, score in scores[issue].items()}
            else:
                scores[issue] = [round(score * factor, 6) for score in scores[issue]]

    def _search(self, values: _Values) -> bool:
        game = self._with(values)
        if game.agenda.deal_count > MAX_DEALS:
            raise InputError(
                f"this game has over {MAX_DEALS:,} deals, too many to check that one passes in each draw. "
                "Set `allow_no_deal: true` in it."
            )
        return DealSpace(game).has_a_deal()


def _hashable(values: Mapping[str, Any]) -> _Values:
    return tuple((path, tuple(value) if isinstance(value, list) else value) for path, value in values.items())
