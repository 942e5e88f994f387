"""Drives the report's page in Chromium, opened from disk."""

import pytest

import harborco
from harborco.negotiation.view import Move
from harborco.reports.page import viewer
from tests.browser import browser  # noqa: F401
from tests.fake_server import prompt_of

pytestmark = pytest.mark.slow
HOSTILE = '</script><img src=x onerror="window.broken=1"> <!-- {{ 7*7 }} ${x} \\ "Zürich" 港'


@pytest.fixture
def open_page(browser):  # noqa: F811
    """Fails the test on any script error, blocked resource or request beyond the disk."""
    faults = []
    context = browser.new_context(offline=True)

    def opened(address):
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith("file:") or faults.append(request.url))
        page.goto(address)
        page.wait_for_selector(".turn")
        return page

    yield opened
    context.close()
    assert not faults


def shows(page, trial):
    page.wait_for_selector(f"#transcript h3:text-is('Trial {trial}')")
    return page.locator("#trials [aria-current=true] code").inner_text() == trial[:10]


def test_hostile_text_stays_text_and_prompts_are_exact(open_page, server, tmp_path, monkeypatch):
    reply = f"<SCRATCHPAD>secret {HOSTILE}</SCRATCHPAD><ANSWER>A1,B1,C1,D1,E1</ANSWER>"
    server.respond = lambda body: reply
    # The reader takes tags out of speech, so they are put past it here.
    move = Move(f"{HOSTILE}\n\nso", (0, 0, 0, 0, 0), notes={"scratchpad": f"secret {HOSTILE}"})
    monkeypatch.setattr("harborco.negotiation.agents.model.read_move", lambda *arguments: move)
    study = {"name": HOSTILE, "game": "base", "agent": "compatible:<i>m", "base_url": server.url, "rounds": 1}
    run = harborco.run(study, tmp_path / "run #1", repeats=1, progress=False)
    page = open_page(run.report().as_uri())
    turn = page.locator(".turn").nth(2)
    assert page.locator("h1").text_content() == study["name"]
    assert HOSTILE in turn.locator(".public").text_content() and "secret" not in turn.locator(".public").text_content()
    assert f"secret {HOSTILE}" in turn.locator(".private").text_content()
    assert turn.locator(".for, .against").count() == 6 and not page.locator("pre").count()
    turn.locator("summary").press("Enter")
    assert turn.locator("pre").first.text_content() == prompt_of(server.requests[2])
    assert turn.locator("pre").last.text_content() == reply
    page.get_by_label("Private notes").uncheck()
    assert not turn.locator(".private").is_visible()
    assert page.evaluate("window.broken") is None and not page.locator("main i, #transcript img").count()
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_filters_keys_and_links_across_chunks(open_page, tmp_path, monkeypatch):
    monkeypatch.setattr(viewer, "_CHUNK_TRIALS", 20)
    monkeypatch.setattr("harborco.reports.page.workers.FEWEST_TRIALS", 1000)  # other processes would not be patched
    study = {"game": "base", "repeats": 150, "rounds": 1, "factors": {"agent": ["rule:random", "rule:conceder"]}}
    run = harborco.run(study, tmp_path, progress=False)
    ids = run.trials["trial"].tolist()
    page = open_page(run.report().as_uri())
    assert page.locator("#matches").inner_text() == "300 of 300 trials" and shows(page, ids[0])
    page.locator("#trials button").first.focus()
    for key, place in [("ArrowDown", 1), ("End", 299), ("ArrowDown", 299), ("ArrowUp", 298)]:
        page.keyboard.press(key)
        assert shows(page, ids[place])
    assert shows(open_page(page.url), ids[298])

    page.bring_to_front()
    page.get_by_label("Agent", exact=True).select_option("rule:random")
    page.get_by_label("Outcome", exact=True).select_option("rejected")
    wanted = run.trials.query("agent == 'rule:random' and outcome == 'rejected'")["trial"].tolist()
    assert page.locator("#matches").inner_text() == f"{len(wanted)} of 300 trials" and shows(page, wanted[0])
    page.get_by_role("button", name="Next").click()
    assert shows(page, wanted[1])
    page.get_by_label("Trial id").fill("no such id")
    assert page.locator("#matches").inner_text() == "0 of 300 trials" and not page.locator("#reader").is_visible()


def test_search_finds_a_phrase_in_folded_notes(open_page, server, tmp_path, monkeypatch):
    monkeypatch.setattr(viewer, "_CHUNK_TRIALS", 1)
    phrases = {0: "nothing", 1: "Bluff ($5?)"}
    server.respond = lambda body: (
        f"<SCRATCHPAD>{'filler ' * 500}{phrases[body['temperature']]}</SCRATCHPAD><ANSWER>A1,B1,C1,D1,E1</ANSWER>"
    )
    study = {"game": "base", "agent": "compatible:m", "rounds": 1, "factors": {"temperature": [0, 1]}}
    run = harborco.run(study, tmp_path, base_url=server.url, repeats=2, progress=False)
    page = open_page(run.report().as_uri())
    folded = page.locator(".folded").count()
    page.get_by_role("button", name="Show all").first.click()
    assert page.locator(".folded").count() == folded - 1
    page.get_by_label("Text", exact=True).fill("bluff ($5?)")
    page.keyboard.press("Enter")
    assert shows(page, run.stored.trials[2].id) and page.locator("#matches").inner_text() == "2 of 4 trials"
    assert page.locator("mark").first.inner_text() == phrases[1] and not page.locator(".folded").count()
    page.get_by_label("Text", exact=True).fill("")
    page.wait_for_selector("#matches:text-is('4 of 4 trials')")
