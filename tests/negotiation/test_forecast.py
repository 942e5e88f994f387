import pytest

from harborco.api.running import make_plan
from harborco.negotiation.forecast import exact_calls, rough_calls
from harborco.trials.session import Session


def forecasts(**settings):
    setup = make_plan({"agent": "compatible:fake", "window": "all", **settings}, {}).cells[0].setups[0].setup
    return [list(calls(setup, Session("trial"))) for calls in (exact_calls, rough_calls)]


def test_a_game_of_usual_length_is_estimated_from_its_exact_prompts():
    exact, rough = forecasts(rounds=8, emotion="appraisal")
    assert rough == exact


@pytest.mark.parametrize("rounds", [25, 52])
def test_a_long_game_is_estimated_from_some_of_its_prompts(rounds):
    exact, rough = forecasts(rounds=rounds, seats={"mayor": "compatible:other"})
    assert [call.request.model for call in rough] == [call.request.model for call in exact]
    assert len({call.title for call in rough}) < len(exact) / 2
    for size in (lambda call: len(call.request.messages[-1].content), lambda call: call.earlier_replies):
        assert sum(map(size, rough)) == pytest.approx(sum(map(size, exact)), rel=0.01)
