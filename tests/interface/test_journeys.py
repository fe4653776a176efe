"""From public data to a result in hand, as a new user would go, in real Chromium."""

import csv
import io
import re
import zipfile

import numpy as np
import pytest
from PIL import Image, ImageDraw
from playwright.sync_api import expect

from paretoscope.engine.results.reading import read_run
from paretoscope.engine.results.scores.held_out import threshold_of

from browsing import choose, press, shows

pytestmark = pytest.mark.browser


def read_images(page, path):
    page.goto("/data")
    page.get_by_role("textbox", name="Path of a folder").fill(str(path))
    press(page, "Read the images")


def search_and_choose(page):
    press(page, "Save and search on it")
    shows(page, "Start the search")
    page.get_by_role("spinbutton", name="Minutes").fill("0.3")
    press(page, "Start the search")
    expect(page.get_by_role("heading", level=1)).to_contain_text("finished", timeout=120_000)
    press(page, "Choose a model")
    shows(page, "Your pick")


def download(page, name):
    with page.expect_download() as waiting:
        press(page, name)
    return waiting.value.path()


def test_from_skin_photographs_to_a_threshold_for_melanoma_and_a_report(shared, page, tmp_path):
    read_images(page, shared / "skin")
    shows(page, "Several columns could be the class")
    page.get_by_text("dx", exact=True).click()
    press(page, "Go on")
    shows(page, "images to sort into")
    search_and_choose(page)

    page.get_by_text("Cases that must be found").click()
    choose(page, "Class that must not be missed", "mel")
    shows(page, re.compile(r"sensitivity for mel at [\d.]+% \(.*\) specificity"))
    shows(page, "95% takes about 59 cases")
    page.get_by_role("link", name="Export").click()
    shows(page, "It answers mel from a probability of")
    model = read_run(1).last_chosen
    assert threshold_of(model).wanted == 0.95
    assert "model.onnx" in zipfile.ZipFile(download(page, "Download the model")).namelist()

    press(page, "Make the report")
    file = download(page, "Download the report").replace(tmp_path / "report.html")
    text = file.read_text(encoding="utf-8")
    assert not [private for private in ("ISIC_", str(shared), '<img src="data') if private in text]
    with page.context.browser.new_context(offline=True) as context:
        tab, faults = context.new_page(), []
        tab.on("request", lambda request: faults.append(request.url))
        tab.on("pageerror", lambda error: faults.append(error.stack))
        tab.goto(file.as_uri())
        expect(tab.locator("#front canvas").first).to_be_visible()
        for words in ("sensitivity for mel", "specificity for mel", "not a medical device"):
            expect(tab.get_by_text(words).first).to_be_visible()
        assert [fault for fault in faults if not fault.startswith("blob:")] == [file.as_uri()]


def with_banner(image, text, ground=0):
    width, height = image.size
    framed = Image.new(image.mode, (width, height + 40), ground)
    framed.paste(image)
    if text:
        ImageDraw.Draw(framed).text((20, height + 10), text, 255 - ground, font_size=18)
    return framed


def test_from_micrographs_with_a_banner_to_phase_fractions(shared, page, tmp_path):
    *known, first, second = sorted((shared / "steel/images").iterdir())
    for part in ("steel/images", "steel/masks", "new"):
        (tmp_path / part).mkdir(parents=True)
    for n, file in enumerate(known):
        mask, name = next((shared / "steel/masks").glob(f"{file.stem}.*")), f"{file.stem}.png"
        text = f"20 kV  WD {8 + n % 5} mm  SE"
        with_banner(Image.open(file).convert("L"), text).save(tmp_path / "steel/images" / name)
        with_banner(Image.open(mask), "").save(tmp_path / "steel/masks" / name)
    for n, file in enumerate((first, second)):
        for kind, text, ground in (("a", "20 kV  WD 9 mm  SE", 0), ("b", "another " * 9, 255)):
            with_banner(Image.open(file).convert("L"), text, ground).save(
                tmp_path / f"new/{n}{kind}.png"
            )

    read_images(page, tmp_path / "steel")
    shows(page, "banner")
    search_and_choose(page)
    page.get_by_text("Most accurate", exact=True).click()
    shows(page, "has the least error")
    page.get_by_role("link", name="Predict").click()
    page.get_by_text("Upload images").click()
    shows(page, "Run the model")
    page.locator("input[type=file]").set_input_files(sorted((tmp_path / "new").iterdir()))
    shows(page, "1b.png")
    press(page, "Run the model")
    shows(page, "It has run on 4 images")
    shows(page, "Measured inside the crop bottom=40")

    with zipfile.ZipFile(download(page, "Download masks, overlays and tables")) as results:
        rows = list(csv.DictReader(io.TextIOWrapper(results.open("measurements.csv"), "utf-8-sig")))
        assert {"0a.png", "overlays/0a.jpg", "objects.csv"} <= set(results.namelist())
    fractions = np.array([float(row["area_fraction"]) for row in rows]).reshape(2, 2, 4)
    assert np.array_equal(fractions[:, 0], fractions[:, 1])
    assert not np.array_equal(fractions[0], fractions[1])
    assert fractions.sum(2) == pytest.approx(1, abs=1e-5)
    assert sum(int(row["pixels"]) for row in rows[:4]) == np.prod(Image.open(first).size)
