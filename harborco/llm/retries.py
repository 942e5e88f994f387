"""Whether a failed call is tried again, fails its trial or stops the run."""

from __future__ import annotations

import asyncio
import random
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING, TypeVar

from harborco.llm.connection import Connection
from harborco.llm.diagnosis import Cause, Trouble
from harborco.llm.faults import PermanentFault, TemporaryFault
from harborco.llm.gate import Gate
from harborco.llm.outage import Outage
from harborco.llm.refusals import Refusals
from harborco.llm.services import SERVICES, service_of
from harborco.llm.shared import Shared
from harborco.llm.wire import Dialect

if TYPE_CHECKING:
    from harborco.llm.transport import Server

ValueT = TypeVar("ValueT")

_LONGEST_BACKOFF = 30
_EMPTY_RETRIES = 3
"""Fewer than for other faults, since each is paid for."""
_REFUSAL_RETRIES = 2


class Retries:
    """For one model. A `variant` names a combination of parameters."""

    def __init__(
        self,
        agent: str,
        connection: Connection,
        servers: Sequence[Server],
        shared: Shared,
        gate: Gate,
        dialect: Dialect,
        batch: bool,
    ) -> None:
        self._agent, self._connection, self._servers, self._shared = agent, connection, servers, shared
        self._service, self._gate, self._dialect, self._batch = service_of(agent), gate, dialect, batch
        self._answered: dict[str, bool] = {}
        """For each variant that has been tried to the end: whether it was ever answered."""
        self._replies = 0
        self._outage = Outage(lambda probes: self.backoff(min(probes, connection.retries)))
        self._refusals = Refusals()

    def has_tried(self, variant: str) -> bool:
        return variant in self._answered

    async def persist(self, attempt: Callable[[], Awaitable[ValueT]], variant: str) -> ValueT:
        failures: Counter[Cause] = Counter()
        while True:
            self._shared.brake.check()
            replies, started = self._replies, time.monotonic()
            try:
                answer = await attempt()
            except Trouble as trouble:
                if trouble.cause is Cause.CROWDED:  # the gate is narrower now, so this cannot go on for long
                    continue
                failures[trouble.cause] += 1
                self._react(trouble, failures, variant)
                self._watch_for_outage(trouble)
                wait = self.backoff(failures.total())
                if trouble.cause is Cause.BUSY:
                    self._gate.slow_down(trouble.wait)
                wait = max(wait, trouble.wait or 0)
                # These can come from one cell's prompts, whose trials must fail and make way for the others.
                may_be_the_prompt = trouble.cause is Cause.EMPTY or trouble.status in (200, 400, 500)
            else:
                self._answered[variant] = True
                self._refusals.spared(variant, started)
                self._replies += 1
                self._shared.stats.calls += 1
                self._shared.stats.outages.pop(self._agent, None)
                self._outage.answered()
                self._gate.speed_up()
                return answer
            await self._shared.brake.wait(asyncio.sleep(wait))
            if self._outage.is_on and not may_be_the_prompt:
                await self._shared.brake.wait(self._outage.wait_for_turn())
            self._shared.stats.retries += 1
            if self._replies > replies:  # the service is serving others, so a 429 only means "wait your turn"
                failures[Cause.BUSY] = min(failures[Cause.BUSY], 3, self._connection.retries // 2)

    def _watch_for_outage(self, trouble: Trouble) -> None:
        if not self._batch:  # its calls fail together, and must be retried together
            self._outage.failed()
        if self._outage.is_on:
            self._shared.stats.outages[self._agent] = str(trouble)
        if (seconds := self._outage.seconds) > self._connection.outage_wait:
            raise self._shared.brake.pull(
                f"{self._agent} has answered no call for {seconds:,.0f} s. The last error: {trouble}\n"
                "To sit out longer outages, raise outage_wait in the study."
            ) from None

    def backoff(self, failures: int) -> float:
        longest = min(self._connection.retry_wait * 2.0 ** min(failures - 1, 30), _LONGEST_BACKOFF)
        return longest * random.uniform(0.75, 1)

    def _react(self, trouble: Trouble, failures: Counter[Cause], variant: str) -> None:
        """Raise the fault that this trouble amounts to, or return if the call should be tried again."""
        message, halt = f"{self._agent}: {trouble}", self._shared.brake.pull
        exhausted = failures.total() > self._connection.retries
        match trouble.cause:
            case Cause.FILTERED:
                raise PermanentFault(message) from None
            case Cause.OVERFLOW:
                raise TemporaryFault(message, "overflow") from None
            case Cause.REFUSED | Cause.REJECTED if trouble.cause is Cause.REFUSED or self._answered.get(variant):
                return self._react_to_refusal(message, variant, exhausted or failures.total() > _REFUSAL_RETRIES)
            case Cause.OTHER_CAP | Cause.NO_SYSTEM_ROLE if failures[trouble.cause] == 1:
                return self._adapt(trouble.cause)
            case Cause.DENIED | Cause.CLOSED:
                raise halt(message + self._advice(trouble)) from None
            case Cause.REJECTED | Cause.CAP_TOO_HIGH | Cause.OTHER_CAP | Cause.NO_SYSTEM_ROLE:
                if self._answered.get(variant):  # so this prompt is at fault, and the other trials can go on
                    raise TemporaryFault(message) from None
                raise halt(f"{message}\nNo parameter is dropped for you. Change the setting in the study.") from None
            case Cause.UNREACHABLE:
                self._halt_if_never_reached(message, exhausted or failures.total() > len(self._servers) + 1)
        if exhausted or failures[Cause.EMPTY] > _EMPTY_RETRIES:
            self._answered.setdefault(variant, False)
            raise TemporaryFault(f"{message} (tried {failures.total()} times)") from None
        return None

    def _advice(self, trouble: Trouble) -> str:
        if trouble.cause is Cause.DENIED:
            return "\n" + " ".join(dict.fromkeys(server.route.advice for server in self._servers))
        return "\nCheck the model's name and the address." if trouble.status in (404, 405) else ""

    def _halt_if_never_reached(self, message: str, tried_enough: bool) -> None:
        halt = self._shared.brake.pull
        if self._service is SERVICES["local"]:
            raise halt(f"{self._agent}: llama.cpp has ended, perhaps for lack of memory.") from None
        if tried_enough and not self._replies:
            raise halt(f"{message}\nCheck the address, and that the server is running.") from None

    def _react_to_refusal(self, message: str, variant: str, exhausted: bool) -> None:
        match self._refusals.judge(message, variant):
            case "filter" if exhausted:
                raise PermanentFault(message) from None
            case "every call":
                raise self._shared.brake.pull(f"{message}\nEvery call so far was refused. Check the study.") from None
        if exhausted or not self._answered.get(variant):
            raise TemporaryFault(message) from None

    def _adapt(self, cause: Cause) -> None:
        if cause is Cause.OTHER_CAP:
            self._dialect.cap = "max_completion_tokens"
            self._shared.stats.note(self._agent, "rejects max_tokens, so the cap was sent as max_completion_tokens.")
        else:
            self._dialect.system_role = False
            self._shared.stats.note(
                self._agent, "takes no system message, so that text was put at the start of the user's message."
            )
