"""How answers are stored: `record` has `answers` and `flags` (by turn, where there are any), and `texts` `replies`."""

from harborco.store.layout import Result
from harborco.trials.session import Asked


def store_answer(result: Result, answer: int | None, asked: Asked[int]) -> None:
    if asked.flags:
        result.record["flags"][str(len(result.record["answers"]))] = asked.flags
    result.record["answers"].append(answer)
    result.texts["replies"].append(asked.replies[-1].text)
