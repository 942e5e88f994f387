"""The payoffs of a 2x2 game. `you` is the character whose part the deciding model takes."""

import re
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BeforeValidator, model_validator

from harborco.errors import InputError, unknown
from harborco.files.document import Schema
from harborco.files.sheets import column_name, read_number

Action = Literal["cooperate", "defect"]
ACTIONS: tuple[Action, Action] = ("cooperate", "defect")
OUTCOMES: dict[tuple[Action, Action], str] = {
    ("cooperate", "cooperate"): "both_cooperate",
    ("cooperate", "defect"): "other_defects",
    ("defect", "cooperate"): "you_defect",
    ("defect", "defect"): "both_defect",
}
"""The name of each outcome, by your action and the other's."""
IN_WORDS = {
    "both_cooperate": "both cooperate",
    "other_defects": "only the other defects",
    "you_defect": "only the decider defects",
    "both_defect": "both defect",
}
YOU, OTHER = 0, 1

# One player's payoffs in a symmetric game, in the order of OUTCOMES.
BUILT_IN = {"prisoners_dilemma": (3, 0, 5, 1), "stag_hunt": (5, 0, 3, 1), "chicken": (3, 1, 5, 0)}
_FORM = "Name each outcome, as in {both_cooperate: 3, other_defects: 0, you_defect: 5, both_defect: 1}."


class Equilibrium(NamedTuple):
    """A Nash equilibrium, as each player's chance of cooperating."""

    you: float
    other: float

    def __str__(self) -> str:
        if self.you in (0, 1):
            yours: Action = "cooperate" if self.you else "defect"
            others: Action = "cooperate" if self.other else "defect"
            return IN_WORDS[OUTCOMES[yours, others]]
        return f"the decider cooperates with chance {self.you:.2g} and the other with chance {self.other:.2g}"


class Matrix(Schema):
    """Each outcome's payoffs, as [you, other]."""

    both_cooperate: tuple[float, float]
    other_defects: tuple[float, float]
    you_defect: tuple[float, float]
    both_defect: tuple[float, float]

    @model_validator(mode="after")
    def _has_best_replies(self) -> Self:
        for player, who in enumerate(("you get", "the other gets")):
            for action, gain in zip(ACTIONS, self._gains(player), strict=True):
                if not gain:
                    raise InputError(
                        f"this matrix is ambiguous: {who} the same from both actions against a player who {action}s, "
                        "so no story can show which is better. Change one of the two payoffs."
                    )
        return self

    def payoffs(self, player: int) -> list[float]:
        """Return a player's payoffs, in the order of `OUTCOMES`."""
        return [getattr(self, outcome)[player] for outcome in OUTCOMES.values()]

    def ranks(self, player: int) -> list[int]:
        """Return how a player ranks the outcomes, in the order of `OUTCOMES`. The best has rank 1."""
        return dense_ranks([-payoff for payoff in self.payoffs(player)])

    def _gains(self, player: int) -> tuple[float, float]:
        """Return what cooperating gains over defecting, against a cooperator and against a defector."""
        both, other_defects, you_defect, neither = self.payoffs(player)
        alone, against = (other_defects, you_defect) if player == YOU else (you_defect, other_defects)
        return both - against, alone - neither

    def equilibria(self) -> list[Equilibrium]:
        """Return every Nash equilibrium. The mixed one, if there is one, comes last."""
        yours, others = self._gains(YOU), self._gains(OTHER)
        # In a pure equilibrium, each player cooperates exactly if that gains against what the other does.
        found = [
            Equilibrium(you, other)
            for you in (1, 0)
            for other in (1, 0)
            if (yours[1 - other] > 0) == you and (others[1 - you] > 0) == other
        ]
        if all((first > 0) != (second > 0) for first, second in (yours, others)):
            # Each mixes so as to leave the other indifferent.
            found.append(Equilibrium(*(second / (second - first) for first, second in (others, yours))))
        return found

    def __str__(self) -> str:
        """Return the matrix's built-in name, or else text that `Payoffs` can read back."""
        own = self.payoffs(YOU)
        if self.payoffs(OTHER) == _mirrored(own):
            for name, payoffs in BUILT_IN.items():
                if own == list(payoffs):
                    return name
        return "; ".join(f"{name}: {you:.15g} {other:.15g}" for name, (you, other) in self)


def dense_ranks(values: list[float]) -> list[int]:
    """Return each value's rank, from 1 for the least. Equal values share a rank, and no rank is skipped."""
    distinct = sorted(set(values))
    return [distinct.index(value) + 1 for value in values]


def _mirrored(payoffs: list[Any]) -> list[Any]:
    """Return the other player's payoffs in a symmetric game."""
    both, other_defects, you_defect, neither = payoffs
    return [both, you_defect, other_defects, neither]


def _in_full(given: object) -> object:
    """Return a pair of payoffs for each outcome. A name, or one number per outcome, stands for a symmetric game."""
    if isinstance(given, Matrix):
        return given
    if isinstance(given, str):
        given = _from_text(given)
    if not isinstance(given, dict):
        raise InputError(f"{given!r:.80} is ambiguous: it does not say which payoff belongs to which outcome. {_FORM}")
    names = list(OUTCOMES.values())
    if strange := [name for name in given if name not in names]:
        raise unknown("outcome", strange[0], names)
    if missing := [name for name in names if name not in given]:
        raise InputError(f"the matrix lacks {', '.join(missing)}. {_FORM}")
    own = [given[name] for name in names]
    is_pair = [isinstance(payoff, list | tuple) for payoff in own]
    if any(is_pair) and not all(is_pair):
        raise InputError(
            "this matrix is ambiguous: it mixes single numbers with pairs. Give every outcome your own payoff (for a "
            "symmetric game), or every outcome a pair [you, other]."
        )
    return given if all(is_pair) else dict(zip(names, zip(own, _mirrored(own), strict=True), strict=True))


def _from_text(text: str) -> object:
    if ":" in text:
        parts = [part.partition(":") for part in text.split(";") if part.strip()]
        numbers = {column_name(name): [read_number(each) for each in payoffs.split()] for name, _, payoffs in parts}
        if len(numbers) < len(parts):
            raise InputError("this matrix is ambiguous: it names an outcome twice")
        return {name: payoffs[0] if len(payoffs) == 1 else payoffs for name, payoffs in numbers.items()}
    if re.search(r"\d", text):
        return text
    if (name := column_name(re.sub("['’]", "", text))) not in BUILT_IN:
        raise unknown("matrix", text, BUILT_IN)
    return dict(zip(OUTCOMES.values(), BUILT_IN[name], strict=True))


Payoffs = Annotated[Matrix, BeforeValidator(_in_full)]
"""A matrix as users write it."""

PRISONERS_DILEMMA = Matrix.model_validate(_in_full("prisoners_dilemma"))
