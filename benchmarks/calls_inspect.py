"""The peer's side of calls.py, run by a Python that has Inspect AI: games of many calls, each with a fresh prompt."""

import sys

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.model import get_model
from inspect_ai.solver import solver

url, games, calls, size, logs = sys.argv[1], *map(int, sys.argv[2:5]), sys.argv[5]
BRIEF = ("Each party has its own scores for the options of five issues. " * size)[:size]


@solver
def game():
    async def play(state, generate):
        said = ""
        for turn in range(calls):
            situation = f"Game {state.sample_id}, turn {turn}. {said}"
            state.output = await get_model().generate(BRIEF[len(situation) :] + situation)
            said = state.output.completion
        return state

    return play


[log] = inspect_ai.eval(
    inspect_ai.Task(dataset=[Sample(input="Play.") for _ in range(games)], solver=game()),
    model="openai-api/fake/fake",
    model_base_url=url,
    model_args={"api_key": "none"},
    max_connections=games,
    max_samples=games,
    log_dir=logs,
    display="none",
)
sys.exit(log.status != "success" or (log.results is not None and log.results.completed_samples != games))
