"""The replies here come from a fake server, and are no model's."""

import json
import re

import pytest

from harborco.api.reframing import reframe_game
from harborco.authoring.story import StoryFailed
from harborco.cli.main import main
from harborco.errors import HarborcoError
from harborco.games.loading import load_game
from tests.fake_server import completion, default_reply, error, prompt_of
from tests.games.small_games import make_game, numbers_of

GAME = make_game([[[731, 0], [0, 0, 0]], [[0, 9], [1, 617, 2]]], [419, 9]).replace(story="The old story.")


def faithful(body):
    """Writes each order of preference into its motive, and reads the first of it back."""
    prompt, reply = prompt_of(body), json.loads(default_reply(body))
    if "motives" in reply:
        for issue, weight, first in re.findall(r"^- (\w) \((.*)\): (\w+)", prompt, re.MULTILINE):
            reply["motives"][issue] = f"Best is {'any' if weight == 'does not care' else first}"
    elif "story" not in reply:
        reply = dict(re.findall(r"On issue (\w): Best is (\w+)", prompt))
    return json.dumps(reply)


def spoiling(field, change, times=1):
    """Changes the first replies that have this field."""
    left = [times]

    def respond(body):
        reply = json.loads(faithful(body))
        if field not in reply or left[0] == 0:
            return json.dumps(reply)
        left[0] -= 1
        return change(reply)

    return respond


@pytest.fixture
def reframe(server, tmp_path):
    server.respond = faithful
    return lambda **more: reframe_game(GAME, "compatible:fake", journal=tmp_path / "j", base_url=server.url, **more)


def test_the_words_are_new_and_the_numbers_are_neither_changed_nor_shown(reframe, server):
    server.respond = spoiling("brief", lambda reply: json.dumps(reply | {"threshold": 0, "scores": {"A": [1, 1]}}))
    told = reframe(topic="a lighthouse")
    assert (numbers_of(told), list(told.parties)) == (numbers_of(GAME), ["p0", "p1"])
    assert told.story.startswith("Text")
    assert told.parties["p1"].motives == {"A": "Best is A2", "B": "Best is B2"}
    prompts = list(map(prompt_of, server.requests))
    assert (len(prompts), "a lighthouse" in prompts[0]) == (5, True)
    assert not re.search(r"\b(731|617|419|old story|Matter)\b", "".join(prompts))


def faithful_to_amounts(body):
    prompt, reply = prompt_of(body), json.loads(default_reply(body))
    if "motives" in reply:
        for issue, first in re.findall(r"^- (\w) \(.*\): (.*?) [>=]", prompt, re.MULTILINE):
            levels, text = reply["motives"][issue], f"Best is {first}"
            reply["motives"][issue] = {n: f"{n}. {text}" for n in levels} if isinstance(levels, dict) else text
    elif "story" not in reply:
        reply = dict(re.findall(r"On issue (\w): .*Best is (.*)", prompt))
    return json.dumps(reply)


@pytest.mark.parametrize("name", ["used-car", "campsite", "majority", "job-offer"])
def test_amounts_draws_and_the_opening_outlast_a_new_story(server, tmp_path, name):
    server.respond, game = faithful_to_amounts, load_game(name)
    game = game.replace(rules={"opening": game.agenda.format([1] * len(game.issues))})
    told = reframe_game(game, "compatible:fake", journal=tmp_path / "j", base_url=server.url)
    assert (numbers_of(told), told.draws, told.allow_no_deal) == (numbers_of(game), game.draws, game.allow_no_deal)
    assert [(each.range, each.split) for each in told.issues.values()] == [
        (each.range, each.split) for each in game.issues.values()
    ]
    assert len(server.requests) == 1 + 2 * len(game.parties)
    assert not re.search(r"\b[A-F]\d+\b|\$8,000|\$9,500|Tent", "".join(map(prompt_of, server.requests)))
    if name == "campsite":
        assert [motive[:7] for motive in told.parties["first"].motives.values()] == ["level 3", "level 2", "level 1"]
        assert list(told.parties["first"].written["motives"]["A"]) == ["3", "4", "5"]


