"""Who sat at the table, in the words that label every result."""

from collections.abc import Iterable

from harborco.store.reader import StoredRun
from harborco.trials.agents import agent_type

ORACLE = "rule:oracle"
UPPER_BOUND = "upper bound"


def seat_agents(run: StoredRun, setup: str) -> dict[str, str]:
    """By party."""
    return {party: seat["agent"] for party, seat in run.setup(setup)["seats"].items()}


def agent_types(agents: Iterable[str]) -> str:
    """Such as `model`, or `model + rule-based`. The oracle knows every party's scores, so it is an upper bound."""
    names = set(agents)
    types = " + ".join(sorted({agent_type(agent) for agent in names}))
    return f"{types} ({UPPER_BOUND})" if ORACLE in names else types
