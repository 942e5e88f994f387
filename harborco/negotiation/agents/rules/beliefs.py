"""What the public proposals say about the other parties' scores and thresholds.

A speaker is taken to pick each option in proportion to how much it was proposed lately, times e to its own score for
it, and to hold back most deals that it would reject. So repeating the table says little, and departing from it says
much. The first part factorises: each issue gets its own posterior, however many issues there are. Whole score sheets
are drawn from those, given thresholds, and weighted by the second part. Last, a trial vote shifts the odds of the very
deals that it was about.

Where parties vote, accept and reject, each such answer also weights the sheets, and all but settles its own deal.

Sheets have no unit: a threshold is placed by the mean and spread of its own sheet. All draws are fixed, so beliefs
are a function of the view alone.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from harborco.negotiation.agents.rules.answers import responses
from harborco.negotiation.agents.rules.priors import HYPOTHESES, Floats, Indices, issue_prior
from harborco.negotiation.agents.rules.trial_vote import stances
from harborco.negotiation.view import View

DRAWN, KEPT = 1024, 256
"""How many possible score sheets are drawn for each party, and how many are kept after they are weighted."""
RESOLUTION = 10_000
"""A kept sheet is scaled so that its best deal scores this. Sums of 16-bit integers are quick and exact."""
MAX_PROPOSALS = 600
"""Only this many of the latest proposals are used, to bound a move's time. Six parties make 600 in 100 rounds."""
_LOGISTIC_VARIANCE = 2.9
"""The variance of the normal curve that is closest to the logistic curve."""


@dataclass(frozen=True)
class Assumptions:
    """How speakers are taken to behave. docs/negotiators.md says how the values were chosen."""

    pull: float = 1.0
    """The mean log odds by which a speaker favours its best option of an issue over its worst."""
    novelty: float = 0.1
    """The share of a speaker's attention that goes to all options alike, and not to those proposed lately."""
    memory: float = 0.6
    """How much a proposal still counts after the next one."""
    slip: float = 0.3
    """The odds of proposing a deal that one would reject, against one that one would accept."""
    demand: float = -0.4
    """The mean threshold, in standard deviations above the score of a random deal."""
    spread: float = 0.5
    """The standard deviation of thresholds, in the same unit."""
    blur: float = 0.15
    """How far a speaker misjudges its own score, in the same unit."""
    stance: float = 3.0
    """The factor on a party's odds of accepting a deal that it backed, and the divisor for one that it opposed."""
    answer: float = 30.0
    """The same factor for a deal that a party formally accepted or rejected."""
    insincerity: float = 0.1
    """The chance that a party's formal answer goes against its threshold, by mistake or to hold out for more."""


class Beliefs:
    def __init__(self, view: View, assumed: Assumptions) -> None:
        self.others = [party for party in view.game.parties if party != view.party]
        evidence = _Evidence(view, self.others)
        self._stances = {
            deal: [assumed.stance ** {True: 1, False: -1, None: 0}[backed.get(party)] for party in self.others]
            for deal, backed in stances(view).items()
        }
        answers = responses(view)[-MAX_PROPOSALS:]
        for party, deal, accepted in answers:
            odds = self._stances.setdefault(deal, [1.0] * len(self.others))
            odds[self.others.index(party)] = assumed.answer if accepted else 1 / assumed.answer
        self._is_present = np.array([party not in view.departed for party in self.others])
        shuffles, deviates = _fixed_draws(len(view.game.issues))
        issues = [_Issue(evidence, number, assumed, shuffle) for number, shuffle in enumerate(shuffles)]
        mean, variance, best = sum(issue.prior.summary.take(issue.picks, axis=1) for issue in issues)  # type: ignore[misc]
        deviation = np.sqrt(variance) + 1e-3  # a party may care about nothing
        thresholds = mean + deviation * (assumed.demand + assumed.spread * deviates)
        fit = _fit_of_thresholds(issues, thresholds[evidence.speakers], deviation[evidence.speakers], assumed)
        weights = evidence.by_party(fit)
        for party, deal, accepted in answers:
            row = self.others.index(party)
            score = sum(
                issue.prior.scores[option, issue.picks[row]] for issue, option in zip(issues, deal, strict=True)
            )
            weights[row] += _fit_of_answer((score - thresholds[row]) / deviation[row], accepted, assumed)
        kept = np.arange(len(self.others))[:, None], _resample(weights, KEPT)
        scale = RESOLUTION / np.maximum(best[kept], 1e-9)
        self._scores = [(each.prior.scores.take(each.picks[kept], axis=1) * scale).astype(np.int16) for each in issues]
        # Rounding loses under a point an issue, and every party must be able to accept its own best deal.
        self._needs = np.clip(thresholds[kept] * scale, 0, RESOLUTION - len(issues)).astype(np.int16)

    def acceptance(self, deals: Indices) -> Floats:
        """Return the chance that each other party (row) accepts each deal (column). It is 0 only after a walk-away."""
        totals = self._scores[0].take(deals[:, 0], axis=0)
        for scores, options in zip(self._scores[1:], deals.T[1:], strict=True):
            totals += scores.take(options, axis=0)
        accepting = np.bitwise_count(np.packbits(totals >= self._needs, axis=2).view(np.uint64)).sum(axis=2).T
        odds: Floats = (accepting + 0.5) / (KEPT - accepting + 0.5)
        for column, deal in enumerate(map(tuple, deals.tolist())):
            if deal in self._stances:
                odds[:, column] *= self._stances[deal]
        odds[~self._is_present] = 0
        return odds / (1 + odds)


