"""All calls to one model: the first one alone, and each one tried until it is answered or known to fail."""

from __future__ import annotations

import asyncio
import random
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from harborco.llm import prices
from harborco.llm.batches import Batches
from harborco.llm.brake import Brake
from harborco.llm.budget import Budget, Ledger
from harborco.llm.caps import ReplyCaps
from harborco.llm.connection import Connection
from harborco.llm.diagnosis import Cause, Response, Trouble, diagnose, plain
from harborco.llm.faults import FinalFault, PassingFault
from harborco.llm.gate import Gate
from harborco.llm.messages import Reply, Request, Usage
from harborco.llm.ollama import TruncationGuard
from harborco.llm.outage import Outage
from harborco.llm.services import SERVICES, model_of, service_of
from harborco.llm.wire import Dialect, billed, read_reply, read_usage

if TYPE_CHECKING:
    from harborco.llm.transport import Server

ValueT = TypeVar("ValueT")

_LONGEST_BACKOFF = 30
_EMPTY_RETRIES = 3
"""Fewer than for other faults, since each is paid for."""
_REFUSAL_RETRIES = 2
_MOST_BLIND_REFUSALS = 3
"""So many calls may be refused without a reason before any is answered. After that, no prompt is the likely cause."""


@dataclass
class Tally:
    """Of this invocation."""

    calls: int = 0
    retries: int = 0
    outages: dict[str, str] = field(default_factory=dict)
    """The latest error of each model that answers nobody at present."""
    cut_off: Counter[tuple[str, str, int]] = field(default_factory=Counter)
    """By agent, the cap's name and the cap."""
    notes: dict[str, None] = field(default_factory=dict)


@dataclass(frozen=True)
class Shared:
    """What the channels of one client have in common."""

    ledger: Ledger
    brake: Brake
    budget: Budget
    tally: Tally


