"""All calls to one model: the first one alone, and each one within the limits, the budget and its cap."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from harborco.llm import prices
from harborco.llm.batches import Batches
from harborco.llm.caps import ReplyCaps, with_cap
from harborco.llm.connection import Connection
from harborco.llm.diagnosis import Cause, Response, Trouble, diagnose, plain
from harborco.llm.gate import Gate
from harborco.llm.messages import Reply, Request, Usage
from harborco.llm.ollama import TruncationGuard
from harborco.llm.retries import Retries
from harborco.llm.services import SERVICES, model_of, service_of
from harborco.llm.shared import Shared
from harborco.llm.wire import Dialect, billed, read_reply, read_usage

if TYPE_CHECKING:
    from harborco.llm.transport import Server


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
        self._retries = Retries(agent, connection, servers, shared, self._gate, self._dialect, batch)
        self._caps = ReplyCaps(self._service.price_list is not None, connection.most_cut_off)
        self._served: str | None = None
        """The name that the server gives for the model."""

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
        if not self._retries.has_tried(variant) and not (is_batched and self._batches.any_submitted):
            await self._shared.brake.wait(self._first_call.acquire())
            try:
                if not self._retries.has_tried(variant):
                    self._check_temperature(model.temperature)
                    return await self._retries.persist(direct, variant)
            finally:
                self._first_call.release()
        if is_batched:
            batched = partial(self._with_cap, partial(self._ask_in_batch, ticket, rank), request)
            return await self._retries.persist(batched, variant)
        return await self._retries.persist(direct, variant)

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

        return await self._retries.persist(attempt, "moderation")

    def _check_temperature(self, temperature: float | None) -> None:
        if temperature is not None and temperature > (most := self._service.max_temperature):
            lowered = f"{self._service.title} would lower a temperature of {temperature:g} to {most:g} without a word"
            raise self._shared.brake.pull(f"{self._agent}: {lowered}. Use {most:g} or less.")
        if temperature is not None and self._service.temperature_caveat:
            self._note(self._service.temperature_caveat)

    def _note(self, note: str) -> None:
        self._shared.stats.note(self._agent, note)

    async def _with_cap(self, send: Callable[[Request], Awaitable[Reply]], request: Request) -> Reply:
        """One attempt, made again at once for as long as the server asks for a lower cap and that may be given."""
        cap = self._caps.first(request)
        while True:
            try:
                reply = await send(with_cap(request, cap))
                break
            except Trouble as trouble:
                if (lower := self._caps.after(trouble, request, cap)) is None:
                    raise
                cap = lower
        if cap < request.model.max_tokens:
            self._note(f"refused a cap of {request.model.max_tokens:,} tokens, so {cap:,} was sent.")
        if reply.finish == "length":
            self._shared.stats.cut_off[self._agent, self._dialect.cap, cap] += 1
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
            server.rests_until = 0 if works else time.monotonic() + 4 * self._retries.backoff(server.failures)
        if self._service.tells_limits:
            self._gate.heed(response.headers)
        return response
