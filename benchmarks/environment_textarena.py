"""TextArena's side of environment.py. For views it gives its raw observations, and for prompts its usual wrapper's."""

import itertools
import json
import re
import shutil
import sys
import tempfile
import time
from pathlib import Path

from textarena.envs.ScorableGames.env import ScorableGamesEnv
from textarena.wrappers import LLMObservationWrapper

games, speech, deals = json.load(sys.stdin)
scratch = tempfile.TemporaryDirectory()
folder = shutil.copytree(sys.argv[1], Path(scratch.name) / "base", copy_function=shutil.copyfile)
# TextArena finds only options that have a name in quotes.
common = folder / "global_instructions.txt"
common.write_text(re.sub(r'(?m)^([A-Z]\d)\b(?! "[^"]+":)', r'\1 "option":', common.read_text()))


def moves_per_second(wrap):
    script, moves = itertools.cycle(f"{speech}\n[Propose] {deal.replace(',', ' ')}" for deal in deals), 0
    start = time.process_time()
    for seed in range(games):
        game = ScorableGamesEnv(max_rounds=24)
        game.game_dir = str(folder)
        env, done = wrap(game), False  # Its wrapper keeps its history over a reset, so each game needs a new one.
        env.reset(num_players=6, seed=seed)
        while not done:
            env.get_observation()
            done, _ = env.step(next(script))
            moves += 1
        env.close()
    assert moves == 24 * games, moves
    return moves / (time.process_time() - start)


print(json.dumps({"views": moves_per_second(lambda env: env), "prompts": moves_per_second(LLMObservationWrapper)}))