class Channel:
    def __init__(
        self, agent: str, connection: Connection, servers: Sequence[Server], shared: Shared, most: int, batch: bool
    ) -> None:
        self._agent, self._connection, self._servers, self._shared = agent, connection, servers, shared
        self._service = service_of(agent)
        self._dialect = Dialect(self._service, self._service.cap)
        self._gate = Gate(shared.brake, most, connection.requests_per_minute, connection.tokens_per_minute)
        self._guard = TruncationGuard(self._service is SERVICES["ollama"])
        self._batch = batch
        self._batches = Batches(agent, servers[0], shared.ledger, shared.brake, connection.retry_wait, batch)
        self._first_call = asyncio.Lock()
        self._answered: dict[str, bool] = {}
        """For each combination of parameters that has been tried: whether it was ever answered."""
        self._replies = 0
        self._outage = Outage(lambda probes: self._backoff(min(probes, connection.retries)))
        self._caps = ReplyCaps(self._service.price_list is not None, connection.most_cut_off)
        self._served: str | None = None
        """The name that the server gives for the model."""
        self._refusals: dict[str, int] = {}
        """For each message that a call was refused with: how many replies had come when it was first seen."""
        self._blind_refusals = 0

    async def close(self) -> None:
        await self._batches.close()
        for server in self._servers:
            await server.close()

    async def ask(self, request: Request, ticket: str, rank: int) -> Reply:
        model = request.model
        variant = repr((model.temperature, model.max_tokens, model.parameters, bool(request.schema)))
        direct = partial(self._with_cap, partial(self._ask_directly, rank), request)
        await self._shared.budget.give_way()
        is_batched = self._batch or self._batches.knows(ticket)
        if variant not in self._answered and not (is_batched and self._batches.any_submitted):
            await self._shared.brake.wait(self._first_call.acquire())
            try:
                if variant not in self._answered:
                    self._check_temperature(model.temperature)
                    return await self._persist(direct, variant)
            finally:
                self._first_call.release()
        if is_batched:
            batched = partial(self._with_cap, partial(self._ask_in_batch, ticket, rank), request)
            return await self._persist(batched, variant)
        return await self._persist(direct, variant)

    async def moderate(self, text: str, rank: int) -> dict[str, Any]:
        async def attempt() -> dict[str, Any]:
            await self._gate.enter(rank, len(text) // 4)
            try:
                body = {"model": model_of(self._agent), "input": text}
                server = self._pick_server(rank)
                response = await self._post(server, partial(server.post, "moderations", body))
            finally:
                self._gate.leave()
            match response.status, response.body:
                case 200, {"results": [{"flagged": bool()} as verdict, *_]}:
                    return dict(verdict)
            raise diagnose(response)

        return await self._persist(attempt, "moderation")

    async def _persist(self, attempt: Callable[[], Awaitable[ValueT]], variant: str) -> ValueT:
        failures: Counter[Cause] = Counter()
        while True:
            self._shared.brake.check()
            replies = self._replies
            try:
                answer = await attempt()
            except Trouble as trouble:
                if trouble.cause is Cause.CROWDED:  # the gate is narrower now, so this cannot go on for long
                    continue
                failures[trouble.cause] += 1
                self._react(trouble, failures, variant)
                self._watch_for_outage(trouble)
                wait = self._backoff(failures.total())
                if trouble.cause is Cause.BUSY:
                    self._gate.slow_down(trouble.wait)
                wait = max(wait, trouble.wait or 0)
                # These can come from one cell's prompts, whose trials must fail and make way for the others.
                may_be_the_prompt = trouble.cause is Cause.EMPTY or trouble.status in (200, 400, 500)
            else:
                self._answered[variant] = True
                self._replies += 1
                self._shared.tally.calls += 1
                self._shared.tally.outages.pop(self._agent, None)
                self._outage.answered()
                self._gate.speed_up()
                return answer
            await self._shared.brake.wait(asyncio.sleep(wait))
            if self._outage.is_on and not may_be_the_prompt:
                await self._shared.brake.wait(self._outage.wait_for_turn())
            self._shared.tally.retries += 1
            if self._replies > replies:  # the service is serving others, so a 429 only means "wait your turn"
                failures[Cause.BUSY] = min(failures[Cause.BUSY], 3, self._connection.retries // 2)

    def _watch_for_outage(self, trouble: Trouble) -> None:
        if not self._batch:  # its calls fail together, and must be retried together
            self._outage.failed()
        if self._outage.is_on:
            self._shared.tally.outages[self._agent] = str(trouble)
        if (seconds := self._outage.seconds) > self._connection.outage_wait:
            raise self._shared.brake.pull(
                f"{self._agent} has answered no call for {seconds:,.0f} s. The last error: {trouble}\n"
                "To sit out longer outages, raise outage_wait in the study."
            ) from None

    def _backoff(self, failures: int) -> float:
        longest = min(self._connection.retry_wait * 2.0 ** min(failures - 1, 30), _LONGEST_BACKOFF)
        return longest * random.uniform(0.75, 1)

    def _react(self, trouble: Trouble, failures: Counter[Cause], variant: str) -> None:
        """Raise the fault that this trouble amounts to, or return if the call should be tried again."""
        message, halt = f"{self._agent}: {trouble}", self._shared.brake.pull
        exhausted = failures.total() > self._connection.retries
        match trouble.cause:
            case Cause.FILTERED:
                raise FinalFault(message) from None
            case Cause.OVERFLOW:
                raise PassingFault(message, "overflow") from None
            case Cause.REFUSED:
                return self._react_to_refusal(message, exhausted or failures[Cause.REFUSED] > _REFUSAL_RETRIES)
            case Cause.OTHER_CAP | Cause.NO_SYSTEM_ROLE if failures[trouble.cause] == 1:
                return self._adapt(trouble.cause)
            case Cause.DENIED | Cause.CLOSED:
                raise halt(message + self._advice(trouble)) from None
            case Cause.REJECTED | Cause.CAP_TOO_HIGH | Cause.OTHER_CAP | Cause.NO_SYSTEM_ROLE:
                if self._answered.get(variant):  # so this prompt is at fault, and the other trials can go on
                    raise PassingFault(message) from None
                raise halt(f"{message}\nNo parameter is dropped for you. Change the setting in the study.") from None
            case Cause.UNREACHABLE:
                self._halt_if_never_reached(message, exhausted or failures.total() > len(self._servers) + 1)
        if exhausted or failures[Cause.EMPTY] > _EMPTY_RETRIES:
            self._answered.setdefault(variant, False)
            raise PassingFault(f"{message} (tried {failures.total()} times)") from None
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

    def _react_to_refusal(self, message: str, exhausted: bool) -> None:
        """Each service has its own code for a filter. What gives one away is that other calls are spared."""
        if self._replies > self._refusals.setdefault(message, self._replies) and exhausted:
            raise FinalFault(message) from None
        if not self._replies:
            self._blind_refusals += 1
            if self._blind_refusals >= _MOST_BLIND_REFUSALS:
                raise self._shared.brake.pull(f"{message}\nEvery call so far was refused. Check the study.") from None
        if exhausted or not self._replies:
            raise PassingFault(message) from None

    def _adapt(self, cause: Cause) -> None:
        if cause is Cause.OTHER_CAP:
            self._dialect.cap = "max_completion_tokens"
            self._note("rejects max_tokens, so the cap was sent as max_completion_tokens.")
        else:
            self._dialect.system_role = False
            self._note("takes no system message, so that text was put at the start of the user's message.")

    def _check_temperature(self, temperature: float | None) -> None:
        if temperature is not None and temperature > (most := self._service.max_temperature):
            lowered = f"{self._service.title} would lower a temperature of {temperature:g} to {most:g} without a word"
            raise self._shared.brake.pull(f"{self._agent}: {lowered}. Use {most:g} or less.")
        if temperature is not None and self._service.temperature_caveat:
            self._note(self._service.temperature_caveat)

    def _note(self, note: str) -> None:
        self._shared.tally.notes[f"{self._agent}: {note}"] = None

    async def _with_cap(self, send: Callable[[Request], Awaitable[Reply]], request: Request) -> Reply:
        """One attempt, made again at once for as long as the server asks for a lower cap and that may be given."""
        while True:
            capped = self._caps.applied(request)
            try:
                reply = await send(capped)
                break
            except Trouble as trouble:
                if not self._caps.lower(request, capped.model.max_tokens, trouble):
                    raise
        if (cap := capped.model.max_tokens) < request.model.max_tokens:
            self._note(f"refused a cap of {request.model.max_tokens:,} tokens, so {cap:,} was sent.")
        if reply.finish == "length":
            self._shared.tally.cut_off[self._agent, self._dialect.cap, cap] += 1
        if reason := self._caps.too_many_cut_off(request, reply):
            self._shared.brake.pull(f"{self._agent}: {reason}")
        return reply

    async def _ask_directly(self, rank: int, request: Request) -> Reply:
        # As OpenAI counts against a limit: about four characters a token, and the whole cap.
        tokens = sum(len(message.content) for message in request.messages) // 4 + request.model.max_tokens
        await self._gate.enter(rank, tokens)
        at_once = self._gate.most
        try:
            worst = prices.worst_cost(request, self._connection)
            await self._shared.budget.hold(worst)
            return await self._exchange(request, worst, partial(self._chat, rank, request))
        except Trouble as trouble:
            if trouble.cause is Cause.CROWDED and at_once < 2:  # it was alone, so its own prompt is too long
                trouble.cause = Cause.OVERFLOW
            elif trouble.cause is Cause.CROWDED:
                self._gate.halve(at_once)
                self._note("its calls share one context and outgrew it together, so fewer were made at once.")
            raise
        finally:
            self._gate.leave()

    async def _ask_in_batch(self, ticket: str, rank: int, request: Request) -> Reply:
        if not (submitted := self._batches.knows(ticket)) and not self._batch:
            return await self._ask_directly(rank, request)
        worst = prices.worst_cost(request, self._connection, batch=True)
        self._shared.budget.in_batches -= self._batches.claim(ticket)
        await self._shared.budget.hold(worst, batch=True, submitted=submitted)
        return await self._exchange(request, worst, partial(self._batches.ask, ticket, worst), batch=True)

    async def _exchange(
        self, request: Request, worst: float, send: Callable[[dict[str, Any]], Awaitable[Response]], batch: bool = False
    ) -> Reply:
        """Send a call whose worst case is held, and account for it whatever happens."""
        cost: float | None = 0.0
        usage: Usage | None = None
        try:
            body = self._dialect.body(request)
            response = await send(body)
            usage = self._usage(response, body, batch)
            cost = usage.cost if usage else 0.0
            reply = read_reply(response)
            self._check_served_model(reply)
            cost = usage.cost if usage else None
        except Trouble as trouble:
            if usage:
                self._shared.ledger.charge(self._agent, str(trouble), usage)
            elif trouble.cause in (Cause.LOST, Cause.EMPTY):
                cost = None
            raise
        except asyncio.CancelledError:
            cost = 0.0 if batch else None
            raise
        finally:
            self._shared.budget.settle(worst, cost, batch=batch)
        if usage is None and worst:
            self._note("some replies came without token counts, so the spend shown is too low.")
        details = {"parameters": self._dialect.sent(body), **reply.details, **({"batch": True} if batch else {})}
        return replace(reply, usage=usage or Usage(), details=details)

    def _check_served_model(self, reply: Reply) -> None:
        """An alias such as `-latest` can move to another model in mid-run, and the two must not share a cell."""
        if (name := reply.details.get("model")) is None or self._service is SERVICES["local"]:
            return
        self._served = self._served or self._shared.ledger.served_model(self._agent) or name
        if name != self._served and not {name, self._served} <= {*self._connection.served_as}:
            raise Trouble(
                Cause.CLOSED,
                f'the server now answers as "{plain(name)}", and earlier in this run as "{plain(self._served)}". '
                "Their replies are not pooled. Restore the earlier model, or use another --out. If both names mean the "
                "same weights, list them under served_as in the study.",
            )

    def _usage(self, response: Response, body: dict[str, Any], batch: bool) -> Usage | None:
        if (counted := read_usage(response)) is None:
            return None
        (usage, writes), tier = counted, body.get("service_tier")
        told = billed(response) if self._service is SERVICES["openrouter"] else None
        cost = told or prices.cost(self._agent, self._connection, usage, batch, cache_writes=writes, tier=tier)
        return usage._replace(cost=cost)

    async def _chat(self, rank: int, request: Request, body: dict[str, Any]) -> Response:
        server = self._pick_server(rank)
        response = await self._post(server, partial(server.chat, body, request))
        await self._guard.check(server, body, response)
        return response

    def _pick_server(self, rank: int) -> Server:
        """The least busy one that works. Among equals a trial keeps to one, whose cache holds its prompts."""
        home, now = rank % len(self._servers), time.monotonic()
        servers = [*self._servers[home:], *self._servers[:home]]
        return min(servers, key=lambda server: (max(server.rests_until, now), server.in_flight))

    async def _post(self, server: Server, send: Callable[[], Awaitable[Response]]) -> Response:
        self._shared.brake.check()
        server.in_flight += 1
        works = False
        try:
            response = await send()
            works = response.status < 500 and response.status != 429
        finally:
            server.in_flight -= 1
            server.failures = 0 if works else server.failures + 1
            server.rests_until = 0 if works else time.monotonic() + 4 * self._backoff(server.failures)
        if self._service.tells_limits:
            self._gate.heed(response.headers)
        return response
