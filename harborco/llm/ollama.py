"""Ollama cuts a prompt that is too long, and answers as if nothing had happened."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from harborco.llm.diagnosis import Response

if TYPE_CHECKING:
    from harborco.llm.transport import Server


class TruncationGuard:
    def __init__(self, agent: str) -> None:
        self._agent = agent

    async def checked(self, server: Server, body: dict[str, Any], response: Response) -> Response:
        return response
