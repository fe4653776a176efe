"""Whatever the input, import gives a usable result or a `UserError`."""

import io

import pytest
from data.making import photo, regions
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from paretoscope.engine.data.formats.decoding import decode
from paretoscope.engine.data.formats.files import File
from paretoscope.engine.data.layouts.finding import read_layout
from paretoscope.engine.data.options import DataOptions
from paretoscope.engine.errors import UserError

quick = settings(max_examples=100, suppress_health_check=list(HealthCheck))


def encoded(pixels, kind="PNG"):
    out = io.BytesIO()
    Image.fromarray(pixels).save(out, kind)
    return out.getvalue()


def file(name, data):
    return File(name, data, len(data), "")


def assert_usable(files):
    try:
        collection = read_layout("set", files, [], [], DataOptions())
    except UserError:
        return
    assert collection.items
    assert all(
        item.masks if collection.task == "segment" else item.label for item in collection.items
    )
    masks = {mask.name for item in collection.items for _, mask in item.masks}
    assert not masks & {item.name for item in collection.items}


PHOTO, MASK = encoded(photo(0)), encoded(regions(0))
FOLDERS = st.sampled_from(
    ["train", "test", "images", "masks", "a", "b", "train_gt", "patient 1", "_"]
)
STEMS = st.lists(
    st.sampled_from(["1", "02", "img", "mask", "x", "L", "_", "-", " (1)"]), min_size=1, max_size=3
)
CELLS = st.sampled_from(
    [
        "1.png",
        "2",
        "003",
        "4.png",
        "",
        "a",
        "b",
        "1.0",
        "label",
        "split",
        "train",
        "patient",
        '"',
        "pixel size",
        "0",
    ]
)


@quick
@given(st.lists(st.tuples(st.lists(FOLDERS, max_size=3), STEMS, st.booleans()), max_size=12))
def test_any_tree_of_files(entries):
    tree = {
        "/".join([*folders, "".join(stem) + ".png"]): MASK if flat else PHOTO
        for folders, stem, flat in entries
    }
    assert_usable([file(name, tree[name]) for name in sorted(tree)])


@quick
@given(st.lists(st.lists(CELLS, max_size=4), max_size=8), st.sampled_from(",;\t"))
def test_any_table(rows, between):
    table = file("t.csv", "\n".join(between.join(row) for row in rows).encode())
    assert_usable([table, *(file(f"{n}.png", PHOTO) for n in range(1, 6))])


@pytest.mark.filterwarnings("ignore")
@quick
@given(
    st.sampled_from(["PNG", "JPEG", "TIFF", "BMP", "GIF", "WEBP"]),
    st.integers(0, 200),
    st.integers(0, 40),
)
def test_any_damaged_byte(kind, place, value):
    data = bytearray(encoded(photo(0, (16, 16)), kind))
    data[place % len(data)] = value
    try:
        pages = decode(file("a.img", bytes(data)))
    except UserError as error:
        assert "a.img" in str(error)  # noqa: PT017
    else:
        assert all(page.pixels.shape in ((*page.size, 1), (*page.size, 3)) for page in pages)
