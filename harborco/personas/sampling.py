"""Random scores with a fixed total, and random profiles from published norms."""

import random
from collections.abc import Mapping
from functools import cache

from harborco.files.data import DATA
from harborco.files.document import Schema
from harborco.files.yaml import read_yaml
from harborco.personas.items import POINTS

_SCORES = range(1, POINTS + 1)


def draw_scores(count: int, total: int, rng: random.Random) -> list[int]:
    """Every list of `count` scores that adds up to `total` is equally likely, so no position is favoured."""
    ways, scores = _ways(count), []
    for left in range(count, 0, -1):
        ticket = rng.randrange(ways[left][total])
        for score in _SCORES:
            if (ticket := ticket - ways[left - 1].get(total - score, 0)) < 0:
                break
        scores.append(score)
        total -= score
    return scores


@cache
def _ways(count: int) -> list[dict[int, int]]:
    """`ways[n][total]` is the number of lists of n scores with that total."""
    ways = [{0: 1}]
    for size in range(1, count + 1):
        totals = range(size, size * POINTS + 1)
        ways.append({total: sum(ways[-1].get(total - score, 0) for score in _SCORES) for total in totals})
    return ways


class Norms(Schema):
    """A population's domain scores, on the scale on which they were published."""

    points: int
    domains: tuple[str, ...]
    means: tuple[float, ...]
    sds: tuple[float, ...]
    correlations: tuple[tuple[float, ...], ...]

    def draw(self, rng: random.Random, given: Mapping[str, float]) -> dict[str, float]:
        """A normal profile on our scale and clipped to it, of a person who has the `given` domain scores."""
        import numpy as np

        stretch = (POINTS - 1) / (self.points - 1)
        # With the given domains first, the Cholesky factor conditions the others on them.
        order = sorted(range(len(self.domains)), key=lambda index: self.domains[index] not in given)
        factor = np.linalg.cholesky(np.array(self.correlations)[np.ix_(order, order)]).tolist()
        shocks: list[float] = []
        profile = {}
        for index, weights in zip(order, factor, strict=True):
            domain, mean, sd = self.domains[index], 1 + stretch * (self.means[index] - 1), stretch * self.sds[index]
            expected = mean + sd * sum(weight * shock for weight, shock in zip(weights, shocks, strict=False))
            spread = sd * weights[len(shocks)]
            shocks.append((given[domain] - expected) / spread if domain in given else rng.normalvariate())
            profile[domain] = min(POINTS, max(1, expected + spread * shocks[-1]))
        return profile


@cache
def published_norms() -> Norms:
    return read_yaml(DATA / "personas/norms.yaml").parse(Norms)
