"""Real Chromium, driven by Playwright. Import the fixtures into a test module or a conftest."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import needs

_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
    "--no-first-run",
]
_PATIENCE_MS = 30_000


def launch(playwright):
    expect.set_options(timeout=_PATIENCE_MS)
    return playwright.chromium.launch(executable_path=needs.program("chromium"), args=_OFFLINE)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright, launch(playwright) as browser:
        yield browser


@pytest.fixture
def visit(browser, stack):
    """Opens a URL as a new visitor. An uncaught error, a dialog or a breach of the CSP fails."""
    faults = []

    def note_breach(message):
        if "Content Security Policy" in message.text or "Trusted" in message.text:
            faults.append(message.text)

    def open_page(url, **options):
        page = stack.enter_context(browser.new_context(**options)).new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", note_breach)
        page.goto(url)
        return page

    yield open_page
    assert not faults
