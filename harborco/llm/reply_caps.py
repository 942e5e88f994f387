"""Chooses the cap on the tokens of each reply, and says when so many replies are cut off that the run should stop."""

import re
from collections import Counter
from dataclasses import replace

from harborco.llm.diagnosis import CallError, Cause
from harborco.llm.messages import HOSTED_CAP, SMALL_CAP, Reply, Request

_FEWEST_CUT_OFF = 10
"""The run never stops for fewer cut-off replies than this, since those may be chance."""


class ReplyCaps:
    """Chooses the caps for one model.

    A cap that the study gave is never lowered. Our own default may be, and so may the raised cap of a re-ask.
    """

    def __init__(self, is_hosted: bool, most_cut_off: float) -> None:
        self._is_hosted, self._most_cut_off = is_hosted, most_cut_off
        self._ceiling: int | None = None
        """The highest cap that the model is thought to take, once it has refused one."""
        self._replies: Counter[int] = Counter()
        self._cut_off: Counter[int] = Counter()

    def first_cap(self, request: Request) -> int:
        wanted = request.model.max_tokens * request.cap_factor
        return max(self._lowest_allowed(request), min(wanted, self._ceiling or wanted))

    def lower_cap(self, error: CallError, request: Request, sent: int) -> int | None:
        """Return a lower cap to try after this error, or None if no cap that is allowed could cure it."""
        least = self._lowest_allowed(request)
        if error.cause not in (Cause.CAP_TOO_HIGH, Cause.OVERFLOW) or sent <= least:
            return None
        if error.cause is Cause.OVERFLOW:  # That depends on the prompt, so it says nothing about other calls.
            return max(least, sent // 2)
        # The error usually names the model's highest cap.
        named = map(int, re.findall(r"\d{4,7}", str(error).replace(",", "")))
        self._ceiling = max((number for number in named if least <= number < sent), default=max(least, sent // 2))
        return self._ceiling

    def too_many_cut_off(self, request: Request, reply: Reply) -> str | None:
        """Count a reply, and return the reason to stop the run if there is one.

        A re-ask with a raised cap counts only if it is cut off too.
        """
        if request.cap_factor > 1 and reply.finish != "length":
            return None
        cap = request.model.max_tokens
        self._replies[cap] += 1
        if reply.finish == "length":
            self._cut_off[cap] += 1
        cut_off, replies = self._cut_off[cap], self._replies[cap]
        if cut_off < _FEWEST_CUT_OFF or cut_off / replies <= self._most_cut_off:
            return None
        return (
            f"{cut_off:,} of {replies:,} replies ran into the cap of {cap:,} tokens, which includes reasoning. Raise "
            "max_tokens in the study, or ask for less reasoning. To go on all the same, set most_cut_off to 1."
        )

    def _lowest_allowed(self, request: Request) -> int:
        is_default = self._is_hosted and request.model.max_tokens == HOSTED_CAP
        return SMALL_CAP if is_default else request.model.max_tokens


def with_cap(request: Request, cap: int) -> Request:
    """Return the request with this cap as its `max_tokens`."""
    if cap == request.model.max_tokens:
        return request
    return replace(request, model=request.model.model_copy(update={"max_tokens": cap}))
