"""Real Chromium, driven by Playwright. Import the fixtures into a test module or a conftest."""

from contextlib import suppress

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from tests.support import needs
from tests.support.node import installed

PHONE = {"viewport": {"width": 360, "height": 640}}
TOUCH_PHONE = {**PHONE, "has_touch": True, "is_mobile": True}

_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
    "--no-first-run",
]
_PATIENCE_MS = 30_000
_AXE = """async (options) => (await axe.run(options)).violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .map(({ id, nodes }) => [id, nodes[0].html, nodes[0].failureSummary])"""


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

    def open_page(url, context=None, **options):
        """Given the `context` of an earlier page, it is another tab of the same visitor."""
        page = (context or stack.enter_context(browser.new_context(**options))).new_page()
        stack.callback(_stop, page)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", note_breach)
        page.goto(url)
        return page

    yield open_page
    assert not faults


def _stop(page):
    """Closing a context can hang while one of its pages goes to another, as after Leave."""
    with suppress(Error):  # the test has closed it, or that other page came first
        page.goto("about:blank", timeout=5000)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def expect_accessible(page):
    """In both themes, axe-core finds no serious fault. Nor is the page wider than its window."""
    page.evaluate(installed("axe-core/axe.min.js").read_text() + ";0")
    for theme, only in (
        ("light", {}),
        ("dark", {"runOnly": ["color-contrast", "link-in-text-block"]}),
    ):
        page.emulate_media(color_scheme=theme)
        found = page.evaluate(_AXE, {"resultTypes": ["violations"], "preload": False, **only})
        assert not found, (page.url, theme, found)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url


def expect_accessible_on_any_screen(page):
    """As `expect_accessible`, on a phone and on a desktop."""
    own = page.viewport_size
    for size in PHONE["viewport"], {"width": 1280, "height": 720}:
        page.set_viewport_size(size)
        expect_accessible(page)
    page.set_viewport_size(own)
