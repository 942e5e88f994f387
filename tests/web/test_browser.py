"""Whole studies in Chromium. With HARBORCO_SCREENSHOTS set to a folder, every page is saved there at two widths."""

import os
import re
from pathlib import Path

import pytest

import harborco
from tests.browser import browser  # noqa: F401
from tests.fake_server import default_reply, error, prompt_of
from tests.web.serving import DEAL, Served

pytestmark = pytest.mark.slow
MARKUP = '<img src=x onerror="document.title=1"> {{ 7 * 7 }} & so on'


@pytest.fixture
def visit(browser):  # noqa: F811
    """Opens a link in a context of its own. `page.received` holds all that the server sent it."""
    errors = []

    def visit(link, **options):
        page = browser.new_context(**options).new_page()
        page.set_default_timeout(20_000)
        page.received = []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda line: "Content Security" in line.text and errors.append(line.text))
        page.on("requestfinished", lambda request: page.received.append(_body(request)))
        page.goto(link)
        return page

    yield visit
    assert not errors
    for context in browser.contexts:
        context.close()


def _body(request):
    from playwright.sync_api import Error

    try:
        return request.response().text()
    except Error:  # a redirect
        return ""


def look(page, name):
    for device, size in {"phone": (360, 740), "desktop": (1280, 800)}.items():
        page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), f"{name} overflows on a {device}"
        if folder := os.environ.get("HARBORCO_SCREENSHOTS"):
            page.set_viewport_size({"width": size[0], "height": page.evaluate("document.body.scrollHeight")})
            page.screenshot(path=Path(folder, f"{name}-{device}.png"))


def marked_game(tmp_path):
    """The base game, with a fraction of each party's own on its threshold and on all its scores of one issue."""
    game, marks = harborco.load_game("base"), {}
    for number, (key, party) in enumerate(game.parties.items(), 1):
        shift, marks[key] = float(f"0.0{number}937"), [f".0{number}937", party.brief[:40]]
        scores = {"A": [round(score + shift, 6) for score in party.scores["A"]]}
        game = game.replace(parties={key: {"scores": scores, "threshold": round(party.threshold + shift, 6)}})
    harborco.save_game(game, tmp_path / "marked.yaml")
    return marks


def send(page, button="Send"):
    with page.expect_response(lambda response: response.request.method == "POST"):
        page.get_by_role("button", name=button, exact=True).click()
    page.wait_for_selector("body[aria-busy=true]", state="detached")


def next_to_move(pages):
    for _ in range(400):
        for page in pages:
            if page.title().startswith("Your turn"):
                return page
        pages[0].wait_for_timeout(50)
    pytest.fail("nobody was asked")


def test_two_people_and_four_rules_finish_the_base_game_through_a_restart(tmp_path, visit):
    marks, study, out = marked_game(tmp_path), tmp_path / "pair.yaml", tmp_path / "run"
    study.write_text("game: marked.yaml\nagent: rule:conceder\nseats: {proposer: human, union: human}")
    with Served(study, out) as served:
        links = dict(served.links)
        pages = proposer, union = [visit(link) for link in served.seats]
        look(proposer, "opening")
        proposer.get_by_label("Message").fill(MARKUP)
        send(proposer)
        union.get_by_text(MARKUP).wait_for()
        for move in range(8):
            page = next_to_move(pages)
            page.get_by_label("Message").fill(f"Move {move}. I can live with this, if the rest of you can.")
            if move == 0:
                send(page)
                assert "no option for issue A" in page.get_by_role("alert").inner_text()
            page.get_by_role("button", name="Use the deal").last.click()
            assert re.match(r"Your total of [\d.]+ (meets|is below)", page.locator("output").inner_text())
            if move == 4:
                with served.killed():
                    page.locator("#offline").wait_for()
                    send_while_down(page)
                assert served.links == links
                page.reload()
                assert page.get_by_label("Message").input_value().startswith("Move 4.")
                look(page, "turn")
                look(pages[page is proposer], "waiting")
                look_at_researcher(visit(served.researcher))
            send(page)
        assert next_to_move(pages) is proposer
        for code in DEAL.values():
            proposer.locator(f"input[value={code}]").press("Space")
        send(proposer, "Put it to the vote")
        for page in pages:
            page.get_by_role("heading", name="The deal passed").wait_for()
            assert "77 would have passed, 34 of them unanimously" in page.inner_text("main")
        look(union, "debrief")

    for page, party in zip(pages, (next(iter(marks)), "union"), strict=True):
        received = "\n".join(page.received)
        assert len(page.received) > 10 and not page.locator("img").count()
        assert [key for key, own in marks.items() if any(mark in received for mark in own)] == [party]
    run = harborco.load(out)
    assert [text[:6] for text in run.turns["public"] if text.startswith("Move")] == [f"Move {n}" for n in range(8)]
    assert run.summary()["success"][["n", "final_success"]].values.tolist() == [[1, 1]]
    harborco.report(run)
    assert "passed in 1 of 1 trial (agents: human + rule-based)" in (out / "report" / "index.html").read_text()


