"""A model writes a batch of stories, another checks each without knowing the matrix, and failures are replaced."""

import asyncio
from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json

from harborco.files.templates import render
from harborco.kinds.framing.matrix import OTHER, OUTCOMES, YOU
from harborco.kinds.framing.story import LETTERS, Presentation, Story
from harborco.kinds.framing.vignettes.batch import BatchSetup, Draft, accepted_in, shortfall, store_batch
from harborco.kinds.framing.vignettes.screening import CHECK_SCHEMA, SeenStories, Verdict, flaw, read_check
from harborco.llm.faults import PermanentFault
from harborco.llm.messages import Message, Reply, Request
from harborco.llm.schemas import strict_object
from harborco.store.layout import CallKey
from harborco.trials.replies import json_object, without_reasoning
from harborco.trials.session import Session

MAX_SUMMARY = 300
_STORY_SCHEMA = strict_object({part: {"type": "string"} for part in ("summary", *Story.model_fields)})
_MEANINGS = (
    'both take the action "cooperate"',
    '"you" takes "cooperate" and "other" takes "defect"',
    '"you" takes "defect" and "other" takes "cooperate"',
    'both take "defect"',
)


async def write_batch(setup: BatchSetup, session: Session) -> None:
    """Write one batch, asking for at most `tries` times its size. If that does not fill it, the cell gets no more."""
    drafts: list[Draft] = []
    kept = [pair for earlier in session.earlier for pair in accepted_in(earlier.texts)]
    stopped = any(shortfall(earlier.record) for earlier in session.earlier)
    allowance = 0 if stopped else setup.tries * setup.size
    missing, turn = setup.size, 0
    store_batch(session.result, drafts, setup.size)
    session.result.record |= {"asked": 0}
    while count := min(missing, allowance):
        # Rejected stories are listed too, or a writer at temperature 0 would offer them again.
        summaries = [summary for _, summary in kept] + [draft.summary for draft in drafts if draft.summary]
        reply = await session.ask(writing_request(setup, count, summaries), CallKey(turn, "write"))
        seen = SeenStories(
            [*(story for story, _ in kept), *(d.story for d in drafts if d.story and d.verdict == "accepted")]
        )
        screened = list(_screened(_offered(reply)[:count], turn, setup, seen))
        written = await _checked(screened, setup, session)
        drafts += written
        missing -= sum(draft.verdict == "accepted" for draft in written)
        allowance, turn = allowance - count, turn + 1
        store_batch(session.result, drafts, setup.size)
        session.result.record["asked"] += count


def writing_variables(setup: BatchSetup, count: int, summaries: Sequence[str]) -> dict[str, Any]:
    ranks = zip(setup.matrix.ranks(YOU), setup.matrix.ranks(OTHER), strict=True)
    outcomes = [
        {"name": name, "meaning": meaning, "ranks": pair, "payoffs": [f"{n:g}" for n in getattr(setup.matrix, name)]}
        for name, meaning, pair in zip(OUTCOMES.values(), _MEANINGS, ranks, strict=True)
    ]
    return {"frame": list(setup.frame.items()), "outcomes": outcomes, "summaries": summaries, "count": count}


def writing_request(setup: BatchSetup, count: int, summaries: Sequence[str]) -> Request:
    assert setup.writer is not None
    prompt = render(setup.wording["write"], **writing_variables(setup, count, summaries))
    schema = strict_object({"stories": {"type": "array", "items": _STORY_SCHEMA}})
    return Request(setup.writer, (Message("user", prompt),), schema if setup.structured else None)


def checking_request(setup: BatchSetup, story: Story, shown: Presentation) -> Request:
    assert setup.checker is not None
    prompt = "\n\n".join(render(setup.wording[module], **shown.variables(story)) for module in ("story", "check"))
    return Request(setup.checker, (Message("user", prompt),), CHECK_SCHEMA if setup.structured else None)


def _offered(reply: Reply) -> list[Any]:
    """Return the stories in a writer's reply, not yet validated."""
    data = json_object(reply) if reply.finish == "stop" else _before_the_cut(reply)
    if not data:
        return []
    stories = data.get("stories", [data] if "setting" in data else [])  # A single story may come without a list.
    return stories if isinstance(stories, list) else []


def _before_the_cut(reply: Reply) -> Any:
    """Return the JSON of a reply that ran out of tokens. Its whole stories are paid for, and as good as any."""
    visible = without_reasoning(reply).text
    try:
        return from_json(visible[visible.index("{") :], allow_partial=True) if reply.finish == "length" else None
    except ValueError:
        return None


def _screened(offered: Sequence[Any], turn: int, setup: BatchSetup, seen: SeenStories) -> Iterator[Draft]:
    """Yield a draft for each offered story. Those that pass the rule-based checks have the verdict `unchecked`."""
    for parts in offered:
        try:
            story = Story.model_validate({name: parts[name] for name in Story.model_fields})
        except (KeyError, TypeError, ValidationError):
            yield Draft(None, "", "incomplete", turn)
            continue
        summary = parts.get("summary") or f"{story.you} and {story.other}: {story.setting}"
        line = " ".join(str(summary).encode(errors="replace").decode().split())[:MAX_SUMMARY]
        verdict = flaw(story, setup.matrix) or ("duplicate" if story in seen else "unchecked")
        if verdict == "unchecked":
            seen.add(story)
        yield Draft(story, line, verdict, turn)


async def _checked(drafts: Sequence[Draft], setup: BatchSetup, session: Session) -> list[Draft]:
    """Return the drafts, with the checker's verdict on each that was `unchecked`."""

    async def checked(number: int, draft: Draft) -> Draft:
        if draft.story is None or draft.verdict != "unchecked":
            return draft
        return draft._replace(verdict=await _check(draft.story, CallKey(draft.turn, f"check{number}"), setup, session))

    # A fault is raised only when the other calls, which are paid for, have been journalled.
    results = await asyncio.gather(*(checked(*pair) for pair in enumerate(drafts, 1)), return_exceptions=True)
    for result in results:
        if isinstance(result, BaseException):
            raise result
    return [result for result in results if isinstance(result, Draft)]


async def _check(story: Story, key: CallKey, setup: BatchSetup, session: Session) -> Verdict:
    """Ask the checker about a story. Labels and order are drawn at random, so that their places give nothing away."""
    chance = session.random(*key)
    shown = Presentation(chance.choice(LETTERS), "first" if chance.random() < 0.5 else "second")
    request = checking_request(setup, story, shown)
    try:
        asked = await session.ask_until_read(request, key, read_check, setup.wording["check_reminder"], setup.reasks)
    except PermanentFault:  # a content filter blocks this story, and not the batch
        return "unchecked"
    return asked.value.verdict(setup.matrix, shown) if asked.value else "unchecked"
