"""The time of a Bayesian move, and stored rule-based games a second against NegMAS.

    python benchmarks/negotiators.py [PEER_PYTHON]

PEER_PYTHON is a Python that has `negmas`. Both sides play `base` with six conceding parties and 26 offers a game,
on one core. Ours are planned, played and stored in a run folder. NegMAS's are only played. Times are CPU times.
"""

import argparse
import asyncio
import json
import random
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import harborco
from harborco.games.generate import GameFamily
from harborco.negotiation.agents.rules.bayesian import Bayesian
from harborco.negotiation.protocols.final_proposal import FinalProposal
from harborco.negotiation.setup import NegotiationSetup, Seat

GAMES, PEER_GAMES = 10_000, 100


async def move_times(game, trials):
    setup = NegotiationSetup(game=game, seats=dict.fromkeys(game.parties, Seat(agent="rule:bayesian")))
    times = []
    for rng in map(random.Random, range(trials)):
        talks, agent = FinalProposal.start(setup, rng), Bayesian(rng)
        while seat := talks.next_seat:
            start = time.process_time()
            talks.apply(await agent.move(talks.view(seat)))
            if len(talks.turns) > 1:  # The opening is set, and takes no thought.
                times.append(1000 * (time.process_time() - start))
    return times


def games_per_second(agent, games):
    with tempfile.TemporaryDirectory() as folder:
        start = time.process_time()
        run = harborco.run({"agent": agent, "repeats": games}, folder, progress=False)
        seconds = time.process_time() - start
        assert run.complete
    return games / seconds


def peer_games_per_second(python):
    parties = harborco.load_game("base").parties.values()
    sheets = json.dumps([(list(party.scores.values()), party.threshold) for party in parties])
    script = Path(__file__).with_name("negotiators_negmas.py")
    done = subprocess.run([python, script, sheets, str(PEER_GAMES)], capture_output=True, text=True, check=True)
    return json.loads(done.stdout.splitlines()[-1])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer_python", nargs="?")
    python = parser.parse_args().peer_python
    games = {
        "base": harborco.load_game("base"),
        "6 parties, 10 issues": GameFamily(issues=10, options=4).game(1),
        "20 parties, 20 issues": GameFamily(parties=20, issues=20, options=5).game(1),
    }
    for name, game in games.items():
        times = asyncio.run(move_times(game, trials=120 // len(game.parties) ** 2 + 1))
        print(
            f"rule:bayesian, {name} ({game.agenda.deal_count:,} deals): "
            f"{statistics.median(times):.1f} ms a move, and {max(times):.1f} ms at most, the first included"
        )
    counts = {"rule:conceder": GAMES, "rule:random": GAMES, "rule:consensus": GAMES // 5, "rule:bayesian": GAMES // 100}
    rates = {agent: games_per_second(agent, count) for agent, count in counts.items()}
    for agent, rate in rates.items():
        print(f"{agent}: {rate:,.0f} stored games a second")
    if python:
        peer = peer_games_per_second(python)
        print(
            f"NegMAS {peer['version']}: {peer['rate']:.1f} games a second, of {peer['offers']:.0f} offers each. "
            f"rule:conceder is {rates['rule:conceder'] / peer['rate']:.0f} times as fast."
        )


if __name__ == "__main__":
    main()
