"""Awkward data all the way: through a search, `evaluate` and `predict`."""

import csv

import numpy as np
from data.making import bannered, dicom, photo, read, regions, save, zipped
from PIL import Image

from paretoscope.engine.search import runs
from paretoscope.engine.search.settings import Settings

from driving import document_here


def best_model(source, **options):
    quick = Settings(generations=1, population=2, steps=80, flips="none", limits={"flops": 5e6})
    run = runs.start(read(source, **options).info, quick)
    runs.wait(run)
    return document_here("front", run)["front"][0]["model"]


def test_a_zip_of_dicom_with_a_table_and_a_tiny_class(tmp_path):
    labels = {f"{n:03}": ("dark", "bright")[n % 2] for n in range(40)} | {"040": "NA"}
    for name, label in labels.items():
        level = {"dark": 500, "bright": 2500, "NA": 3500}[label]
        pixels = photo(int(name), (16, 16), True).astype(np.uint16) + level
        dicom(tmp_path / f"export/{name}.dcm", 4095 - pixels, "MONOCHROME1")
    rows = [f"{name};{label};{'AB'[int(name) // 21]}" for name, label in labels.items()]
    (tmp_path / "export/list.csv").write_text("\r\n".join(["id;look;site", *rows]), "utf-8-sig")
    source = zipped(tmp_path / "export", tmp_path / "export.zip", "export/")

    model = best_model(source, label_column="look")
    assert document_here("evaluate", model)["metrics"]["accuracy"] == 1
    assert document_here("evaluate", model, source)["metrics"]["accuracy"] >= 40 / 41
    document_here("predict", model, source, "--out", tmp_path / "out")
    with (tmp_path / "out/predictions.csv").open(encoding="utf-8-sig") as table:
        answers = {row["file"][:3]: row["label"] for row in csv.DictReader(table)}
    assert answers | {"040": "NA"} == labels


def test_scribbles_in_colour_under_a_banner(tmp_path):
    colours = np.array([(0, 0, 255), (255, 0, 0)], np.uint8)
    for n in range(6):
        truth = regions(n, size=(80, 200))
        image = photo(n, truth.shape, True) // 4 + 40 + 120 * truth
        save(tmp_path / f"set/{n}.png", bannered(image, n))
        strokes = np.zeros((104, 200, 3), np.uint8)
        strokes[10:80:10] = colours[truth[10::10]]
        save(tmp_path / f"set/{n}_mask.png", strokes)

    model = best_model(tmp_path / "set", leave_out=("black",))
    assert document_here("evaluate", model, tmp_path / "set")["metrics"]["f1"] > 0.9
    document_here("predict", model, tmp_path / "set/5.png", "--out", tmp_path / "out")
    with Image.open(tmp_path / "out/5.png") as written:
        mask = np.asarray(written)
    assert (mask[:80] == colours[truth]).all(axis=2).mean() > 0.9
    assert not mask[80:].any()
