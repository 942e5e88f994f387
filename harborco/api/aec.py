"""PettingZoo's interface to a negotiation. Only this module needs the `env` extra."""

import operator
import random
from collections.abc import Callable, Hashable, Sequence
from typing import Any

from gymnasium import spaces
from pettingzoo import AECEnv

from harborco.errors import InputError
from harborco.llm.messages import Request
from harborco.negotiation.setup import NegotiationSetup
from harborco.negotiation.stepping import SteppedTalks
from harborco.negotiation.view import Act, Move, View

Observation = dict[str, Any]


class NegotiationEnv(AECEnv[str, Observation, Move | str | None]):  # type: ignore[misc]  # PettingZoo ships no types.
    """A negotiation that is played one move at a time.

    An observation is `{"system": ..., "prompt": ...}` or `{"view": ...}`, and is what that seat was last asked.
    An action is a `Move`, or the text of a reply. Each party is paid its result when the talks end.
    """

    metadata = {"name": "harborco_v0", "render_modes": [], "is_parallelizable": False}

    def __init__(self, setup: NegotiationSetup, players: Sequence[str], as_text: bool) -> None:
        super().__init__()
        self.possible_agents = list(players)
        self.render_mode = None
        self._setup, self._as_text = setup, as_text
        self._shared: dict[Hashable, Any] = {}
        self._seeds = random.Random()
        kinds = {"system": str, "prompt": str} if as_text else {"view": View}
        self._observation_space = spaces.Dict({name: _AnyOf(kind) for name, kind in kinds.items()})
        self._action_spaces = {seat: _Moves(lambda seat=seat: self._game.talks.view(seat)) for seat in players}

    def observation_space(self, agent: str) -> spaces.Dict:
        return self._observation_space

    def action_space(self, agent: str) -> "_Moves":
        return self._action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start new talks. The seed decides the speaking order, the game's draws, personas and the rules' chance."""
        if seed is None:
            seed = self._seeds.getrandbits(63)
        else:
            self._seeds.seed(seed := operator.index(seed))  # NumPy's integers are seeds too.
        self._game = SteppedTalks(self._setup, self.possible_agents, self._as_text, seed, self._shared)
        self.agents = list(self.possible_agents)
        self.rewards, self._cumulative_rewards = dict.fromkeys(self.agents, 0.0), dict.fromkeys(self.agents, 0.0)
        self.terminations, self.truncations = dict.fromkeys(self.agents, False), dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {seat: {} for seat in self.agents}
        self._asked: dict[str, View | Request | None] = dict.fromkeys(self.agents)
        self._advance()

    def step(self, action: Move | str | None) -> None:
        """Play the selected agent's move. A reply that cannot be read selects the same agent again, with a reminder."""
        if self.terminations[self.agent_selection]:
            self._was_dead_step(action)
            return
        if action is None:
            raise InputError(f'"{self.agent_selection}" is to move, so its action cannot be None')
        self._game.answer(action)
        self._advance()

    def observe(self, agent: str) -> Observation:
        asked = self._asked[agent]
        if not self._as_text:
            return {"view": asked}
        texts = {message.role: message.content for message in asked.messages} if isinstance(asked, Request) else {}
        return {"system": texts.get("system", ""), "prompt": texts.get("user", "")}

    def _advance(self) -> None:
        if seat := self._game.talks.next_seat:
            self.agent_selection, self._asked[seat] = seat, self._game.waiting_for
            return
        outcome, deal, results = self._game.settlement()
        self.agent_selection = self.agents[0]
        for seat in self.agents:
            self.rewards[seat] = self._cumulative_rewards[seat] = results.get(seat, 0.0)
            self.terminations[seat], self.infos[seat] = True, {"outcome": outcome, "deal": deal}


class _AnyOf(spaces.Space[Any]):
    """Any value of a type, or None for a seat that has not been asked yet. Gymnasium's `Text` needs an alphabet."""

    def __init__(self, kind: type) -> None:
        super().__init__()
        self.kind = kind

    def contains(self, x: Any) -> bool:
        return x is None or isinstance(x, self.kind)


class _Moves(spaces.Space[Move | str | None]):
    """Every move and every text. A sample is a random move of those that the seat's turn allows."""

    def __init__(self, view: Callable[..., View]) -> None:
        super().__init__()
        self._view = view

    def contains(self, x: Any) -> bool:
        return isinstance(x, Move | str)

    def sample(self, mask: Any = None, probability: Any = None) -> Move:
        view = self._view()
        acts: list[Act | None] = [] if view.voting else [None]
        if view.offer is not None and view.task in ("bargain", "vote"):
            acts += ["accept", "reject"]
        if view.task == "bargain":
            acts.append("walk_away")
        if act := acts[self.np_random.integers(len(acts))]:
            return Move(act=act)
        return Move(deal=tuple(self.np_random.integers(view.game.agenda.sizes).tolist()))
