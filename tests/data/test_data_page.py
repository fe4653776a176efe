"""The Data page in real Chromium."""

import pytest
from data.making import class_folders, photos, read, splits_of, with_masks
from playwright.sync_api import expect

from paretoscope.engine.data import catalog
from paretoscope.engine.data.dataset import DataSet

from browsing import press, shows

pytestmark = pytest.mark.browser

MARKUP = "![x](http://127.0.0.1:9/x.png) <b>:red[b]</b>"


def pick(page, field, name):
    box = page.get_by_role("combobox", name=field)
    box.click()
    box.press_sequentially(name)
    page.get_by_role("option", name=name, exact=True).click()
    page.keyboard.press("Escape")
    expect(page.get_by_test_id("stMultiSelect").filter(has=box)).to_contain_text(name)


def test_from_a_path_through_questions_and_edits_to_a_search(page, tmp_path):
    names = [f"{patient}{eye}.png" for patient in range(18) for eye in "LR"]
    photos(tmp_path / "eyes", names)
    rows = [
        f"{name},{(MARKUP, 'mild', 'severe')[n // 2 % 3]},{'AB'[n % 2]}"
        for n, name in enumerate(names)
    ]
    (tmp_path / "eyes/list.csv").write_text(
        "\n".join(["file,grade,camera", *rows]), encoding="utf-8"
    )
    page.goto("/data")
    page.get_by_role("textbox", name="Path of a folder").fill(str(tmp_path / "eyes"))
    press(page, "Read the images")
    shows(page, "Several columns could be the class")
    page.get_by_text("grade", exact=True).click()
    press(page, "Go on")
    shows(page, "36 images to sort into 3 classes")
    expect(page.get_by_test_id("stImageCaption").first).to_contain_text("<b>")
    expect(page.get_by_role("radio", name="as the file names show: 18 groups")).to_be_checked()

    page.get_by_text("Rename, merge or leave out classes").click()
    for label in ("mild", "severe"):
        page.get_by_role("textbox", name=label).fill("ill")
    press(page, "Change the classes")
    shows(page, "36 images to sort into 2 classes")

    page.get_by_text("Move images between splits").click()
    pick(page, "Images to move", "17L.png")
    page.get_by_test_id("stRadio").get_by_text("Test", exact=True).click()
    press(page, "Move")
    shows(page, "Moved 2 images")

    press(page, "Save and search on it")
    shows(page, "Start the search")
    shows(page, "36 images to sort into 2 classes")
    (info,) = catalog.imported()
    assert (info.classes, info.counts, info.columns) == ((MARKUP, "ill"), (12, 24), ("camera",))
    assert splits_of(DataSet.open(info.id))["17R.png"] == "test"


def test_an_uploaded_folder_is_cropped_stored_and_deleted(page, tmp_path, own_home):
    with_masks(tmp_path / "alloy", values=(0, 1, 2))
    page.goto("/data")
    page.locator("input[type=file]").set_input_files(tmp_path / "alloy")
    expect(page.get_by_text("0.png").first).to_be_visible()
    expect(page.get_by_role("button", name="Read the upload")).to_be_enabled()
    press(page, "Read the upload")
    shows(page, "6 images with masks of 3 classes")
    page.get_by_text("No, only some strokes").click()
    shows(page, "6 images with masks of 2 classes")
    press(page, "Undo")
    shows(page, "6 images with masks of 3 classes")
    page.get_by_text("Crop, image size and pixel size").click()
    page.get_by_role("spinbutton", name="Pixels off the bottom").fill("4")
    page.get_by_role("spinbutton", name="Micrometres a pixel").fill("0.25")
    press(page, "Apply")
    shows(page, "0.25 µm a pixel")
    press(page, "Save")
    shows(page, "Stored data sets")
    (info,) = catalog.imported()
    assert (info.name, info.size) == ("alloy", (20, 32))

    page.get_by_role("button", name="Delete").click()
    press(page, "Yes, delete it")
    expect(page.get_by_text("Stored data sets")).to_be_hidden()
    assert catalog.imported() == []


def test_stored_sets_are_merged(page, tmp_path):
    read(class_folders(tmp_path / "north"))
    read(class_folders(tmp_path / "south", first=50))
    page.goto("/data")
    for name in ("north", "south"):
        pick(page, "Merge sets", name)
    press(page, "Merge")
    shows(page, "32 images to sort into 2 classes")
