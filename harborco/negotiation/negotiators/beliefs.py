"""What the public proposals say about the other parties' scores and thresholds.

A speaker is taken to pick each option in proportion to how much it was proposed lately, times e to its own score for
it. So repeating the table says little, and departing from it says much. That likelihood factorises, and each issue
gets its own posterior however many issues there are. Whole score sheets are drawn from those, given thresholds, and
weighted by whether the speaker would accept its own proposals.

Sheets have no unit: a threshold is placed by the mean and spread of its own sheet. All draws are fixed, so beliefs
are a function of the view alone.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from harborco.negotiation.view import View

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

HYPOTHESES = 512
"""For each issue."""
DRAWN, KEPT = 1024, 256
"""Score sheets for each party, before and after weighting."""
RESOLUTION = 10_000
"""Whole points in a kept sheet's best deal. Sums of 16-bit integers are quick, and exact."""
INDIFFERENT, UNORDERED, INNER_PEAK = 0.1, 0.2, 0.3
"""The prior chances that a party ignores an issue, ranks its options in no order, or may favour a middle one."""


@dataclass(frozen=True)
class Assumptions:
    """How speakers are taken to behave. docs/negotiators.md says how the values were chosen."""

    pull: float = 2.0
    """The mean log odds by which a speaker favours its best option of an issue over its worst."""
    novelty: float = 0.3
    """The share of a speaker's attention that goes to all options alike, and not to those proposed lately."""
    memory: float = 0.7
    """How much a proposal still counts after the next one."""
    slip: float = 0.1
    """The odds of proposing a deal that one would reject, against one that one would accept."""
    demand: float = 0.0
    """The mean threshold, in standard deviations above the score of a random deal."""
    spread: float = 0.6
    """The standard deviation of thresholds, in the same unit."""


class Beliefs:
    def __init__(self, view: View, assumptions: Assumptions) -> None:
        self.others = [party for party in view.game.parties if party != view.party]
        self._assumed, sizes = assumptions, view.game.agenda.sizes
        proposals = [turn for turn in view.turns if turn.deal is not None]
        deals = np.array([turn.deal for turn in proposals], dtype=np.intp).reshape(-1, len(sizes))
        spoke = np.array([[turn.speaker == party for turn in proposals] for party in self.others], dtype=float)
        chances, deviates = _fixed_draws(len(sizes))
        drawn = [
            self._draw_issue(size, options, spoke, chance)
            for size, options, chance in zip(sizes, deals.T, chances, strict=True)
        ]
        thresholds = self._thresholds(drawn, deviates)
        kept = self._weigh(drawn, thresholds, deals, spoke)
        rows = np.arange(len(self.others))[:, None]
        scale = RESOLUTION / np.maximum(sum(prior.best[picks[rows, kept]] for prior, picks in drawn), 1e-9)
        self._scores = [(prior.scores[:, picks[rows, kept]] * scale).astype(np.int16) for prior, picks in drawn]
        self._needs = np.clip(thresholds[rows, kept] * scale, 0, RESOLUTION - len(sizes)).astype(np.int16)

    def acceptance(self, deals: Indices) -> Floats:
        """The chance that each other party (row) accepts each deal (column). It is never quite 0 or 1."""
        totals = self._scores[0][deals[:, 0]]
        for scores, options in zip(self._scores[1:], deals.T[1:], strict=True):
            totals += scores[options]
        accepting: Floats = np.bitwise_count(np.packbits(totals >= self._needs, axis=2).view(np.uint64)).sum(axis=2).T
        return (accepting + 0.5) / (KEPT + 1)

    def _draw_issue(self, size: int, options: Indices, spoke: Floats, chance: Floats) -> tuple["_Prior", Indices]:
        """For each party, hypotheses about one issue, drawn from its posterior."""
        prior = _prior(size, self._assumed.pull)
        attention = _attention(size, options, self._assumed)
        log_likelihood = spoke @ (prior.scores[options] - np.log(attention @ prior.odds))
        return prior, _resample(log_likelihood, DRAWN)[:, chance]

    def _thresholds(self, drawn: list[tuple["_Prior", Indices]], deviates: Floats) -> Floats:
        mean = sum(prior.mean[picks] for prior, picks in drawn)
        variance = sum(prior.variance[picks] for prior, picks in drawn)
        thresholds: Floats = mean + np.sqrt(variance) * (self._assumed.demand + self._assumed.spread * deviates)
        return thresholds

    def _weigh(
        self, drawn: list[tuple["_Prior", Indices]], thresholds: Floats, deals: Indices, spoke: Floats
    ) -> Indices:
        """For each party, the sheets that are kept: mostly those under which it accepts what it proposed."""
        slips = np.zeros_like(thresholds)
        for party, turns in enumerate(spoke):
            own = np.unique(deals[turns > 0], axis=0)
            totals = sum(
                prior.scores[options].take(picks[party], axis=1)
                for (prior, picks), options in zip(drawn, own.T, strict=True)
            )
            slips[party] = np.sum(totals < thresholds[party], axis=0)
        return _resample(slips * np.log(self._assumed.slip), KEPT)


