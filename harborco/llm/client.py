"""The one way to ask a model. All trials share a client, in one event loop."""

import asyncio
import itertools
import sys
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from contextvars import ContextVar
from typing import Any, Self, TypeVar

from harborco.errors import HarborcoError
from harborco.llm import prices
from harborco.llm.batches import records_of
from harborco.llm.brake import Brake
from harborco.llm.budget import Budget, Ledger
from harborco.llm.channel import Channel
from harborco.llm.connection import Connection
from harborco.llm.local import hardware
from harborco.llm.local.server import LocalServer
from harborco.llm.local.weights import Weights, check_name, find_weights, remember_weights
from harborco.llm.messages import Reply, Request, Usage
from harborco.llm.routes import routes_of
from harborco.llm.services import SERVICES, service_of
from harborco.llm.shared import CallStats, Shared

ValueT = TypeVar("ValueT")

_TIMEOUT = 600
_rank: ContextVar[int] = ContextVar("rank", default=0)


def prepare_models(
    agents: Iterable[str],
    connections: Mapping[str, Connection],
    *,
    budget: float | None = None,
    batch: bool = False,
    recall: Callable[[str], Any] = lambda key: None,
) -> dict[str, Weights]:
    """Report everything that can be known to be wrong without a call, and then fetch the weights of local models.

    Agents that are not models are skipped. `recall` reads the memos of the run folder, if there is one yet.
    """
    problems, local = [], []
    for agent in dict.fromkeys(agent for agent in agents if agent.partition(":")[0] in SERVICES):
        service, connection = service_of(agent), connections.get(agent, Connection())
        try:
            if service is SERVICES["local"]:
                check_name(agent, connection)
                local.append(agent)
            else:
                routes_of(agent, connection)
        except HarborcoError as error:
            problems.append(str(error))
        if budget is not None and prices.price_of(agent, connection) is None:
            problems.append(
                f"A budget needs the price of {agent}, which is not known. Give it in the study, in dollars per "
                f'million tokens:\n  models: {{"{agent}": {{price: {{input: 2.5, output: 10}}}}}}'
            )
        if batch and not (service.batches or service.free):
            problems.append(f"{agent}: --batch works only with OpenAI's Batch API. Run without it.")
    if problems:
        raise HarborcoError("\n".join(problems))
    return {agent: find_weights(agent, connections.get(agent, Connection()), recall) for agent in local}


