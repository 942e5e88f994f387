"""Draws random item scores that have a fixed total, and random personality profiles from published norms."""

import random
from collections.abc import Mapping
from functools import cache

from harborco.files.data import DATA
from harborco.files.document import Schema
from harborco.files.yaml import read_yaml
from harborco.personas.items import POINTS

_SCORES = range(1, POINTS + 1)


def draw_scores(count: int, total: int, rng: random.Random) -> list[int]:
    """Draw `count` scores that add up to `total`. Every such list is equally likely, so no position is favoured."""
    ways, scores = _ways(count), []
    for left in range(count, 0, -1):
        ticket = rng.randrange(ways[left][total])
        for score in _SCORES:
            ticket -= ways[left - 1].get(total - score, 0)
            if ticket < 0:
                break
        scores.append(score)
        total -= score
    return scores


@cache
def _ways(count: int) -> list[dict[int, int]]:
    """Return a table in which `ways[n][total]` is the number of lists of n scores that have that total."""
    ways = [{0: 1}]
    for size in range(1, count + 1):
        totals = range(size, size * POINTS + 1)
        ways.append({total: sum(ways[-1].get(total - score, 0) for score in _SCORES) for total in totals})
    return ways


class Norms(Schema):
    """The means, standard deviations and correlations of a population's domain scores, as they were published."""

    points: int
    """The number of points on the published scale."""
    domains: tuple[str, ...]
    means: tuple[float, ...]
    sds: tuple[float, ...]
    correlations: tuple[tuple[float, ...], ...]

    def draw(self, rng: random.Random, given: Mapping[str, float]) -> dict[str, float]:
        """Draw the domain scores of one person who has the `given` scores on some domains.

        The draw is from a normal distribution. Scores are on Harborco's scale, and are clipped to it.
        """
        import numpy as np

        stretch = (POINTS - 1) / (self.points - 1)
        # With the given domains first, the Cholesky factor conditions the others on them.
        order = sorted(range(len(self.domains)), key=lambda index: self.domains[index] not in given)
        factor = np.linalg.cholesky(np.array(self.correlations)[np.ix_(order, order)]).tolist()
        shocks: list[float] = []
        profile = {}
        for index, weights in zip(order, factor, strict=True):
            domain = self.domains[index]
            mean = 1 + stretch * (self.means[index] - 1)
            sd = stretch * self.sds[index]
            expected = mean + sd * sum(weight * shock for weight, shock in zip(weights, shocks, strict=False))
            spread = sd * weights[len(shocks)]
            shocks.append((given[domain] - expected) / spread if domain in given else rng.normalvariate())
            profile[domain] = min(POINTS, max(1, expected + spread * shocks[-1]))
        return profile


@cache
def published_norms() -> Norms:
    return read_yaml(DATA / "personas/norms.yaml").parse(Norms)
