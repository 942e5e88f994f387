"""Visiting pages in Chromium. With HARBORCO_SCREENSHOTS set to a folder, `look` saves each there at two widths."""

import os
from pathlib import Path

import pytest

MARKUP = '<img src=x onerror="document.title=1"> {{ 7 * 7 }} & so on'


@pytest.fixture
def visit(browser):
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


def send(page, button="Send"):
    with page.expect_response(lambda response: response.request.method == "POST"):
        page.get_by_role("button", name=button, exact=True).click()
    page.wait_for_selector("body[aria-busy=true]", state="detached")
