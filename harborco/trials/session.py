"""A trial's only source of chance and of answers. The journal answers first, and learns every new answer."""

import random
from collections.abc import Awaitable, Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from harborco.llm.messages import Message, Reply, Request, Usage
from harborco.store.layout import CallKey, Result, digest
from harborco.store.writer import RunWriter
from harborco.trials.transcript import Entry

ValueT = TypeVar("ValueT")

_MOST_DOUBLINGS = 2


class Models(Protocol):
    async def ask(self, request: Request, ticket: str) -> Reply:
        """`ticket` names this very call, and is the same after a restart."""

    async def moderate(self, agent: str, text: str) -> dict[str, Any]:
        """The service's verdict, with at least `flagged`."""


class People(Protocol):
    async def ask(self, session: "Session", key: CallKey, seat: str, question: Any) -> dict[str, Any]:
        """Wait for a person's answer, as JSON data. `question` is all that they may be shown."""


class Asked(NamedTuple, Generic[ValueT]):
    """The end of asking, and asking again, for something readable."""

    value: ValueT | None
    """None if no attempt could be read."""
    replies: list[Reply]

    @property
    def flags(self) -> tuple[str, ...]:
        finishes = {reply.finish for reply in self.replies}
        raised = {
            "unreadable": self.value is None,
            "reasked": len(self.replies) > 1,
            "refused": "refusal" in finishes,
            "cut_off": "length" in finishes,
        }
        return tuple(flag for flag, is_raised in raised.items() if is_raised)


@dataclass(frozen=True)
class Answerers:
    journal: RunWriter
    models: Models
    people: People | None = None
    on_answer: Callable[[], None] = lambda: None
    """Told of each question that a model has newly answered, re-asks aside."""


Listener = Callable[[str, Entry], None]
"""Is given a trial's id and a turn of that trial."""


class Session:
    def __init__(
        self, trial: str, repeat: int = 0, answerers: Answerers | None = None, listener: Listener | None = None
    ) -> None:
        """Without `answerers`, the trial must ask nothing. It is then free to repeat, and can run anywhere."""
        self.trial, self.repeat = trial, repeat
        self.result = Result()
        """What the trial has done so far."""
        self.earlier: Sequence[Result] = ()
        """For a chained kind: what the setup's earlier repeats did."""
        self.calls = 0
        """How many questions models have answered, re-asks aside."""
        self.shared: dict[Hashable, Any] = {}
        """What `once_per_setup` has made. The runner gives all repeats of a setup the same dictionary."""
        self.views: dict[str, Callable[[], Any]] = {}
        """For each seat that a person holds, a function that returns what they may see between their turns."""
        self._answerers, self._listener = answerers, listener

    def once_per_setup(self, key: Hashable, make: Callable[[], ValueT]) -> ValueT:
        """Return what `make` gives. It is called for the first repeat of a setup, and the others share the result."""
        if key not in self.shared:
            self.shared[key] = make()
        value: ValueT = self.shared[key]
        return value

    def announce(self, describe: Callable[[], Entry]) -> None:
        """Pass a turn to whoever watches the run. It is described only if somebody does."""
        if self._listener:
            self._listener(self.trial, describe())

    def random(self, *purpose: object) -> random.Random:
        """A generator of its own for each purpose, so that a new draw never disturbs the others."""
        return random.Random("/".join(map(str, (self.trial, *purpose))))

    async def ask(self, request: Request, key: CallKey) -> Reply:
        model = request.model.model_dump(exclude_defaults=True)
        asked = {"model": model, "schema": request.schema, "messages": [tuple(each) for each in request.messages]}
        request_hash = digest([model, request.schema, [message[:2] for message in request.messages]])
        if known := self._journalled.get((key, request_hash)):
            self.calls += not key.attempt
            return Reply(**known)
        reply = await self._world.models.ask(request, "-".join(map(str, (self.trial, *key, request_hash))))
        answer = {"text": reply.text, "finish": reply.finish, "reasoning": reply.reasoning, "details": reply.details}
        self._world.journal.save_call(self.trial, key, request_hash, request.model.agent, asked, answer, reply.usage)
        if not key.attempt:
            self.calls += 1
            self._world.on_answer()
        return reply

    async def ask_until_read(
        self, request: Request, key: CallKey, read: Callable[[Reply], ValueT | None], reminder: str, reasks: int
    ) -> Asked[ValueT]:
        """Ask again with a reminder, up to `reasks` times, while `read` gives None. A refusal is never read.

        After a reply that was cut off, the next has twice the room.
        """
        replies: list[Reply] = []
        for attempt in range(reasks + 1):
            room = 2 ** min(sum(reply.finish == "length" for reply in replies), _MOST_DOUBLINGS)
            asking = replace(_with_reminder(request, reminder), cap_factor=room) if attempt else request
            replies.append(reply := await self.ask(asking, key._replace(attempt=attempt)))
            if reply.finish != "refusal" and (value := read(reply)) is not None:
                return Asked(value, replies)
        return Asked(None, replies)

    async def ask_person(self, seat: str, key: CallKey, question: Any) -> dict[str, Any]:
        people = self._world.people
        assert people is not None, "the runner refuses human seats when nobody can be asked"
        return await self._once(key, "human", {"seat": seat}, lambda: people.ask(self, key, seat, question))

    async def moderate(self, agent: str, text: str, key: CallKey) -> dict[str, Any]:
        return await self._once(key, agent, {"input": text}, lambda: self._world.models.moderate(agent, text))

    async def _once(
        self, key: CallKey, agent: str, asked: Mapping[str, Any], fetch: Callable[[], Awaitable[dict[str, Any]]]
    ) -> dict[str, Any]:
        request_hash = digest([agent, asked])
        if (known := self._journalled.get((key, request_hash))) is not None:
            return known
        answer = await fetch()
        self._world.journal.save_call(self.trial, key, request_hash, agent, asked, answer, Usage(cost=0.0))
        return answer

    @property
    def _world(self) -> Answerers:
        assert self._answerers is not None, "a trial that names no model or person cannot ask one"
        return self._answerers

    @cached_property
    def _journalled(self) -> dict[tuple[CallKey, str], dict[str, Any]]:
        return self._world.journal.answers(self.trial)


def _with_reminder(request: Request, reminder: str) -> Request:
    """The bad reply is not sent back: it may be empty or endless, and some chat templates need alternating roles."""
    *earlier, last = request.messages
    return replace(request, messages=(*earlier, Message(last.role, f"{last.content}\n\n{reminder}", last.shared)))
