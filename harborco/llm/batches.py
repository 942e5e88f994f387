"""The Batch API: calls are gathered until every trial waits, and are then submitted together.

Each batch is noted in the ledger before it is created, so a restart at any point finds it and never submits it twice.
"""

import asyncio
import itertools
import time
from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict
from urllib.parse import quote

import orjson

from harborco.errors import HarborcoError
from harborco.llm.brake import Brake
from harborco.llm.budget import Ledger
from harborco.llm.diagnosis import Cause, Response, Trouble, diagnose, plain
from harborco.llm.wire import read_reply

if TYPE_CHECKING:
    from harborco.llm.transport import Server

MOST_REQUESTS = 50_000
MOST_BYTES = 190_000_000
_ENDPOINT = "/v1/chat/completions"
_ENDED = ("completed", "expired", "cancelled", "failed")
_PASSING = (Cause.BUSY, Cause.BROKEN, Cause.UNREACHABLE, Cause.LOST)
_LONGEST_PAUSE = 60
_CLOCK_SLACK = 86_400
"""Seconds by which the service's clock may differ from ours."""


class Record(TypedDict):
    key: str
    file: str
    time: float
    id: str | None
    tickets: list[str]
    """The calls that it answers, or may yet answer."""
    owed: dict[str, float]
    """The worst case of each call whose result no trial has taken."""


class _Waiter(NamedTuple):
    line: bytes
    worst: float
    result: asyncio.Future[Response | BaseException]


def records_of(agent: str, ledger: Ledger) -> list[Record]:
    return list(itertools.takewhile(bool, (ledger.recall(f"batch {n} of {agent}") for n in itertools.count())))


