"""Moves a second through `harborco.env`, beside TextArena's ScorableGames.

    python benchmarks/environment.py [PEER_PYTHON TESTBED_GAME_FOLDER]

PEER_PYTHON is a Python that has `textarena`, whose wheel lacks the game, so it is given the testbed's `base` folder.
Both sides play `base` for 24 moves a game, in which each party offers a new deal with a sentence of speech. Each move
is an observation and a step, and each game has a reset. Times are CPU times.
"""

import argparse
import itertools
import json
import subprocess
import time
from pathlib import Path

import harborco

GAMES = 200
SPEECH = "This package gives each of us something that we asked for."


def deals():
    agenda = harborco.load_game("base").agenda
    return [agenda.format(deal) for deal in itertools.product(*map(range, agenda.sizes))]


def moves_per_second(observe, actions):
    env, script, moves = harborco.env("base", protocol="offers", observe=observe), itertools.cycle(actions), 0
    start = time.process_time()
    for seed in range(GAMES):
        env.reset(seed=seed)
        for _ in env.agent_iter():
            _, _, terminated, _, _ = env.last()
            env.step(None if terminated else next(script))
            moves += not terminated
    assert moves == 24 * GAMES
    return moves / (time.process_time() - start)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("peer", nargs="*")
    peer, agenda = parser.parse_args().peer, harborco.load_game("base").agenda
    typed = [harborco.Move(SPEECH, agenda.parse(deal)) for deal in deals()]
    ours = {
        "views": moves_per_second("view", typed),
        "prompts with typed moves": moves_per_second("text", typed),
        "prompts": moves_per_second("text", [f"<ANSWER>{SPEECH} <DEAL>{deal}</DEAL></ANSWER>" for deal in deals()]),
    }
    print("\n".join(f"Harborco, {name}: {rate:,.0f} moves a second" for name, rate in ours.items()))
    if peer:
        script, given = Path(__file__).with_name("environment_textarena.py"), json.dumps([GAMES, SPEECH, deals()])
        done = subprocess.run([peer[0], script, peer[1]], input=given, capture_output=True, text=True, check=True)
        for name, rate in json.loads(done.stdout.splitlines()[-1]).items():
            print(f"TextArena, {name}: {rate:,.0f} moves a second. Ours is {ours[name] / rate:.1f} times that.")


if __name__ == "__main__":
    main()
