"""A person who plays a role-play's partner at the keyboard. It writes to stderr, so that `--json` stays clean."""

import asyncio
import sys
import threading
from concurrent.futures import Future
from typing import Any

from harborco.files.text import printable
from harborco.kinds.roleplay.conversation import Cue
from harborco.llm.faults import Halt
from harborco.reports.formats import count
from harborco.store.layout import CallKey
from harborco.trials.session import Session

_ENDINGS = {
    "finished": "The conversation is over.",
    "flagged": "Moderation withheld the reply, so the conversation ends here.",
    "unreadable": "The model gave no readable reply, so the conversation ends here.",
}


class TerminalPerson:
    """Shows the conversation so far and reads the person's next line. It handles one conversation at a time."""

    def __init__(self) -> None:
        self._trial, self._seen = "", 0

    async def ask(self, session: Session, key: CallKey, seat: str, question: Cue) -> dict[str, Any]:
        if session.trial != self._trial:
            self._trial, self._seen = session.trial, 0
            _show(f"\n== {question.title} ==\nYou are {question.player}. {question.player_brief}\n")
        for line in question.lines[self._seen :]:
            _show(f"{line.speaker}: {line.text}\n")
        self._seen = len(question.lines) + 1  # they have seen their own next line, too
        if question.ending:
            _show(_ENDINGS[question.ending])
            return {}
        while True:
            _show(f"{question.player} ({count(question.left, 'line')} left): ", end="")
            if not (typed := await _read_line()):
                _show("")
                raise Halt("the input ended")
            if typed.strip():
                _show("")
                return {"text": typed.strip()}


def _show(text: str, end: str = "\n") -> None:
    print(printable(text), end=end, file=sys.stderr, flush=True)


async def _read_line() -> str:
    """Return the next line typed, or nothing at the end of input.

    The thread that reads it is a daemon and takes no lock, so that Ctrl-C need not wait for Enter.
    """
    line: Future[bytes] = Future()
    line.set_running_or_notify_cancel()
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as keyboard:
        threading.Thread(target=lambda: line.set_result(keyboard.readline()), daemon=True).start()
        return (await asyncio.wrap_future(line)).decode(sys.stdin.encoding, "replace")
