"""`calculator: tool`, on the fake server."""

import json

import pytest

import harborco
from tests.fake_server import completion, default_reply, in_turn, prompt_of, tool_calls

BASE = harborco.load_game("base")
DEAL = "A2,B2,C2,D3,E3"
SCORE = sum(
    scores[n] for scores, n in zip(BASE.parties["sportco"].scores.values(), BASE.agenda.parse(DEAL), strict=True)
)
ALONE = {"agent": "compatible:m", "calculator": "tool", "communication": "none"}


@pytest.fixture
def run(server, tmp_path):
    def run(**settings):
        return harborco.run(ALONE | settings, tmp_path, base_url=server.url, progress=False, supersede=True)

    return run


def results_in(body):
    return [message["content"] for message in body["messages"] if message["role"] == "tool"]


def test_a_model_is_told_its_exact_score_and_its_message_goes_back_whole(run, server):
    calling = tool_calls(("score_deal", {"deal": "a2, b2, c2, d3, e3"}), finish="stop", reasoning_content="Hm.")
    [call] = calling["choices"][0]["message"]["tool_calls"]
    call["extra_content"] = {"google": {"thought_signature": "signed"}}
    server.respond = in_turn(calling)
    result = run()
    first, second = server.requests
    assert first["tools"][0]["function"]["name"] == "score_deal"
    assert second["messages"][-2] == calling["choices"][0]["message"]
    assert second["messages"][-1]["tool_call_id"] == call["id"]
    assert results_in(second)[0].startswith(f"Your score for {DEAL} is {SCORE:g}, which is below your threshold of 55.")
    assert result.complete and not result.turns.reasked.any()
    assert results_in(second)[0] in result.transcript().entries[0].notes["tools"]
    assert [(spend.agent, spend.calls) for spend in result.stored.spend()] == [("compatible:m", 2)]


@pytest.mark.parametrize(
    ("call", "told"),
    [
        (("score_deal", {"deal": "A1"}), "Error: the deal has no option for issue B, C, D, E"),
        (("score_deal", {"deal": "A9,B1,C1,D1,E1"}), 'Error: "A9" is not an option'),
        (("score_deal", '{"deal": "A1'), "Error: arguments: Invalid JSON"),
        (("score_deal", ""), "Error: deal: Field required"),
        (("score", {}), 'Error: unknown tool "score". Did you mean "score_deal"?'),
        (("score_deal", {"deal": BASE.agenda.format(BASE.parties["sportco"].best_deal)}), "which meets your threshold"),
    ],
)
def test_a_bad_call_or_a_bad_deal_is_explained_to_the_model(run, server, call, told):
    server.respond = in_turn(tool_calls(call))
    assert run().complete
    assert told in results_in(server.requests[1])[0]


def test_a_model_that_never_stops_calling_must_reply_after_its_rounds(run, server):
    def respond(body):
        return tool_calls(("score_deal", {"deal": DEAL})) if body["tool_choice"] == "auto" else default_reply(body)

    server.respond = respond
    assert run(tool_rounds=2).trials.final_deal.notna().all()
    assert [body["tool_choice"] for body in server.requests] == ["auto", "auto", "none"]


def test_a_reply_that_is_asked_for_again_keeps_its_tool_results(run, server):
    server.respond = in_turn(tool_calls(("score_deal", {"deal": DEAL})), completion("No tags."))
    assert run().turns.reasked.all()
    assert [len(results_in(body)) for body in server.requests] == [0, 1, 1]


def test_calls_that_were_cut_off_or_never_offered_are_not_run_or_blamed_on_the_service(run, server):
    server.respond = in_turn(tool_calls(("score_deal", '{"de'), finish="length"))
    assert run().turns.cut_off.all() and not results_in(server.requests[1])
    server.respond = in_turn(tool_calls(("score_deal", {"deal": DEAL})))
    assert run(calculator=True).turns.reasked.all()


@pytest.mark.parametrize(
    "settings", [{"reply_format": "json"}, {"agent": "llamacpp:m"}, {"agent": "llamacpp:m", "reply_format": "tags"}]
)
def test_under_a_schema_or_on_a_small_server_the_calls_are_a_reply_of_their_own(run, server, settings):
    deal = DEAL if settings.get("reply_format") == "tags" else {code[0]: code for code in DEAL.split(",")}
    server.respond = in_turn(
        json.dumps({"calls": [{"tool": "score_deal", "arguments": {"deal": deal}}]}), '{"calls": []}'
    )
    assert run(**settings).trials.final_deal.notna().all()
    *steps, reply = server.requests
    lists = [body["response_format"]["json_schema"]["schema"]["properties"]["calls"] for body in steps]
    assert [each["minItems"] for each in lists] == [1, 0]
    assert f"Your score for {DEAL} is {SCORE:g}" in prompt_of(reply)
    assert not any("tools" in body for body in server.requests)


def test_amounts_are_scored(run, server):
    game = harborco.load_game("used-car")
    deal = (7,) + (0,) * (len(game.issues) - 1)
    server.respond = in_turn(tool_calls(("score_deal", {"deal": game.agenda.format(deal)})))
    run(game="used-car", protocol="final_proposal", reasks=0)
    assert f"Your score for {game.agenda.format(deal)} is " in results_in(server.requests[1])[0]


@pytest.mark.parametrize("game", ["base", "campsite", "used-car"])
@pytest.mark.parametrize("protocol", ["final_proposal", "offers", "votes"])
def test_whole_talks_make_as_many_calls_as_the_dry_run_allows(run, server, game, protocol):
    study = {"agent": "llamacpp:m", "game": game, "protocol": protocol, "communication": "full", "rounds": 2}
    study |= {"tool_rounds": 2, "mediator": "llamacpp:m"}
    result, expected = run(**study), harborco.dry_run(ALONE | study)
    assert expected.fewest_calls <= len(server.requests) <= expected.calls
    used = [entry.notes["tools"] for entry in result.transcript().entries if "tools" in entry.notes]
    assert used and all("Your score for" in note and "Error" not in note for note in used)
    assert not any("score_deal" in prompt_of(body) for body in server.requests if "the mediator" in prompt_of(body))


def test_the_dry_run_gives_a_range_of_calls():
    native, in_steps = (harborco.dry_run({"agent": name, "calculator": "tool"}) for name in ("openai:m", "vllm:m"))
    assert (native.fewest_calls, native.calls) == (26, 1 + 25 * 4)
    assert (in_steps.fewest_calls, in_steps.calls) == (1 + 25 * 2, 1 + 25 * 4)


def test_the_three_levels_are_one_factor_in_a_report(server, tmp_path):
    study = {"agent": "llamacpp:m", "communication": "none", "repeats": 2}
    study["factors"] = {"calculator": [True, False, "tool"]}
    result = harborco.run(study, tmp_path, base_url=server.url, progress=False)
    assert result.trials.calculator.nunique() == 3
    assert "calculator = " in harborco.report(tmp_path).read_text("utf-8")
