"""Role-play on the fake server, whose replies are numbered, and once on a real small model."""

import itertools
import re

import pytest

import harborco
from harborco.errors import InputError
from harborco.files.data import builtin_files
from harborco.kinds.roleplay.reading import read_line
from harborco.kinds.roleplay.scenario import load_scenario
from harborco.llm.messages import Reply
from tests.fake_server import completion, error, in_turn, prompt_of

CAFE = load_scenario("cafe")


def numbered():
    counts = {name: itertools.count() for name in ("FEELING", "REPLY", "LINE")}

    def respond(body):
        name = "FEELING" if "Do not reply" in prompt_of(body) else "LINE" if body["model"] == "other" else "REPLY"
        return f"{name}-{next(counts[name])}"

    return respond


def seen(body):
    return re.findall(r"[A-Z]+-\d+", prompt_of(body)) + [line for line in CAFE.script if line in prompt_of(body)]


@pytest.fixture
def play(server, tmp_path):
    server.respond = numbered()

    def play(**settings):
        study = {"kind": "roleplay", "agent": "compatible:fake", "base_url": server.url, "retries": 0, **settings}
        return harborco.run(study, tmp_path / "run", progress=False)

    return play


@pytest.mark.parametrize(
    ("emotion", "last_prompt"),
    [
        ("no_memory", [CAFE.script[1]]),
        ("memory", ["REPLY-0", "REPLY-1", *CAFE.script[:2]]),
        ("appraisal", ["REPLY-0", "REPLY-1", "FEELING-0", "FEELING-1", "FEELING-2", *CAFE.script[:2]]),
    ],
)
def test_what_each_architecture_sees(play, server, emotion, last_prompt):
    run = play(emotion=emotion, exchanges=2)
    assert seen(server.requests[-1]) == last_prompt
    assert run.turns["text"].tolist() == ["REPLY-0", CAFE.script[0], "REPLY-1", CAFE.script[1], "REPLY-2"]
    assert run.trials["ending"].tolist() == ["finished"]
    assert all(CAFE.aim in prompt_of(body) and CAFE.player_brief not in prompt_of(body) for body in server.requests)


def test_a_model_partner_sees_the_spoken_words_and_no_secret(play, server):
    play(emotion="appraisal", partner={"agent": "compatible:other", "temperature": 0.5}, exchanges=2)
    asked = [body for body in server.requests if body["model"] == "other"]
    assert [seen(body) for body in asked] == [["REPLY-0"], ["REPLY-0", "LINE-0", "REPLY-1"]]
    assert not any(secret in prompt_of(body) for body in asked for secret in (CAFE.aim, CAFE.character, CAFE.situation))
    assert [body["temperature"] for body in asked] == [0.5, 0.5]


@pytest.mark.parametrize("partner", ["script", "compatible:other"])
def test_the_dry_run_counts_every_call(play, server, partner):
    settings = {"partner": partner, "scenario": "bakery", "factors": {"emotion": ["no_memory", "memory", "appraisal"]}}
    play(**settings)
    forecast = harborco.dry_run({"kind": "roleplay", "agent": "compatible:fake", **settings}).calls
    assert forecast == len(server.requests) == 6 + 6 + 12 + (15 if ":" in partner else 0)


def test_a_flagged_reply_ends_the_conversation_and_reaches_nobody(play, server):
    server.moderate = lambda text: {"flagged": text == "REPLY-1", "categories": {"harassment": True}}
    run = play(moderation="compatible:guard", partner="compatible:other")
    assert server.moderated == ["REPLY-0", "REPLY-1"]
    assert not any("REPLY-1" in seen(body) for body in server.requests)
    assert run.complete
    assert run.trials[["ending", "flagged", "turns"]].values.tolist() == [["flagged", 1, 3]]
    assert run.turns[["text", "withheld"]].values.tolist()[-1] == ["", "REPLY-1"]
    assert harborco.summary(run)["conversations"]["finished"].tolist() == [0]


@pytest.mark.parametrize("reply", ["<think>Hm.</think>", completion(None, refusal="No.")])
def test_an_unreadable_reply_is_counted_as_that(play, server, reply):
    server.respond = in_turn("Hello.", reply, reply)
    run = play(reasks=1)
    assert run.trials[["ending", "unreadable", "turns"]].values.tolist() == [["unreadable", 1, 3]]


@pytest.mark.parametrize(
    ("reply", "spoken"),
    [
        ("Noor said:\n> Hello.\n> Sit down.", "Hello.\nSit down."),
        ("<think>A secret.</think>Noor: Hello.", "Hello."),
        ("Hello.\nThoughts: a secret.", "Hello."),
        ("You ruin my plans for next summer.", "You ruin my plans for next summer."),
    ],
)
def test_only_spoken_words_are_kept(play, server, reply, spoken):
    server.respond = lambda body: reply
    assert play(exchanges=1).turns["text"][0] == spoken


def test_a_failed_conversation_resumes_without_repeating_a_call(play, server):
    server.respond = in_turn("One.", "Two.", error(500))
    failed = play()
    assert not failed.complete
    assert harborco.report(failed).exists()
    server.respond = numbered()
    assert play().turns["text"][::2].tolist() == ["One.", "Two.", "REPLY-0", "REPLY-1", "REPLY-2", "REPLY-3"]


