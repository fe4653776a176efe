import numpy as np
import pytest
import tifffile
from data.making import answered, assert_masks, photo, read, regions, said, save, with_masks
from PIL import Image, ImageFilter

from paretoscope.engine.data.importing import import_like
from paretoscope.engine.data.info import UNLABELLED
from paretoscope.engine.data.questions import Question
from paretoscope.engine.errors import UserError

SIZE = (64, 96)
COLOURS = np.array([(0, 0, 0), (0, 0, 255), (255, 0, 0)], np.uint8)


def masked(root, make, classes=2, kind="png", grey=False, **settings):
    """`make` turns class numbers, and the image's number, into what the mask file holds."""
    truth = {}
    for n in range(5):
        save(root / f"images/{n}.png", photo(n, SIZE, grey))
        truth[f"images/{n}.png"] = regions(n, classes, SIZE)
        pixels = make(truth[f"images/{n}.png"], n)
        if kind == "tif":
            (root / "masks").mkdir(exist_ok=True)
            tifffile.imwrite(root / f"masks/{n}.tif", pixels)
        else:
            save(root / f"masks/{n}.{kind}", pixels, **settings)
    return truth


def paletted(indices, colours):
    image = Image.fromarray(indices)
    image.putpalette(colours.tobytes())
    return image


EXACT = {
    "0 and 1": (2, "png", lambda m, _: m),
    "0 and 255": (2, "png", lambda m, _: m * 255),
    "one bit": (2, "png", lambda m, _: m > 0),
    "0 and 65535": (2, "png", lambda m, _: m * np.uint16(65535)),
    "1 and 2": (2, "png", lambda m, _: m + 1),
    "gaps": (3, "png", lambda m, _: m * 85),
    "0, 128 and 255": (3, "png", lambda m, _: np.array([0, 128, 255], np.uint8)[m]),
    "palette": (3, "png", lambda m, _: paletted(m, COLOURS[::-1])),
    "colours": (3, "png", lambda m, _: COLOURS[m]),
    "grey saved as colour": (3, "png", lambda m, _: np.dstack([m] * 3)),
    "int64": (3, "tif", lambda m, _: m.astype(np.int64)),
    "float": (2, "tif", lambda m, _: m.astype(np.float32)),
}


@pytest.mark.parametrize("way", EXACT)
def test_mask_values_become_classes_and_predictions_go_back_in_them(tmp_path, way):
    classes, kind, make = EXACT[way]
    truth = masked(tmp_path / "set", make, classes, kind)
    data = read(tmp_path / "set")
    assert_masks(data, truth)
    assert data.info.counts == tuple(np.bincount(np.ravel(list(truth.values()))))
    assert_masks(import_like(str(tmp_path / "set"), data.info), truth)
    written = answered(data, tmp_path / "set/images/0.png", data.mask(0), tmp_path / "out.png")
    original = make(data.mask(0), 0)
    if way == "palette":
        np.testing.assert_array_equal(written.convert("RGB"), original.convert("RGB"))
    original = {"one bit": data.mask(0) * 255, "grey saved as colour": data.mask(0)}.get(
        way, original
    )
    np.testing.assert_array_equal(written, original)


@pytest.mark.parametrize(
    ("classes", "make"),
    [
        (2, lambda m, n: m * (255 if n % 2 else 1)),
        (2, lambda m, n: np.dstack([0 * m] * 3 + [255 * m])),
        (
            3,
            lambda m, n: np.dstack([np.where(m[..., None], COLOURS[m], 255), 255 * (m > 0)]).astype(
                np.uint8
            ),
        ),
        (3, lambda m, n: paletted((m + n) % 3, np.roll(COLOURS, n, axis=0))),
        (3, lambda m, n: paletted(m, COLOURS) if n % 2 else COLOURS[m]),
    ],
    ids=[
        "1 or 255",
        "black ink on clear",
        "colours on clear",
        "a palette a file",
        "palette or RGB",
    ],
)
def test_masks_saved_unevenly_are_read_alike(tmp_path, classes, make):
    truth = masked(tmp_path, make, classes)
    assert_masks(read(tmp_path), truth)


