"""Chooses which of llama.cpp's slots works on a call, and what that slot holds when it begins.

The start of a prompt that recurs, such as a party's briefing, is computed once. Its state is saved to a file, and put
into whichever slot needs it next. llama.cpp's own cache hands each entry to one slot only, and so loses some.
"""

import asyncio
import itertools
import os
from collections import defaultdict
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

from harborco.llm.diagnosis import Response
from harborco.llm.local.hardware import Allowance
from harborco.llm.messages import Request
from harborco.llm.routes import Route
from harborco.llm.transport import Server

_WORTH_SAVING = 300
"""A recurring start is saved only if it goes beyond every saved one by this many characters."""
_MOST_SAVED = 64


class SlottedServer(Server):
    """A connection to a local model's server. The caller must make no more calls at once than there are slots."""

    def __init__(self, route: Route, timeout: float | None, allowance: Allowance, folder: Path) -> None:
        super().__init__(route, timeout)
        self._folder, self._most_bytes = folder, allowance.cache
        self._idle = dict.fromkeys(range(allowance.slots), "")
        """The prompt that each idle slot last worked on."""
        self._saved: dict[str, Path] = {}
        """The file that holds the state of each recurring start, with the least recently used first."""
        self._computing: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._numbers = itertools.count()

    async def chat(self, body: dict[str, Any], request: Request) -> Response:
        prompt, start = "".join(message.content for message in request.messages), _recurring_start(request)
        async with AsyncExitStack() as stack:
            if self._is_worth_saving(start):  # Other calls with this start wait, and then find it saved.
                await stack.enter_async_context(self._computing[start])
                if not self._is_worth_saving(start):
                    await stack.aclose()
            slot, saved = self._take_slot(prompt)
            try:
                if saved:
                    await self._slot_action(slot, "restore", saved)
                response = await super().chat(body | {"id_slot": slot}, request)
                if response.status == 200 and self._is_worth_saving(start):
                    await self._save(slot, start)
                return response
            finally:
                self._idle[slot] = prompt

    def _is_worth_saving(self, start: str) -> bool:
        return len(start) - max((_common_length(start, saved) for saved in self._saved), default=0) >= _WORTH_SAVING

    def _take_slot(self, prompt: str) -> tuple[int, Path | None]:
        """Take an idle slot. Return it with a saved state to load, if one holds more of the prompt than any slot."""
        slot = max(sorted(self._idle), key=lambda slot: _common_length(prompt, self._idle[slot]))
        start = max(self._saved, key=lambda start: _common_length(prompt, start), default="")
        if _common_length(prompt, start) <= _common_length(prompt, self._idle[slot]):
            del self._idle[slot]
            return slot, None
        slot = min(self._idle)  # llama.cpp decodes slots together only if they are neighbours.
        del self._idle[slot]
        self._saved[start] = self._saved.pop(start)  # This marks it as the most recently used.
        return slot, self._saved[start]

    async def _save(self, slot: int, start: str) -> None:
        file = self._folder / str(next(self._numbers))
        if await self._slot_action(slot, "save", file):
            self._saved[start] = file
        else:  # This happens on a full disk, and costs only time.
            file.unlink(missing_ok=True)
        self._computing.pop(start, None)
        while len(self._saved) > _MOST_SAVED or self._saved_bytes() > self._most_bytes:
            least_recently_used = next(iter(self._saved))
            self._saved.pop(least_recently_used).unlink()

    def _saved_bytes(self) -> int:
        return sum(file.stat().st_size for file in self._saved.values())

    async def _slot_action(self, slot: int, action: str, file: Path) -> bool:
        """Have the server save or restore a slot's state, and return whether it did."""
        address = f"{self.route.address.removesuffix('/v1')}/slots/{slot}?action={action}"
        return (await self.post(address, {"filename": file.name})).status == 200


def _recurring_start(request: Request) -> str:
    start = ""
    for message in request.messages:
        start += message.content[: message.shared]
        if message.shared < len(message.content):
            break
    return start


def _common_length(one: str, other: str) -> int:
    return len(os.path.commonprefix([one, other]))  # noqa: RUF071 - these are texts, not paths