@pytest.mark.parametrize(
    ("pattern", "replacement", "message"),
    [
        (r"(?s)aim:.*(?=player:)", "", r'mine.yaml:2: "aim" is missing'),
        (r"name: Noor", "name:", r"mine.yaml:3: name: this is empty"),
        (r"Are you going", "Tell me: are you going", r"mine.yaml:\d+: script.4: .* in quotes"),
        (r"(?s)script:.*", "", r"has 0 lines.*set `partner`"),
    ],
)
def test_a_faulty_scenario_is_named_with_its_line(play, server, tmp_path, pattern, replacement, message):
    text = builtin_files("personas/scenarios")["cafe"].read_text("utf-8")
    (tmp_path / "mine.yaml").write_text(re.sub(pattern, replacement, text), "utf-8")
    with pytest.raises(InputError, match=message):
        play(scenario=str(tmp_path / "mine.yaml"))
    assert not server.requests


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"scenario": "cafee"}, "cafe"),
        ({"partner": "rule:random"}, "script, human or SERVICE:MODEL"),
        ({"exchanges": 6}, "has 5 lines, and 6 are needed"),
        ({"moderation": True}, "name a moderation model"),
        ({"prompts": {"player": "{{ feelings }}"}}, 'variable "feelings"'),
        ({"prompts": {"history": "{{ aim }}"}}, 'variable "aim"'),
        ({"prompts": {"replay": "Speak."}}, "reply"),
    ],
)
def test_bad_settings_are_refused(play, settings, message):
    with pytest.raises(InputError, match=message):
        play(**settings)


def test_temperature_zero_gets_a_note():
    [note] = harborco.dry_run({"kind": "roleplay", "agent": "compatible:fake", "temperature": 0}).notes
    assert "near copies" in note


@pytest.mark.slow
def test_a_real_model_plays_with_appraisal(small_model, tmp_path):
    study = {"kind": "roleplay", "emotion": "appraisal", "exchanges": 1, "repeats": 2, "max_tokens": 80, "threads": 1}
    one_sentence = {"grammar": 'root ::= [A-Z] [a-z ]{30,60} "."'}  # left to itself, this model seldom stops
    run = harborco.run(study, tmp_path, agent=f"local:{small_model}", parameters=one_sentence, progress=False)
    assert run.trials["ending"].tolist() == ["finished", "finished"]
    assert run.turns.query("speaker == 'character'")["appraisal"].notna().all()
    assert run.trials["text"].nunique() == 2, "repeats are sampled"


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("<sighs> I know. <Long-Pause> Go on.", "(sighs) I know. (Long-Pause) Go on."),
        ("Listen: we meet at 5:30.\nOr at 6:00.", "Listen: we meet at 5:30.\nOr at 6:00."),
        ("**Sam:** Fine.", "Fine."),
        ("analysisSECRET.assistantfinalGood morning.", "Good morning."),
        ("I am fine.\n\n**Private notes:** SECRET", "I am fine."),
        ("I am fine. Appraisal: SECRET", "I am fine."),
        ("I am fine.\nWhat Sam really feels: SECRET", "I am fine."),
        ("I am fine. (Unsaid: SECRET)", "I am fine."),
        ("I am fine.\n---\nSECRET", "I am fine."),
        ("Fine. <aside>SECRET</aside>", "Fine."),
        ("Fine. &lt;aside&gt;SECRET&lt;/aside&gt;", "Fine."),
        ("Fine. <appraisal> SECRET", "Fine."),
        ("Fine. <my_feelings> SECRET", "Fine."),
        ("Fine. <inner_voice> SECRET", "Fine."),
        ("Fine.<|im_end|>SECRET", None),
        ("Fine.<end_of_turn>SECRET", None),
    ],
)
def test_only_speech_and_known_stage_directions_are_kept(written, said):
    assert read_line("Sam", Reply(written)) == said


def test_a_line_that_was_cut_off_may_be_reasoning():
    assert read_line("Sam", Reply("Let me think what Sam would say. SECRET", "length")) is None


@pytest.mark.parametrize("public", [False, True])
def test_appraisals_are_only_in_a_reports_viewer_and_a_public_one_has_none(play, server, public):
    server.respond = lambda body: "SECRET" if "Do not reply" in prompt_of(body) else "Good morning."
    folder = play(emotion="appraisal", exchanges=1).report(public=public).parent
    assert "Good morning." in (folder / "index.html").read_text("utf-8")
    assert not any(b"SECRET" in file.read_bytes() for file in folder.rglob("*") if file.is_file())
    assert (folder / "viewer").exists() != public


def test_a_role_play_can_be_watched(server, tmp_path, capsys):
    server.respond = lambda body: "Good morning."
    study = {"kind": "roleplay", "agent": "compatible:m", "base_url": server.url, "exchanges": 1}
    harborco.run(study, tmp_path, watch=True, progress=False)
    assert capsys.readouterr().out.count("Good morning.") == 2
