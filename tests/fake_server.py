"""An OpenAI-compatible server on loopback, for tests and benchmarks. Its replies are made up, and are no model's.

In a test, use the `server` fixture and set `server.respond`. As a process: python tests/fake_server.py --help
"""

import argparse
import asyncio
import hashlib
import inspect
import random
import re
import socket
import threading
import time
from collections import defaultdict
from typing import Any, NamedTuple

import orjson
from aiohttp import web


class Raw(NamedTuple):
    """A response whose status, body and headers are given exactly. A body that is not `bytes` is sent as JSON."""

    status: int
    body: Any
    headers: dict = {}


DROP = Raw(0, b"")
"""This response closes the connection without an answer."""


def error(status, message="Something went wrong", headers=None, **fields):
    return Raw(status, {"error": {"message": message, **fields}}, headers or {})


def completion(content, finish="stop", usage=None, **message):
    """Return a chat completion. Further keywords, such as `refusal` or `reasoning_content`, go in its message."""
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": content, **message}}
    body = {"id": "fake", "object": "chat.completion", "created": 1, "model": "fake", "choices": [choice]}
    return body if usage is None else body | {"usage": usage}


def tool_calls(*calls, finish="tool_calls", **message):
    """Return a chat completion that calls tools. Each call is a name and its arguments, as a mapping or as raw text."""
    functions = [
        {"name": name, "arguments": given if isinstance(given, str) else orjson.dumps(given).decode()}
        for name, given in calls
    ]
    listed = [{"id": f"call-{number}", "type": "function", "function": each} for number, each in enumerate(functions)]
    return completion(None, finish, {"prompt_tokens": 100, "completion_tokens": 10}, tool_calls=listed, **message)


def in_turn(*answers):
    """Return a `respond` function that gives these answers in order, and then default replies."""
    remaining = iter(answers)
    return lambda body: next(remaining, None) or default_reply(body)


def prompt_of(body):
    return "\n".join(message["content"] or "" for message in body["messages"])


def default_reply(body):
    """Return a valid negotiation turn, or a value of the requested schema, that depends on the prompt alone."""
    prompt = prompt_of(body)
    chance = random.Random(hashlib.sha256(prompt.encode()).digest())
    if schema := body.get("response_format", {}).get("json_schema", {}).get("schema"):
        return orjson.dumps(_instance(schema, schema, chance)).decode()
    options = defaultdict(list)
    for code in sorted(set(re.findall(r"\b[A-Z][1-9]\d?\b", prompt))):
        options[code[0]].append(code)
    deal = ", ".join(chance.choice(codes) for codes in options.values())
    return (
        f"<SCRATCHPAD>Thought {chance.randrange(10**6)}.</SCRATCHPAD>\n"
        f"<ANSWER>Here is offer {chance.randrange(10**6)}. <DEAL>{deal}</DEAL></ANSWER>\n"
        f"<PLAN>Plan {chance.randrange(10**6)}.</PLAN>"
    )


def _instance(node, root, chance):
    if "$ref" in node:
        return _instance(root["$defs"][node["$ref"].rpartition("/")[2]], root, chance)
    if "anyOf" in node:
        return _instance(next(each for each in node["anyOf"] if each.get("type") != "null"), root, chance)
    if "enum" in node:
        return chance.choice([each for each in node["enum"] if each is not None])
    kind = node.get("type", "string")
    match kind if isinstance(kind, str) else next(each for each in kind if each != "null"):
        case "object":
            return {name: _instance(inner, root, chance) for name, inner in node.get("properties", {}).items()}
        case "array":
            return [_instance(node["items"], root, chance) for _ in range(node.get("minItems", 1))]
        case "integer" | "number":
            return chance.randint(node.get("minimum", 1), node.get("maximum", 5))
        case "boolean":
            return chance.random() < 0.5
    return f"Text {chance.randrange(10**6)}."


def with_faults(respond, seed=0):
    """Mix in 10% rate limits, 5% server errors, 2% dropped connections and 1% empty replies."""
    chance = random.Random(seed)
    faults = [error(429, "Slow down", code="rate_limit_exceeded"), error(500), DROP, completion(""), None]
    return lambda body: chance.choices(faults, [10, 5, 2, 1, 82])[0] or respond(body)


