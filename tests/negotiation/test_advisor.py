import re

import numpy as np

import harborco
from harborco.negotiation.agents.advisor import advise
from harborco.negotiation.agents.rules.bayesian import Bayesian
from harborco.negotiation.agents.rules.outlook import Outlook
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
HEADING = "Private notes from your analyst, for this turn"


def test_it_spells_out_one_deal_which_is_the_likeliest_to_pass_and_is_scored_exactly():
    view = view_after(BASE, SAID)
    advice = advise(view)
    [codes] = set(re.findall(r"A\d,B\d,C\d,D\d,E\d", advice))
    deal = BASE.agenda.parse(codes)
    assert f"your score for it is {BASE.score_table.scores(deal)[0]:g}, which" in advice.split("\n\n")[-1]
    rivals = [deal, proposal("bayesian", view), *(BASE.agenda.parse(said) for _, said in SAID)]
    assert Outlook(view, Bayesian.assumptions).prospects(np.array(rivals)).passing.argmax() == 0


def test_the_best_placed_recent_proposal_is_named_by_its_speaker_with_its_objectors():
    rival = advise(view_after(BASE, SAID[:1])).split("\n\n")[1]
    assert "came from you" in rival
    assert "your score for it is 100, which meets your threshold" in rival
    assert "Most likely to reject it: " in rival
    rival = advise(view_after(BASE, SAID[-1:])).split("\n\n")[1]
    assert "came from Department of Tourism" in rival
    assert "your score for it is 48, which is below your threshold unless you gain the bonus" in rival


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
    assert "the recent proposal with the best chance" in turns.advice.iloc[-1]


def test_the_advisor_adds_one_module_and_changes_no_other():
    study = {"agent": "compatible:fake", "communication": "none"}
    [plain], [advised] = (harborco.prompts(study, advisor=advisor) for advisor in (False, True))
    added = f"\n\n## {HEADING}\n\n[the analyst's notes]"
    assert added in str(advised)
    assert str(advised).replace(added, "") == str(plain)


def test_the_built_in_study_crosses_the_advisor_with_the_papers_conditions():
    estimate = harborco.dry_run("advisor", agent="compatible:fake", repeats=1).as_data()
    assert (estimate["trials"], estimate["calls"]) == (18, 18 * 26)
