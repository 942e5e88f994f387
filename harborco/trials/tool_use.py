"""Lets a model call tools before it replies, for a limited number of rounds. Every call and result is journalled.

A model calls tools in one of two ways. Usually they go through the service's own tool calling. But a reply that is held
to a schema cannot hold such a call, and the chat templates of many small models have no form for one that their server
can read. In those cases each round is a *tool step*: a reply of its own, held to a schema that lists the calls to make.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from harborco.errors import unknown
from harborco.llm.chat_format import tool_calls_in, tool_result_message
from harborco.llm.messages import Message, OfferedTools, Reply, Request
from harborco.llm.schemas import one_of, strict_object
from harborco.llm.services import service_of
from harborco.store.layout import CallKey
from harborco.trials.kind import ExpectedCall
from harborco.trials.replies.objects import json_object
from harborco.trials.session import Session
from harborco.trials.tools import Tool

DEFAULT_TOOL_ROUNDS = 3
CALLS_PER_STEP = 3
_ROUND_SHARE = 0.2
"""The usual length of a round's calls, and that of its results, as a share of a whole reply."""

_RESULTS = "## Your tool calls so far, and their results\n\n{results}"
_STEP = (
    "## Your tools\n\n{tools}\n\n"
    'Do not give your reply yet. First use your tools. Write one JSON object, on one line, with a list "calls" of up '
    'to {most} different calls. Each has the name of its "tool" and its "arguments".'
)
_LATER_STEP = " Do not repeat a call. If you need no more, leave the list empty."
_AFTER_STEPS = "Now give your reply, as it was asked for above."


class ToolResult(NamedTuple):
    """A call that a model made, and what it was told."""

    tool: str
    arguments: str
    text: str

    def __str__(self) -> str:
        return f"{self.tool}({self.arguments}): {self.text}"


class ToolUse:
    """The tool calls that lead up to one reply. If that reply is asked for again, they are kept and not repeated."""

    def __init__(self, session: Session, tools: Mapping[str, Tool], most_rounds: int) -> None:
        self._session, self._tools, self._most_rounds = session, tools, most_rounds
        self.results: list[ToolResult] = []
        self._rounds = 0
        self._exchange: list[dict[str, Any]] = []

    async def ask(self, request: Request, key: CallKey) -> Reply:
        """Return the model's reply, once it has made its tool calls or has no round left."""
        if needs_tool_steps(request):
            if not key.attempt:
                await self._take_steps(request, key)
            return await self._session.ask(_after_steps(request, self.results), key)
        while True:
            may_call = self._rounds < self._most_rounds
            offering = _offering(request, self._tools, self._exchange, may_call)
            reply = await self._session.ask(
                offering, _part(key, f"after tools {self._rounds}") if self._rounds else key
            )
            if not (reply.tool_message and may_call):
                return reply
            calls = tool_calls_in(reply.tool_message)
            texts = await self._run_round([(call.name, call.arguments) for call in calls], key)
            self._exchange += [reply.tool_message, *map(tool_result_message, calls, texts)]

    async def _take_steps(self, request: Request, key: CallKey) -> None:
        while self._rounds < self._most_rounds:
            step = _step(request, self._tools, self.results)
            reply = await self._session.ask(step, _part(key, f"tool step {self._rounds + 1}"))
            if not (calls := _calls_in_step(reply)):
                return
            await self._run_round(calls, key)

    async def _run_round(self, calls: Sequence[tuple[str, str]], key: CallKey) -> list[str]:
        """Run one round's calls in order, and return their results."""
        self._rounds += 1
        for name, arguments in calls:
            text = await self._run(name, arguments, _part(key, f"tool {len(self.results) + 1}"))
            self.results.append(ToolResult(name, arguments, text))
        return [result.text for result in self.results[-len(calls) :]]

    async def _run(self, name: str, arguments: str, key: CallKey) -> str:
        if name not in self._tools:
            return f"Error: {unknown('tool', name, self._tools)}"
        return await self._session.use_tool(f"{name}({arguments})", key, lambda: self._tools[name].answer(arguments))


def needs_tool_steps(request: Request) -> bool:
    return bool(request.schema) or service_of(request.model.agent).constrains


