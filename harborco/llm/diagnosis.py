"""Telling one kind of failed attempt from another. Statuses mislead: a 429 can mean "no credit", and a 200 an error."""

import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import Any, NamedTuple

LONGEST_WAIT = 3600
"""Seconds. A service that asks for a longer wait stops the run."""


class Response(NamedTuple):
    status: int
    body: Any
    """JSON data, or else text."""
    headers: Mapping[str, str] = {}


class Cause(Enum):
    BUSY = auto()
    """A rate limit. Slow down, and try again."""
    BROKEN = auto()
    """Try again."""
    UNREACHABLE = auto()
    """Nothing was sent."""
    LOST = auto()
    """The request went out and no reply came back, so it may have been billed."""
    EMPTY = auto()
    FILTERED = auto()
    OVERFLOW = auto()
    CROWDED = auto()
    """The calls in flight share one context, and together they outgrew it."""
    CAP_TOO_HIGH = auto()
    OTHER_CAP = auto()
    """The server wants the cap under its other name."""
    NO_SYSTEM_ROLE = auto()
    REJECTED = auto()
    """Something is wrong with the request's parameters."""
    REFUSED = auto()
    """The request was turned down for a reason that names no parameter, so its prompt may be the cause."""
    DENIED = auto()
    """Something is wrong with the key."""
    CLOSED = auto()
    """No call can succeed until the user acts."""


class Trouble(Exception):
    """One attempt failed. It stays inside the client, which retries or raises one of the faults."""

    def __init__(self, cause: Cause, message: str, *, wait: float | None = None, status: int | None = None) -> None:
        super().__init__(message)
        self.cause, self.wait, self.status = cause, wait, status


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_NO_CREDIT = _any_of(
    "insufficient_quota", "credit_balance", "credit balance is too low", "spend_limit", "usage_limit_exceeded",
    "billing_hard_limit", "billing_not_active", "specified API usage limits",
    r"credits?\b.{0,30}(depleted|exhausted)", "(insufficient|out of) (credit|balance|funds)",
    r"\b(monthly|spend|spending)\b.{0,20}\b(cap|limit|quota)",
)  # fmt: skip
_WAITING_IS_USELESS = _any_of(r"quotaId\W+[\w-]*PerDay", "models-per-day", "request too large")
_OVERFLOW = _any_of(
    "context_length_exceeded", "maximum context length", "prompt is too long", "exceed_context_size_error",
    "input token count.{0,40}exceeds", "input validation error.{0,200}max_new_tokens",
    "longer than the (context|maximum model) length", "exceeds? (the )?(available )?context (size|window|limit|length)",
)  # fmt: skip
_FILTERED = _any_of(
    "content_filter", "content_policy", "invalid_prompt", "content exists risk", "flagged_input", "was flagged",
    "[a-z]_policy", "policy_violation", "prohibited_content", "data_inspection_failed",
)  # fmt: skip
_CAP_TOO_HIGH = _any_of(r"max\w{0,12}tokens\b.{0,60}(too large|range|less than|at most|maximum|<=|\d > \d)")
_BAD_GENERATION = _any_of("tool_use_failed", "json_validate_failed", "output_parse_failed")
_NAMES_A_PARAMETER = _any_of(
    r"param(eter)?\b(?!': None)", "argument", "field", "propert", "schema", "format", "temperature", "token",
    "top_[pk]", "reasoning", "thinking", r"\bmodel", "unsupported", "not supported", "unknown", "unrecognized",
)  # fmt: skip
_OTHER_CAP = _any_of("max_tokens.{0,80}(not supported|unsupported).{0,80}max_completion_tokens")
_NO_SYSTEM_ROLE = _any_of("roles must alternate", "system role (is )?not supported", "does not support .system.")
_BAD_KEY = _any_of("valid API key", "API key not valid", "API_KEY_INVALID")
_BY_TEXT = (
    (_NO_CREDIT, Cause.CLOSED),
    (_OVERFLOW, Cause.OVERFLOW),
    (_any_of("context size has been exceeded"), Cause.CROWDED),
    (_FILTERED, Cause.FILTERED),
    (_BAD_GENERATION, Cause.BROKEN),
    (_OTHER_CAP, Cause.OTHER_CAP),
    (_CAP_TOO_HIGH, Cause.CAP_TOO_HIGH),
    (_NO_SYSTEM_ROLE, Cause.NO_SYSTEM_ROLE),
    (_BAD_KEY, Cause.DENIED),
)
_BY_STATUS = {
    **dict.fromkeys((401, 403, 407), Cause.DENIED),
    **dict.fromkeys((301, 302, 303, 307, 308, 402, 404, 405, 410, 501), Cause.CLOSED),
    **dict.fromkeys((408, 409, 425), Cause.BROKEN),
    **dict.fromkeys((429, 503, 529), Cause.BUSY),
    **dict.fromkeys((504, 524), Cause.LOST),
    413: Cause.OVERFLOW,
}


def diagnose(response: Response) -> Trouble:
    """For a response that is not what was asked for, whatever its status."""
    error = _error_in(response.body)
    code = error.get("code")
    status = code if response.status == 200 and isinstance(code, int) and 400 <= code < 600 else response.status
    text = str(error)[:20_000]
    wait = _requested_wait(response.headers, text)
    cause = next((cause for pattern, cause in _BY_TEXT if pattern.search(text)), None) or _by_status(status, text, wait)
    message = f"HTTP {status}: {plain(error.get('message') or text)}"
    if isinstance(metadata := error.get("metadata"), dict) and metadata.get("raw"):  # a gateway's upstream error
        message += f" ({plain(metadata['raw'])})"
    if (parameter := error.get("param")) and str(parameter) not in message:
        message += f" (parameter: {plain(parameter)})"
    if wait is not None and wait > LONGEST_WAIT:
        return Trouble(Cause.CLOSED, f"{message} It asks for a wait of {wait / 3600:.1f} hours.", status=status)
    return Trouble(cause, message, wait=wait, status=status)


def _by_status(status: int, text: str, wait: float | None) -> Cause:
    if status == 429 and _WAITING_IS_USELESS.search(text):
        return Cause.CLOSED
    if status == 402 and wait is not None:
        return Cause.BUSY
    if status in _BY_STATUS or not 400 <= status < 500:
        return _BY_STATUS.get(status, Cause.BROKEN)
    return Cause.REJECTED if _NAMES_A_PARAMETER.search(text) else Cause.REFUSED


def _error_in(body: Any) -> dict[str, Any]:
    if isinstance(body, list) and body:
        return _error_in(body[0])
    if isinstance(body, dict):
        return _error_in(body["error"]) if body.get("error") else body
    return {"message": body or "(no message)"}


def _requested_wait(headers: Mapping[str, str], text: str) -> float | None:
    in_body = re.search(r"retryDelay\W+([\d.]+)s", text)
    after = headers.get("retry-after", "")
    for value, unit in ((headers.get("retry-after-ms", ""), 0.001), (after, 1), (in_body[1] if in_body else "", 1)):
        with suppress(ValueError):
            if math.isfinite(seconds := float(value) * unit):
                return max(seconds, 0)
    with suppress(ValueError, OverflowError):
        return max(parsedate_to_datetime(after).timestamp() - time.time(), 0)
    return None


def plain(text: object) -> str:
    """A server's words, fit for a terminal and a run folder. Services echo parts of a wrong key, around asterisks."""
    words = ("[key]" if "***" in word else word for word in str(text)[:2000].split())
    return "".join(filter(str.isprintable, " ".join(words)))[:500]
