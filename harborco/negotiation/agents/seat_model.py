"""The model that a user's class is handed."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from harborco.errors import InputError
from harborco.llm.messages import Message, Request
from harborco.negotiation.agents.model import ModelAgent
from harborco.negotiation.view import View
from harborco.store.layout import CallKey
from harborco.trials.own_calls import OwnCalls
from harborco.trials.tool_use import ToolResult, ToolUse
from harborco.trials.tools import tools_by_name

Tools = Iterable[Callable[..., Any]]


class Answer(NamedTuple):
    """What a model said to `SeatModel.ask`."""

    text: str
    finish: str
    """`stop`, or `length` if the reply was cut off, or `refusal`."""
    reasoning: str
    """Any reasoning that the service returned apart from the text."""
    tool_results: Sequence[ToolResult]


class SeatModel:
    """A language model whose calls are journalled, limited, budgeted and resumed as those of a built-in seat are.

    In an async `move`, await its methods. In a plain one, they wait and return the result.
    """

    def __init__(self, built_in: ModelAgent, calls: OwnCalls) -> None:
        self._built_in, self._calls = built_in, calls

    @property
    def briefing(self) -> str:
        """The start of the built-in prompt: the game, and this party's confidential brief and scores."""
        return self._built_in.prompter.briefing

    @property
    def persona(self) -> str:
        """The system prompt with this seat's persona, or an empty text if it has none."""
        return self._built_in.system

    def move(self, view: View, *, tools: Tools = ()) -> Any:
        """Return the `Move` that the model makes with the study's prompt, persona and reader, and with any tools."""
        offered = tools_by_name(tools).values()
        return self._calls.start("move", lambda key: self._built_in.move(view, key, offered))

    def ask(self, prompt: str | Sequence[Mapping[str, str]], *, tools: Tools = ()) -> Any:
        """Return the model's `Answer` to a text, or to messages with a `role` and a `content`. Nothing is added."""
        session, prompter = self._built_in.session, self._built_in.prompter
        request, offered = Request(prompter.model, _messages(prompt)), tools_by_name(tools)

        async def answer(key: CallKey) -> Answer:
            use = ToolUse(session, offered, prompter.seat.tool_rounds)
            reply = await (use.ask if offered else session.ask)(request, key)
            return Answer(reply.text, reply.finish, reply.reasoning, use.results)

        return self._calls.start("ask", answer)


def _messages(prompt: object) -> tuple[Message, ...]:
    given = [{"role": "user", "content": prompt}] if isinstance(prompt, str) else prompt
    if not (isinstance(given, Sequence) and given):
        raise InputError(f"a model is asked with a text or a list of messages, and not with {prompt!r:.60}")
    return tuple(map(_message, given))


def _message(given: Any) -> Message:
    match given:
        case {"role": "system" | "user" | "assistant" as role, "content": str(content)} if content.strip():
            return Message(role, content)
    raise InputError(f'a message needs the "role" system, user or assistant, and text as "content": {given!r:.60}')
