"""Frames, summaries and reports of talks in which the parties choose."""

import sys

import pytest

import harborco
from harborco import Move
from tests.analysis.negotiation.scripted import HOPELESS, MAJORITY, OPENING, TINY, UNANIMOUS


class Scripted:
    """Plays the moves that the test lists, by turn number."""

    def __init__(self, moves):
        self.moves = moves

    def move(self, view):
        move = self.moves[view.turn]
        return Move(act=move) if move in ("accept", "reject", "walk_away") else Move("Well.", move)


@pytest.fixture
def play(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "scripts", sys.modules[__name__])

    def run(scripts, rules=None, **settings):
        harborco.save_game(TINY.replace(rules=rules or {}), tmp_path / "game.yaml")
        levels = {name: {"options": {"moves": moves}} for name, moves in scripts.items()}
        study = {"agent": "scripts:Scripted", "game": str(tmp_path / "game.yaml"), "factors": {"script": levels}}
        return harborco.run(study | settings, tmp_path / "run", progress=False)

    return run


OFFERS = {
    "unanimous": [UNANIMOUS, "accept", "accept"],
    "outvoted": [OPENING, MAJORITY, None, "accept", "reject"],
    "mistaken": [OPENING, "accept", "reject"],
    "walked": [MAJORITY, "walk_away"],
    "late": [MAJORITY, "reject", HOPELESS, "reject", None, None],
}


def columns(frame, *names):
    return frame[list(names)].astype(object).where(frame[list(names)].notna(), None).values.tolist()


def test_offers_give_each_ending_its_results(play):
    trials = play(OFFERS, protocol="offers", rounds=2).trials
    assert columns(trials, "outcome", "final_deal", "unanimous", "proposer_result", "turns_to_agreement") == [
        ["passed", UNANIMOUS, True, 50, 2],
        ["passed", MAJORITY, False, 70, 4],
        ["passed", OPENING, False, 100, 2],
        ["walked_away", None, False, 45, None],
        ["no_agreement", None, False, 45, None],
    ]
    mistakes = columns(trials, "acceptances", "accepted_below_threshold", "refusals", "refused_above_threshold")
    assert mistakes == [[2, 0, 0, 0], [1, 0, 1, 0], [1, 1, 1, 0], [0, 0, 1, 1], [0, 0, 2, 1]]
    assert trials.proposals.tolist() == [1, 2, 1, 1, 2]
    assert trials.surplus[2] == (55 - 25) / 2


def test_a_measure_without_meaning_under_a_protocol_is_left_out(play):
    run = play({"deal": [UNANIMOUS, "accept"]}, rules={"bonus": 0}, protocol="offers")
    assert run.trials[["unanimous", "any_success", "chance_final_success"]].isna().all(axis=None)
    assert columns(harborco.analysis.parties(run.stored), "accepts", "share") == [
        [True, None],
        [True, None],
        [None, None],
    ]
    shown = str(run.summary())
    assert "Turns to a deal" in shown
    assert not any(word in shown for word in ("Unanimous", "Any success", "at random"))


def test_votes_end_at_the_first_that_passes(play):
    talk = [None] * 3
    first_fails = [OPENING, *talk, OPENING, "reject", "accept", *talk]
    scripts = {
        "first": [OPENING, *talk, MAJORITY, "accept", "reject"],
        "second": [*first_fails, UNANIMOUS, "accept", "accept"],
        "neither": [*first_fails, MAJORITY, "reject", "reject"],
    }
    run = play(scripts, protocol="votes", rounds=2, votes=2)
    assert columns(run.trials, "outcome", "final_deal", "proposer_result", "turns_to_agreement") == [
        ["passed", MAJORITY, 70, 5],
        ["passed", UNANIMOUS, 50, 9],
        ["rejected", MAJORITY, 45, None],
    ]
    assert columns(run.turns[run.turns.final], "turn", "round") == [[4, 1], [10, 2], [10, 2]]
    paths = harborco.analysis.trajectories(run.turns, [], step="round")
    ann = paths[paths.party == "ann"]
    assert columns(ann, "step", "n", "value") == [[0, 3, 100], [1, 2, 100], [3, 3, 60]]
    headlines = [entry.headline for entry in run.transcript(run.trials.trial[1]).entries]
    assert headlines[5:7] == [
        "Votes to reject A1,B1, worth 5 against its threshold of 30",
        "Votes to accept A1,B1, worth 0 against its threshold of 50. The vote fails.",
    ]
    assert headlines[-1].endswith("The deal is agreed: 3 of 3 parties accept.")


def test_a_report_gives_the_endings_the_mistakes_and_the_protocol(play):
    page = play(OFFERS, protocol="offers", rounds=2).report()
    text = " ".join(page.read_text().split())
    for sentence in (
        "The talks ended in a deal in 3 of 5 trials",
        "1 ended with a walk-away and 1 reached the deadline",
        "Of 4 acceptances, 1 took a deal below",
        "Of 5 refusals, 2 turned down",
        "in a fixed cycle for up to 2 rounds",
    ):
        assert sentence in text
    assert "final proposal passed" not in text
    assert {"endings.csv", "mistakes.csv"} <= {file.name for file in (page.parent / "tables").iterdir()}
