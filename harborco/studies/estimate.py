"""What a plan will take, without a call: trials, calls, and ranges of tokens and dollars."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from harborco.llm.connection import Connection
from harborco.llm.messages import Usage
from harborco.llm.prices import cost
from harborco.store.layout import Label
from harborco.studies.grids import label_of
from harborco.studies.plan import Plan, PlannedSetup, Trial
from harborco.trials.kind import ExpectedCall

# Each pair is (low, high).
CHARACTERS_PER_TOKEN = (4.8, 3.2)
VISIBLE_REPLY_TOKENS = (250, 1000)


class CellEstimate(NamedTuple):
    kind: str
    factors: dict[str, Label]
    trials: int
    done: int
    calls: int
    """That have no answer yet."""


class ModelEstimate(NamedTuple):
    agent: str
    calls: int
    input_tokens: tuple[int, int]
    output_tokens: tuple[int, int]
    """The high end has every reply use all of `max_tokens`, as a reasoning model may."""
    dollars: tuple[float, float] | None

    def __str__(self) -> str:
        read, written = ("{:,} to {:,}".format(*tokens) for tokens in (self.input_tokens, self.output_tokens))
        price = "${:,.2f} to ${:,.2f}".format(*self.dollars) if self.dollars else "price unknown (give `price`)"
        return f"{self.agent}: {self.calls:,} calls, {read} input tokens, {written} output tokens, {price}"


@dataclass(frozen=True, repr=False)
class WorkEstimate:
    """Re-asks and retries come on top. Cache discounts are not counted."""

    cells: list[CellEstimate]
    models: list[ModelEstimate]
    notes: list[str]

    @property
    def trials(self) -> int:
        return sum(cell.trials for cell in self.cells)

    @property
    def calls(self) -> int:
        return sum(cell.calls for cell in self.cells)

    def as_data(self) -> dict[str, object]:
        cells, models = ([row._asdict() for row in rows] for rows in (self.cells, self.models))
        return {"trials": self.trials, "calls": self.calls, "cells": cells, "models": models, "notes": self.notes}

    def __repr__(self) -> str:
        lines = [f"{'cell':>4} {'trials':>7} {'calls':>8}  factors"]
        several_kinds = len({cell.kind for cell in self.cells}) > 1
        for number, cell in enumerate(self.cells, start=1):
            factors = ({"kind": cell.kind} if several_kinds else {}) | cell.factors
            lines.append(f"{number:>4} {cell.trials:>7,} {cell.calls:>8,}  {label_of(factors)}")
        done = sum(cell.done for cell in self.cells)
        already = f" ({done:,} already done)" if done else ""
        lines += ["", f"{len(self.cells):,} cells, {self.trials:,} trials{already}, {self.calls:,} calls to make."]
        lines += map(str, self.models)
        if self.models:
            lines.append(
                "The high end has every reply use all of max_tokens. Re-asks add to it, and caching takes off."
            )
        return "\n".join([*lines, *(f"Note: {note}" for note in self.notes)])


def estimate(
    plan: Plan, done: Collection[str] = (), batch: bool = False, answered: Mapping[str, int] = {}
) -> WorkEstimate:
    """`answered` says how many calls each trial has in the journal."""
    cells = []
    tokens: dict[str, list[float]] = defaultdict(lambda: [0.0] * 4)
    counts: dict[str, int] = defaultdict(int)
    for cell in plan.cells:
        finished = calls = 0
        for planned in cell.setups:
            trials = [Trial.of(planned, repeat).id for repeat in range(cell.repeats)] if done or answered else []
            settled = sum(trial in done for trial in trials)
            begun = [answered[trial] for trial in trials if trial in answered and trial not in done]
            finished += settled
            for number, call in enumerate(expected_calls(planned)):
                left = cell.repeats - settled - sum(count > number for count in begun)
                agent = call.request.model.agent
                tokens[agent] = [total + left * more for total, more in zip(tokens[agent], _tokens(call), strict=True)]
                counts[agent] += left
                calls += left
        cells.append(CellEstimate(cell.kind, cell.factors, len(cell), finished, calls))
    models = [
        _priced(agent, plan.connections.get(agent, Connection()), count, tokens[agent], batch)
        for agent, count in counts.items()
        if count
    ]
    return WorkEstimate(cells, models, plan.study.get("notes", []))


def expected_calls(planned: PlannedSetup) -> Iterable[ExpectedCall]:
    """Those of the setup's first trial."""
    return [] if planned.free else Trial.of(planned, 0).forecast(rough=True)


def _tokens(call: ExpectedCall) -> tuple[float, ...]:
    """The least and most input, and then the least and most output."""
    cap = call.request.model.max_tokens
    characters = sum(len(message.content) for message in call.request.messages)
    ends = zip(CHARACTERS_PER_TOKEN, VISIBLE_REPLY_TOKENS, strict=True)
    prompts = (characters / per_token + call.earlier_replies * min(reply, cap) for per_token, reply in ends)
    return *prompts, min(VISIBLE_REPLY_TOKENS[0] * call.reply_scale, cap), cap


def _priced(agent: str, connection: Connection, calls: int, tokens: list[float], batch: bool) -> ModelEstimate:
    # One average call is priced, because services charge more for the tokens of a very long prompt.
    low, high = (cost(agent, connection, Usage(*(round(n / calls) for n in tokens[end::2])), batch) for end in (0, 1))
    dollars = None if low is None or high is None else (low * calls, high * calls)
    least_in, most_in, least_out, most_out = map(round, tokens)
    return ModelEstimate(agent, calls, (least_in, most_in), (least_out, most_out), dollars)
