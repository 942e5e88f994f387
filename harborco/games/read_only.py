"""Containers that cannot be changed. Every trial of a game shares the parts of it that agents are shown."""

from copy import deepcopy
from typing import Any, NoReturn, TypeVar

KeyT = TypeVar("KeyT")
ValueT = TypeVar("ValueT")
_ADVICE = "A game is read-only, because all its trials share it. Change a copy of your own."


class ReadOnlyDict(dict[KeyT, ValueT]):
    """Unlike a `MappingProxyType`, it can be pickled and written as JSON. Its copies are plain dictionaries."""

    def _refuse(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise TypeError(_ADVICE)

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self),)

    def __copy__(self) -> dict[KeyT, ValueT]:
        return dict(self)

    def __deepcopy__(self, memo: dict[int, Any]) -> dict[KeyT, ValueT]:
        return deepcopy(dict(self), memo)


class ReadOnlyObject:
    """The base of a class whose attributes are set once, by its constructor. The class lists them in `__slots__`."""

    __slots__ = ()

    def __setattr__(self, name: str, value: object) -> None:
        if hasattr(self, name):
            raise AttributeError(_ADVICE)
        super().__setattr__(name, value)


def read_only(data: Any) -> Any:
    """Return nested dictionaries as read-only ones."""
    return ReadOnlyDict((key, read_only(value)) for key, value in data.items()) if isinstance(data, dict) else data
