"""The three architectures of an agent: without memory, with memory, and with memory and appraisals.

An appraisal is a private description of how the agent feels, which it writes before each reply.
"""

from collections.abc import Sequence
from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator

from harborco.llm.messages import Reply, Request
from harborco.store.layout import CallKey
from harborco.trials.replies import split_reply, strip_tags
from harborco.trials.session import Asked, Session

TurnT = TypeVar("TurnT")

Architecture = Annotated[
    Literal["none", "no_memory", "memory", "appraisal"],
    AfterValidator(lambda name: "memory" if name == "none" else name),
]
"""The value of the `emotion` setting. `none` is another name for `memory`, which is the ordinary agent."""

WORDING = {
    "feelings": (
        "{% if feelings %}\nHow you have felt so far, oldest first. Only you know this.\n"
        "{% for feeling in feelings %}\n\n{{ feeling | quote }}\n{% endfor %}\n{% endif %}"
    ),
    "appraisal": (
        "Do not reply to anyone yet. In two or three sentences of plain prose, say how {{ name }} feels at this "
        "moment, given who they are and what has just happened, and why. Nobody else will read this."
    ),
}
REMINDER = "Your last reply was empty or cut off. Describe the feeling and its cause, briefly."


def remembered(architecture: str, turns: Sequence[TurnT]) -> Sequence[TurnT]:
    """Return the turns that an agent is shown: only the last one if it has no memory, and otherwise all."""
    return turns[-1:] if architecture == "no_memory" else turns


async def appraise(session: Session, request: Request, turn: int, reasks: int) -> Asked[str]:
    """Ask the model how it feels at this turn.

    The caller keeps the answer private, and puts all the appraisals so far into the prompt for the agent's reply.
    """
    return await session.ask_until_read(request, CallKey(turn, "appraisal"), read_prose, REMINDER, reasks)


def read_prose(reply: Reply) -> str | None:
    """Return a reply's text without its tagged reasoning, or None if it is empty or ambiguous.

    This is for text that no other party sees, so a heading such as "Reasoning:" does not cut it short.
    """
    parts = split_reply(reply)
    if parts.is_ambiguous:
        return None
    text = parts.answer if parts.has_answer_tag else parts.before
    return strip_tags(text) or None
