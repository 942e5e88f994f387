import json

import pytest

import harborco
from harborco.api.forking import dry_fork, fork
from harborco.api.importing import import_logs
from harborco.cli.main import main
from tests.fake_server import default_reply, error, prompt_of

BAYESIAN = {"proposer": "rule:bayesian"}


@pytest.fixture(scope="module")
def rules(tmp_path_factory):
    study = {"repeats": 3, "factors": {"agent": ["rule:random", "rule:conceder"], "rounds": [1, 2]}}
    return harborco.run(study, tmp_path_factory.mktemp("runs") / "rules", progress=False)


@pytest.fixture
def talk(server, tmp_path):
    """Runs a model, and then leaves the server with no request on record."""

    def talk(**settings):
        study = {"agent": "compatible:fake", "base_url": server.url, "rounds": 1, **settings}
        run = harborco.run(study, tmp_path / "talk", progress=False)
        run.requests = [server.requests.pop(0) for _ in list(server.requests)]
        return run

    return talk


@pytest.fixture
def forked(tmp_path):
    return lambda source, out="fork", **changes: fork(source, tmp_path / out, progress=False, **changes)


def test_a_fork_keeps_the_turns_the_order_and_the_factors_and_names_its_original(rules, forked):
    run = forked(rules, at=4, agent="rule:hardliner")
    originals = {trial.id: trial for trial in rules.stored.trials}
    for trial in run.stored.trials:
        original = originals.pop(trial.record["original"]["trial"])
        assert trial.factors == original.factors
        assert trial.record["speakers"] == trial.record["original"]["speakers"] == original.record["speakers"]
        assert trial.record["original"]["deals"] == original.record["deals"]
        assert trial.record["deals"][:4] == original.record["deals"][:4]
        assert trial.record["deals"][-1] == "A1,B1,C4,D1,E5"
    assert not originals


def test_final_is_each_transcripts_own_last_turn(rules, forked):
    run = forked(rules, seats={"proposer": "rule:oracle"})
    assert {trial.record["original"]["kept"] for trial in run.stored.trials} == {7, 13}
    assert run.trials.final_success.all()


def test_a_rule_on_a_models_run_needs_no_call_key_or_address(talk, forked, server):
    source = talk(persona="agreeableness:low")
    run = forked(source, seats=BAYESIAN)
    assert run.complete
    assert not server.requests
    [(_, kept)], [(_, before)] = (each.stored.all_texts() for each in (run, source))
    assert all(kept[name][:-1] == before[name][:-1] for name in ("public", "scratchpad", "plan"))
    kept, before = (each.stored.trials[0].record["personas"] for each in (run, source))
    assert kept == {party: persona for party, persona in before.items() if party != "sportco"}


@pytest.mark.parametrize("at", [0, 3, "final"])
def test_an_unchanged_fork_asks_exactly_what_the_original_asked(talk, forked, server, at):
    prompts = {"calculator": "Count on your fingers.", "parties": "", "persona": "Be {{ traits }}", "greedy": "More!"}
    source = talk(persona="population", prompts=prompts, incentive="greedy", temperature=0.3, window=2, advisor=True)
    forked(source, at=at, base_url=server.url)
    assert server.requests == source.requests[-1 if at == "final" else at :]


def test_a_fork_of_a_fork_still_has_the_first_personas(talk, forked, server):
    source = talk(persona="population", emotion="appraisal", repeats=2)
    second = forked(forked(source, at=3, base_url=server.url), "second", base_url=server.url)
    assert all(request in source.requests for request in server.requests)
    assert [trial.record["personas"] for trial in second.stored.trials] == [
        trial.record["personas"] for trial in source.stored.trials
    ]


def test_a_setting_changes_its_own_module_and_keeps_the_users_wording(talk, forked, server):
    source = talk(prompts={"calculator": "Count on your fingers.", "greedy": "More!"}, incentive="greedy")
    forked(source, base_url=server.url, incentive="cooperative", **{"seats.proposer.advisor": True})
    [prompt] = map(prompt_of, server.requests)
    assert all(text in prompt for text in ("Count on your fingers.", "notes from your analyst", "open to compromise"))
    assert "More!" not in prompt


def test_a_seats_change_wins_over_a_general_one_and_that_over_the_original(talk, forked, server):
    source = talk(seats={"union": {"temperature": 0.1}, "mayor": {"temperature": 0.1}})
    run = forked(source, at=1, base_url=server.url, temperature=0.5, seats={"union": {"temperature": 0.9}})
    sent = {speaker: body["temperature"] for speaker, body in zip(run.turns.speaker[1:], server.requests, strict=True)}
    assert (sent["union"], sent["mayor"], sent["sportco"]) == (0.9, 0.5, 0.5)


