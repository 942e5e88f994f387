"""Writes a request as the JSON body of a chat completion, and reads the reply and its token counts from a response."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import orjson

from harborco.llm.diagnosis import CallError, Cause, Response, diagnose
from harborco.llm.messages import Message, Reply, Request, ToolCall, Usage
from harborco.llm.services import Service, model_of

_CUT_OFF = ("length", "max_tokens", "model_length", "model_context_window_exceeded")
_INTERRUPTED = ("error", "abort", "insufficient_system_resource")
_SENT_BACK = ("content", "tool_calls", "reasoning_content", "reasoning_details", "extra_content")
"""The parts of a message with tool calls that go back unchanged. DeepSeek needs the model's reasoning again, OpenRouter
its `reasoning_details`, and Gemini the signatures in `extra_content`, which it also puts inside each call."""


@dataclass
class RequestFormat:
    """How requests to one model are written. It starts as `SERVICES` says, and changes if the server asks for that."""

    service: Service
    cap_parameter: str
    system_role: bool = True
    """Whether the model takes a system message. If not, that text is sent as the user's."""

    def body(self, request: Request) -> dict[str, Any]:
        model, messages = request.model, list(request.messages)
        body: dict[str, Any] = {"model": model_of(model.agent), self.cap_parameter: model.max_tokens}
        if model.temperature is not None:
            body["temperature"] = model.temperature
        first = messages[0]
        if self.service.takes_cache_key and first.shared:
            body["prompt_cache_key"] = f"harborco-{zlib.crc32(first.content[: first.shared].encode()):x}"
        if request.schema and self.service.takes_schemas:
            schema = _without_bounds(request.schema, self.service.rejected_schema_bounds)
            strict = {"name": "reply", "strict": True, "schema": schema}
            body["response_format"] = {"type": "json_schema", "json_schema": strict}
        elif request.schema:
            body["response_format"] = {"type": "json_object"}
            messages.append(Message("user", f"Reply in JSON, by this schema: {orjson.dumps(request.schema).decode()}"))
        if request.tools:
            body["tools"] = [{"type": "function", "function": tool} for tool in request.tools.definitions]
            body["tool_choice"] = "auto" if request.tools.may_call else "none"
        for name, value in [*self.service.body.items(), *model.parameters.items()]:
            both_mappings = isinstance(value, dict) and isinstance(body.get(name), dict)
            body[name] = body[name] | value if both_mappings else value
        body["messages"] = self._alternating(messages) + (request.tools.exchange if request.tools else [])
        return body

    def _alternating(self, messages: Sequence[Message]) -> list[dict[str, Any]]:
        """Return the messages with neighbours of one role joined, since some chat templates refuse two in a row."""
        groups = groupby(messages, self._role_sent)
        return [{"role": role, "content": "\n\n".join(each.content for each in group)} for role, group in groups]

    def _role_sent(self, message: Message) -> str:
        return "user" if message.role == "system" and not self.system_role else message.role

    def parameters_sent(self, body: dict[str, Any]) -> dict[str, Any]:
        """Return a body's parameters for the journal, without the messages, schema and tools that it holds."""
        sent = {name: value for name, value in body.items() if name not in ("model", "messages", "tools")}
        if "json_schema" in _mapping(sent.get("response_format")):
            sent["response_format"] = {"type": "json_schema"}
        return sent if self.system_role else sent | {"system_role": False}


def _without_bounds(schema: Any, bounds: frozenset[str]) -> Any:
    """Return a JSON Schema without these keywords, at any depth. A property that has such a name is kept."""
    if bounds and isinstance(schema, list):
        return [_without_bounds(each, bounds) for each in schema]
    if bounds and isinstance(schema, dict):
        kept = ((name, value) for name, value in schema.items() if name not in bounds or isinstance(value, dict))
        return {name: _without_bounds(value, bounds) for name, value in kept}
    return schema