class _Prior:
    """Hypotheses about one party's scores for the options of one issue, a column each."""

    def __init__(self, size: int, pull: float) -> None:
        rng = np.random.RandomState(size)  # the one numpy generator whose stream never changes
        half = np.array([_shape(size, rng) for _ in range(HYPOTHESES // 2)])
        weights = rng.gamma(2, pull / 2, (len(half), 1)) * (rng.random_sample((len(half), 1)) >= INDIFFERENT)
        # Mirrored, so that neither end of an issue is favoured by the luck of the draw.
        self.scores: Floats = np.hstack([(half * weights).T, (half * weights).T[::-1]])
        self.odds = np.exp(self.scores)
        self.best, self.mean, self.variance = self.scores.max(axis=0), self.scores.mean(axis=0), self.scores.var(axis=0)


_prior = lru_cache(maxsize=64)(_Prior)


def _shape(size: int, rng: np.random.RandomState) -> Floats:
    """Scores from 0 to 1, which mostly fall in uneven steps on both sides of a favourite option."""
    peak = rng.randint(size) if rng.random_sample() < INNER_PEAK else 0
    positions = np.cumsum(rng.gamma(3, size=size))
    losses = np.abs(positions - positions[peak])
    shape: Floats = 1 - losses / losses.max()
    return rng.permutation(shape) if rng.random_sample() < UNORDERED else shape


def _attention(size: int, options: Indices, assumed: Assumptions) -> Floats:
    """Before each proposal (row), how likely a speaker without preferences would be to pick each option."""
    lately = np.zeros((len(options), size))
    for turn, option in enumerate(options[:-1].tolist(), start=1):
        lately[turn] = lately[turn - 1] * assumed.memory
        lately[turn, option] += 1 - assumed.memory
    return assumed.novelty / size + (1 - assumed.novelty) * lately


def _resample(log_weights: Floats, count: int) -> Indices:
    """For each row, `count` of its columns, each as often as its weight asks (systematic resampling)."""
    running = np.exp(log_weights - log_weights.max(axis=1, keepdims=True)).cumsum(axis=1)
    copies = np.diff(np.rint(running / running[:, -1:] * count).astype(np.intp), prepend=0)
    return np.tile(np.arange(running.shape[1]), len(running)).repeat(copies.ravel()).reshape(-1, count)


@lru_cache(maxsize=64)
def _fixed_draws(issues: int) -> tuple[list[Indices], Floats]:
    """A shuffle for each issue, which makes the issues independent, and a normal deviate for each sheet."""
    rng = np.random.RandomState(0)
    return [rng.permutation(DRAWN) for _ in range(issues)], rng.standard_normal(DRAWN)
