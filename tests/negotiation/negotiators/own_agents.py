"""Classes such as users write, for the tests in this folder."""

import asyncio
import sys
import time
from typing import Literal

from harborco import Move

STATE = {}
"""What a test tells these classes, and what they saw."""


class BestOfThree:
    def __init__(self, model):
        self.model = model

    async def move(self, view):
        drafts = await asyncio.gather(*(self.model.move(view) for _ in range(3)))
        listed = "\n".join(sorted(draft.text for draft in drafts))
        verdict = await self.model.ask(f"{self.model.briefing}\nWhich is best?\n{listed}")
        return sorted(drafts, key=lambda draft: draft.text)[len(verdict.text) % 3]


class Racing:
    """Its branches ask the same question twice each, and reach it in another order each time that it is played."""

    def __init__(self, model):
        self.model = model

    async def branch(self, delay):
        await asyncio.sleep(delay)
        return "+".join([(await self.model.ask("Same?")).text for _ in range(2)])

    async def move(self, view):
        said = await asyncio.gather(*map(self.branch, STATE["delays"]))
        STATE.setdefault("said", []).append(said)
        if STATE.get("fails"):
            raise TimeoutError
        return Move(" ".join(said), view.own.best_deal)


class Plain:
    def __init__(self, model, judge):
        self.model, self.judge = model, judge

    def move(self, view):
        draft = self.model.move(view)
        verdict = self.judge.ask([{"role": "system", "content": "Judge."}, {"role": "user", "content": draft.text}])
        return Move(verdict.text, draft.deal)


class Passing:
    def __init__(self, model):
        self.model = model

    async def move(self, view):
        return await self.model.move(view)


class Forgiving(Passing):
    async def move(self, view):
        while True:
            try:
                [move] = await asyncio.gather(self.model.move(view), return_exceptions=STATE["gathers"])
                return move if isinstance(move, Move) else Move("Made up", view.own.best_deal)
            except Exception:
                continue


class Hasty(Passing):
    async def move(self, view):
        await asyncio.wait_for(self.model.ask("Slow?"), 0.01)


class WithTools(Passing):
    async def move(self, view):
        def count(word: str, case: Literal["upper", "lower"] = "lower") -> dict:
            """Count the letters of a word."""
            STATE.setdefault("ran", []).append(word)
            return {"letters": len(word), "inverse": 1 / len(word)}

        async def look() -> str:
            return repr(view)

        answer = await self.model.ask("Use your tools.", tools=[count, look])
        if STATE.get("fails"):
            raise TimeoutError
        move = await self.model.move(view, tools=[look])
        move.notes["results"] = "\n".join(result.text for result in answer.tool_results)
        return move


class Meeting:
    """Its moves end only once three trials are in them at the same time."""

    async def move(self, view):
        await asyncio.wait_for(STATE["barrier"].wait(), 10)
        return Move(deal=view.own.best_deal)


class Waiting:
    def move(self, view):
        STATE["inside"].add(self)
        STATE["most"] = max(STATE["most"], len(STATE["inside"]))
        self.work()
        STATE["inside"].remove(self)
        return Move(deal=view.own.best_deal)

    def work(self):
        time.sleep(0.15)


class Computing(Waiting):
    def work(self):
        end = time.thread_time() + 0.06
        while time.thread_time() < end:
            pass


class Faulty:
    def __init__(self, rng, share=1, how="timeout"):
        self.fails, self.how = rng.random() < share and not STATE.get("mended"), how
        if how == "constructor":
            raise KeyError("early")

    async def move(self, view):
        if self.fails and self.how == "exit":
            sys.exit()
        if self.fails:
            raise asyncio.CancelledError if self.how == "cancel" else TimeoutError
        return Move(deal=view.own.best_deal)


class Silent:
    def move(self, view):
        return Move(act="reject") if view.voting else Move("I have nothing to put.")
