"""The system's Chromium, for slow tests. Import the fixture where it is used."""

import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    """Closed after each module, since Playwright keeps an event loop running that `asyncio.run` would refuse."""
    playwright = pytest.importorskip("playwright.sync_api")
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        chromium = driver.chromium.launch(executable_path=program)
        yield chromium
        chromium.close()