def read_reply(response: Response) -> Reply:
    """Return the reply in a response, or raise `CallError` if it holds none. Its usage is left to `read_usage`."""
    body = _mapping(response.body)
    if response.status != 200 or body.get("error"):
        raise diagnose(response)
    choices = body.get("choices")
    choice = _mapping(choices[0]) if isinstance(choices, list) and choices else {}
    if not choice:
        raise CallError(Cause.SERVER_ERROR, f"a response without a reply ({diagnose(response)})", status=200)
    if choice.get("error"):
        raise diagnose(response._replace(body=choice))
    message, finish = _mapping(choice.get("message")), str(choice.get("finish_reason")).lower()
    if finish.startswith("content_filter"):
        raise CallError(Cause.FILTERED, "the service's content filter stopped the reply")
    if finish in _INTERRUPTED:
        raise CallError(Cause.SERVER_ERROR, f"the service broke off its reply ({finish})")
    text, refusal = _text(message.get("content")), _text(message.get("refusal"))
    reasoning = _text(message.get("reasoning_content") or message.get("reasoning")) or _thinking(message.get("content"))
    details = {name: str(body[name]) for name in ("model", "system_fingerprint", "provider") if body.get(name)}
    if refusal or finish == "refusal":
        return Reply(refusal or text, "refusal", reasoning, details=details)
    # Some services give the reason `stop` for tool calls. Calls that were cut off are not run.
    if finish not in _CUT_OFF and message.get("tool_calls") and tool_calls_in(message):
        sent_back = {"role": "assistant"} | {name: message[name] for name in _SENT_BACK if name in message}
        return Reply(text, "stop", reasoning, details=details, tool_message=sent_back)
    if finish not in _CUT_OFF and not text.strip():
        raise CallError(Cause.EMPTY, "an empty reply")
    return Reply(text, "length" if finish in _CUT_OFF else "stop", reasoning, details=details)


def tool_calls_in(message: dict[str, Any]) -> list[ToolCall]:
    calls = message["tool_calls"] if isinstance(message["tool_calls"], list) else []
    functions = [(_text(call.get("id")), _mapping(call.get("function"))) for call in map(_mapping, calls)]
    return [
        ToolCall(call_id, _text(function.get("name")), _arguments_text(function.get("arguments")))
        for call_id, function in functions
        if function
    ]


def _arguments_text(arguments: Any) -> str:
    """Return a call's arguments as JSON text. Some servers send an object, or nothing if there are no arguments."""
    return arguments if arguments and isinstance(arguments, str) else orjson.dumps(arguments or {}).decode()


def tool_result_message(call: ToolCall, result: str) -> dict[str, Any]:
    return {"role": "tool", "tool_call_id": call.id, "content": result}


def read_usage(response: Response) -> tuple[Usage, int] | None:
    """Return a response's token counts and the number of tokens written to the cache, or None if it gives no counts."""
    usage = _mapping(_mapping(response.body).get("usage"))
    prompt, details = _count(usage, "prompt_tokens"), _mapping(usage.get("prompt_tokens_details"))
    visible = _count(usage, "completion_tokens")
    output = max(visible, _count(usage, "total_tokens") - prompt)  # Gemini counts thinking in the total alone.
    if not prompt + output:
        return None
    reasoning = max(_count(_mapping(usage.get("completion_tokens_details")), "reasoning_tokens"), output - visible)
    cached = min(prompt, _count(details, "cached_tokens") or _count(usage, "prompt_cache_hit_tokens"))
    return Usage(prompt, output, cached, reasoning), min(prompt - cached, _count(details, "cache_write_tokens"))


def read_billed_cost(response: Response) -> float | None:
    """Return the cost that a response states, if any. OpenRouter states it, since it depends on the host it picked."""
    cost = _mapping(_mapping(response.body).get("usage")).get("cost")
    return float(cost) if isinstance(cost, int | float) and cost > 0 else None


def _text(content: Any) -> str:
    """Return the text of a message's content. If that is a list of parts, any private thinking is left out."""
    if isinstance(content, list):
        return "".join(_text(part.get("text")) for part in map(_mapping, content) if part.get("type") == "text")
    return content if isinstance(content, str) else ""


def _thinking(content: Any) -> str:
    parts = map(_mapping, content) if isinstance(content, list) else ()
    return "".join(_text(part.get("thinking")) for part in parts if part.get("type") == "thinking")


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _count(counts: dict[str, Any], name: str) -> int:
    """Return a token count, or 0 if it is missing or absurd."""
    value = counts.get(name)
    return int(value) if isinstance(value, int | float) and 0 < value < 1e12 else 0
