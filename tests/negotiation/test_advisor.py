import re

import harborco
from harborco.negotiation.advisor import advise
from tests.fake_server import prompt_of
from tests.negotiation.tables import proposal, view_after

BASE = harborco.load_game("base")
SAID = [
    ("sportco", "A1,B1,C4,D1,E5"),
    ("environment", "A3,B3,C4,D1,E5"),
    ("union", "A2,B3,C1,D1,E4"),
    ("cities", "A3,B3,C1,D4,E1"),
    ("tourism", "A2,B3,C3,D3,E3"),
]
HEADING = "Private notes from your analyst"


def line_of(deal, advice):
    return next(line for line in advice.splitlines() if line.startswith(f"- {deal}"))


def test_own_scores_are_exact_and_objectors_are_named():
    advice = advise(view_after(BASE, SAID))
    assert "you score 100, which meets your threshold" in line_of("A1,B1,C4,D1,E5", advice)
    assert "you score 0, which is below your threshold. Chance of passing: under 5%" in line_of("A3,B3,C1,D4", advice)
    assert "you score 48, which is below your threshold unless you gain the bonus" in line_of("A2,B3,C3,D3", advice)
    assert BASE.parties["environment"].name in line_of("A1,B1,C4,D1,E5", advice)


def test_the_first_promising_deal_is_the_bayesian_negotiators():
    view = view_after(BASE, SAID)
    promising = re.findall(r"^- (\S+):", advise(view).split("\n\n")[-1], re.MULTILINE)
    assert len(set(promising)) == 3
    assert promising[0] == BASE.agenda.format(proposal("bayesian", view))


def test_it_urges_nothing():
    advice = advise(view_after(BASE, SAID, "union", turns_left=3)).lower()
    assert not re.search(r"cooperat|compromis|agree|should|must|recommend|propose |consider|concede|fair", advice)


def test_other_parties_secrets_change_nothing():
    changed = BASE.replace(parties={"union": {"threshold": 99, "scores": {"A": [0, 0, 50]}, "brief": "Other."}})
    assert advise(view_after(changed, SAID)) == advise(view_after(BASE, SAID))


def test_only_the_advised_seat_sees_its_notes_and_they_are_stored(server, tmp_path):
    study = {"agent": "compatible:fake", "base_url": server.url, "seats": {"proposer": {"advisor": True}}}
    turns = harborco.run(study, tmp_path, progress=False).turns
    advised = [turn for turn, body in enumerate(server.requests) if HEADING in prompt_of(body)]
    assert advised == [turn for turn in turns.turn[turns.speaker == "sportco"] if turn > 0]
    assert all(turns.advice[turn] in prompt_of(server.requests[turn]) for turn in advised)


def test_the_advisor_remembers_turns_beyond_the_window(server, tmp_path):
    study = {"agent": "compatible:fake", "base_url": server.url, "advisor": True, "window": 0, "rounds": 1}
    turns = harborco.run(study, tmp_path, progress=False).turns
    assert turns.deal.iloc[-2] in turns.advice.iloc[-1]


def test_the_advisor_adds_one_module_and_changes_no_other():
    study = {"agent": "compatible:fake", "communication": "none"}
    [plain], [advised] = (harborco.prompts(study, advisor=advisor) for advisor in (False, True))
    added = f"## {HEADING}\n\n[the analyst's notes]\n\n"
    assert added in str(advised)
    assert str(advised).replace(added, "") == str(plain)


def test_the_built_in_study_crosses_the_advisor_with_the_papers_conditions():
    estimate = harborco.dry_run("advisor", agent="compatible:fake", repeats=1).as_data()
    assert (estimate["trials"], estimate["calls"]) == (18, 18 * 26)
