"""TIFF files: any bit depth, stacks, channels, and the pixel size that microscopes record."""

import io
import re
from typing import Any

import numpy as np
import tifffile
from PIL import Image

from paretoscope.engine.data import limits
from paretoscope.engine.data.formats.decoding import pillow_page
from paretoscope.engine.data.formats.page import Page, Pixels, page_of
from paretoscope.engine.data.layouts.words import MICROMETRES

_MINISWHITE, _MINISBLACK, _RGB = 0, 1, 2
_JPEG = (6, 7)


def tiff_pages(data: bytes, name: str, mask: bool) -> list[Page]:
    with tifffile.TiffFile(io.BytesIO(data), is_ome=False) as tiff:
        stored = [page.aspage() for page in tiff.pages]
        stored = [page for page in stored if not (page.is_reduced or page.is_mask)] or stored[:1]
        area = sum(page.imagelength * page.imagewidth for page in stored)
        limits.check(name, area, limits.PIXELS, "pixels")
        channels, planes = _stated_shape(tiff)
        if planes > len(stored) or _chain_is_cut(tiff, data):
            raise ValueError("some of its pages are missing")
        pages = [_page(page, data, mask) for page in stored]
        if channels > 1 and pages[0].pixels.shape[2] == 1:
            pages = _joined(pages, channels, tiff)
        pixel_size = _pixel_size(tiff)
    for page in pages:
        page.pixel_size = pixel_size
    return pages


def _page(stored: tifffile.TiffPage, data: bytes, mask: bool) -> Page:
    if stored.photometric not in (_MINISWHITE, _MINISBLACK, _RGB) or stored.bitspersample < 8:
        # Pillow knows palettes, inks and packed bits, and turns a TIFF upright by itself.
        image = Image.open(io.BytesIO(data), formats=["TIFF"])
        image.seek(stored.index)
        page = pillow_page(image, mask)
    else:
        array = stored.asarray(maxworkers=1)
        if stored.axes == "SYX":
            array = np.moveaxis(array, 0, -1)
        elif stored.axes not in ("YX", "YXS"):
            raise ValueError("it is a volume; save its slices as pages")
        if stored.photometric == _MINISWHITE and array.dtype.kind == "u":
            array = 2**stored.bitspersample - 1 - array
        has_alpha = stored.photometric == _RGB or any(stored.extrasamples)
        if array.ndim == 3 and (array.shape[2] > 4 or not has_alpha):
            array = _as_colours(array)
        page = page_of(array, int(stored.tags.valueof("Orientation", 1)))
    page.lossy = stored.compression in _JPEG
    return page


def _as_colours(channels: Pixels) -> Pixels:
    count = channels.shape[2]
    if count > 3:
        raise ValueError(f"it has {count} channels, and the limit is 3; save the ones that matter")
    return np.pad(channels, ((0, 0), (0, 0), (0, 3 - count)))


def _ome(tiff: tifffile.TiffFile, attribute: str) -> str | None:
    match = re.search(
        rf'<(?:\w+:)?Pixels\b[^>]*\b{attribute}="([^"]*)"', tiff.pages.first.description
    )
    return match[1] if match else None


def _stated_shape(tiff: tifffile.TiffFile) -> tuple[int, int]:
    """How many channels and planes ImageJ or OME metadata says there are."""
    imagej = tiff.imagej_metadata or {}
    return int(imagej.get("channels") or _ome(tiff, "SizeC") or 1), int(imagej.get("images", 1))


def _chain_is_cut(tiff: tifffile.TiffFile, data: bytes) -> bool:
    """Whether the last page points past the end, which tifffile only logs."""
    at = tiff.pages.next_page_offset or 0
    link = data[at : at + tiff.tiff.offsetsize]
    return int.from_bytes(link, "little" if tiff.byteorder == "<" else "big") >= len(data)


def _joined(planes: list[Page], channels: int, tiff: tifffile.TiffFile) -> list[Page]:
    """Planes that are the channels of one picture, as that picture."""
    order = _ome(tiff, "DimensionOrder") or "XYC"
    step = int(
        np.prod([int(_ome(tiff, f"Size{axis}") or 1) for axis in order[2 : order.index("C")]])
    )
    numbers = np.arange(len(planes)).reshape(-1, channels, step).swapaxes(1, 2)
    return [
        page_of(_as_colours(np.concatenate([planes[n].pixels for n in picture], axis=2)))
        for picture in numbers.reshape(-1, channels)
    ]


def _pixel_size(tiff: tifffile.TiffFile) -> float | None:
    try:
        size = _recorded_size(tiff)
    except (ArithmeticError, LookupError, TypeError, ValueError):
        return None  # Odd metadata is no reason to refuse good pixels.
    return size if size and 0 < size < np.inf else None


def _recorded_size(tiff: tifffile.TiffFile) -> float | None:
    if size := _ome(tiff, "PhysicalSizeX"):
        return float(size) * MICROMETRES[_ome(tiff, "PhysicalSizeXUnit") or "um"]
    if fei := tiff.fei_metadata:
        return float(fei["Scan"]["PixelWidth"]) * 1e6
    if zeiss := tiff.sem_metadata:
        entry: Any = zeiss.get("ap_image_pixel_size") or zeiss["ap_pixel_size"]
        return float(entry[1]) * MICROMETRES[entry[2]]
    tags = tiff.pages.first.tags
    pixels, length = tags.valueof("XResolution", (0, 1))
    if unit := (tiff.imagej_metadata or {}).get("unit"):
        return float(length / pixels * MICROMETRES[unit.lower()])
    size_in_file = float(
        length / pixels * {2: 25_400, 3: 10_000}[tags.valueof("ResolutionUnit", 2)]
    )
    # Up to 1200 dots an inch the tag is a print setting, which says nothing of the specimen.
    return size_in_file if size_in_file < 21 else None