def with_tool_rounds(call: ExpectedCall, tools: Mapping[str, Tool], most_rounds: int) -> Iterator[ExpectedCall]:
    """Yield the calls that an expected call becomes if the model uses every round, and mark those that it may skip."""
    title, request, earlier, *_ = call
    results = [ToolResult("[tool]", "[its arguments]", "[its result]")]
    if needs_tool_steps(request):
        for done in range(most_rounds):
            step, quoted = _step(request, tools, results[:done]), earlier + done * _ROUND_SHARE
            yield ExpectedCall(f"{title}, tool step {done + 1}", step, quoted, _ROUND_SHARE, certain=not done)
        yield ExpectedCall(title, _after_steps(request, results), earlier + most_rounds * _ROUND_SHARE)
        return
    yield ExpectedCall(title, _offering(request, tools, (), may_call=True), earlier)
    for done in range(1, most_rounds + 1):
        offering, quoted = _offering(request, tools, (), done < most_rounds), earlier + done * _ROUND_SHARE
        yield ExpectedCall(f"{title}, after tools {done}", offering, quoted, certain=False)


def _part(key: CallKey, name: str) -> CallKey:
    return key._replace(purpose=f"{key.purpose}, {name}")


def _offering(
    request: Request, tools: Mapping[str, Tool], exchange: Sequence[dict[str, Any]], may_call: bool
) -> Request:
    definitions = [tool.definition for tool in tools.values()]
    return replace(request, tools=OfferedTools(definitions, list(exchange), may_call))


def _step(request: Request, tools: Mapping[str, Tool], results: Sequence[ToolResult]) -> Request:
    """Return the request for a tool step. It starts as the reply's own does, so that a server computes that once."""
    listed = "\n".join(f"- {name}({_sketch(tool.parameters)}): {tool.description}" for name, tool in tools.items())
    task = _STEP.format(tools=listed, most=CALLS_PER_STEP) + (_LATER_STEP if results else "")
    return replace(_followed_by(request, results, task), schema=_step_schema(tools, is_first=not results))


def _after_steps(request: Request, results: Sequence[ToolResult]) -> Request:
    return _followed_by(request, results, _AFTER_STEPS) if results else request


def _followed_by(request: Request, results: Sequence[ToolResult], task: str) -> Request:
    so_far = _RESULTS.format(results="\n".join(f"- {result}" for result in results)) + "\n\n" if results else ""
    return replace(request, messages=(*request.messages, Message("user", so_far + task)))


def _sketch(schema: Mapping[str, Any]) -> str:
    """Outline the values of a schema, since a server that holds a reply to one does not show it to the model."""
    if "properties" in schema:
        return "{" + ", ".join(f'"{name}": {_sketch(own)}' for name, own in schema["properties"].items()) + "}"
    return f"<{schema.get('description') or schema.get('type', 'value')}>"


def _step_schema(tools: Mapping[str, Tool], is_first: bool) -> dict[str, Any]:
    """The first step must make a call, since a small model that is free to make none seldom makes one."""
    forms = [strict_object({"tool": one_of([name]), "arguments": _arguments(tool)}) for name, tool in tools.items()]
    call = {"anyOf": forms} if len(forms) > 1 else forms[0]
    calls = {"type": "array", "items": call, "minItems": int(is_first), "maxItems": CALLS_PER_STEP}
    shared = {name: schema for tool in tools.values() for name, schema in tool.parameters.get("$defs", {}).items()}
    return strict_object({"calls": calls}) | ({"$defs": shared} if shared else {})


def _arguments(tool: Tool) -> dict[str, Any]:
    """Return the schema of a tool's arguments as strict mode needs it: all are required, and none has a default."""
    parameters = tool.parameters.get("properties", {})
    return strict_object({name: {k: v for k, v in own.items() if k != "default"} for name, own in parameters.items()})


def _calls_in_step(reply: Reply) -> list[tuple[str, str]]:
    """Return the name and the arguments of each call in a tool step. One that cannot be read has none."""
    calls = (json_object(reply) or {}).get("calls")
    listed = [call for call in calls if isinstance(call, dict)] if isinstance(calls, list) else []
    return [
        (str(call.get("tool")), json.dumps(call.get("arguments", {}), ensure_ascii=False))
        for call in listed[:CALLS_PER_STEP]
    ]
