"""Tools: Python functions that a model may ask to have run."""

import inspect
import re
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from typing import Any, cast

import orjson
from pydantic import PydanticUserError, TypeAdapter, ValidationError

from harborco.errors import InputError
from harborco.files.text import well_formed
from harborco.trials.threads import in_thread

_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
"""The names that OpenAI allows a function."""


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: dict[str, Any]
    """The JSON Schema of its arguments."""
    run: Callable[[str], Awaitable[Any]]
    """Takes the arguments as the model wrote them, which should be a JSON object."""

    @classmethod
    def of(cls, function: Callable[..., Any]) -> "Tool":
        """Describe a function, plain or async, by its name, its docstring and the types of its parameters."""
        name = getattr(function, "__name__", "")
        if not (inspect.isroutine(function) and _NAME.fullmatch(name)):
            raise InputError(f"{function!r:.60} cannot be a tool. Give a function or method with a plain name.")
        try:
            adapter: TypeAdapter[Any] = TypeAdapter(cast(Any, function))
            parameters = adapter.json_schema()
        except PydanticUserError:
            parameters = {}
        if parameters.get("type") != "object":
            raise InputError(f"the tool {name} needs named parameters, of types that JSON can hold, such as str or int")

        async def run(arguments: str) -> Any:
            if inspect.iscoroutinefunction(function):
                return await adapter.validate_json(arguments)
            result = await in_thread(adapter.validate_json, arguments)
            return await result if inspect.isawaitable(result) else result

        return cls(name, inspect.getdoc(function) or "", parameters, run)

    @property
    def definition(self) -> dict[str, Any]:
        """What a model is told of the tool."""
        return {"name": self.name, "description": self.description, "parameters": self.parameters}

    async def answer(self, arguments: str) -> str:
        """Run the tool, and return its result or its error as text for the model."""
        try:
            result = await self.run(arguments)
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, each['loc'])) or 'arguments'}: {each['msg']}" for each in error.errors())
            result = f"Error: {'; '.join(faults)}"
        except (Exception, SystemExit) as error:
            result = f"Error: {error}" if isinstance(error, InputError) else f"Error: {error!r}"
        text: str = well_formed(result if isinstance(result, str) else _as_text(result))
        return text


def tools_by_name(tools: Iterable[Tool | Callable[..., Any]]) -> dict[str, Tool]:
    described = [tool if isinstance(tool, Tool) else Tool.of(tool) for tool in tools]
    by_name = {tool.name: tool for tool in described}
    if len(by_name) < len(described):
        raise InputError(f"two tools have the same name, among: {', '.join(tool.name for tool in described)}")
    return by_name


def _as_text(result: Any) -> str:
    try:
        return orjson.dumps(result, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS).decode()
    except TypeError:
        return str(result)
