"""The published methods in real Chromium."""

import pytest
from playwright.sync_api import expect

from paretoscope.engine.results.reading import read_run
from paretoscope.engine.search.derived import cell_of

from browsing import choose
from driving import until

pytestmark = pytest.mark.browser


def test_each_method_shows_its_own_progress(published, page):
    def shows(*texts):
        for text in texts:
            expect(page.get_by_text(text).first).to_be_visible()

    for run, texts in {
        1: ["Penalty θ"],
        3: ["The cell search", "node 3 → node 4", "output"],
        5: ["Reconstruction error", "Their reconstructions"],
        2: ["The method's pick", ": Hand-set split"],
    }.items():
        page.goto(f"/monitor?run={run}")
        shows(*texts)
    page.get_by_role("link", name="Inspect").click()
    page.get_by_role("tab", name="Beside hand-set").click()
    expect(page.get_by_role("tabpanel", name="Beside hand-set").locator("img")).to_have_count(24)
    page.get_by_role("link", name="Compare").click()
    shows("Run 4: ga-cnn", "Ground covered (hypervolume)", "Validation accuracy", "MobileNet v1")

    page.goto("/inspect?run=3")
    page.get_by_role("tab", name="Cell").click()
    page.get_by_role("button", name="Carry this cell").click()
    expect(page.get_by_role("combobox", name="Reuse the cell of")).to_be_visible()
    page.get_by_role("button", name="Start the search").click()
    shows("single-path, carried cell")
    assert read_run(7).settings.cell == cell_of(read_run(3).own_pick.id)


def test_a_paper_budget_shows_its_time_and_an_example_is_one_click(page):
    page.goto("/new-search")
    choose(page, "Method", "TVCAE")
    page.get_by_text("As in the paper").click()
    expect(page.get_by_text("On this computer it will take about")).to_be_visible()
    page.get_by_text("Expert settings").click()
    choose(page, "Strategy", "Genetic algorithm")
    expect(page.get_by_text("runs on the space ga-cnn alone")).to_be_visible()
    expect(page.get_by_role("button", name="Start the search")).to_have_count(0)

    page.get_by_role("button", name="Try it").nth(3).click()
    expect(page.get_by_text("Run 1: digits").first).to_be_visible()
    assert until(lambda: read_run(1).models)[0].design["family"] == "ga-cnn"
