"""What a visitor does on the console's page."""

from playwright.sync_api import expect

from support.runs import PATIENCE

SOON = {"timeout": PATIENCE * 1000}


def tile(page, agent):
    return page.locator(f'[data-agent="{agent}"]')


def shows(page, agent, status):
    expect(tile(page, agent)).to_have_attribute("data-status", status, **SOON)


def take(page, agent):
    tile(page, agent).get_by_role("button", name="Take").click()
    shows(page, agent, "yours")
    expect(page.locator("#view")).to_be_in_viewport(ratio=0.9, **SOON)
