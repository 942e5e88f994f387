"""Speed and memory of the deal space, and a comparison with NegMAS.

    python benchmarks/deal_space.py [PYTHON_THAT_HAS_NEGMAS]

Times are CPU seconds, without imports and without loading the game. Each measurement has a process of its own.
"""

import json
import resource
import subprocess
import sys
import time


def generated(parties, issues, options, **more):
    from harborco.games.generate import GameFamily

    return GameFamily(parties=parties, issues=issues, options=options, seed=7, **more).game(1)


def ours(data, whole_front):
    """The front, and the scores at the Nash and Kalai (egalitarian) deals."""
    import numpy as np

    from harborco.games.game import Game
    from harborco.games.solutions import Solutions
    from harborco.games.space import DealSpace

    game = Game.model_validate(data).replace(rules={"quorum": len(data["parties"])})
    start = time.process_time()
    space = DealSpace(game)
    front, solutions = space.front if whole_front else space.passing_front, Solutions(space)
    deals = [solutions.nash, solutions.egalitarian]
    seconds = time.process_time() - start
    points = np.unique(game.score_table.scores(space.deals(front)).T, axis=0)
    return {"seconds": seconds, "front": points.tolist(), "solutions": game.score_table.scores(deals).T.tolist()}


def negmas(data, whole_front):
    """NegMAS keeps only deals that all accept, so for the whole front its reserved values are set afterwards."""
    from negmas import LinearAdditiveUtilityFunction, make_issue
    from negmas.preferences.ops import kalai_points, nash_points, pareto_frontier

    parties = data["parties"].values()
    issues = [make_issue(len(issue["options"]), name=key) for key, issue in data["issues"].items()]
    utilities = [
        LinearAdditiveUtilityFunction(
            [dict(enumerate(scores)) for scores in party["scores"].values()],
            weights=[1] * len(issues),
            issues=issues,
            reserved_value=float("-inf") if whole_front else party["threshold"],
        )
        for party in parties
    ]
    pareto_frontier(utilities, outcomes=[(0,) * len(issues), (1,) * len(issues)])  # any compilation is not timed
    start = time.process_time()
    front, _ = pareto_frontier(utilities, issues=issues)
    for utility, party in zip(utilities, parties, strict=True):
        utility.reserved_value = party["threshold"]
    rational = [point for point in front if all(u >= p["threshold"] for u, p in zip(point, parties, strict=True))]
    ranges = [(0, 100)] * len(parties)  # given, to spare NegMAS the search for them
    found = [solve(utilities, rational, ranges=ranges) for solve in (nash_points, kalai_points)]
    seconds = time.process_time() - start
    ties = [[list(map(float, point)) for point, _ in points] for points in found]
    return {"seconds": seconds, "front": sorted({tuple(map(float, point)) for point in front}), "solutions": ties}


def large(issues, options, with_front, difficulty):
    from harborco.games.space import DealSpace

    space = DealSpace(generated(10, issues, options, difficulty=difficulty))
    start = time.process_time()
    text = f"{space.counts.deals:,} deals, {space.counts.passing_with_bonus:,} pass"
    if with_front:
        text += f", {len(space.passing_front):,} of them efficient"
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return f"10 parties, {text}: {time.process_time() - start:.2f} s, {megabytes:.0f} MB for the whole process"


def workshop():
    from harborco.api.games import check_game, generate_games, tune_game

    million = generated(10, 10, 4)
    jobs = {
        "check base": lambda: check_game("base"),
        "check 10 parties and 1,048,576 deals": lambda: check_game(million),
        "tune base to 30 / 4": lambda: tune_game("base", 30, 4),
        "tune base to 17 / 2": lambda: tune_game("base", 17, 2),
        "generate 100 games": lambda: generate_games(count=100),
    }
    lines = []
    for name, job in jobs.items():
        start = time.process_time()
        job()
        lines.append(f"{name}: {time.process_time() - start:.2f} s")
    return "\n".join(lines)


def apart(job, *arguments, python=sys.executable):
    command = [python, __file__, "--job", job.__name__]
    done = subprocess.run(command, input=json.dumps(arguments), stdout=subprocess.PIPE, text=True, check=True)
    return json.loads(done.stdout.splitlines()[-1])


def compare(peer):
    data = generated(8, 8, 4).replace(rules={"bonus": 0}).model_dump()
    for whole_front in (True, False):
        own = apart(ours, data, whole_front)
        among = "all deals" if whole_front else "the unanimous deals"
        print(f"8 parties, 65,536 deals: front of {among} ({len(own['front']):,} points), Nash and Kalai points")
        print(f"  Harborco: {own['seconds']:.3f} s")
        if peer:
            other = apart(negmas, data, whole_front, python=peer)
            same = own["front"] == other["front"] and all(map(list.__contains__, other["solutions"], own["solutions"]))
            print(f"  NegMAS: {other['seconds']:.2f} s, {other['seconds'] / own['seconds']:.0f} times as long")
            print(f"  Same front and solutions: {same}")
            if not same:
                sys.exit(1)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--job"]:
        print(json.dumps(globals()[sys.argv[2]](*json.load(sys.stdin))))
    else:
        compare(next(iter(sys.argv[1:]), None))
        for case in ((10, 4, True, 13.1), (10, 4, True, 4), (7, 10, False, 13.1)):
            print(apart(large, *case))
        print(apart(workshop))
