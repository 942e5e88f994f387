"""Model calls that belong to no study, such as writing a game's story. They are journalled all the same."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from harborco.llm.connection import Connection
from harborco.store.reader import FolderContents
from harborco.store.writer import open_writer
from harborco.trials.session import Answerers, Session

ValueT = TypeVar("ValueT")


def with_session(
    work: Callable[[Session], Awaitable[ValueT]],
    name: str,
    folder: Path,
    connections: Mapping[str, Connection],
    budget: float | None = None,
) -> ValueT:
    """Do `work` with a session whose journal is in `folder`. Doing it again under the same `name` repeats no call."""
    from harborco.llm.client import Client, prepare_models

    weights = prepare_models(connections, connections, budget=budget, recall=FolderContents(folder).recall)

    async def run() -> ValueT:
        with open_writer(folder) as writer:
            async with Client(connections, writer, concurrency=8, budget=budget, weights=weights) as client:
                return await work(Session(name, answerers=Answerers(writer, client)))

    with ThreadPoolExecutor(1) as thread:  # the caller may be inside a notebook's event loop
        return thread.submit(asyncio.run, run()).result()