@pytest.mark.parametrize(
    ("classes", "kind", "make"),
    [
        (2, "png", lambda m, _: Image.fromarray(m * 255).filter(ImageFilter.GaussianBlur(0.8))),
        (2, "png", lambda m, _: m * 255 ^ np.eye(*SIZE, dtype=np.uint8)),
        (2, "jpg", lambda m, _: m * 255),
        (3, "jpg", lambda m, _: m * 127),
        (3, "jpg", lambda m, _: COLOURS[m]),
        (
            2,
            "png",
            lambda m, _: Image.fromarray(COLOURS[2 * m]).filter(ImageFilter.GaussianBlur(0.8)),
        ),
    ],
)
def test_blurred_and_jpeg_masks_are_thresholded(tmp_path, classes, kind, make):
    truth = masked(tmp_path, make, classes, kind)
    data = read(tmp_path)
    assert len(data.info.classes) == classes
    assert np.mean([data.mask(i) == truth[data.name(i)] for i in range(5)]) > 0.99
    assert "thresholded" in said(data)


def test_thin_blurred_lines_are_thresholded_at_half(tmp_path):
    def lines(_, n):
        drawn = np.zeros(SIZE, np.uint8)
        drawn[5 + n :: 16] = drawn[6 + n :: 16] = drawn[:, 7::24] = drawn[:, 8::24] = 255
        return np.asarray(Image.fromarray(drawn).rotate(10, Image.Resampling.BILINEAR))

    masked(tmp_path, lines)
    assert_masks(read(tmp_path), {f"images/{n}.png": lines(None, n) > 127 for n in range(5)})


@pytest.mark.parametrize(("grey", "dimmed"), [(True, 0), (False, 0), (True, 30)])
def test_colours_painted_over_the_image(tmp_path, grey, dimmed):
    def paint(mask, n):
        under = np.maximum(np.atleast_3d(photo(n, SIZE, grey)), dimmed) - dimmed
        return np.where(mask[..., None], COLOURS[mask], under)

    truth = masked(tmp_path, paint, 3, grey=grey)
    data = read(tmp_path)
    assert_masks(data, truth)
    assert data.info.classes == ("0", "#0000ff", "#ff0000")
    assert "painted" in said(data)
    assert_masks(read(tmp_path, foreground="red"), {name: m == 2 for name, m in truth.items()})


@pytest.mark.parametrize(("kind", "value"), [("tif", -1), ("png", 255)])
def test_unlabelled_pixels_are_left_out(tmp_path, kind, value):
    values = np.array([0, 1, value], np.int64 if value < 0 else np.uint8)
    truth = masked(tmp_path, lambda m, _: values[m], 3, kind)
    data = read(tmp_path)
    assert_masks(data, {name: np.where(m == 2, UNLABELLED, m) for name, m in truth.items()})
    assert sum(data.info.counts) == sum((m < 2).sum() for m in truth.values())


def test_scribbles_ask_about_the_unmarked_area(tmp_path):
    strokes = np.zeros(SIZE, np.uint8)
    strokes[10, 5:40], strokes[40, 50:90] = 1, 2
    truth = masked(tmp_path, lambda *_: strokes)
    assert '--leave-out "0"' in said(read(tmp_path))
    data = read(tmp_path, leave_out=("0",))
    assert_masks(data, dict.fromkeys(truth, np.array([UNLABELLED, 0, 1])[strokes]))
    assert data.info.reading.mask_values == ("1", "2")


