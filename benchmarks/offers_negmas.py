"""NegMAS's side of offers.py, which runs it. A game's issues and utility functions are built once for all its plays."""

import json
import sys
import time
from pathlib import Path

import negmas
from negmas import LinearAdditiveUtilityFunction, ResponseType, SAOMechanism, SAOResponse, make_issue, make_os
from negmas.sao import SAOCallNegotiator

CONFIGURATIONS = {"default": {}, "cheapest": {"sync_calls": True, "extra_callbacks": False}}
"""The cheapest has no timeouts on calls, and no callbacks. `one_offer_per_step` would copy the state twice as often."""


class Scripted(SAOCallNegotiator):
    def __init__(self, script, **settings):
        super().__init__(**settings)
        self.script, self.moves = script, 0

    def __call__(self, state, dest=None):
        demand, walks_away, own_offer = self.script[state.step]
        self.moves += 1
        offer = state.current_offer
        if offer and self.ufun(offer) >= demand:
            return SAOResponse(ResponseType.ACCEPT_OFFER, offer)
        if walks_away:
            return SAOResponse(ResponseType.END_NEGOTIATION, None)
        return SAOResponse(ResponseType.REJECT_OFFER, tuple(own_offer))


def utility_of(party, space):
    values = [dict(enumerate(scores)) for scores in party["scores"].values()]
    return LinearAdditiveUtilityFunction(
        values, weights=[1] * len(values), outcome_space=space, reserved_value=party["threshold"]
    )


def play(path, plays):
    """Yield the title, ending, agreed deal and last turn of each play, in Harborco's words."""
    game = json.loads(path.read_text())
    script = scripts[game["title"]]
    space = make_os([make_issue(len(issue["options"]), name=key) for key, issue in game["issues"].items()])
    utilities = {key: utility_of(party, space) for key, party in game["parties"].items()}
    for _ in range(plays):
        # A step is a round, in which each negotiator moves once. Names and ids are given, to save drawing them.
        talks = SAOMechanism(outcome_space=space, n_steps=len(script) // 2, name="talks", id="talks", **settings)
        for seat, (key, utility) in enumerate(utilities.items()):
            talks.add(Scripted(script[seat::2], name=key, id=key), ufun=utility)
        state = talks.run()
        assert not state.has_error
        assert state.agreement or state.broken or state.timedout
        ending = "passed" if state.agreement else "walked_away" if state.broken else "no_agreement"
        deal = ",".join(f"{key}{n + 1}" for key, n in zip(game["issues"], state.agreement or (), strict=False))
        yield game["title"], ending, deal, sum(negotiator.moves for negotiator in talks.negotiators) - 1


folder, plays, settings = Path(sys.argv[1]), int(sys.argv[2]), CONFIGURATIONS[sys.argv[3]]
paths, scripts = sorted(folder.glob("*.yaml")), json.loads((folder / "scripts.json").read_text())
list(play(paths[0], 1))
start = time.process_time()
outcomes = [outcome for path in paths for outcome in play(path, plays)]
rate = len(outcomes) / (time.process_time() - start)
print(json.dumps({"version": negmas.__version__, "rate": rate, "outcomes": outcomes}))