def send_while_down(page):
    page.get_by_role("button", name="Send").click()
    page.get_by_text("The server did not answer").wait_for()


def look_at_researcher(page):
    page.get_by_text("Gone?").click()
    assert "rule:conceder (rule-based, no words)" in page.inner_text("main")
    look(page, "researcher")


def test_a_participant_completes_the_ratings_study(tmp_path, visit, server):
    def reply(body):
        return "Wary." if "Do not reply" in prompt_of(body) else "I had hoped for happier news, Sam."

    server.respond, server.latency, out = reply, 0.05, tmp_path / "run"
    with Served("emotion-ratings", out, "--agent", "compatible:fake", "--base-url", server.url) as served:
        page, researcher = visit(*served.seats), visit(served.researcher)
        look(page, "consent")
        page.get_by_role("checkbox").check()
        page.get_by_role("button", name="Take part").click()
        for conversation in range(3):
            for line in range(6):
                page.get_by_text(f"You have {6 - line} lines left" if line < 5 else "your last line").wait_for()
                if (conversation, line) == (1, 2):
                    look(page, "conversation")
                    researcher.get_by_text("Conversation 2, 4 lines left").wait_for()
                    look(researcher, "researcher-ratings")
                page.keyboard.insert_text(MARKUP if line == 1 else f"Line {line}")
                page.keyboard.press("Control+Enter")
            assert page.locator("main").get_by_text(MARKUP).count() == 1
            send(page, "Go to the questions")
            for choice in page.locator(f"input[type=radio][value='{conversation + 2}']").all():
                choice.check()
            look(page, "questions")
            send(page, "Continue")
        page.get_by_label("How old").fill("31")
        look(page, "demographics")
        send(page, "Continue")
        page.get_by_role("heading", name="Thank you").wait_for()
        look(page, "thanks")

    assert not re.search("memory|appraisal|Wary", "\n".join(page.received))
    items = harborco.load(out).summary()["items"]
    assert len(items) == 36 and set(zip(items["condition"], items["mean"], strict=True)) == {
        ("no_memory", 2),
        ("memory", 3),
        ("appraisal", 4),
    }


def test_the_researcher_retries_after_an_outage_and_hands_a_seat_over(tmp_path, visit, server):
    server.respond, study = lambda body: error(503, "Overloaded"), tmp_path / "outage.yaml"
    study.write_text(f"extends: play\nagent: compatible:fake\nbase_url: {server.url}\nretries: 0\nrepeats: 3")
    with Served(study, tmp_path / "run") as served:
        page, researcher = visit(served.seats[0]), visit(served.researcher)
        send(page)
        page.locator("main").get_by_text("The talks are paused").wait_for()
        researcher.get_by_text("Overloaded").wait_for()
        look(page, "paused")
        look(researcher, "researcher-paused")
        server.respond = default_reply
        send(researcher, "Retry")
        next_to_move([page])
        researcher.get_by_text("Gone?").first.click()
        researcher.get_by_label("Hand the seat to").first.select_option("rule:consensus")
        send(researcher, "Hand over")
        researcher.get_by_text("Handed to rule:consensus").wait_for()
        page.get_by_role("heading", name="What was possible").wait_for()
        look(visit(served.researcher + "x"), "wrong-link")


def test_the_pages_work_without_script(tmp_path, visit):
    with Served("play", tmp_path / "run", "--set", "rounds=1") as served:
        page = visit(*served.seats, java_script_enabled=False)
        page.get_by_role("button", name="Send").click()
        for button in ("Send", "Put it to the vote"):
            for code in DEAL.values():
                page.locator(f"input[value={code}]").press("Space")
            page.get_by_role("button", name=button).click()
        page.get_by_role("heading", name="The deal passed").wait_for()
