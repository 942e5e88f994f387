"""Sends one HTTP request to one server, through the `openai` package. The package's own retries are switched off."""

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
from harborco.llm.diagnosis import CallError, Cause, Response, printable
from harborco.llm.messages import Request
from harborco.llm.routes import Route

_CONNECT_SECONDS = 30
_NEVER_SENT = (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.ClientHttpProxyError)
_SHORTEST_SECRET = 8
"""A shorter key is a placeholder such as "EMPTY", and hiding it would garble replies."""


class Server:
    """A connection to one address.

    Each request returns a `Response`, whatever its status, with any echo of the key hidden. If no response arrives, it
    raises `CallError`.
    """

    def __init__(self, route: Route, timeout: float | None, *, is_openai: bool = False) -> None:
        self.route, self._timeout = route, timeout
        # `ModelCaller` keeps these up to date, and picks a server by them.
        self.in_flight, self.failures, self.avoided_until = 0, 0, 0.0
        address = urlsplit(route.address)
        is_loopback = address.hostname in ("localhost", "127.0.0.1", "::1")
        http = openai.DefaultAioHttpClient(
            limits=httpx2.Limits(max_connections=1_000_000, keepalive_expiry=4),  # `RateLimiter` sets the limit.
            follow_redirects=False,
            trust_env=not is_loopback,  # A proxy cannot reach this machine.
            verify=not (is_loopback and address.scheme == "http"),  # Certificates are slow to load.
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
        """Send `body` as a chat completion. `request` is for a subclass that needs to know which text recurs."""
        # The package handles a whole address more quickly than a path.
        return await self.post(f"{self.route.address}/chat/completions", body)

    async def post(self, path: str, body: Any) -> Response:
        content = orjson.dumps(body)
        return await self._send(self._api.post(path, cast_to=httpx2.Response, content=content, options=self._options))

    async def get(self, path: str, *, lines: bool = False, **query: Any) -> Response:
        """Send a GET request. With `lines`, the body of a successful response is read as JSON Lines."""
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
            raise CallError(Cause.REPLY_LOST, f"no reply from {self.route.address} within {self._timeout} s") from None
        except (openai.APIConnectionError, aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError) as error:
            raise self._connection_error(error) from None
        content = self._without_key(response.content)
        if lines and response.is_success:
            return Response(200, [_decoded(line) for line in content.splitlines()])
        return Response(response.status_code, _decoded(content), response.headers)

    def _connection_error(self, error: BaseException) -> CallError:
        while error.__cause__ and not isinstance(error, aiohttp.ClientError):
            error = error.__cause__
        # An error about a proxy would show its address, which can hold a password.
        words = error.message if isinstance(error, aiohttp.ClientResponseError) else str(error)
        reason = printable(self._without_key(words.encode(errors="replace")).decode()) or type(error).__name__
        if isinstance(error, _NEVER_SENT):
            return CallError(Cause.UNREACHABLE, f"cannot reach {self.route.address} ({reason})")
        return CallError(Cause.REPLY_LOST, f"the connection to {self.route.address} was lost ({reason})")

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
    """Return a body as JSON data, even if it is slightly malformed, or else as text."""
    try:
        return orjson.loads(content)
    except orjson.JSONDecodeError:
        text = content.decode("utf-8-sig", errors="replace")
    try:
        return well_formed(json.loads(text, strict=False))
    except (ValueError, RecursionError):
        return text.strip()