def test_asking_again_repeats_no_call_and_another_seed_does(reframe, server):
    assert (reframe(), len(server.requests)) == (reframe(), 5)
    reframe(seed=2)
    assert len(server.requests) == 10


@pytest.mark.parametrize(
    ("field", "change", "reason"),
    [
        ("story", lambda reply: "Once upon a time", "not a JSON object"),
        ("story", lambda reply: completion('{"title": "A', "length"), "cut off at 4,096 tokens"),
        ("story", lambda reply: json.dumps(reply | {"issues": []}), '"issues.A.name" had no text'),
        ("story", lambda reply: json.dumps(reply | {"story": "All must compromise."}), 'it said "compromise"'),
        ("story", lambda reply: json.dumps(reply | {"story": "One needs a score of 419."}), "state a score"),
        ("story", lambda reply: re.sub(r"Text \d+", "Same", json.dumps(reply)), "two parties were the same"),
        ("brief", lambda reply: re.sub(r"is A\d", "is any", json.dumps(reply)), "issue A to be any"),
    ],
)
def test_a_faulty_draft_is_asked_for_again_with_the_reason(reframe, server, field, change, reason):
    server.respond = spoiling(field, change)
    assert reframe().parties["p0"].motives["A"] == "Best is A1"
    assert sum(reason in prompt_of(body) for body in server.requests) == 1


def test_it_gives_up_and_more_tries_go_on_from_there(reframe, server):
    server.respond = spoiling("story", lambda reply: "No.", times=3)
    with pytest.raises(StoryFailed, match=r"(?s)common text failed its checks 3 times.*raise --tries"):
        reframe()
    reframe(tries=4)
    assert len(server.requests) == 3 + 5


def test_an_outage_loses_no_call(reframe, server):
    server.respond = spoiling("brief", lambda reply: error(500))
    with pytest.raises(HarborcoError):
        reframe(retries=0)
    reframe()
    assert len(server.requests) == 1 + 5


def command(server, *arguments):
    with pytest.raises(SystemExit) as stop:
        main(["game", *map(str, arguments), "--agent", "compatible:fake", "--base-url", server.url])
    return stop.value.code


def test_reframe_saves_a_game_and_pays_for_none_that_it_cannot_save(server, tmp_path):
    server.respond, file = faithful, tmp_path / "new.yaml"
    assert command(server, "reframe", "base", "--to", file) == 0
    assert numbers_of(load_game(file)) == numbers_of(load_game("base"))
    assert "model-written, by compatible:fake" in file.read_text()
    assert command(server, "reframe", "base", "--to", file, "--seed", 2) == 2
    assert len(server.requests) == 13


def test_generate_tells_each_game_its_own_story(server, tmp_path):
    assert command(server, "generate", "--count", 2, "--parties", 3, "--no-read-back", "--to", tmp_path / "set") == 0
    assert len({load_game(file).story for file in (tmp_path / "set").iterdir()}) == 2
    assert len(server.requests) == 8


@pytest.mark.slow
def test_a_real_small_model_gives_a_game_or_a_clear_failure(small_model, tmp_path):
    """It tests the plumbing: this model is far too small to write a usable story."""
    options = {"journal": tmp_path, "threads": 1, "max_tokens": 400, "tries": 1, "temperature": 0, "read_back": False}
    try:
        assert numbers_of(reframe_game(GAME, f"local:{small_model}", **options)) == numbers_of(GAME)
    except StoryFailed as failure:
        assert "failed its checks" in str(failure)


@pytest.mark.parametrize("veto", [[], ["p1"]])
def test_the_writer_is_told_of_a_proposer_without_a_veto(server, tmp_path, veto):
    server.respond = faithful
    game = GAME.replace(rules={"proposer_veto": False, "veto": veto, "protocol": "offers"})
    assert reframe_game(game, "compatible:fake", journal=tmp_path / "j", base_url=server.url).rules == game.rules
    prompt = prompt_of(server.requests[0])
    assert "P1 leads the plan and makes the first offer.\nThe others can reach a deal without" in prompt
    assert ("needs the consent of P2" in prompt) == bool(veto)