class FakeServer:
    """Answers each chat request with `respond(body)`, which may be async and gives text, a JSON body or a `Raw`."""

    def __init__(self, port=0, keep_requests=True):
        self.respond = default_reply
        self.moderate = lambda text: {"flagged": False, "categories": {}, "category_scores": {}}
        self.latency = 0.0
        self.requests, self.headers = [], []
        """The body and the headers of each chat request, in order of arrival."""
        self.moderated = []
        self.in_flight = self.most_in_flight = 0
        self.files, self.batches = {}, {}
        self.settle = lambda batch, lines: ("completed", lines)
        """This gives a batch's status each time that it is polled, and the lines that are answered if that is final."""
        self.intercept = lambda request: None
        """This sees every request first, and may answer it with a `Raw` response."""
        self._keep_requests = keep_requests
        self._socket = socket.create_server(("127.0.0.1", port), backlog=4096)
        self.url = f"http://127.0.0.1:{self._socket.getsockname()[1]}/v1"

    def __enter__(self):
        self._loop, self._stop = asyncio.new_event_loop(), asyncio.Event()
        self._thread = threading.Thread(target=self._serve_in_thread, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()

    def _serve_in_thread(self):
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self.serve(self._stop))

    async def serve(self, stop):
        @web.middleware
        async def intercepted(request, handler):
            return _send(request, self.intercept(request) or await handler(request))

        app = web.Application(client_max_size=2**28, middlewares=[intercepted])
        app.router.add_post("/{prefix:.*}chat/completions", self._chat)
        app.router.add_post("/v1/moderations", self._moderation)
        app.router.add_post("/v1/files", self._upload)
        app.router.add_get("/v1/files/{id}/content", self._download)
        app.router.add_post("/v1/batches", self._create_batch)
        app.router.add_get("/v1/batches", self._list_batches)
        app.router.add_get("/v1/batches/{id}", self._poll_batch)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.01)
        await runner.setup()
        await web.SockSite(runner, self._socket, backlog=4096).start()
        await stop.wait()
        await runner.cleanup()

    async def _answer(self, body):
        answer = self.respond(body)
        if inspect.isawaitable(answer):
            answer = await answer
        if isinstance(answer, str):
            sent, written = len(prompt_of(body)) // 4, len(answer) // 4
            usage = {"prompt_tokens": sent, "completion_tokens": written, "total_tokens": sent + written}
            answer = completion(answer, usage=usage)
        return answer if isinstance(answer, Raw) else Raw(200, answer)

    async def _chat(self, request):
        due = time.monotonic() + self.latency
        body = orjson.loads(await request.read())
        if self._keep_requests:
            self.requests.append(body)
            self.headers.append(request.headers)
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            answer = await self._answer(body)
            await asyncio.sleep(due - time.monotonic())
            return answer
        finally:
            self.in_flight -= 1

    async def _moderation(self, request):
        self.moderated.append(text := (await request.json())["input"])
        return Raw(200, {"id": "fake", "model": "fake", "results": [self.moderate(text)]})

    def _store(self, content):
        self.files[name := f"file-{len(self.files)}"] = content
        return name

    async def _upload(self, request):
        with (await request.post())["file"].file as file:
            return Raw(200, {"id": self._store(file.read()), "object": "file"})

    async def _download(self, request):
        content = self.files.get(request.match_info["id"])
        return error(404, "No such file") if content is None else Raw(200, content)

    async def _create_batch(self, request):
        batch = await request.json() | {"id": f"batch-{len(self.batches)}", "created_at": int(time.time())}
        self.batches[batch["id"]] = batch | {"status": "validating"}
        return Raw(200, self.batches[batch["id"]])

    async def _list_batches(self, request):
        """List the batches newest first, in short pages."""
        names = list(reversed(self.batches))
        start = names.index(request.query["after"]) + 1 if "after" in request.query else 0
        page = [self.batches[name] for name in names[start : start + 3]]
        return Raw(200, {"object": "list", "data": page, "has_more": start + 3 < len(names)})

    async def _poll_batch(self, request):
        if (batch := self.batches.get(request.match_info["id"])) is None:
            return error(404, "No such batch")
        if batch["status"] in ("validating", "in_progress"):
            lines = [orjson.loads(line) for line in self.files[batch["input_file_id"]].splitlines()]
            batch["status"], answered = self.settle(batch, lines)
            if batch["status"] in ("completed", "expired", "cancelled"):
                await self._write_results(batch, lines, {line["custom_id"] for line in answered})
        return Raw(200, batch)

    async def _write_results(self, batch, lines, answered):
        results = defaultdict(list)
        for line in reversed(lines):
            result = {"custom_id": line["custom_id"], "response": None, "error": {"code": "batch_expired"}}
            file = "error_file_id"
            if line["custom_id"] in answered:
                self.requests.append(line["body"])
                answer = await self._answer(line["body"])
                result |= {"response": {"status_code": answer.status, "body": answer.body}, "error": None}
                file = "output_file_id" if answer.status == 200 else file
            results[file].append(orjson.dumps(result))
        batch.update({file: self._store(b"\n".join(rows) + b"\n") for file, rows in results.items()})


def _send(request, answer):
    if answer is DROP and request.transport:
        request.transport.abort()
    body = answer.body if isinstance(answer.body, bytes) else orjson.dumps(answer.body)
    headers = {"content-type": "application/json", **answer.headers}
    return web.Response(status=answer.status or 500, body=body, headers=headers)


def main():
    parser = argparse.ArgumentParser(description="Prints its address, and serves until it is ended.")
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--latency", type=float, default=0.0, help="seconds per reply")
    parser.add_argument("--reply", help="the text of every reply")
    parser.add_argument("--faults", action="store_true", help=with_faults.__doc__.replace("%", "%%"))
    options = parser.parse_args()
    server = FakeServer(options.port, keep_requests=False)
    server.latency = options.latency
    if options.reply:
        server.respond = lambda body: options.reply
    if options.faults:
        server.respond = with_faults(server.respond)
    print(server.url, flush=True)
    asyncio.run(server.serve(asyncio.Event()))


if __name__ == "__main__":
    main()
