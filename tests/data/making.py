"""Small image files for tests, and short ways to read them back."""

import zipfile

import numpy as np
import pydicom
from PIL import Image, ImageDraw
from pydicom.uid import ExplicitVRLittleEndian, SecondaryCaptureImageStorage

from paretoscope.engine.data.importing import import_data
from paretoscope.engine.data.incoming import read_inputs, write_mask
from paretoscope.engine.data.options import DataOptions


def photo(seed, size=(24, 32), grey=False):
    """Blotches under speckle: unlike the photo of any other seed."""
    rng = np.random.default_rng(seed)
    blotches = Image.fromarray(rng.integers(40, 216, (6, 6, 3), dtype=np.uint8))
    smooth = np.asarray(blotches.resize(size[::-1], Image.Resampling.BICUBIC))
    pixels = np.clip(smooth + rng.normal(0, 8, (*size, 1)), 0, 255).astype(np.uint8)
    return pixels[..., 0] if grey else pixels


def regions(seed, classes=2, size=(24, 32)):
    """A mask with a rectangle of each class above 0, off centre."""
    rng = np.random.default_rng(seed)
    mask = np.zeros(size, np.uint8)
    width = size[1] // classes
    for number in range(1, classes):
        top = rng.integers(1, size[0] // 4)
        mask[top : top + size[0] // 2, (number - 1) * width + 1 : number * width] = number
    return mask


def save(path, pixels, **settings):
    path.parent.mkdir(parents=True, exist_ok=True)
    image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)
    image.save(path, **settings)
    return path


def photos(root, names, first=0, **shape):
    for seed, name in enumerate(names, first):
        save(root / name, photo(seed, **shape))
    return root


def class_folders(root, classes=("benign", "malignant"), each=8, first=0, **shape):
    return photos(root, [f"{c}/{n}.png" for c in classes for n in range(each)], first, **shape)


def with_masks(
    root,
    image="images/{}.png",
    mask="masks/{}.png",
    values=(0, 255),
    count=6,
    first=0,
    size=(24, 32),
):
    """Gives each image's name with its class numbers."""
    truth = {}
    for n in range(first, first + count):
        truth[image.format(n)] = regions(n, len(values), size)
        save(root / image.format(n), photo(n, size))
        save(root / mask.format(n), np.array(values, np.uint8)[truth[image.format(n)]])
    return truth


def bannered(pixels, seed, rows=24, ground=0):
    strip = Image.new("L", (pixels.shape[1], rows), ground)
    text = f"EHT = {seed + 5}.00 kV  WD = {seed}.1 mm  Mag = 2.50 KX"
    ImageDraw.Draw(strip).text((4, 5), text, fill=255 - ground)
    return np.vstack([pixels, np.asarray(strip)])


def dicom(path, pixels, kind="MONOCHROME2", bits=12, **fields):
    data = pydicom.Dataset()
    data.file_meta = pydicom.FileMetaDataset()
    data.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
    data.SOPClassUID = SecondaryCaptureImageStorage
    data.set_pixel_data(pixels, kind, bits)
    data.update(fields)
    path.parent.mkdir(parents=True, exist_ok=True)
    data.save_as(path, enforce_file_format=True)
    return path


def zipped(root, path, top=""):
    with zipfile.ZipFile(path, "w") as archive:
        for file in sorted(root.rglob("*")):
            archive.write(file, top + file.relative_to(root).as_posix())
    return path


def read(source, **options):
    return import_data(str(source), DataOptions(**options))


def labels_of(data):
    return {data.name(i): data.info.classes[data.labels[i]] for i in range(len(data))}


def splits_of(data):
    return {data.name(i): data.split(i) for i in range(len(data))}


def image_of(data, name):
    return data.image(data.names.index(name))


def said(data):
    return "\n".join(finding.message for finding in data.info.findings)


def assert_masks(data, truth):
    assert sorted(data.names) == sorted(truth)
    for i, name in enumerate(data.names):
        np.testing.assert_array_equal(data.mask(i), truth[name], name)


def answered(data, path, classes, out):
    """The mask file that prediction writes for an image, if the model answers `classes`."""
    (incoming,) = read_inputs([path], data.info)
    write_mask(incoming, classes, data.info, out)
    with Image.open(out) as image:
        return image.copy()
