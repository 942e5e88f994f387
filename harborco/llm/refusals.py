"""Telling a content filter from a faulty study. Each service has its own code for a filter, so codes cannot do it."""

import re
import time
from collections import Counter
from typing import Literal

_MOST_UNANSWERED = 3
"""So many calls may be refused before any with their parameters is answered. After that, no prompt is the cause."""


class Refusals:
    """What gives a filter away is that it spares later calls with the same parameters.

    Calls that were already in flight show nothing: they are answered even when an account has just run dry.
    """

    def __init__(self) -> None:
        self._first_seen: dict[tuple[str, str], float] = {}
        self._last_spared: dict[str, float] = {}
        self._unanswered: Counter[str] = Counter()

    def spared(self, parameters: str, started: float) -> None:
        """Note that a call which started at this time was answered."""
        self._last_spared[parameters] = max(started, self._last_spared.get(parameters, started))

    def judge(self, message: str, parameters: str) -> Literal["filter", "every call", "unclear"]:
        """What a refusal is due to."""
        reason = re.sub(r"\S*\d\S*", "", message)  # without the request's id, which differs each time
        first_seen = self._first_seen.setdefault((parameters, reason), time.monotonic())
        if parameters in self._last_spared:
            return "filter" if self._last_spared[parameters] > first_seen else "unclear"
        self._unanswered[parameters] += 1
        return "every call" if self._unanswered[parameters] >= _MOST_UNANSWERED else "unclear"
