"""The dashboard in real Chromium."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from paretoscope.app.widgets.navigation import PAGES
from paretoscope.engine.data.importing import import_data
from paretoscope.engine.results.choosing import pick
from paretoscope.engine.results.reading import read_run, read_runs
from paretoscope.engine.search import runs
from paretoscope.engine.search.settings import Settings

from browsing import shows
from drawing import draw_shades
from driving import TOKEN, serving, until
from plots import PLOT, POINTS, click_the_best_point, eye

pytestmark = pytest.mark.browser

HEADINGS = {
    "Home": "Your runs",
    "Data": "Stored data sets",
    "New search": "This computer trains on",
    "Monitor": "The front as a table",
    "Choose": "Level with the best",
    "Inspect": "Held-out images of every class",
    "Predict": "Run the model",
    "Export": "Download the model",
    "Present": "The pick: model",
}
TABS = {
    "Choose": {"Side by side": "The layers of model", "Genes": "Only the front"},
    "Inspect": {
        "Mistakes": "It is wrong on",
        "Threshold": "Class that must not be missed",
        "Where it looks": "Answered",
        "Layers": "Exported, on one core",
    },
}


def press(page, name, role="button"):
    page.get_by_role(role, name=re.compile(rf"{name}\b")).first.click()


def wait_for_more_models(page):
    count = len(read_run(1).models)
    shown = "document.body.textContent.match(/(\\d+) designs trained/)[1]"
    page.wait_for_function(f"{shown} > {count}")


def test_from_images_to_a_live_front_to_a_test_score(page):
    page.goto("/")
    press(page, "Search on my own images")
    shows(page, "Bring your images as they are")
    press(page, "New search", "link")
    page.get_by_role("combobox", name="Data set").fill("digits")
    page.get_by_role("option", name="digits").click()
    expect(page.get_by_text("10 classes")).to_be_visible()
    page.get_by_text("Expert settings").click()
    for label, value in (("Generations", "500"), ("Workers", "1"), ("Designs a generation", "3")):
        page.get_by_label(label, exact=True).fill(value)
        page.keyboard.press("Enter")
    press(page, "Start the search")
    page.wait_for_function(f"{POINTS} >= 2")
    expect(page.get_by_text("1 worker")).to_be_visible()

    # One drag, with new models arriving in the middle of it.
    box = page.locator(".paretoscope-chart").first.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    start = eye(page)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 50, y, steps=5)
    halfway, drawn = eye(page), page.evaluate(POINTS)
    wait_for_more_models(page)
    page.mouse.move(x + 100, y + 10, steps=5)
    page.mouse.up()
    turned = eye(page)
    assert np.linalg.norm(halfway - start) > 0.2
    assert np.linalg.norm(turned - halfway) > 0.2
    page.wait_for_function(f"{POINTS} > {drawn}")
    page.wait_for_function(f"{POINTS} > {page.evaluate(POINTS)}")
    assert eye(page) == pytest.approx(turned, abs=0.02)
    expect(page.get_by_text("Selected: model")).to_have_count(0)

    clicked = click_the_best_point(page)
    expect(page.get_by_text(f"Selected: model {clicked}", exact=True)).to_be_visible()
    assert read_run(1).row.status == "running"

    for button, status in (("Pause", "paused"), ("Resume", "running"), ("Stop", "stopped")):
        press(page.get_by_test_id("stMain"), button)  # a busy Streamlit shows a Stop of its own
        if button == "Stop":
            press(page, "Stop it")
        expect(page.get_by_role("heading", level=1)).to_contain_text(status)
    for link, words in (("Home", "Your runs"), ("Monitor", "The front as a table")):
        press(page, link, "link")
        shows(page, words)
    assert eye(page) == pytest.approx(turned, abs=0.02)

    run = read_run(1)
    page.get_by_role("slider", name="Show up to generation").press("Home")
    page.wait_for_function(f"{POINTS} == {sum(model.generation == 0 for model in run.models)}")
    page.reload()
    expect(page.get_by_text(f"Selected: model {clicked}", exact=True)).to_be_visible()

    press(page, "Choose a model")
    for label, prefer in (("Cheapest", "cost"), ("Most accurate", "accuracy")):
        page.get_by_text(label, exact=True).click()
        picked = pick(run, prefer).model.id
        expect(page.get_by_text(f"Your pick: model {picked}", exact=True)).to_be_visible()
        page.wait_for_function(f"{PLOT}?.data?.[2].customdata[0] == {picked}")
    page.get_by_text("Hard limits").click()
    for limit, answer in (("0.00001", "The nearest is model"), ("1000", "within your limits")):
        page.get_by_label("Computation at most (MFLOPs)", exact=True).fill(limit)
        page.keyboard.press("Enter")
        expect(page.get_by_text(answer)).to_be_visible()
        cards = page.get_by_text(f"Your pick: model {picked}", exact=True)
        expect(cards).to_have_count(int(limit == "1000"))

    press(page, "See what it does")
    expect(page.get_by_role("tabpanel", name="Answers").locator("img")).to_have_count(24)
    press(page, "Scores", "tab")
    expect(page.get_by_text("The model's answer", exact=True)).to_be_visible()
    press(page, "Feature maps", "tab")
    expect(page.get_by_text("Each square is one channel")).to_be_visible()
    press(page, "Test score", "tab")
    press(page, "Score on the test images")
    expect(page.get_by_text("Looks at them so far: 1.")).to_be_visible()
    assert f"model={picked}" in page.url


def test_the_sample_is_one_click_and_outlives_the_dashboard(chromium):
    with serving() as address, chromium.new_page() as page:
        page.goto(f"{address}/choose?token={TOKEN}")
        expect(page.get_by_text("There is no search yet")).to_be_visible(timeout=60_000)
        assert TOKEN not in page.url
        press(page, "Home", "link")
        press(page, "sample search")
        expect(page.get_by_text("Run 1: synthetic-cells").first).to_be_visible(timeout=60_000)
    count = len(read_run(1).models)
    until(lambda: len(read_run(1).models) > count)
    assert read_run(1).row.status == "running"


def test_a_segmentation_is_shown_and_a_run_is_deleted(searched, page):
    page.goto("/inspect?run=2")
    expect(page.get_by_text("Blue: missed. Red: falsely marked.")).to_be_visible()
    expect(page.locator(".paretoscope-chart image")).to_have_count(4)
    press(page, "Home", "link")
    press(page, "Delete")
    press(page, "Delete it")
    expect(page.get_by_text("Run 2: discs")).to_have_count(0)
    assert [run.id for run in read_runs()] == [1]


def test_every_page_asks_nothing_of_any_other_server(searched, page):
    """The fixture holds each request against the dashboard's own address."""
    page.goto("/?run=1")
    for title, _ in PAGES.values():
        page.get_by_role("link", name=title, exact=True).click()
        shows(page.get_by_test_id("stMain"), HEADINGS.get(title, title))
        for tab, words in TABS.get(title, {}).items():
            page.get_by_role("tab", name=tab).click()
            shows(page.get_by_test_id("stMain"), words)
        if title == "Present":
            press(page, "Leave")
    assert len(page.requests()) > 10


