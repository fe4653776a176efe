import imagecodecs
import numpy as np
import pydicom
import pytest
import tifffile
from data.making import (
    answered,
    assert_masks,
    bannered,
    class_folders,
    dicom,
    image_of,
    photo,
    read,
    regions,
    said,
    save,
    splits_of,
    with_masks,
    zipped,
)
from PIL import Image, ImageOps
from pydicom.encaps import encapsulate
from pydicom.uid import JPEGLosslessSV1, JPEGLSLossless

from paretoscope.engine.data.formats.decoding import decode
from paretoscope.engine.data.formats.files import listed
from paretoscope.engine.data.formats.scaling import for_screen
from paretoscope.engine.data.importing import import_like
from paretoscope.engine.data.incoming import read_inputs
from paretoscope.engine.data.questions import Question
from paretoscope.engine.errors import UserError

RGB, GREY = photo(99), photo(99, grey=True)
DEEP = GREY.astype(np.uint16) * 16 + 5
DEEP_RGB = RGB.astype(np.uint16) * 16 + 5
PALETTE = Image.fromarray(RGB).quantize(16)


def palette_dicom(path):
    ramp = np.arange(256, dtype="<u2") * 257
    tables = {}
    for colour, values in (("Red", ramp), ("Green", ramp[::-1]), ("Blue", 0 * ramp)):
        tables[f"{colour}PaletteColorLookupTableDescriptor"] = [256, 0, 16]
        tables[f"{colour}PaletteColorLookupTableData"] = values.tobytes()
    dicom(path, GREY, "PALETTE COLOR", 8, **tables)


def packed_dicom(path, syntax):
    signed = DEEP.astype(np.int16) - 2000
    file, bits = pydicom.dcmread(dicom(path, signed, bits=16)), signed.view(np.uint16)
    if syntax == JPEGLSLossless:
        frame = imagecodecs.jpegls_encode(bits)
    else:
        frame = imagecodecs.jpeg8_encode(bits, lossless=True, bitspersample=16)
    file.PixelData, file.file_meta.TransferSyntaxUID = encapsulate([bytes(frame)]), syntax
    file.save_as(path)


