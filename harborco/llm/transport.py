"""One HTTP request to one address, through the `openai` package. Retries and deadlines are ours."""

import asyncio
import json
import os
from typing import Any
from urllib.parse import urlsplit

import aiohttp
import httpx2
import openai
import orjson

from harborco.files.text import well_formed
from harborco.llm.diagnosis import Cause, Response, Trouble, plain
from harborco.llm.messages import Request
from harborco.llm.routes import Route

_CONNECT_SECONDS = 30
_NEVER_SENT = (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.ClientHttpProxyError)
_SHORTEST_SECRET = 8
"""A shorter key is a placeholder such as "EMPTY", and hiding it would garble replies."""


class Server:
    def __init__(self, route: Route, timeout: float | None, *, is_openai: bool = False) -> None:
        self.route, self._timeout = route, timeout
        self.in_flight, self.failures, self.rests_until = 0, 0, 0.0
        address = urlsplit(route.address)
        is_loopback = address.hostname in ("localhost", "127.0.0.1", "::1")
        http = openai.DefaultAioHttpClient(
            limits=httpx2.Limits(max_connections=1_000_000, keepalive_expiry=4),  # the gate is the limit
            follow_redirects=False,
            trust_env=not is_loopback,  # a proxy cannot reach this machine
            verify=not (is_loopback and address.scheme == "http"),  # certificates are slow to load
        )
        self._api = openai.AsyncOpenAI(
            api_key=route.key or "none", admin_api_key="", base_url=route.address, http_client=http
        )
        self._headers = _headers(self._api, route.key, is_openai)
        self._options: openai.RequestOptions = {
            "headers": self._headers,
            "params": {},
            "max_retries": 0,
            "timeout": httpx2.Timeout(None, connect=_CONNECT_SECONDS),
        }

    async def close(self) -> None:
        await self._api.close()

    async def chat(self, body: dict[str, Any], request: Request) -> Response:
        """`body` is what is sent. `request` is for a server that acts on which part of a prompt recurs."""
        return await self.post(f"{self.route.address}/chat/completions", body)  # a whole address is quicker

    async def post(self, path: str, body: Any) -> Response:
        content = orjson.dumps(body)
        return await self._send(self._api.post(path, cast_to=httpx2.Response, content=content, options=self._options))

    async def get(self, path: str, *, lines: bool = False, **query: Any) -> Response:
        """With `lines`, a good response is read as JSON Lines."""
        options: openai.RequestOptions = {**self._options, "params": query}
        return await self._send(self._api.get(path, cast_to=httpx2.Response, options=options), lines)

    async def upload_batch(self, content: bytes) -> Response:
        headers = {**self._headers, "Content-Type": "multipart/form-data"}
        options: openai.RequestOptions = {**self._options, "headers": headers}
        files = [("file", ("harborco.jsonl", content))]
        body = {"purpose": "batch"}
        return await self._send(
            self._api.post("files", cast_to=httpx2.Response, body=body, files=files, options=options)
        )

    async def _send(self, sending: Any, lines: bool = False) -> Response:
        try:
            # The package has no deadline for a whole call, and a queued one can be fed blank lines for ever.
            async with asyncio.timeout(self._timeout):
                response: httpx2.Response = await sending
        except openai.APIStatusError as error:
            response = error.response
        except TimeoutError:
            raise Trouble(Cause.LOST, f"no reply from {self.route.address} within {self._timeout} s") from None
        except (openai.APIConnectionError, aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError) as error:
            raise self._connection_trouble(error) from None
        content = self._without_key(response.content)
        if lines and response.is_success:
            return Response(200, [_decoded(line) for line in content.splitlines()])
        return Response(response.status_code, _decoded(content), response.headers)

    def _connection_trouble(self, error: BaseException) -> Trouble:
        while error.__cause__ and not isinstance(error, aiohttp.ClientError):
            error = error.__cause__
        # An error about a proxy would show its address, which can hold a password.
        words = error.message if isinstance(error, aiohttp.ClientResponseError) else str(error)
        reason = plain(self._without_key(words.encode(errors="replace")).decode()) or type(error).__name__
        if isinstance(error, _NEVER_SENT):
            return Trouble(Cause.UNREACHABLE, f"cannot reach {self.route.address} ({reason})")
        return Trouble(Cause.LOST, f"the connection to {self.route.address} was lost ({reason})")

    def _without_key(self, content: bytes) -> bytes:
        if len(key := self.route.key.encode()) < _SHORTEST_SECRET:
            return content
        return content.replace(key, b"[key]").replace(key.replace(b"/", rb"\/"), b"[key]")


def _headers(api: openai.AsyncOpenAI, key: str, is_openai: bool) -> dict[str, str | openai.Omit]:
    """Return the headers to give with every request: ours, and `omit` for each that the package would add.

    The package reads OpenAI's organisation, project and custom headers from the environment, and would send them to
    any address.
    """
    ours: dict[str, str | openai.Omit] = {
        "Authorization": f"Bearer {key}" if key else openai.omit,
        "Content-Type": "application/json",
        "User-Agent": api.user_agent,
    }
    if is_openai and key:
        for header, variable in (("OpenAI-Organization", "OPENAI_ORG_ID"), ("OpenAI-Project", "OPENAI_PROJECT_ID")):
            if value := os.environ.get(variable):
                ours[header] = value
    omitted = {header: openai.omit for header in api.default_headers if header not in ours}
    return {**omitted, **ours}


def _decoded(content: bytes) -> Any:
    try:
        return orjson.loads(content)
    except orjson.JSONDecodeError:
        text = content.decode("utf-8-sig", errors="replace")
    try:
        return well_formed(json.loads(text, strict=False))
    except (ValueError, RecursionError):
        return text.strip()