def test_personas_can_be_changed_and_removed(talk, forked, server):
    source = talk(persona="agreeableness:low")
    changed = forked(source, "high", base_url=server.url, persona="agreeableness:high")
    assert changed.stored.trials[0].record["personas"]["sportco"]["targets"]["agreeableness"] >= 6
    forked(source, "none", base_url=server.url, persona="none")
    assert [len(body["messages"]) for body in server.requests] == [2, 1]


def test_a_model_can_take_a_rules_seat(rules, forked, server):
    run = forked(rules, seats={"proposer": "compatible:fake"}, base_url=server.url)
    assert run.complete
    assert len(server.requests) == 12
    assert all("Proposed deal" in prompt_of(body) for body in server.requests)


def test_a_fork_resumes_and_a_dry_run_counts_only_what_is_left(talk, forked, server, tmp_path):
    source = talk(repeats=2)
    changes = {"at": 5, "base_url": server.url}
    assert dry_fork(source, tmp_path / "fork", **changes).as_data()["calls"] == 6
    assert not (tmp_path / "fork").exists()
    forked(source, **changes)
    forked(source, **changes)
    assert len(server.requests) == 6
    assert dry_fork(source, tmp_path / "fork", **changes).as_data()["calls"] == 0


def test_a_budget_stops_a_fork(talk, forked, server):
    source = talk(repeats=2)
    changes = {"at": 1, "base_url": server.url, "price": {"input": 1000, "output": 1000}}
    assert not forked(source, budget=0.01, **changes).complete
    assert forked(source, **changes).complete
    assert len(server.requests) == 14


def test_incomplete_trials_are_left_out_with_a_note(talk, forked, server):
    overflow = error(400, "maximum context length exceeded", code="context_length_exceeded")
    server.respond = lambda body: overflow if body["temperature"] else default_reply(body)
    run = forked(talk(factors={"temperature": [0, 1]}), seats=BAYESIAN)
    assert len(run.trials) == 1
    assert any("1 of the original's trials" in note for note in run.stored.study["notes"])


def test_an_imported_seat_that_must_speak_needs_an_agent(shared, forked, server, tmp_path):
    source = import_logs(shared / "reference/logs/gpt4_island.zip", "island", tmp_path / "logs")
    with pytest.raises(harborco.InputError, match=r"is a transcript.*--seat \w+=AGENT"):
        forked(source, at=20, seats=BAYESIAN)
    assert forked(source, at=23, seats=BAYESIAN, agent="compatible:fake", base_url=server.url).complete
    assert 20 <= len(server.requests) <= 40


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"at": 8}, "ends with turn 7"),
        ({"at": -1}, "first turn to play anew"),
        ({"at": "last"}, "first turn to play anew"),
        ({"seats": {"propser": "rule:random"}}, 'Did you mean "proposer"'),
        ({"seats": {"proposer": "rule:baysian"}}, 'Did you mean "bayesian"'),
        ({"seats": {"union": "rule:bayesian"}}, '"union" has no turn left'),
        ({"seats": {"proposer": "human"}}, "a person, which a fork cannot ask"),
        ({"temprature": 1}, 'Did you mean "temperature"'),
        ({"seats.proposer.advisor": "perhaps"}, "advisor"),
        ({"game": "island"}, "cannot change this"),
        ({"repeats": 2}, "cannot change this"),
        ({"communication": "none"}, "speaking order"),
    ],
)
def test_a_wrong_fork_is_refused_and_writes_nothing(rules, forked, tmp_path, changes, message):
    with pytest.raises(harborco.InputError, match=message):
        forked(rules, **changes)
    assert not (tmp_path / "fork").exists()


def test_the_source_is_never_the_target(rules):
    folder = rules.stored.folder
    with pytest.raises(harborco.InputError, match="the run that is being forked"):
        fork(rules, folder / ".." / folder.name, seats=BAYESIAN)


def test_the_command(rules, tmp_path, capsys, monkeypatch):
    def command(*arguments):
        with pytest.raises(SystemExit) as ended:
            main(["fork", str(rules.stored.folder), *arguments])
        return ended.value.code or 0, *capsys.readouterr()

    monkeypatch.chdir(tmp_path)
    assert json.loads(command("--seat", "proposer=rule:bayesian", "--dry-run", "--json")[1])["trials"] == 12
    assert command("--at", "final", "--seat", "proposer=rule:bayesian", "--set", "window=6")[0] == 0
    stored = harborco.load("runs/out/rules-fork").stored
    assert stored.setup(stored.trials[0].setup)["seats"]["sportco"] == {"agent": "rule:bayesian", "window": 6}
    assert "PARTY=AGENT" in command("--seat", "rule:bayesian")[2]
