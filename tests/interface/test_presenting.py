"""The replay, in the dashboard and in the report; saved charts; and the demo."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import paretoscope
from paretoscope.engine.errors import UserError
from paretoscope.engine.results.choosing import pick
from paretoscope.engine.results.fronts import front_of
from paretoscope.engine.results.inspecting import Inspector
from paretoscope.engine.results.reading import read_run, read_runs
from paretoscope.engine.search import demo, runs

from browsing import press, shows
from driving import COMMAND, TOKEN, serving, until
from plots import PLOT, POINTS, click_the_best_point, eye


def front_at(run, generation):
    models = [model for model in run.models if model.generation <= generation]
    return [model.id for model in front_of(models, run.settings)]


def replays(page, run):
    """What the replay does wherever it is. It ends with a clicked model, which it returns."""
    page.locator(".replay").scroll_into_view_if_needed()
    page.wait_for_function(f"{POINTS} == {len(run.models)}")
    start = eye(page)
    until(lambda: np.linalg.norm(eye(page) - start) > 0.05)
    press(page, "Hold still")
    assert eye(page) == pytest.approx(eye(page), abs=1e-3)

    for place, prefer in (("0", "cost"), ("8", "accuracy"), ("4", "balanced")):
        page.get_by_label("Preference").fill(place)
        wanted = pick(run, prefer).model.id
        expect(page.get_by_text(f"The pick: model {wanted}", exact=True)).to_be_visible()
        page.wait_for_function(f"{PLOT}.data[2].customdata[0] == {wanted}")

    page.get_by_label("Generation", exact=True).fill("0")
    page.wait_for_function(f"{POINTS} == {sum(model.generation == 0 for model in run.models)}")
    assert page.evaluate(f"{PLOT}.data[1].customdata") == front_at(run, 0)
    press(page, "Play")
    expect(page.get_by_text(f"Generation {run.last_generation} ·")).to_be_visible()
    page.wait_for_function(f"{POINTS} == {len(run.models)}")
    assert page.evaluate(f"{PLOT}.data[1].customdata") == [model.id for model in run.front]

    clicked = click_the_best_point(page)
    expect(page.get_by_text(f"Selected: model {clicked}", exact=True)).to_be_visible()
    return next(model for model in run.models if model.id == clicked)


@pytest.mark.browser
def test_present_replays_and_shows_a_clicked_models_answers(searched, page):
    page.goto("/present?run=1")
    model = replays(page, read_run(1))
    inspector = Inspector(model)
    said = [inspector.answers()[image].said for image in inspector.sample(6)]
    expect(page.locator(".pictures:not(.waiting) figcaption")).to_contain_text(said)
    page.wait_for_url(f"**model={model.id}*")
    page.reload()
    expect(page.get_by_text(re.compile(f": model {model.id}$"))).to_be_visible()
    page.keyboard.press("PageUp")
    expect(page.get_by_text("Generation 1 ·")).to_be_visible()

    page.locator(".replay select").select_option("2")
    expect(page.locator(".pictures figcaption")).to_have_text(["The labels", "The model's answer"])
    press(page, "Leave")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Run 2")


@pytest.mark.browser
def test_the_report_replays_offline_and_has_pictures_only_if_asked(searched, chromium, tmp_path):
    run = read_run(1)
    files = [
        paretoscope.report(run.front[0], tmp_path / f"{private}.html", with_images=private)
        for private in (False, True)
    ]
    with chromium.new_context(offline=True) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.goto(files[0].as_uri())
        replays(page, run)
        expect(page.get_by_text("This report holds no pictures.", exact=True)).to_be_visible()
        expect(page.locator("img")).to_have_count(0)
        page.goto(files[1].as_uri())
        expect(page.locator(".replay img")).to_have_count(6)
    assert faults == []


@pytest.mark.browser
def test_charts_are_saved_black_on_white_from_a_dark_page(searched, page):
    def saved(place, kind):
        chart = page.locator(".paretoscope-chart").nth(place)
        chart.hover()
        with page.expect_download() as waiting:
            chart.get_by_role("button", name=f"Save as {kind}").click()
        return waiting.value.path()

    page.emulate_media(color_scheme="dark")
    page.goto("/monitor?run=1")
    shows(page, "The front as a table")
    pixels = np.asarray(Image.open(saved(0, "PNG")).convert("RGBA"))
    assert pixels.shape[:2] == (1920, 2400)
    assert pixels[0, -1].tolist() == [255] * 4
    assert (pixels[200:, :, :3] == (0x2B, 0x8F, 0xD6)).all(axis=2).any()
    texts = ElementTree.parse(saved(1, "SVG")).findall(".//{*}text")
    assert {"Error", "Computation (FLOPs)", "Front"} <= {text.text for text in texts}
    assert all("fill: rgb(0, 0, 0)" in text.get("style") for text in texts)
    expect(page.get_by_text("Selected: model")).to_have_count(0)

    page.locator(".paretoscope-chart").first.hover()
    before, top = eye(page), page.get_by_role("heading", level=1).bounding_box()["y"]
    page.mouse.wheel(0, 100 if top > 0 else -100)
    until(lambda: page.get_by_role("heading", level=1).bounding_box()["y"] != top)
    assert eye(page) == pytest.approx(before, abs=1e-3)  # the page has scrolled, and not the chart


@pytest.mark.browser
def test_the_demo_fills_by_itself_and_is_kept(chromium, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))  # with no MedMNIST in it
    command = (*COMMAND, "demo", "--no-browser", "--port")
    with serving(command) as address, chromium.new_page() as page:
        page.goto(f"{address}/present?run=1&token={TOKEN}")
        expect(page.get_by_text("synthetic-cells, auto (searching)")).to_be_visible(timeout=60_000)
    until(lambda: len(read_runs()) == 3)
    assert [(run.info.name, run.settings.method) for run in read_runs()[::-1]] == [
        ("synthetic-cells", "auto"),
        ("synthetic-grains", "auto"),
        ("synthetic-cells", "channel-groups"),
    ]
    for run_id in (3, 2, 1):
        runs.stop(run_id)
        runs.wait(run_id)
    first, second, _ = demo.shows("synthetic-cells")
    assert first.begin() == 1
    assert second.begin() == 4  # it was stopped before it had a model


def test_the_demo_takes_official_medmnist_files_alone(shared, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert demo.images_at_hand(shared) == str(shared / "pneumoniamnist.npz")
    (tmp_path / ".medmnist").mkdir()
    (tmp_path / ".medmnist/bloodmnist.npz").symlink_to(shared / "blood.npz")
    assert demo.images_at_hand() == "synthetic-cells"
    (file := tmp_path / ".medmnist/breastmnist.npz").symlink_to(shared / "breastmnist.npz")
    assert demo.images_at_hand() == str(file)
    with pytest.raises(UserError, match="holds none"):
        demo.images_at_hand(tmp_path)
