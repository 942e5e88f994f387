"""The three architectures: no memory, memory, and memory with an appraisal before each reply."""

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
"""`none` is another name for `memory`, the ordinary agent."""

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
    """Without memory, an agent sees only what was just said."""
    return turns[-1:] if architecture == "no_memory" else turns


async def appraise(session: Session, request: Request, turn: int, reasks: int) -> Asked[str]:
    """The next link of the chain. The caller keeps it private, and gives the whole chain to the reply."""
    return await session.ask_until_read(request, CallKey(turn, "appraisal"), read_prose, REMINDER, reasks)


def read_prose(reply: Reply) -> str | None:
    """A reply without its tagged reasoning, for text that no other party sees: "Reasoning:" need not hide the rest."""
    parts = split_reply(reply)
    return None if parts.is_ambiguous else strip_tags(parts.answer if parts.has_answer_tag else parts.before) or None
