"""The ratings study in Chromium."""

import re

import pytest

import harborco
from tests.fake_server import prompt_of
from tests.web.serving import Served
from tests.web.visiting import MARKUP, look, send

pytestmark = pytest.mark.slow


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