def test_one_phase_against_the_rest_and_merged_phases(tmp_path):
    truth = masked(tmp_path, lambda m, _: m * 10, 4)
    assert_masks(read(tmp_path, foreground="10,30"), {n: m % 2 for n, m in truth.items()})
    assert_masks(read(tmp_path, foreground="0"), {n: m == 0 for n, m in truth.items()})
    data = read(tmp_path, rename={"0": "matrix", "10": "carbide", "20": "carbide", "30": "pore"})
    assert data.info.classes == ("matrix", "carbide", "pore")
    assert_masks(data, {n: np.array([0, 1, 1, 2])[m] for n, m in truth.items()})
    with pytest.raises(UserError, match=r"no class '7'.*0, 10, 20, 30"):
        read(tmp_path, foreground="7")


def test_photographs_are_no_masks(tmp_path):
    masked(tmp_path, lambda _, n: photo(n + 50, SIZE, True))
    with pytest.raises(UserError, match=r"\d+ different values and look like photographs"):
        read(tmp_path)


@pytest.mark.parametrize("most", [9, 300])
def test_instance_numbers_are_not_taken_for_classes(tmp_path, most):
    def objects(_, n):
        numbers = np.arange(16 * 24, dtype=np.uint16).reshape(16, 24)
        return np.kron(numbers * (numbers <= most - n), np.ones((4, 4), np.uint16))

    masked(tmp_path, objects)
    with pytest.raises(Question, match=r"(?s)instance numbers.*--mask-values objects"):
        read(tmp_path)
    truth = {f"images/{n}.png": objects(None, n) > 0 for n in range(5)}
    assert_masks(read(tmp_path, mask_values="objects"), truth)


def test_a_mask_of_another_size_is_named(tmp_path):
    with_masks(tmp_path)
    save(tmp_path / "masks/3.png", regions(3, size=(20, 20)))
    with pytest.raises(UserError, match=r"images/3.png and its mask masks/3.png.*32×24 and 20×20"):
        read(tmp_path)


def test_a_mask_of_one_value_is_mapped_with_the_whole_set(tmp_path):
    truth = with_masks(tmp_path, values=(0, 85, 170))
    for n, number in ((0, 0), (1, 2)):
        truth[f"images/{n}.png"][:] = number
        save(tmp_path / f"masks/{n}.png", truth[f"images/{n}.png"] * 85)
    assert_masks(read(tmp_path), truth)


def test_another_sets_masks_get_the_models_numbers(tmp_path):
    with_masks(tmp_path / "three", values=(0, 85, 170))
    with_masks(tmp_path / "two", values=(0, 255))
    truth = with_masks(tmp_path / "new", values=(0, 170), first=10)
    new = str(tmp_path / "new")
    assert_masks(
        import_like(new, read(tmp_path / "three").info), {n: 2 * m for n, m in truth.items()}
    )
    assert_masks(import_like(new, read(tmp_path / "two").info), truth)
    with pytest.raises(UserError, match="does not know the class 85, 170"):
        import_like(str(tmp_path / "three"), read(tmp_path / "two").info)


def test_a_lone_micrograph_is_cut_into_bands(tmp_path):
    (mask,) = with_masks(tmp_path, count=1, size=(240, 60)).values()
    data = read(tmp_path)
    assert data.info.splits == {"train": 5, "val": 1, "test": 1}
    np.testing.assert_array_equal(np.vstack([data.mask(i) for i in range(7)]), mask)
    np.testing.assert_array_equal(np.vstack([data.image(i) for i in range(7)]), photo(0, (240, 60)))


@pytest.mark.parametrize("kind", ["jpg", "png"])
def test_paint_that_was_blurred_or_saved_as_jpeg(tmp_path, kind):
    def paint(mask, n):
        mask[:, 40:] = 0  # Little is left of the second paint.
        pixels = np.where(mask[..., None], COLOURS[mask], photo(n, SIZE, True)[..., None])
        return Image.fromarray(pixels).filter(ImageFilter.GaussianBlur(0.5))

    truth = masked(tmp_path, paint, 3, kind, grey=True)
    data = read(tmp_path)
    assert data.info.classes == ("0", "#0000ff", "#ff0000")
    assert np.mean([data.mask(i) == truth[data.name(i)] for i in range(5)]) > 0.98
