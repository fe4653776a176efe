"""Working the dashboard's controls in a browser."""

from contextlib import suppress

from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect

from driving import until


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def choose(page, label, option):
    """The list closes if the page scrolls or an expander is still opening, so it may take tries."""
    box = page.get_by_role("combobox", name=label)

    def chosen():
        box.fill("")
        box.fill(option)
        with suppress(PlaywrightTimeout):
            page.get_by_role("option", name=option).click(timeout=2000)
            return True
        return False

    until(chosen)


def shows(page, text):
    """Waits for the text, and for the page to have finished drawing."""
    expect(page.get_by_text(text).first).to_be_visible()
    page = getattr(page, "page", page)  # it may be a part of one
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
