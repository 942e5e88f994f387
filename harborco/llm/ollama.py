"""Ollama cuts a prompt that is too long for its context, and answers as if nothing had happened."""

from typing import TYPE_CHECKING, Any

from harborco.llm.diagnosis import Cause, Response, Trouble, diagnose
from harborco.llm.wire import read_usage

if TYPE_CHECKING:
    from harborco.llm.transport import Server

_MOST_CHARACTERS_PER_TOKEN = 7
"""Prose has four or five. Beyond this, the model cannot have read it all."""
_FEWEST_BYTES_PER_TOKEN = 2.75
_KEPT_TOKENS = 8
"""A cut prompt fills the context, or half of it, give or take so many tokens."""
_SMALLEST_CUT = 2000
"""Characters. No context is too small for a prompt of this length."""


class TruncationGuard:
    """Turns a reply to a cut prompt into a stop: a larger context cures it, so it is no result."""

    def __init__(self, is_ollama: bool) -> None:
        self._is_ollama = is_ollama
        self._contexts: dict[Server, int | None] = {}

    async def check(self, server: "Server", body: dict[str, Any], response: Response) -> None:
        fingerprint = response.body.get("system_fingerprint") if isinstance(response.body, dict) else None
        self._is_ollama |= fingerprint == "fp_ollama"  # also behind another service's name
        if not self._is_ollama:
            return
        if counted := read_usage(response):
            if self._contexts.get(server) is None:
                self._contexts[server] = await _context_of(server, body["model"])
            is_cut = _is_cut(
                body["messages"], counted[0].input_tokens, counted[0].output_tokens, self._contexts[server]
            )
        else:
            is_cut = response.status != 200 and diagnose(response).cause is Cause.OVERFLOW
        if is_cut:
            size = f" of {context:,} tokens" if (context := self._contexts.get(server)) else ""
            raise Trouble(
                Cause.CLOSED,
                f"Ollama's context{size} is too small for a prompt and its reply, so the model would not see all of "
                "it. Restart Ollama with a larger OLLAMA_CONTEXT_LENGTH, such as 32768, and run again.",
            )


def _is_cut(messages: list[dict[str, str]], read: int, written: int, context: int | None) -> bool:
    prompt = "".join(message["content"] for message in messages)
    if len(prompt) > max(_SMALLEST_CUT, read * _MOST_CHARACTERS_PER_TOKEN):
        return True
    if context is None:
        return False
    may_not_fit = len(prompt.encode()) / _FEWEST_BYTES_PER_TOKEN > context
    is_halved = abs(read - context / 2) <= _KEPT_TOKENS
    is_dialogue = sum(message["role"] != "system" for message in messages) > 1  # it drops the oldest, without a trace
    return read + written >= context - _KEPT_TOKENS or (may_not_fit and (is_halved or is_dialogue))


async def _context_of(server: "Server", model: str) -> int | None:
    """Only Ollama's own API tells, and only while the model is loaded."""
    try:
        response = await server.get(f"{server.route.address.removesuffix('/v1')}/api/ps")
    except Trouble:
        return None
    names = (model.lower(), f"{model.lower()}:latest")
    for loaded in (response.body.get("models") or ()) if isinstance(response.body, dict) else ():
        match loaded:
            case {"name": str(name), "context_length": int(context)} if name.lower() in names and context:
                return context
    return None