# A file's name, how to write it, and the pixels that it shows.
FILES = {
    "a.png": (lambda p: save(p, RGB), RGB),
    "a.bmp": (lambda p: save(p, RGB), RGB),
    "a.webp": (lambda p: save(p, RGB, lossless=True), RGB),
    "a.gif": (lambda p: save(p, PALETTE), np.asarray(PALETTE.convert("RGB"))),
    "png named.jpg": (lambda p: save(p, RGB, format="PNG"), RGB),
    "grey.png": (lambda p: save(p, GREY), GREY),
    "alpha.png": (lambda p: save(p, np.dstack([RGB, GREY])), RGB),
    "palette.tif": (lambda p: save(p, PALETTE), np.asarray(PALETTE.convert("RGB"))),
    "cmyk.tif": (lambda p: save(p, Image.fromarray(RGB).convert("CMYK")), RGB),
    "lzw.tif": (lambda p: save(p, RGB, compression="tiff_lzw"), RGB),
    "white is 0.tif": (lambda p: tifffile.imwrite(p, 255 - GREY, photometric="miniswhite"), GREY),
    "planes.tif": (
        lambda p: tifffile.imwrite(
            p, RGB.transpose(2, 0, 1), photometric="rgb", planarconfig="separate"
        ),
        RGB,
    ),
    "channels.tif": (
        lambda p: tifffile.imwrite(
            p, DEEP_RGB.transpose(2, 0, 1), imagej=True, metadata={"axes": "CYX"}
        ),
        DEEP_RGB,
    ),
    "12 bits.png": (lambda p: save(p, DEEP), DEEP),
    "deep colour.png": (lambda p: p.write_bytes(imagecodecs.png_encode(DEEP_RGB)), DEEP_RGB),
    "deep colour.tif": (lambda p: tifffile.imwrite(p, DEEP_RGB, byteorder=">"), DEEP_RGB),
    "signed.tif": (lambda p: tifffile.imwrite(p, DEEP.astype(np.int16) - 2000), DEEP - 2000.0),
    "float.tif": (lambda p: tifffile.imwrite(p, GREY / np.float32(1024)), GREY / 1024),
    "a.dcm": (lambda p: dicom(p, DEEP), DEEP),
    "no extension": (lambda p: dicom(p, DEEP), DEEP),
    "inverted.dcm": (lambda p: dicom(p, 4095 - DEEP, "MONOCHROME1"), DEEP),
    "rescaled.dcm": (
        lambda p: dicom(p, DEEP, RescaleSlope=0.5, RescaleIntercept=-1024),
        DEEP / 2 - 1024,
    ),
    "ybr.dcm": (
        lambda p: dicom(p, np.dstack([GREY, *np.full((2, 24, 32), 128, np.uint8)]), "YBR_FULL", 8),
        GREY,
    ),
    "lossless jpeg.dcm": (lambda p: packed_dicom(p, JPEGLosslessSV1), DEEP - 2000.0),
    "jpeg-ls.dcm": (lambda p: packed_dicom(p, JPEGLSLossless), DEEP - 2000.0),
    "palette.dcm": (palette_dicom, np.dstack([GREY, 255 - GREY, 0 * GREY])),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_has_its_pixels_in_import_evaluation_and_prediction(tmp_path, name):
    write, shown = FILES[name]
    shown = np.atleast_3d(shown)
    for seed, other in enumerate(f"{c}/{n}.tif" for c in "ab" for n in range(4)):
        pixels = photo(seed)[..., : shown.shape[2]].squeeze()
        kind = {"float.tif": np.float32}.get(
            name, np.uint8 if shown.dtype == np.uint8 else np.uint16
        )
        (tmp_path / other).parent.mkdir(exist_ok=True)
        tifffile.imwrite(
            tmp_path / other, pixels.astype(kind), photometric="rgb" if pixels.ndim == 3 else None
        )
    write(tmp_path / "a" / name)
    data = read(tmp_path)
    (incoming,) = read_inputs([tmp_path / "a" / name], data.info)
    evaluated = import_like(str(tmp_path), data.info)
    for pixels in (image_of(data, f"a/{name}"), image_of(evaluated, f"a/{name}"), incoming.pixels):
        np.testing.assert_array_equal(pixels, shown)


def test_scaling_comes_from_the_training_images_alone(tmp_path):
    for seed, name in enumerate(
        f"{s}/{c}/{n}.png" for s in ("train", "val", "test") for c in "ab" for n in range(3)
    ):
        save(
            tmp_path / name,
            photo(seed, grey=True).astype(np.uint16) * (200 if "test" in name else 4) + 1000,
        )
    data = read(tmp_path)
    training = data.images[data.indices("train")]
    assert data.info.reading.ranges["integer"] == (training.min(), training.max())
    assert data.info.mean == pytest.approx([training.mean()], rel=1e-5)
    assert data.info.std == pytest.approx([training.std()], rel=1e-4)
    shown = np.array([for_screen(data.image(i), data.info.reading) for i in data.indices("train")])
    assert (shown.min(), shown.max(), shown.dtype) == (0, 255, np.uint8)


def test_another_bit_depth_is_brought_to_the_models(tmp_path):
    info = read(class_folders(tmp_path / "set", grey=True)).info
    (incoming,) = read_inputs([save(tmp_path / "a.png", GREY.astype(np.uint16) * 257)], info)
    np.testing.assert_array_equal(incoming.pixels[..., 0], GREY)
    assert "rescaled" in incoming.notes[0]


def test_a_set_has_one_channel_layout(tmp_path):
    class_folders(tmp_path, grey=True)
    save(tmp_path / "benign/grey as colour.png", np.dstack([GREY] * 3))
    assert read(tmp_path).info.channels == 1
    class_folders(tmp_path, ["tinted"], first=50)
    data = read(tmp_path)
    np.testing.assert_array_equal(
        image_of(data, "benign/0.png"), np.dstack([photo(0, grey=True)] * 3)
    )


def test_large_jpegs_are_shrunk_as_a_plain_resize_would(tmp_path):
    for seed, name in enumerate(f"{c}/{n}.jpg" for c in "ab" for n in range(3)):
        save(tmp_path / name, photo(seed, (600, 800)))
    data = read(tmp_path)
    assert data.info.size == (96, 128)
    assert read(tmp_path, image_size=32).info.size == (24, 32)
    with Image.open(tmp_path / "a/0.jpg") as image:
        plain = np.asarray(image.resize((128, 96), Image.Resampling.BILINEAR), float)
    assert np.abs(image_of(data, "a/0.jpg") - plain).mean() < 1.5
    (incoming,) = read_inputs([tmp_path / "a/0.jpg"], data.info)
    np.testing.assert_array_equal(incoming.pixels, image_of(data, "a/0.jpg"))


@pytest.mark.parametrize("drawn_on", ["upright", "stored"])
@pytest.mark.parametrize("orientation", range(2, 9))
def test_exif_rotation_keeps_masks_and_outputs_aligned(tmp_path, orientation, drawn_on):
    exif, truth = Image.Exif(), {}
    exif[0x0112] = orientation
    for n in range(3):
        mask = regions(n)
        save(tmp_path / f"set/images/{n}.jpg", photo(n) // 4 + 150 * mask[..., None], exif=exif)
        with Image.open(save(tmp_path / "turned.png", mask, exif=exif)) as tagged:
            truth[f"images/{n}.jpg"] = upright = np.asarray(ImageOps.exif_transpose(tagged))
        save(tmp_path / f"set/masks/{n}.png", upright if drawn_on == "upright" else mask)
    data = read(tmp_path / "set")
    assert_masks(data, truth)
    with Image.open(tmp_path / "set/images/0.jpg") as image:
        np.testing.assert_array_equal(data.image(0), ImageOps.exif_transpose(image))
    written = answered(data, tmp_path / "set/images/0.jpg", data.mask(0), tmp_path / "out.png")
    np.testing.assert_array_equal(written, truth["images/0.jpg"])


def test_dicom_patients_are_groups_and_are_not_stored(tmp_path, own_home):
    for n in range(24):
        pixels = photo(n, grey=True).astype(np.uint16)
        fields = {
            "PatientID": f"SECRET{n // 3}",
            "PatientName": "SECRET^NAME",
            "PixelSpacing": [0.5, 0.5],
        }
        dicom(tmp_path / "ab"[n // 12] / f"{n}.dcm", pixels, **fields)
    data = read(tmp_path)
    assert len({(int(name[2:-4]) // 3, split) for name, split in splits_of(data).items()}) == 8
    assert data.pixel_size(0) == 500
    assert "8 patients" in said(data)
    assert not [f for f in own_home.rglob("*") if f.is_file() and b"SECRET" in f.read_bytes()]


@pytest.mark.parametrize("kind", ["tif", "dcm", "gif"])
def test_pages_become_images_of_one_group(tmp_path, kind):
    for n in range(6):
        pages = np.array([photo(5 * n + page, grey=True) for page in range(5)])
        path = tmp_path / "ab"[n % 2] / f"{n}.{kind}"
        if kind == "dcm":
            dicom(path, pages, bits=8)
        else:
            save(
                path, pages[0], save_all=True, append_images=[Image.fromarray(p) for p in pages[1:]]
            )
    data = read(tmp_path)
    assert (len(data), len(set(data.groups))) == (30, 6)
    np.testing.assert_array_equal(image_of(data, f"b/1.{kind} page 3")[..., 0], photo(7, grey=True))
    names = [incoming.name for incoming in read_inputs([tmp_path / f"b/1.{kind}"], data.info)]
    assert names == [f"1.{kind} page {page}" for page in range(1, 6)]


def test_a_stack_is_paired_with_its_mask_stack(tmp_path):
    masks = np.array([regions(n) for n in range(7)])
    tifffile.imwrite(tmp_path / "volume.tif", np.array([photo(n, grey=True) for n in range(7)]))
    tifffile.imwrite(tmp_path / "labels.tif", masks)
    data = read(tmp_path)
    assert_masks(data, {f"volume.tif page {n + 1}": masks[n] for n in range(7)})
    assert "had to be divided" in said(data)
    tifffile.imwrite(tmp_path / "labels.tif", masks[0])
    with pytest.raises(UserError, match=r"7 pages but its mask labels\.tif has 1"):
        read(tmp_path)


@pytest.mark.parametrize("kind", ["png", "jpg", "tif", "bmp", "webp"])
@pytest.mark.parametrize("kept", [0, 0.6])
def test_a_damaged_file_is_named_and_skipped_only_when_asked(tmp_path, kind, kept):
    path = save(class_folders(tmp_path) / f"benign/cut.{kind}", photo(99, (64, 64)))
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(Question, match=rf"(?s)benign/cut\.{kind}.*--skip-unreadable"):
        read(tmp_path)
    data = read(tmp_path, skip_unreadable=True)
    assert (len(data), f"cut.{kind}" in said(data)) == (16, True)
    with pytest.raises(UserError, match=f"cut.{kind}"):
        list(read_inputs([tmp_path], data.info))
    skipped = []
    assert (len(list(read_inputs([tmp_path], data.info, skipped=skipped))), len(skipped)) == (16, 1)


def test_a_stack_cut_between_pages_is_not_read_in_part(tmp_path):
    path = class_folders(tmp_path) / "benign/stack.tif"
    with tifffile.TiffWriter(path) as writer:
        for n in range(5):
            writer.write(photo(n + 50))
    with tifffile.TiffFile(path) as tiff:
        third = tiff.pages[2].offset
    path.write_bytes(path.read_bytes()[:third])
    with pytest.raises(Question, match="pages are missing"):
        read(tmp_path)


def test_mixed_sizes_keep_their_own(tmp_path):
    truth = with_masks(tmp_path / "set", count=3) | with_masks(
        tmp_path / "set", first=3, size=(57, 21)
    )
    data = read(tmp_path / "set")
    assert_masks(data, truth)
    path = save(tmp_path / "new.png", photo(0, (13, 70)))
    assert answered(data, path, np.ones((13, 70), np.uint8), tmp_path / "out.png").size == (70, 13)


@pytest.mark.parametrize(
    ("ground", "kind", "edge"), [(0, "png", "bottom"), (255, "jpg", "bottom"), (0, "png", "top")]
)
def test_a_banner_is_cut_off_now_and_in_new_images(tmp_path, ground, kind, edge):
    way = slice(None, None, 1 if edge == "bottom" else -1)
    truth = {}
    for n in range(5):
        truth[f"images/{n}.{kind}"] = (mask := regions(n, size=(120, 240)))[way]
        save(
            tmp_path / f"set/images/{n}.{kind}",
            bannered(photo(n, (120, 240), True), n, 24, ground)[way],
        )
        save(tmp_path / f"set/masks/{n}.png", np.pad(mask, ((0, 24), (0, 0)))[way])
    data = read(tmp_path / "set")
    assert f"--crop {edge}=24" in said(data)
    assert_masks(data, truth)
    written = answered(
        data, tmp_path / f"set/images/0.{kind}", np.ones((120, 240), np.uint8), tmp_path / "o.png"
    )
    np.testing.assert_array_equal(np.asarray(written)[way].mean(axis=1), [1] * 120 + [0] * 24)
    (doubled,) = read_inputs([save(tmp_path / "large.png", photo(0, (288, 480)))], data.info)
    assert doubled.pixels.shape == (240, 480, 1)
    assert read(tmp_path / "set", crop="none").info.size == (144, 240)


def test_writing_on_the_black_above_an_ultrasound_fan_is_a_header(tmp_path):
    y, x = np.mgrid[:150, :240]
    for n in range(8):
        fan = photo(n, (150, 240), True) * (y - 20 > np.abs(x - 120))
        save(tmp_path / "ab"[n % 2] / f"{n}.png", np.roll(bannered(fan, n), 24, axis=0))
    assert 15 <= read(tmp_path).info.reading.crop.top <= 44


def test_a_strip_with_only_a_scale_bar_is_a_banner(tmp_path):
    for n in range(8):
        pixels = np.pad(photo(n, (100, 200), True), ((0, 20), (0, 0)))
        pixels[108:112, 150 - 5 * n : 190] = 255
        save(tmp_path / "ab"[n % 2] / f"{n}.png", pixels)
    assert str(read(tmp_path).info.reading.crop) == "bottom=20"


def test_a_plain_border_is_no_banner(tmp_path):
    for n in range(8):
        save(tmp_path / "ab"[n % 2] / f"{n}.png", np.pad(photo(n, (100, 200), True), 20))
    assert read(tmp_path).info.reading.crop is None


def test_a_typed_crop(tmp_path):
    class_folders(tmp_path)
    np.testing.assert_array_equal(read(tmp_path, crop="left=2, top=25%").image(0), photo(0)[6:, 2:])
    for crop, message in (("middle=3", "Cannot understand"), ("top=24", "leaves nothing")):
        with pytest.raises(UserError, match=message):
            read(tmp_path, crop=crop)


def micrograph(path, seed, size, micrometres):
    path.parent.mkdir(parents=True, exist_ok=True)
    settings = {"imagej": True, "resolution": (1 / micrometres,) * 2, "metadata": {"unit": "um"}}
    tifffile.imwrite(path, photo(seed, size, True), **settings)
    return path


def test_another_magnification_is_resampled_or_reported(tmp_path):
    for n in range(7):
        micrograph(tmp_path / f"set/images/{n}.tif", n, (24, 32), 0.5 if n else 1)
        save(tmp_path / f"set/masks/{n}.png", regions(n))
    data = read(tmp_path / "set")
    assert (data.info.reading.pixel_size, data.pixel_size(0)) == (0.5, 0.5)
    np.testing.assert_array_equal(data.mask(0), regions(0).repeat(2, 0).repeat(2, 1))
    assert "resampled" in said(data)
    paths = [micrograph(tmp_path / f"{size}.tif", 9, (40, 40), size) for size in (0.25, 10)]
    finer, coarser = read_inputs(paths, data.info)
    assert (finer.pixels.shape, finer.pixel_size) == ((20, 20, 1), 0.5)
    assert (coarser.pixels.shape, "may be wrong" in coarser.notes[0]) == ((40, 40, 1), True)
    assert answered(data, paths[0], np.ones((20, 20), np.uint8), tmp_path / "o.png").size == (
        40,
        40,
    )


def test_pixel_size_from_a_column_or_typed_but_not_from_a_print_setting(tmp_path):
    with_masks(tmp_path, "images/{}.tif")
    save(tmp_path / "images/0.tif", photo(0), dpi=(300, 300))
    assert read(tmp_path).pixel_size(0) is None
    assert read(tmp_path, pixel_size=0.2).pixel_size(0) == pytest.approx(0.2)
    rows = "".join(f"{n}.tif;12,5\n" for n in range(6))
    (tmp_path / "scales.csv").write_text("file;pixel size (nm)\n" + rows, encoding="utf-8")
    assert read(tmp_path).pixel_size(0) == pytest.approx(0.0125)


def test_inputs_of_one_name_do_not_collide(tmp_path):
    info = read(class_folders(tmp_path / "set")).info
    for name in ("a/x.png", "a/x.jpg", "b/x.png"):
        save(tmp_path / name, RGB)
    paths = [tmp_path / "a", tmp_path / "b/x.png", zipped(tmp_path / "b", tmp_path / "b.zip")]
    found = list(read_inputs(paths, info))
    assert [incoming.name for incoming in found] == ["a/x.jpg", "a/x.png", "b/x.png", "b/x.png (2)"]
    assert len({incoming.stem for incoming in found}) == 4


@pytest.mark.parametrize(
    "tags",
    [
        {"ome": True, "metadata": {"PhysicalSizeX": 12.5, "PhysicalSizeXUnit": "nm"}},
        {"ome": True, "metadata": {"PhysicalSizeX": 0.0125, "PhysicalSizeXUnit": "µm"}},
        {"extratags": [(34682, "s", 0, "[Scan]\r\nPixelWidth=1.25e-008\r\n")]},
        {
            "extratags": [
                (34118, "s", 0, "0\r\nAP_IMAGE_PIXEL_SIZE\r\nImage Pixel Size = 12.5 nm\r\n")
            ]
        },
        {"resolution": (800_000, 800_000), "resolutionunit": "CENTIMETER"},
    ],
    ids=["OME in nm", "OME in um", "FEI", "Zeiss", "plain TIFF"],
)
def test_pixel_size_from_a_microscopes_tags(tmp_path, tags):
    tifffile.imwrite(tmp_path / "a.tif", GREY, **tags)
    with listed(tmp_path / "a.tif") as (file,):
        assert decode(file)[0].pixel_size == pytest.approx(0.0125)


@pytest.mark.parametrize("axes", ["ZCYX", "CZYX"])
def test_ome_channels_are_joined_slice_by_slice(tmp_path, axes):
    slices = np.array([photo(n).transpose(2, 0, 1)[:2] for n in range(5)])
    stack = slices if axes == "ZCYX" else slices.swapaxes(0, 1)
    tifffile.imwrite(tmp_path / "a.tif", stack, ome=True, metadata={"axes": axes})
    with listed(tmp_path / "a.tif") as (file,):
        pages = np.array([page.pixels for page in decode(file)])
    np.testing.assert_array_equal(pages[..., :2], slices.transpose(0, 2, 3, 1))
