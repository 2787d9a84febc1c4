"""How the editor's programs end and how they are kept, in real Chromium and without a token."""

from contextlib import ExitStack, closing
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from industrynav_ros import Client
from industrynav_ros.city.server import console, pyodide
from support.airfields import FIELD
from support.console import SOON, take, tile
from support.runs import PATIENCE, wait_until
from support.serving import TOKEN, assert_stops, later, port_of, serving, speed

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("few_frames")]
needs_python = pytest.mark.skipif(not pyodide.is_installed(), reason="needs `serve --install-pyodide`")

BOTH = "agent('0').set_velocity(vz=1)\nagent('car0').drive(throttle=0.05)\n"
STUBBORN = """
while True:
    try:
        agent().set_velocity(vz=1)
    except Refused:
        pass
    __import__("time").sleep(0.2)
"""


@pytest.fixture
def url(few_frames, monkeypatch):
    """No test here waits for a second picture of an agent."""
    monkeypatch.setattr(console, "_LARGE", console._LARGE._replace(period=10))
    monkeypatch.setattr(console, "_SMALL", console._SMALL._replace(period=30))
    with serving(FIELD, token=None) as url:
        yield url


@pytest.fixture
def profile(browser):
    """Its tabs share their storage."""
    with closing(browser.new_context(viewport={"width": 1200, "height": 600})) as context:
        context.set_default_timeout(PATIENCE * 1000)
        yield context


def open_tab(profile, url):
    page = profile.new_page()
    page.goto(url)
    expect(page.locator("#code")).to_be_visible()
    return page


def run(page, code):
    page.fill("#code", code)
    page.click("#run")


def has_ended(page, saying):
    expect(page.locator("#output")).to_contain_text(saying, **SOON)
    expect(page.locator("#run")).to_be_enabled(**SOON)


@needs_python
def test_however_a_program_ends_only_what_it_set_moving_stops_and_its_agents_stay_taken(profile, url):
    endings = {
        "": "Done.",
        "1 / 0": "ZeroDivisionError",
        "import sys; sys.exit()": "Done.",
        "import js; js.eval('setTimeout(() => { throw Error(`crash`) })')": "crash",
        "import os; os._exit(3)": "exit(3)",
    }
    page = open_tab(profile, url)
    take(page, "0")
    with Client(url, "0", page.inner_text("#key code").split('"')[-2]) as outside:
        outside.set_velocity(vz=1)
        run(page, "print(agent().state().velocity)")
        has_ended(page, "Done.")
        assert later(outside, 1).velocity[2] > 0.9
    take(page, "car0")
    with Client(url, "0") as drone, Client(url, "car0") as car:
        assert_stops(drone)
        for ending, saying in endings.items():
            height = drone.state().position[2]
            run(page, f"{BOTH}while agent('0').state().position[2] < {height + 0.5}: pass\n{ending}")
            has_ended(page, saying)
            assert_stops(drone)
            assert (speed(car), drone.state().position[2] > height + 0.5) == (0, True)
    expect(page.locator('[data-status="yours"]')).to_have_count(2)


@needs_python
@pytest.mark.parametrize("end", ["Release", "reload", "close"])
def test_a_loop_that_ignores_refusals_drives_no_longer_than_its_page_holds_the_agent(profile, url, end):
    page = open_tab(profile, url)
    take(page, "0")
    run(page, STUBBORN)
    with Client(url, "0") as drone:
        wait_until(lambda: speed(drone) > 0.9, "the start")
        if end == "Release":
            tile(page, "0").get_by_role("button", name="Release").click()
        else:
            getattr(page, end)()
        watcher = open_tab(profile, url)
        expect(tile(watcher, "0")).to_have_attribute("data-status", "idle", **SOON)
        assert_stops(drone)


@needs_python
def test_stop_gets_through_a_bad_connection_and_outdoes_a_command_that_arrives_after_it(profile, url):
    page, sent = open_tab(profile, url), []
    profile.on("request", lambda request: "set_velocity" in request.url and sent.append(request))
    take(page, "0")
    run(page, STUBBORN)
    with Client(url, "0") as drone:
        wait_until(lambda: speed(drone) > 0.9, "the start")
        page.route(lambda address: "/watch" not in address, lambda route: route.abort(), times=1)
        page.click("#halt")
        has_ended(page, "Stopped.")
        assert_stops(drone)
        late = profile.request.post(sent[0].url, headers=sent[0].headers, data=sent[0].post_data)
        assert (late.status, late.json()["error"]) == (410, "The program that sent this command has ended.")
        page.keyboard.press("Escape")
        page.keyboard.down("r")
        wait_until(lambda: speed(drone) > 0.5, "the climb by hand")


def saved_programs(page):
    """As a visitor finds them: by opening each entry of the menu."""
    texts = []
    for index in range(1, page.locator("#saved option").count()):
        page.select_option("#saved", index=index)
        texts.append(page.input_value("#code"))
    return texts


def test_two_tabs_keep_their_own_programs_through_reloads_and_after_they_are_closed(profile, url):
    first = open_tab(profile, url)
    first.fill("#code", "one")
    second = open_tab(profile, url)
    expect(second.locator("#code")).to_have_value("one")
    second.fill("#code", "two = '<b>'")
    for page, text in ((first, "one"), (second, "two = '<b>'")):
        page.reload()
        expect(page.locator("#code")).to_be_visible()
        assert page.input_value("#code") == text
    first.fill("#code", "one more")
    first.close()
    second.close()
    third = open_tab(profile, url)
    assert third.input_value("#code") == "one more"
    assert saved_programs(third) == ["one more", "two = '<b>'"]
    assert third.locator("#saved option").last.text_content().endswith("two = '<b>'")
    third.on("dialog", lambda dialog: dialog.accept())
    third.click("#delete")
    assert saved_programs(third) == ["one more"]


def test_a_duplicated_tab_saves_a_copy(profile, url):
    first = open_tab(profile, url)
    first.fill("#code", "one")
    first.reload()
    expect(first.locator("#code")).to_be_visible()
    with first.expect_popup() as opened:
        first.evaluate("void open(location.href)")  # As Duplicate does, it copies sessionStorage.
    opened.value.fill("#code", "two")
    first.close()
    assert saved_programs(opened.value) == ["two", "one"]


def test_the_program_that_the_first_release_saved_appears_and_is_kept(profile, url):
    page = profile.new_page()
    page.goto(f"{url}/api/world")
    page.evaluate("localStorage.setItem('program', 'print(\"old\")')")
    page.goto(url)
    expect(page.locator("#code")).to_have_value('print("old")')
    page.fill("#code", "new")
    assert saved_programs(page) == ["new", 'print("old")']


@pytest.mark.parametrize("token", [None, TOKEN], ids=["no token", "then a token"])
def test_a_page_follows_a_restart_with_another_world_and_keeps_its_text(profile, token):
    with ExitStack() as servers:
        url = servers.enter_context(serving(FIELD, token=None))
        page = open_tab(profile, url)
        take(page, "0")
        page.fill("#code", "mine")
        with closing(open_tab(profile, url)) as other:
            other.fill("#code", "another's")
        servers.close()
        servers.enter_context(serving(replace(FIELD, credit="The second field"), token, port_of(url)))
        if token:
            page.fill("#token", token)
            page.keyboard.press("Enter")
        expect(page.locator("#credit")).to_have_text("The second field")
        expect(page.locator("#code")).to_be_visible()
        assert page.input_value("#code") == "mine"
        take(page, "0")