class _Evidence:
    """The public proposals as arrays. The party's own and a mediator's are included, as the others reacted."""

    def __init__(self, view: View, others: list[str]) -> None:
        self.sizes = view.game.agenda.sizes
        proposals = [turn for turn in view.turns if turn.deal is not None][-MAX_PROPOSALS:]
        self.deals = np.array([turn.deal for turn in proposals], dtype=np.intp).reshape(-1, len(self.sizes))
        self.theirs = np.flatnonzero([turn.speaker in others for turn in proposals])
        self.speakers = np.array([others.index(proposals[turn].speaker) for turn in self.theirs], dtype=np.intp)
        self._spoke = (np.arange(len(others))[:, None] == self.speakers).astype(float)

    def by_party(self, by_proposal: Floats) -> Floats:
        sums: Floats = self._spoke @ by_proposal
        return sums


class _Issue:
    """The posterior of one issue. `picks` names a hypothesis of the prior for each party (row) and sheet (column)."""

    def __init__(self, evidence: _Evidence, issue: int, assumed: Assumptions, shuffle: Indices) -> None:
        size, options = evidence.sizes[issue], evidence.deals[:, issue]
        self.prior = issue_prior(size, assumed.pull)
        chosen = self.prior.scores[options[evidence.theirs]]
        total, first, second = _attention(size, options, assumed)[evidence.theirs] @ self.prior.odds_moments
        self.picks = _resample(evidence.by_party(chosen - np.log(total)), DRAWN)[:, shuffle]
        expected = first / total
        moments = np.array([chosen, expected, second / total - expected**2], dtype=np.float32)
        self._moments = moments.reshape(3, len(chosen) * HYPOTHESES)
        self._speakers = evidence.speakers

    def moments(self) -> NDArray[np.float32]:
        """Return, by proposal and sheet, the speaker's score for its option, and its choices' mean and variance."""
        rows = HYPOTHESES * np.arange(len(self._speakers))[:, None]
        return self._moments.take(rows + self.picks[self._speakers], axis=1)


def _fit_of_thresholds(issues: list[_Issue], thresholds: Floats, deviation: Floats, assumed: Assumptions) -> Floats:
    """Return, by proposal and sheet, the log likelihood ratio that the speaker holds back deals it would reject.

    It compares the deal with those that the speaker might have proposed instead. Otherwise a deal that everyone merely
    repeats would count, again and again, as proof that they accept it.
    """

    def willingness(margin: NDArray[np.float32]) -> Any:
        return assumed.slip + (1 - assumed.slip) * (1 + np.tanh(margin / 2)) / 2

    score, mean, variance = sum(issue.moments() for issue in issues)  # type: ignore[misc]
    needs, blur = thresholds.astype(np.float32), (assumed.blur * deviation).astype(np.float32)
    usual = willingness((mean - needs) / np.sqrt(blur**2 + variance / _LOGISTIC_VARIANCE))
    fit: Floats = np.log(willingness((score - needs) / blur) / usual)
    return fit


def _fit_of_answer(margin: Floats, accepted: bool, assumed: Assumptions) -> Floats:
    """Return, for each sheet, the log likelihood of a party's answer to a deal that is `margin` above its threshold."""
    sincere = (1 + np.tanh(margin / assumed.blur / 2)) / 2
    accepts = assumed.insincerity + (1 - 2 * assumed.insincerity) * sincere
    fit: Floats = np.log(accepts if accepted else 1 - accepts)
    return fit


def _attention(size: int, options: Indices, assumed: Assumptions) -> Floats:
    """Return, for each proposal (row), the odds that a speaker without preferences would pick each option."""
    lately = _fading(assumed.memory)[: len(options), : len(options)] @ (options[:, None] == np.arange(size))
    attention: Floats = assumed.novelty / size + (1 - assumed.novelty) * lately
    return attention


@lru_cache(maxsize=1)
def _fading(memory: float) -> Floats:
    """Return how much each proposal (column) still counts when a later one (row) is made."""
    turns = np.arange(MAX_PROPOSALS)
    weights: Floats = np.tril(((1 - memory) * memory**turns)[turns[:, None] - turns - 1], -1)
    return weights


def _resample(log_weights: Floats, count: int) -> Indices:
    """Draw `count` columns for each row, each as often as its weight asks. This is systematic resampling."""
    running = np.exp(log_weights - log_weights.max(axis=1, keepdims=True)).cumsum(axis=1)
    copies = np.rint(running / running[:, -1:] * count).astype(np.intp)
    copies[:, 1:] -= copies[:, :-1].copy()
    columns: Indices = np.arange(copies.size).repeat(copies.ravel()).reshape(-1, count) % copies.shape[1]
    return columns


@lru_cache(maxsize=64)
def _fixed_draws(issues: int) -> tuple[list[Indices], Floats]:
    """Return a shuffle for each issue, which makes the issues independent, and a normal deviate for each sheet."""
    rng = np.random.RandomState(0)
    return [rng.permutation(DRAWN) for _ in range(issues)], rng.standard_normal(DRAWN)