class Batches:
    def __init__(self, agent: str, server: "Server", ledger: Ledger, brake: Brake, pause: float, wanted: bool) -> None:
        """`pause` is the first wait between polls. Unless `wanted`, only earlier batches are collected."""
        self._agent, self._server, self._ledger, self._brake = agent, server, ledger, brake
        self._pause, self._wanted = max(pause, 0.01), wanted
        records = records_of(agent, ledger)
        self._count = len(records)
        self._record_of = {ticket: record for record in records for ticket in record["tickets"]}
        self._inherited = {ticket: worst for record in records for ticket, worst in record["owed"].items()}
        self._waiting: dict[str, _Waiter] = {}
        self._queue_limit: int | None = None
        self._task: asyncio.Task[None] | None = None

    @property
    def any_submitted(self) -> bool:
        return bool(self._record_of)

    def knows(self, ticket: str) -> bool:
        return ticket in self._record_of

    def claim(self, ticket: str) -> float:
        """What an earlier invocation held for this call, which its trial now holds instead."""
        return self._inherited.pop(ticket, 0.0)

    async def ask(self, ticket: str, worst: float, body: dict[str, Any]) -> Response:
        self._brake.check()
        line = orjson.dumps({"custom_id": ticket, "method": "POST", "url": _ENDPOINT, "body": body}) + b"\n"
        self._waiting[ticket] = waiter = _Waiter(line, worst, asyncio.get_running_loop().create_future())
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._run())
        try:
            result = await self._brake.wait(waiter.result)
        finally:
            del self._waiting[ticket]
        if isinstance(result, BaseException):
            raise result
        return result

    async def close(self) -> None:
        if self._task is not None:
            self._task.cancel()
            await asyncio.wait([self._task])

    async def _run(self) -> None:
        try:
            while await self._gathered():
                await self._submit_new()
                records = (self._record_of[ticket] for ticket in self._waiting if ticket in self._record_of)
                for record in {record["key"]: record for record in records}.values():
                    await self._collect(record)
        except Trouble as trouble:
            advice = f"\n{self._server.route.advice}" if trouble.cause is Cause.DENIED else ""
            self._brake.pull(f"{self._agent}: the Batch API answered {trouble}{advice}")
        except Exception as error:
            if isinstance(error, HarborcoError):
                self._brake.pull(str(error))
            for ticket in self._waiting:
                self._deliver(ticket, error)

    async def _gathered(self) -> bool:
        """Wait until no further call arrives. False if none is waiting."""
        before = None
        while before != (before := set(self._waiting)):
            await asyncio.sleep(min(self._pause, 0.5))
        return bool(before)

    async def _submit_new(self) -> None:
        new = {ticket: waiter for ticket, waiter in self._waiting.items() if ticket not in self._record_of}
        for chunk in _chunks(new, self._queue_limit or MOST_REQUESTS):
            content = b"".join(waiter.line for waiter in chunk.values())
            file = await self._insist(partial(_checked, partial(self._server.upload_batch, content), "id"))
            self._brake.check()
            owed = {ticket: waiter.worst for ticket, waiter in chunk.items()}
            key = f"batch {self._count} of {self._agent}"
            record = Record(key=key, file=file["id"], time=time.time(), id=None, tickets=list(chunk), owed=owed)
            self._ledger.remember(key, record)
            self._count += 1
            self._record_of.update(dict.fromkeys(chunk, record))
            await self._create(record)
            if self._queue_limit:
                return

    async def _create(self, record: Record) -> None:
        """An earlier try may have got through unseen, so each one looks first."""

        async def find_or_create() -> Any:
            body = {"input_file_id": record["file"], "endpoint": _ENDPOINT, "completion_window": "24h"}
            return await self._find(record) or await _checked(partial(self._server.post, "batches", body), "id")

        try:
            record["id"] = (await self._insist(find_or_create))["id"]
        except Trouble as trouble:
            if trouble.cause is Cause.REJECTED or trouble.status in (402, 404, 429):  # it does not exist
                self._keep(record, [], {})
            raise
        self._ledger.remember(record["key"], record)

    async def _find(self, record: Record) -> Any:
        after: dict[str, Any] = {}
        while True:
            page = await _checked(partial(self._server.get, "batches", limit=100, **after), "data")
            for batch in page["data"]:  # newest first
                if batch.get("input_file_id") == record["file"]:
                    return batch
                if batch.get("created_at", record["time"]) < record["time"] - _CLOCK_SLACK:
                    return None
            if not (page.get("has_more") and page["data"]):
                return None
            after = {"after": page["data"][-1]["id"]}

    async def _collect(self, record: Record) -> None:
        if record["id"] is None:
            await self._create(record)
        batch = await self._ended(record)
        responses = await self._responses(batch)
        self._brake.check()
        tickets = [ticket for ticket in record["tickets"] if self._record_of.get(ticket) is record]
        missing = self._trouble_of(batch, len(tickets))
        # Answers stay on record, to be fetched again if we stop before they reach the journal.
        answered = [ticket for ticket in tickets if ticket in responses and _is_answer(responses[ticket])]
        untaken = (ticket for ticket in answered if ticket not in self._waiting and ticket in record["owed"])
        self._keep(record, answered, {ticket: record["owed"][ticket] for ticket in untaken})
        for ticket in tickets:
            if (result := responses.get(ticket, missing)) is not None:
                self._deliver(ticket, result)

    async def _ended(self, record: Record) -> dict[str, Any]:
        poll = partial(_checked, partial(self._server.get, f"batches/{quote(str(record['id']), safe='')}"), "status")
        pauses = self._pauses()
        try:
            while (batch := await self._insist(poll))["status"] not in _ENDED:
                await asyncio.sleep(next(pauses))
        except Trouble as trouble:
            if trouble.status != 404:
                raise
            if not self._wanted:
                return {"status": "gone"}
            advice = "Use the key and address that submitted it, or run without --batch to make its calls anew."
            raise Trouble(Cause.CLOSED, f"that it has no batch {plain(record['id'])}. {advice}") from None
        return dict(batch)

    async def _responses(self, batch: dict[str, Any]) -> dict[str, Response]:
        responses = {}
        for file in filter(None, (batch.get("error_file_id"), batch.get("output_file_id"))):
            for line in await self._insist(partial(self._download, file)):
                match line:
                    case {"custom_id": str(ticket), "response": {"status_code": int(status), "body": body}}:
                        responses[ticket] = Response(status, body)
        return responses

    async def _download(self, file: str) -> list[Any]:
        response = await self._server.get(f"files/{quote(file, safe='')}/content", lines=True)
        if response.status not in (200, 404):  # results are deleted after a month
            raise diagnose(response)
        return list(response.body) if response.status == 200 else []

    def _trouble_of(self, batch: dict[str, Any], size: int) -> Trouble | None:
        """For the calls that a batch left unanswered. None puts them in the next batch."""
        errors = (batch.get("errors") or {}).get("data") or []
        if size > 1 and any(error.get("code") == "token_limit_exceeded" for error in errors):
            self._queue_limit = size // 2
            return None
        words = plain(" ".join(str(error.get("message")) for error in errors[:3]))
        cause = Cause.CLOSED if batch["status"] in ("failed", "cancelled") else Cause.BROKEN
        return Trouble(cause, f"a batch ended ({batch['status']}) without answering every call. {words}".strip())

    def _keep(self, record: Record, tickets: list[str], owed: dict[str, float]) -> None:
        for ticket in set(record["tickets"]) - set(tickets):
            if self._record_of.get(ticket) is record:
                del self._record_of[ticket]
        record["tickets"], record["owed"] = tickets, owed
        self._ledger.remember(record["key"], record)

    def _deliver(self, ticket: str, result: Response | BaseException) -> None:
        if (waiter := self._waiting.get(ticket)) and not waiter.result.done():
            waiter.result.set_result(result)

    async def _insist(self, attempt: Callable[[], Awaitable[Any]]) -> Any:
        """A batch outlasts an outage, so passing faults are waited out however long they take."""
        pauses = self._pauses()
        while True:
            self._brake.check()
            try:
                return await attempt()
            except Trouble as trouble:
                if trouble.cause not in _PASSING:
                    raise
            await asyncio.sleep(next(pauses))

    def _pauses(self) -> Iterator[float]:
        return itertools.accumulate(itertools.repeat(self._pause), lambda last, _: min(last * 1.5, _LONGEST_PAUSE))


async def _checked(send: Callable[[], Awaitable[Response]], needed: str) -> Any:
    response = await send()
    if response.status != 200 or not isinstance(response.body, dict) or response.body.get(needed) is None:
        raise diagnose(response)
    return response.body


def _is_answer(response: Response) -> bool:
    try:
        read_reply(response)
    except Trouble:
        return False
    return True


def _chunks(waiters: dict[str, _Waiter], most: int) -> Iterator[dict[str, _Waiter]]:
    chunk: dict[str, _Waiter] = {}
    size = 0
    for ticket, waiter in waiters.items():
        if chunk and (len(chunk) == most or size + len(waiter.line) > MOST_BYTES):
            yield chunk
            chunk, size = {}, 0
        chunk[ticket] = waiter
        size += len(waiter.line)
    if chunk:
        yield chunk
