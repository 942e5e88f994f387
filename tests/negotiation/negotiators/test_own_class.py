"""A user's own agent, named as `module:Class`."""

import copy
import json
import pickle
import sys

import pytest

import harborco
from tests.negotiation.tables import view_after

AGENTS = """
from harborco import Move

class Fixed:
    def __init__(self, deal="a2, b2, c2, d3, e3"):
        self.deal = deal
    def move(self, view):
        return Move(f"I am {view.party}", self.deal, notes={"plan": f"after {view.plan or 'nothing'}"})

class Dice:
    def __init__(self, rng):
        self.rng = rng
    async def move(self, view):
        return Move(deal=[self.rng.randrange(size) for size in view.game.agenda.sizes])

class Bare:
    def move(self, view):
        return "A1,B1,C1,D1,E1"

class Asking(Fixed):
    def __init__(self, model):
        pass

class Mute:
    pass
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "mine.py").write_text(AGENTS)

    def run(study, out="out", **options):
        (tmp_path / "study.yaml").write_text(study)
        return harborco.run(tmp_path / "study.yaml", tmp_path / out, progress=False, **options)

    yield run
    sys.modules.pop("mine", None)


def test_a_class_beside_the_study_speaks_proposes_and_keeps_notes(run):
    result = run("agent: mine:Fixed")
    assert result.trials.final_deal.tolist() == ["A2,B2,C2,D3,E3"]
    assert result.turns.public[0] == "I am sportco"
    assert result.turns[result.turns.speaker == "union"].plan.tolist()[1] == "after after nothing"


def test_options_reach_the_class(run):
    assert run("agent: mine:Fixed\noptions: {deal: [0, 0, 0, 0, 1]}").trials.final_deal[0] == "A1,B1,C1,D1,E2"


def test_its_chance_is_seeded_by_the_trial(run):
    first, again = (run("agent: mine:Dice\nrepeats: 4", out).trials.final_deal.tolist() for out in "ab")
    assert first == again
    assert len(set(first)) > 1


@pytest.mark.parametrize("jobs", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_changed_code_is_played_as_new_trials_even_by_workers_that_were_already_running(run, tmp_path, jobs):
    run("agent: rule:random", "warm-up", jobs=jobs)
    assert set(run("agent: mine:Fixed\nrepeats: 8", jobs=jobs).trials.final_deal) == {"A2,B2,C2,D3,E3"}
    (tmp_path / "mine.py").write_text(AGENTS.replace("a2, b2", "a1,  b2"))
    result = run("agent: mine:Fixed\nrepeats: 8", jobs=jobs)
    assert set(result.trials.final_deal) == {"A1,B2,C2,D3,E3"}
    assert result.stored.superseded == 8


@pytest.mark.parametrize(
    ("study", "message"),
    [
        ("agent: nowhere:Fixed", r"study.yaml:1: .*neither a service nor a module"),
        ("agent: mine:Mute", "no class .* with a `move` method"),
        ("agent: mine:Fixed\noptions: {dael: 1}", "does not fit its `options`"),
        ("agent: mine:Asking", "takes a model. Name one in its seat"),
        ("agent: mine:Fixed\nmodel: vllm:m", 'its constructor has no argument "model"'),
        ("agent: mine:Asking\nmodel: rule:random", r"study.yaml:2: .*is not a language model"),
        ("agent: mine:Asking\nother_models: {judge: vllm:m}", "needs a `model` too"),
        ("agent: mine:Asking\nmodel: vllm:m\nother_models: {judge: vllm:m}", 'has no argument "judge"'),
        ("agent: mine:Asking\nmodel: vllm:m\nother_models: {judge: human}", r"study.yaml:3: .*not a language model"),
    ],
)
def test_a_class_that_cannot_play_is_refused_before_any_trial(run, study, message):
    with pytest.raises(harborco.InputError, match=message):
        run(study)


@pytest.mark.parametrize(
    ("study", "message"),
    [
        ("agent: mine:Bare", "not a harborco.Move"),
        ("agent: mine:Fixed\noptions: {deal: A1}", "no option for issue B"),
        ("agent: mine:Fixed\noptions: {deal: [0, 0, 0, 0, 5]}", '"E6" is not an option'),
        ("agent: mine:Fixed\noptions: {deal: [0, 0, 0, 0, -1]}", "which is no deal"),
    ],
)
def test_a_faulty_move_fails_its_trial_with_a_message(run, study, message):
    result = run(study)
    assert result.trials.status.tolist() == ["failed"]
    assert message in result.notes[0]


EDITS = [
    "view.own.scores['A'] = (99, 99, 99)",
    "view.own.scores.update(A=(99, 99, 99))",
    "view.own.scores['A'][0] = 99",
    "view.own.motives.clear()",
    "view.own.threshold = 0",
    "view.game.quorum = 1",
    "view.game.memo = 1",
    "view.game.parties.popitem()",
    "del view.game.issues['A']",
    "view.game.agenda.options.clear()",
    "view.game.agenda.sizes = ()",
    "view.turns.append(None)",
]


@pytest.mark.parametrize("edit", EDITS)
def test_a_view_cannot_be_changed(edit):
    view = view_after(harborco.load_game("base"), [])
    with pytest.raises((TypeError, AttributeError, ValueError)):
        exec(edit, {"view": view})


def test_copies_of_a_view_are_the_agents_own():
    view = view_after(harborco.load_game("base"), [])
    for scores in (copy.copy(view.own.scores), copy.deepcopy(view.own).scores, json.loads(json.dumps(view.own.scores))):
        scores["A"] = (99, 99, 99)
    assert 99 not in view.own.scores["A"]
    with pytest.raises(TypeError, match="read-only"):
        pickle.loads(pickle.dumps(view)).own.scores.clear()


class Counting:
    def __init__(self, seen):
        self.seen = seen

    def move(self, view):
        self.seen.append(view.turn)
        return harborco.Move(str(len(self.seen)), view.own.best_deal)


def test_options_that_an_agent_changes_do_not_reach_later_trials(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "counting", sys.modules[__name__])
    study = {"agent": "counting:Counting", "options": {"seen": []}, "communication": "none", "repeats": 3}
    assert harborco.run(study, tmp_path, progress=False).turns.public.tolist() == ["1", "1", "1"]
