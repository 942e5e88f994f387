"""Two-party alternating offers against NegMAS: whether the outcomes agree, and stored games a second.

    python benchmarks/offers.py [PEER_PYTHON] [--plays 1 50]

PEER_PYTHON is a Python that has `negmas`. Both sides read the same game files and follow the same scripts, on one core.
Reading the files and building each game's objects is timed on both. Ours are also planned and stored in a run folder.
Times are CPU times, after one untimed game that loads what either side imports late.
"""

import argparse
import itertools
import json
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import harborco
from harborco.files.yaml import read_yaml
from harborco.negotiation.record import read_records
from harborco.store.reader import StoredRun

GAMES, ROUNDS = 200, 13
SCRIPTS = {}
"""The script of each game, by its title."""


class Scripted:
    """Accepts an offer that meets the turn's demand. Otherwise it walks away if that is due, or makes its offer."""

    def move(self, view):
        demand, walks_away, own_offer = SCRIPTS[view.game.title][view.turn]
        offer = view.offer
        if offer and score(view.own.scores.values(), offer) >= demand:
            return harborco.Move(act="accept")
        return harborco.Move(act="walk_away") if walks_away else harborco.Move(deal=own_offer)


def score(sheet, deal):
    return sum(scores[option] for scores, option in zip(sheet, deal, strict=True))


def script_for(game, rng):
    """Return each turn's demand, whether its party has lost patience, and the offer that it would make.

    A demand falls from 100 to near the threshold. The offer is one of the 20 deals that meet it most narrowly.
    """
    deals, by_party = list(itertools.product(*map(range, game.agenda.sizes))), []
    for party in game.parties.values():
        ranked = sorted((score(party.scores.values(), deal), deal) for deal in deals)
        lowest, patience = min(100, party.threshold + rng.uniform(-25, 5)), rng.randrange(1, 5 * ROUNDS)
        turns = []
        for number in range(ROUNDS):
            demand = round(100 - (100 - lowest) * number / (ROUNDS - 1))
            narrowest = [deal for points, deal in ranked if points >= demand][:20]
            turns.append((demand, number >= patience, rng.choice(narrowest)))
        by_party.append(turns)
    return [turn for both in zip(*by_party, strict=True) for turn in both]


def write_games(folder):
    """Write the games and their scripts, and return the games' paths. The games are JSON, which is YAML too."""
    paths = []
    for name, game in harborco.generate_games(count=GAMES, parties=2).items():
        SCRIPTS[name] = script_for(game, random.Random(name))
        paths.append(folder / f"{name}.yaml")
        paths[-1].write_text(json.dumps(game.model_dump(exclude_defaults=True) | {"title": name}))
    (folder / "scripts.json").write_text(json.dumps(SCRIPTS))
    return paths


def play(paths, plays):
    """Return the games a second, and each stored game's ending, agreed deal and last turn, by its title."""
    study = {"agent": "__main__:Scripted", "protocol": "offers", "rounds": ROUNDS, "repeats": plays}
    with tempfile.TemporaryDirectory() as folder:
        start = time.process_time()
        run = harborco.run(study | {"factors": {"game": list(map(str, paths))}}, folder, progress=False)
        seconds = time.process_time() - start
        assert run.complete
        return len(paths) * plays / seconds, stored_outcomes(Path(folder))


def stored_outcomes(folder):
    run = StoredRun(folder)
    titles = {setup: parts["game"]["title"] for setup, parts in run.setups_of("negotiation").items()}
    return sorted(
        [titles[trial.setup], record.ending.reason, record.final_deal or "", record.ending.turn]
        for trial, record in zip(run.trials, read_records(run, run.trials), strict=True)
    )


def peer_play(python, folder, plays, configuration):
    command = [python, Path(__file__).with_name("offers_negmas.py"), folder, str(plays), configuration]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()[-1])


def compare(peer, rate, outcomes):
    """Say how the speeds compare, or stop if the outcomes of any game differ."""
    pairs = zip(outcomes, sorted(peer["outcomes"]), strict=True)
    if different := [pair for pair in pairs if pair[0] != pair[1]]:
        sys.exit(f"{len(different)} outcomes differ. The first, ours and NegMAS's: {different[0]}")
    return (
        f"{peer['rate']:,.0f} games a second, with the same ending, deal and turn in all {len(outcomes):,}. "
        f"Harborco is {rate / peer['rate']:.2f} times as fast."
    )


def parsing_seconds(paths):
    start = time.process_time()
    for path in paths:
        read_yaml(path)
    return time.process_time() - start


def describe(outcomes):
    endings = Counter(ending for _, ending, _, _ in outcomes)
    turns = sum(turn + 1 for *_, turn in outcomes) / len(outcomes)
    return f"{', '.join(f'{count:,} {ending}' for ending, count in endings.most_common())}; {turns:.1f} turns a game"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer_python", nargs="?")
    parser.add_argument("--plays", type=int, nargs="+", default=[1, 50], help="how often each game is played")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        paths = write_games(Path(folder))
        play(paths[:1], 1)
        print(f"Parsing the files as YAML takes {parsing_seconds(paths):.2f} s of each of our runs.")
        for plays in arguments.plays:
            rate, outcomes = play(paths, plays)
            print(f"{GAMES} games x {plays}: {rate:,.0f} stored games a second ({describe(outcomes)})")
            for configuration in ("cheapest", "default") if arguments.peer_python else ():
                peer = peer_play(arguments.peer_python, folder, plays, configuration)
                print(f"  NegMAS {peer['version']}, {configuration}: {compare(peer, rate, outcomes)}")


if __name__ == "__main__":
    main()
