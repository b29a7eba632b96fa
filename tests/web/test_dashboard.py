import shutil
from itertools import pairwise

import pytest

from support.fake_secrets import GITHUB_TOKEN
from support.serving import Served, bash_event, log_decision

pytestmark = pytest.mark.client

MARKUP = "<img src=x onerror=\"document.title='run'\"><script>document.title='run'</script>"


@pytest.fixture(scope="module")
def playwright():
    return pytest.importorskip("playwright.sync_api", reason="needs playwright")


@pytest.fixture
def expect(playwright):
    return playwright.expect


@pytest.fixture
def page(playwright):
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("needs chromium on PATH")
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page()
        page.complaints = []
        page.on("pageerror", lambda error: page.complaints.append(error))
        page.on("console", lambda message: page.complaints.append(message.text))
        yield page


@pytest.fixture
def served():
    with Served() as server:
        yield server


def test_the_empty_page_fills_as_things_happen(page, served, expect):
    page.goto(served.url)
    expect(page.get_by_text("No decisions yet")).to_be_visible()
    expect(page.locator("#no-events")).to_contain_text(served.events_url)

    served.post(bash_event(f"echo {GITHUB_TOKEN}"))
    log_decision("sudo ls")
    expect(page.locator("#events summary")).to_contain_text("echo [REDACTED: GitHub token]")
    expect(page.locator("#decisions summary")).to_contain_text("sudo ls")
    expect(page.locator("#bars .deny")).to_be_visible()
    expect(page.get_by_text("No decisions yet")).to_be_hidden()
    assert GITHUB_TOKEN not in page.content()
    assert page.complaints == []

    served.stop()
    expect(page.get_by_role("alert")).to_contain_text("not answering")


def test_commands_stay_text(page, served, expect):
    log_decision(MARKUP, MARKUP, MARKUP, message=MARKUP, project=MARKUP, source=MARKUP)
    served.post({**bash_event(MARKUP), "hook_event_name": MARKUP})
    page.goto(served.url)
    expect(page.locator("#decisions summary code")).to_have_text(MARKUP)
    expect(page.locator("#events summary code")).to_have_text(MARKUP)
    assert page.locator("main img, main script").count() == 0
    assert (page.title(), page.complaints) == ("hookfw", [])


def test_search_and_open_by_keyboard(page, served, expect):
    log_decision("sudo ls")
    log_decision("psql prod", "acme/no-prod-db", source="git.example/acme", message="Use staging.")
    page.goto(served.url)
    rows = page.locator("#decisions details")
    expect(rows).to_have_count(2)
    page.keyboard.type("/staging")
    expect(rows).to_have_count(1)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Use staging.")).to_be_visible()
    expect(page.get_by_text("git.example/acme")).to_be_visible()

    log_decision("psql staging")
    expect(rows).to_have_count(2)
    expect(page.locator("#decisions [open] summary")).to_be_focused()


def test_totals_and_hooks_filter_the_list(page, served, expect):
    for number in range(60):
        log_decision(f"sudo {number}")
    log_decision("psql prod", "acme/no-prod-db", mode="audit")
    page.goto(served.url)
    rows = page.locator("#decisions summary")
    page.get_by_role("button", name="Show more").click()
    expect(rows).to_have_count(61)
    for name in ["Audit only", "acme/no-prod-db"]:
        page.get_by_role("button", name=name).click()
        expect(rows).to_have_count(1)
        expect(rows).to_contain_text("would deny")
        page.get_by_role("button", name="Clear filters").click()
        expect(rows).to_have_count(50)


def test_it_follows_the_colour_scheme_and_fits_a_narrow_window(page, served, expect):
    log_decision("sudo " + "x" * 500)
    page.set_viewport_size({"width": 400, "height": 800})
    page.goto(served.url)
    page.locator("#decisions summary").click()
    for scheme, colour in [("light", "rgb(245, 246, 249)"), ("dark", "rgb(15, 17, 23)")]:
        page.emulate_media(color_scheme=scheme)
        expect(page.locator("body")).to_have_css("background-color", colour)
    assert page.evaluate("() => document.documentElement.scrollWidth") == 400
    boxes = [tick.bounding_box() for tick in page.locator("#ticks span:visible").all()]
    assert len(boxes) > 2
    assert all(left["x"] + left["width"] + 8 < right["x"] for left, right in pairwise(boxes))
