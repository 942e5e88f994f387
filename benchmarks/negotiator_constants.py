"""How much each of the Bayesian negotiator's constants matters, on generated games alone.

    python benchmarks/negotiator_constants.py [--talks 2000] [--seed 101]

The constants were chosen on games of seed 101. Any other seed is a fresh test.
"""

import argparse
from dataclasses import replace

import numpy as np
from simulated_speakers import talks

from harborco.negotiation.agents.rules.bayesian import GREED
from harborco.negotiation.agents.rules.beliefs import Assumptions
from harborco.negotiation.agents.rules.outlook import Outlook
from harborco.negotiation.agents.rules.simple import Consensus

ALTERNATIVES = {
    "slip": (0.03, 0.1, 1),
    "pull": (0.5, 2),
    "novelty": (0.04, 0.25),
    "demand": (0, 0.3),
    "spread": (0.25, 1),
    "blur": (0.4,),
    "memory": (0.4, 0.8),
    "stance": (1, 10),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--talks", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=101)
    arguments = parser.parse_args()
    cases = list(talks(arguments.talks, arguments.seed))

    def show(name, propose):
        finals = [(game, propose(view)) for _, game, view in cases]
        passing, score = np.mean(
            [(game.vote(deal).passes, game.score_table.scores(deal)[0]) for game, deal in finals], 0
        )
        print(f"{name:<16} {passing:6.1%} pass, proposer's score {score:.1f}", flush=True)

    def bayesian(greed=GREED, **changes):
        return lambda view: Outlook(view, replace(Assumptions(), **changes)).best(greed)[0]

    show("consensus", Consensus(None).propose)
    show("bayesian", bayesian())
    for window in (6, 0):
        show(f"  window {window}", lambda view, n=window: bayesian()(view._replace(turns=view.turns[::-1][:n][::-1])))
    for name, values in (ALTERNATIVES | {"greed": (0, 1, 3)}).items():
        for value in values:
            show(f"  {name} {value}", bayesian(**{name: value}))


if __name__ == "__main__":
    main()
