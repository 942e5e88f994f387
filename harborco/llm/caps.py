"""The cap on a model's replies: what is sent for each call, and when so many run into it that the run should stop."""

import re
from collections import Counter
from dataclasses import replace

from harborco.llm.diagnosis import Cause, Trouble
from harborco.llm.messages import HOSTED_CAP, SMALL_CAP, Reply, Request

_FEWEST_CUT_OFF = 10
"""Fewer may be chance, whatever their share."""


class ReplyCaps:
    """A cap that the study gave is never lowered. Our own default, and the extra room of a re-ask, may be."""

    def __init__(self, is_hosted: bool, most_cut_off: float) -> None:
        self._is_hosted, self._most_cut_off = is_hosted, most_cut_off
        self._ceiling: int | None = None
        """The highest cap that the model is thought to take, once it has refused one."""
        self._replies: Counter[int] = Counter()
        self._cut_off: Counter[int] = Counter()

    def first(self, request: Request) -> int:
        """The cap to try first."""
        wanted = request.model.max_tokens * request.cap_factor
        return max(self._least(request), min(wanted, self._ceiling or wanted))

    def after(self, trouble: Trouble, request: Request, sent: int) -> int | None:
        """A lower cap to try, if that may cure this failure."""
        least = self._least(request)
        if trouble.cause not in (Cause.CAP_TOO_HIGH, Cause.OVERFLOW) or sent <= least:
            return None
        if trouble.cause is Cause.OVERFLOW:  # that depends on the prompt, so it says nothing about other calls
            return max(least, sent // 2)
        named = map(int, re.findall(r"\d{4,7}", str(trouble).replace(",", "")))
        self._ceiling = max((number for number in named if least <= number < sent), default=max(least, sent // 2))
        return self._ceiling

    def too_many_cut_off(self, request: Request, reply: Reply) -> str | None:
        """Count a reply, and give the reason to stop if there is one. A re-ask counts only if it is cut off too."""
        if request.cap_factor > 1 and reply.finish != "length":
            return None
        cap = request.model.max_tokens
        self._replies[cap] += 1
        self._cut_off[cap] += reply.finish == "length"
        cut_off, replies = self._cut_off[cap], self._replies[cap]
        if cut_off < _FEWEST_CUT_OFF or cut_off / replies <= self._most_cut_off:
            return None
        return (
            f"{cut_off:,} of {replies:,} replies ran into the cap of {cap:,} tokens, which includes reasoning. Raise "
            "max_tokens in the study, or ask for less reasoning. To go on all the same, set most_cut_off to 1."
        )

    def _least(self, request: Request) -> int:
        is_default = self._is_hosted and request.model.max_tokens == HOSTED_CAP
        return SMALL_CAP if is_default else request.model.max_tokens


def with_cap(request: Request, cap: int) -> Request:
    if cap == request.model.max_tokens:
        return request
    return replace(request, model=request.model.model_copy(update={"max_tokens": cap}))