def test_a_waiting_run_starts_with_one_click_and_a_finished_one_gets_more_time(searched, page):
    runs.resume(1, workers=1, minutes=30)
    until(lambda: read_run(1).row.status == "running")
    page.goto("/monitor?run=2")
    press(page, "More time")
    press(page, "Search on")
    press(page, "Pause the other and start now")
    until(lambda: [run.row.status for run in read_runs()] == ["running", "paused"])


def test_names_are_shown_as_typed(page, tmp_path):
    classes = ("![x](x.png) _a_", "&lt; $b$ `c` -- www.d.example -> me@e.example")
    folder = draw_shades(tmp_path / "[set](y) ~e~", classes)
    quick = Settings(generations=1, population=2, steps=10)
    runs.wait(runs.start(import_data(str(folder)).info, quick))

    page.goto("/")
    expect(page.get_by_text(f"Run 1: {folder.name}")).to_be_visible()
    press(page, "Inspect", "link")
    for tab in ("Answers", "Scores"):
        press(page, tab, "tab")
        panel = page.get_by_role("tabpanel", name=tab)
        for name in classes:
            until(lambda: name in panel.text_content().replace("\u2060", ""))  # noqa: B023
        expect(panel.locator("a[href], em, code, img[alt=x]")).to_have_count(0)
    press(page, "Present", "link")
    expect(page.locator(".replay h2")).to_have_text(f"{folder.name}, auto")
    for name in classes:
        expect(page.locator(".replay .pictures")).to_contain_text(name)
