"""What a plan will take, without a call: trials, calls, and ranges of tokens and dollars."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from harborco.llm.connection import Connection
from harborco.llm.messages import Usage
from harborco.llm.prices import cost
from harborco.store.layout import Label
from harborco.studies.grids import label_of
from harborco.studies.plan import Plan, PlannedSetup, Trial
from harborco.trials.kind import ExpectedCall, kind_named
from harborco.trials.session import Session

# Each pair is (low, high).
CHARACTERS_PER_TOKEN = np.array([4.8, 3.2])
VISIBLE_REPLY_TOKENS = np.array([250, 1000])


class CellEstimate(NamedTuple):
    kind: str
    factors: dict[str, Label]
    trials: int
    done: int
    calls: int
    """For the trials that are not done."""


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
class Estimate:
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


def estimate(plan: Plan, done: Collection[str] = (), batch: bool = False) -> Estimate:
    cells = []
    tokens: dict[str, NDArray[np.float64]] = defaultdict(lambda: np.zeros((2, 2)))
    counts: dict[str, int] = defaultdict(int)
    for cell in plan.cells:
        finished = calls = 0
        for planned in cell.setups:
            repeats = range(cell.repeats)
            left = sum(Trial.of(planned, repeat).id not in done for repeat in repeats) if done else cell.repeats
            finished += cell.repeats - left
            for call in expected_calls(planned):
                tokens[call.request.model.agent] += left * _tokens(call)
                counts[call.request.model.agent] += left
                calls += left
        cells.append(CellEstimate(cell.kind, cell.factors, len(cell), finished, calls))
    models = [
        _priced(agent, plan.connections.get(agent, Connection()), count, tokens[agent], batch)
        for agent, count in counts.items()
        if count
    ]
    return Estimate(cells, models, plan.study.get("notes", []))


def expected_calls(planned: PlannedSetup) -> list[ExpectedCall]:
    """Those of the setup's first trial."""
    if planned.free:
        return []
    return list(kind_named(planned.kind).forecast(planned.setup, Session(Trial.of(planned, 0).id)))


def _tokens(call: ExpectedCall) -> NDArray[np.float64]:
    """Input and output by row, low and high by column."""
    cap = call.request.model.max_tokens
    characters = sum(len(message.content) for message in call.request.messages)
    prompt = characters / CHARACTERS_PER_TOKEN + call.earlier_replies * np.minimum(VISIBLE_REPLY_TOKENS, cap)
    return np.array([prompt, [min(VISIBLE_REPLY_TOKENS[0] * call.reply_scale, cap), cap]])


def _priced(agent: str, connection: Connection, calls: int, tokens: NDArray[np.float64], batch: bool) -> ModelEstimate:
    # One average call is priced, because services charge more for the tokens of a very long prompt.
    low, high = (cost(agent, connection, Usage(*(round(n / calls) for n in end)), batch) for end in tokens.T)
    dollars = None if low is None or high is None else (low * calls, high * calls)
    (least_in, most_in), (least_out, most_out) = tokens.round().astype(int).tolist()
    return ModelEstimate(agent, calls, (least_in, most_in), (least_out, most_out), dollars)