class Client:
    """Use it with `async with`. A call gives a reply, or raises one of the three faults."""

    def __init__(
        self,
        connections: Mapping[str, Connection],
        ledger: Ledger,
        *,
        concurrency: int,
        budget: float | None = None,
        batch: bool = False,
        weights: Mapping[str, Weights] = {},
    ) -> None:
        """`weights` are those that `prepare_models` found."""
        self._connections, self._weights = defaultdict(Connection, connections), weights
        self._concurrency, self._batch = concurrency, batch
        self.stats, self._brake = CallStats(), Brake()
        priced_since = sum(
            count * (prices.cost(agent, self._connections[agent], Usage(read, written, cached)) or 0)
            for agent, count, (read, written, cached) in ledger.unpriced()
        )
        self.budget = Budget(budget, ledger, self._brake, priced_since)
        self.budget.in_batches = sum(
            sum(record["owed"].values())
            for agent in ledger.recall("batched") or ()
            for record in records_of(agent, ledger)
        )
        self._shared = Shared(ledger, self._brake, self.budget, self.stats)
        self._channels: dict[str, Channel] = {}
        self._opening: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._ranks = itertools.count(1)
        self._exits = AsyncExitStack()

    async def __aenter__(self) -> Self:
        """Loads the local models, so that one that cannot be loaded stops the run before any trial is touched."""
        _allow_many_sockets()
        async with AsyncExitStack() as on_failure:
            on_failure.push_async_callback(self._exits.aclose)
            for agent in self._weights:
                await self._channel(agent)
            on_failure.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._exits.aclose()
        with suppress(HarborcoError):  # on a full disk the last note stands, and it errs on the safe side
            self.budget.close()

    def halt(self, reason: str) -> None:
        """Make every waiting and future call raise `Halt`. Calls in flight finish, and are returned."""
        self._brake.pull(reason)

    @property
    def halted(self) -> str | None:
        return self._brake.reason

    async def unless_halted(self, waiting: Awaitable[ValueT]) -> ValueT:
        """For a wait that costs nothing to give up, such as for a person."""
        return await self._brake.wait(waiting)

    @asynccontextmanager
    async def trial(self, forecast: Callable[[], Iterable[tuple[Request, float]]] = tuple) -> AsyncIterator[None]:
        """Play a trial inside this: its calls go before those of later trials, and it waits until it fits the budget.

        `forecast` gives the calls still to come, each with the number of earlier replies that its prompt will hold.
        """
        token = _rank.set(next(self._ranks))
        try:
            if self.budget.limit is not None and any(calls := list(itertools.starmap(self._worst, forecast()))):
                async with self.budget.trial(calls):
                    yield
            else:
                yield
        finally:
            _rank.reset(token)

    async def ask(self, request: Request, ticket: str) -> Reply:
        """`ticket` names this very call, and is the same after a restart."""
        channel = await self._channel(request.model.agent)
        return await channel.ask(request, ticket, _rank.get())

    async def moderate(self, agent: str, text: str) -> dict[str, Any]:
        if not service_of(agent).moderates:
            raise self._brake.pull(f"{agent} cannot moderate. Use openai:omni-moderation-latest.")
        return await (await self._channel(agent)).moderate(text, _rank.get())

    def notes(self) -> list[str]:
        """What the user should know about the calls made so far."""
        return [
            *self.stats.notes,
            *(
                f"{agent}: {count:,} of the replies ran into the cap of {cap:,} tokens (sent as {name}), which "
                "includes reasoning, or into the end of the context. To give them room, raise max_tokens in the study."
                for (agent, name, cap), count in self.stats.cut_off.items()
            ),
        ]

    def _worst(self, request: Request, earlier_replies: float) -> float:
        agent = request.model.agent
        return prices.worst_cost(request, self._connections[agent], self._is_batched(agent), earlier_replies)

    def _is_batched(self, agent: str) -> bool:
        return self._batch and service_of(agent).batches

    async def _channel(self, agent: str) -> Channel:
        self._brake.check()
        if agent not in self._channels:
            await self._brake.wait(self._open(agent))
        return self._channels[agent]

    async def _open(self, agent: str) -> None:
        """A service is connected to at its first call, so that a run that asks nothing loads no library for it."""
        async with self._opening[agent]:
            self._brake.check()
            if agent not in self._channels:
                try:
                    self._channels[agent] = channel = await self._new_channel(agent)
                except HarborcoError as error:
                    raise self._brake.pull(str(error)) from None
                self._exits.push_async_callback(channel.close)

    async def _new_channel(self, agent: str) -> Channel:
        from harborco.llm.local.slots import SlottedServer
        from harborco.llm.transport import Server

        service, connection, ledger = service_of(agent), self._connections[agent], self._shared.ledger
        if service is SERVICES["local"]:
            weights = self._weights[agent]
            allowance = hardware.fit(weights.file, connection)
            local = LocalServer(agent, weights, allowance)
            self._exits.callback(local.close)
            servers: list[Server] = [SlottedServer(await local.route(), connection.timeout, allowance, local.folder)]
            most = allowance.slots
            remember_weights(agent, weights, ledger)  # after loading, so that a broken file is not remembered
        else:
            routes, timeout = routes_of(agent, connection), connection.timeout or _TIMEOUT
            servers = [Server(route, timeout, is_openai=service is SERVICES["openai"]) for route in routes]
            most = connection.calls_at_once or (service.calls_at_once or self._concurrency) * len(servers)
        if batch := self._is_batched(agent):
            ledger.remember("batched", sorted({agent, *(ledger.recall("batched") or ())}))
        return Channel(agent, connection, servers, self._shared, min(most, self._concurrency), batch)


def _allow_many_sockets() -> None:
    """Each call in flight is an open file, and shells commonly allow only 256 or 1,024."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 10_240)), hard))
