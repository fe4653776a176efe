"""Real data, read as it lies. Expected values come from its manifest and from other readers."""

import csv

import numpy as np
import pydicom
import pytest
import tifffile
from data.making import read, splits_of
from PIL import Image, ImageOps

from paretoscope.engine.data.formats.decoding import decode
from paretoscope.engine.data.formats.files import listed


@pytest.mark.parametrize(
    ("name", "options", "classes", "splits"),
    [
        ("breastmnist.npz", {}, 2, (546, 78, 156)),
        ("pneumoniamnist.npz", {}, 2, (4708, 524, 624)),
        ("blood.npz", {}, 8, (11959, 1712, 3421)),
        ("derma.npz", {}, 7, (7007, 1003, 2005)),
        ("blood_photos", {}, 8, (280, 60, 60)),
        ("cifar10_part", {}, 10, (4250, 750, 1000)),
        ("steel", {}, 4, (16, 4, 4)),
        ("superalloy", {}, 3, (4, 4, 4)),
        ("chase_db1", {"mask_suffix": "_1stHO"}, 2, (20, 4, 4)),
        ("formats/coco", {}, 7, (1, 1, 1)),
        ("formats/labelme", {}, 3, (5, 1, 1)),
    ],
)
def test_a_public_set_imports(shared, name, options, classes, splits):
    info = read(shared / name, **options).info
    assert (len(info.classes), info.reading.crop) == (classes, None)
    assert tuple(info.splits.values()) == pytest.approx(splits, abs=4 * (name == "blood_photos"))


def test_no_lesion_lies_in_two_splits(shared):
    splits = splits_of(read(shared / "skin", label_column="dx"))
    with (shared / "skin/metadata.csv").open(encoding="utf-8") as table:
        places = {
            (r["lesion_id"], splits[f"images/{r['image_id']}.jpg"]) for r in csv.DictReader(table)
        }
    assert (len(splits), len(places)) == (2021, len(dict(places)))


def by_another_reader(path, row):
    if row["read_with"] == "pydicom":
        file = pydicom.dcmread(path)
        pixels = file.pixel_array[0] if int(row["frames"]) > 1 else file.pixel_array
        if file.PhotometricInterpretation == "PALETTE COLOR":
            tables = [
                file[f"{colour}PaletteColorLookupTableData"].value
                for colour in ("Red", "Green", "Blue")
            ]
            return np.dstack([np.frombuffer(table, "<u2")[pixels] >> 8 for table in tables])
        if file.PhotometricInterpretation == "MONOCHROME1":
            pixels = 2**file.BitsStored - 1 - pixels
        return pixels * float(file.get("RescaleSlope", 1)) + float(file.get("RescaleIntercept", 0))
    if row["read_with"] == "tifffile" or "uint16 in the file" in row["mode_or_dtype"]:
        pixels = tifffile.imread(path)
        return np.moveaxis(pixels, 0, -1) if len(pixels) == 3 else pixels
    with Image.open(path) as image:
        upright = ImageOps.exif_transpose(image)
        return np.asarray(
            upright if upright.mode[0] in "IF" else upright.convert("RGBA").convert("RGB")
        )


def test_every_awkward_file_has_the_right_pixels(shared):
    with (shared / "formats/MANIFEST.csv").open(encoding="utf-8") as manifest:
        rows = [row for row in csv.DictReader(manifest) if row["read_with"]]
    assert len(rows) > 50
    for row in rows:
        path = shared / "formats" / row["file"]
        with listed(path) as (file,):
            pages = decode(file)
        assert len(pages) == int(row["frames"]), path
        ours, theirs = np.broadcast_arrays(
            pages[0].pixels, np.atleast_3d(by_another_reader(path, row))
        )
        np.testing.assert_allclose(ours, theirs, rtol=1e-6, err_msg=row["file"])
